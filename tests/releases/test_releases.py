"""Each release's programs still run, and what it stored still opens. See README.md."""

import contextlib
import json
import lzma
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import update

import maegeri
from maegeri.store.tables import jobs
from maegeri.version import engine
from tests.releases.record import answer_of
from tests.releases.surface import surface
from tests.support.cluster import Cluster
from tests.support.commands import maegeri as command
from tests.support.commands import maegeri_json
from tests.support.samples import small_job

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/program.py"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
# Release a53395f described a fit's `jumps` by the keys of the objective term `jump`. It never sent them.
NEVER_SENT = {
    f"answer GET /v1/jobs/{{id}}/result jumps.{key}" for key in ("kind", "kind = jump", "weight", "window")
}
each_system = pytest.mark.parametrize(
    "system", ["sqlite", pytest.param("postgresql", marks=pytest.mark.server)]
)


def restore(release, system, request):
    """Points the settings at the release's database, upgraded. Gives its address and the release's record."""
    dump = lzma.decompress((release / f"{system}.sql.xz").read_bytes())
    if system == "sqlite":
        path = request.getfixturevalue("tmp_path") / "released.sqlite"
        with contextlib.closing(sqlite3.connect(path)) as connection:
            connection.executescript(dump.decode())
        url = f"sqlite:///{path}"
    else:
        postgres = request.getfixturevalue("postgres")
        psql = [postgres.program("psql"), "--set", "ON_ERROR_STOP=1", url := postgres.new_database()]
        subprocess.run(psql, input=dump, check=True, capture_output=True)
    request.getfixturevalue("monkeypatch").setenv("MAEGERI_DATABASE_URL", url)
    command("migrate", check=True)
    return url, json.loads(lzma.decompress((release / f"{system}.json.xz").read_bytes()))


def assert_holds(now, then, at):
    """All that the release answered is there. Keys and warnings may have been added."""
    if at.endswith("warnings"):
        assert set(then) <= set(now), at
    elif isinstance(then, dict):
        for key in then.keys() - {"seconds", "seconds_left"} if "state" in then else then:
            assert_holds(now[key], then[key], f"{at} {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), at
        for place, (new, old) in enumerate(zip(now, then, strict=True)):
            assert_holds(new, old, f"{at} {place}")
    else:
        assert now == then, at


@pytest.mark.server
@each_system
def test_its_database_opens_whole(release, system, request, tmp_path):
    url, record = restore(release, system, request)
    # Without a coordinator or a worker, nothing changes while it is being compared.
    with Cluster(tmp_path, url, request.getfixturevalue("redis").url) as server:
        server.api()
        models = record["answers"].pop("/v1/models")["items"]
        listed = {item["id"]: item for item in answer_of(server, "/v1/models")["items"]}
        assert_holds([listed[item["id"]] for item in models], models, "/v1/models")
        for route, answer in record["answers"].items():
            assert_holds(answer_of(server, route), answer, route)
        for name in ("finished", "gait", "cancelled", "killed", "ik"):
            assert answer_of(server, f"/v1/jobs/{record['jobs'][name]}/view")["scene"]
        assert answer_of(server, f"/v1/jobs/{record['jobs']['ik']}")["job"]["kind"] == "ik"
        files = record["files"]
        pull = {"model": files["strapped.osim"], "drop": ["strap"], "excitations": files["pull.csv"]}
        pulled = server.http.post("/v1/simulations", json=pull | {"duration": 0.05}).json()
        assert pulled["channels"]["m/excitation"][0] == 0.3


@pytest.mark.server
@each_system
def test_what_it_left_unfinished_is_finished_unasked(release, system, request, tmp_path):
    url, record = restore(release, system, request)
    killed, queued = record["jobs"]["killed"], record["jobs"]["queued ik"]
    before = record["answers"][f"/v1/jobs/{killed}/progress"]
    broker = request.getfixturevalue("redis").url if system == "postgresql" else None
    with Cluster(tmp_path, url, broker) as server:
        with server.database.write() as connection:
            # The search was to run for ten minutes, of which this leaves it three seconds.
            connection.execute(update(jobs).where(jobs.c.id == killed).values(seconds=597))
        server.api()
        if broker:
            assert "take it over" in server.get(killed)["waiting_for"]
            server.coordinator()
            server.worker()
        search, fit = server.result(killed), server.result(queued)
        assert server.get(record["jobs"]["cancelled"])["state"] == "cancelled"
    assert search["stopped_by"] == "seconds"
    assert search["evaluations"] > before["evaluations"]
    assert search["best"]["objective"] <= before["best_objective"]
    assert list(fit["markers"]) == ["tip"]
    for result in (search, fit):
        assert f"{engine()} took it over" in result["warnings"][-1]


@each_system
def test_its_queued_fit_is_resumed(release, system, request, own_database):
    _, record = restore(release, system, request)
    assert list(maegeri_json("resume", record["jobs"]["queued ik"])["markers"]) == ["tip"]


@each_system
@pytest.mark.parametrize("name", ["finished", "cancelled", "killed", "gait"])
def test_its_searches_go_on(release, system, name, request, own_database):
    _, record = restore(release, system, request)
    job_id = record["jobs"][name]
    before = record["answers"][f"/v1/jobs/{job_id}/progress"]
    populations = record["answers"][f"/v1/jobs/{job_id}/population"]["items"]
    generations = max(population["generation"] for population in populations) + 6
    result = maegeri_json("resume", job_id, "--generations", generations)
    assert (result["state"], result["stopped_by"]) == ("finished", "generations")
    assert result["evaluations"] > before["evaluations"]
    assert result["best"]["objective"] <= before["best_objective"]


def test_its_result_folder_starts_and_guides_new_jobs(release, request, own_database, tmp_path):
    restore(release, "sqlite", request)
    folder = shutil.copytree(release / "results", tmp_path / "old")
    saved = json.loads((folder / "result.json").read_text())
    motion = np.genfromtxt(folder / "motion.csv", delimiter=",", names=True, deletechars="")
    onward = maegeri.simulate("thigh", 0.05, start=str(folder))
    assert onward["hip"][0] == pytest.approx(motion["hip"][-1], abs=0.01)
    again = maegeri.simulate("thigh", 0.25, folder / "motion.csv", accuracy="fine")
    np.testing.assert_allclose(again["hip"], motion["hip"], atol=0.01)

    track = {"kind": "track", "motion": str(folder / "motion.mot")}
    job = small_job(duration=0.25, objective=[track], warm_start=str(folder), stop={"generations": 1})
    assert maegeri.optimize(job).best.verified_objective < 0.01
    assert_holds(maegeri_json("resume", saved["id"], "--out", folder), saved, "result.json")


@pytest.mark.server
@each_system
def test_its_program_runs_unchanged(release, system, request, tmp_path):
    settings = {"MAEGERI_DATABASE_URL": f"sqlite:///{tmp_path / 'jobs.sqlite'}"}
    if system == "postgresql":
        settings["MAEGERI_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        settings["MAEGERI_BROKER_URL"] = request.getfixturevalue("redis").url
    program = [sys.executable, release / "program.py"]
    done = subprocess.run(program, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "All of it worked.\n"), done.stderr


@pytest.mark.server
def test_none_of_its_names_flags_routes_or_keys_is_gone(release, tmp_path):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}") as server:
        server.api()
        promised = set((release / "surface.txt").read_text().splitlines()) - NEVER_SENT
        assert promised - surface(server.http) == set()


def test_its_program_uses_every_name_flag_and_route(release):
    program, unused = (release / "program.py").read_text(), []
    for line in (release / "surface.txt").read_text().splitlines():
        kind, *words = line.split()
        if kind == "python" and len(words) <= 2:
            wanted = [f".{words[0].rpartition('.')[2]}", *(f"{argument}=" for argument in words[1:])]
        elif kind == "route":
            wanted = [f'"{words[0]} {words[1]}"', *(f'"{name}"'.replace("_", "-") for name in words[2:])]
        else:
            wanted = words[1:] if kind == "command" else words if kind == "model" else []
        unused += [word for word in wanted if not re.search(re.escape(word), program, re.IGNORECASE)]
    assert unused == []
