"""docker-compose.yml, as far as it can be tried without a Docker engine."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import maegeri
from maegeri.settings.environment import Settings
from maegeri_worker.broker import Broker
from tests.support.commands import essence, wait_for
from tests.support.samples import ROOT, small_job
from tests.support.servers import free_port

SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "MAEGERI_API_KEYS": "key"}


def compose_config(variables):
    program = shutil.which(
        "docker-compose", path=f"{ROOT / '.tools/compose/bin'}{os.pathsep}{os.environ['PATH']}"
    )
    command = [*([program] if program else ["docker", "compose"]), "--env-file", os.devnull, "config"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"], **variables}, capture_output=True, text=True
    )


def services(**more):
    done = compose_config(SECRETS | more)
    assert done.returncode == 0, done.stderr
    return YAML(typ="safe").load(done.stdout)["services"]


def test_there_is_no_default_secret():
    for name in SECRETS:
        done = compose_config({key: value for key, value in SECRETS.items() if key != name})
        assert done.returncode != 0
        assert name in done.stderr


def test_only_the_api_is_published_and_workers_can_be_scaled():
    found = services()
    assert found.keys() == {"postgres", "redis", "migrate", "api", "coordinator", "worker"}
    assert [name for name, service in found.items() if "ports" in service] == ["api"]
    assert [name for name, service in found.items() if "healthcheck" not in service] == ["migrate"]
    assert [name for name, service in found.items() if "volumes" in service] == ["postgres"]
    assert "container_name" not in found["worker"]


def test_the_image_copies_every_package_and_is_not_root():
    dockerfile = (ROOT / "Dockerfile").read_text()
    copied = {
        name
        for line in re.findall(r"^COPY (?!--)(.*) \S+$", dockerfile, re.MULTILINE)
        for name in line.split()
    }
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]["packages"]
    assert copied == {package.split("/")[0] for package in packages} | {
        "pyproject.toml",
        "constraints.txt",
        "README.md",
        "examples",
    }
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert re.findall(r"^USER (\d+)$", dockerfile, re.MULTILINE) == ["10001"]


@pytest.mark.parametrize("password", ["", "p@ss/word"])
def test_redis_asks_for_the_password_that_the_other_services_send(password):
    found, port = services(REDIS_PASSWORD=password), free_port()
    redis, url = found["redis"], f"redis://127.0.0.1:{port}/0"
    check = redis["healthcheck"]["test"][1].replace("redis-cli", f"redis-cli -p {port}")
    sent = found["worker"]["environment"]["MAEGERI_BROKER_PASSWORD"]
    with subprocess.Popen([*redis["command"], "--port", str(port), "--bind", "127.0.0.1"]) as process:
        try:
            environment = os.environ | redis["environment"]
            wait_for(lambda: subprocess.run(check, shell=True, env=environment).returncode == 0, "its health")
            Broker(Settings(broker_url=url, broker_password=sent)).wake_workers(1)
            assert Broker(Settings(broker_url=url)).reachable() == (not password)
        finally:
            process.kill()


def test_postgresql_takes_as_many_connections_as_asked_for():
    assert services()["postgres"]["command"] == ["postgres", "-c", "max_connections=500"]
    assert services(POSTGRES_MAX_CONNECTIONS="900")["postgres"]["command"][-1] == "max_connections=900"


def test_its_commands_and_health_checks_work_as_processes(cluster):
    """Only addresses differ: the containers' hosts and ports become this machine's loopback ones."""
    found, addresses = (
        services(),
        {name: cluster.environment[name] for name in ("MAEGERI_DATABASE_URL", "MAEGERI_BROKER_URL")},
    )
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def launch(name, words):
        assert addresses.keys() <= found[name]["environment"].keys()
        cluster.environment = os.environ | found[name]["environment"] | addresses | path
        return cluster.start(
            *(word.replace("8000", str(cluster.port)).replace("0.0.0.0", "127.0.0.1") for word in words)
        )

    def healthy(name):
        return launch(name, found[name]["healthcheck"]["test"][1:]).wait() == 0

    assert launch("migrate", found["migrate"]["command"]).wait() == 0
    for name in ("api", "coordinator", "worker"):
        assert not healthy(name)
        launch(name, found[name]["command"])
        wait_for(lambda name=name: healthy(name), f"{name} to be healthy")
    launch("worker", found["worker"]["command"])
    cluster.await_workers(2)
    with maegeri.Client(cluster.url, "key") as client:
        assert essence(client.optimize(small_job()).to_dict()) == essence(
            maegeri.optimize(small_job()).to_dict()
        )
