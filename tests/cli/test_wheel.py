"""The installed product, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support.browser import opened_pages, opened_report
from tests.support.cluster import Cluster
from tests.support.commands import write_json
from tests.support.samples import ROOT, small_job
from tests.support.seeing import field, in_viewer, job_shown, press, saved_by, visit


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def without_node(folder):
    """The environment with a PATH that has only what pip needs."""
    folder.mkdir()
    for program in ("git", "sh", "uname"):
        (folder / program).symlink_to(shutil.which(program))
    return os.environ | {"PATH": str(folder)}


def assert_that_the_pages_work(program, browser, folder, **environment):
    """From an example's picture to its report, with no request to another host."""
    with Cluster(folder, f"sqlite:///{folder / 'served.sqlite'}") as server:
        server.environment |= environment
        server.start(program, "serve", "--port", str(server.port))
        server.await_api()
        with opened_pages(browser, server, "/#/optimise") as page:
            page.get_by_role("link", name="Static thigh, 80 pulses").click()
            field(page, "Evaluations").fill("1000")
            press(page, "Start the search")
            server.result(job_shown(page))
            (report := folder / "report.html").write_bytes(saved_by(page, "report.html")[1])
            visit(page, "api")
            page.locator(".opblock").first.wait_for()
    with opened_report(browser, report) as page:
        assert in_viewer(page, "viewer.actors[0].scene.muscles.length") == 1


def test_the_wheel_holds_only_its_own_packages_and_all_their_data(tmp_path, chromium):
    # From a copy, which has nothing built yet, and whose building disturbs no other test.
    ignored = shutil.ignore_patterns(".*", "built", "node_modules", "openapi.*", "tests", "results", "site")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    shutil.copy(ROOT / ".gitignore", source)
    site = tmp_path / "site"
    install = sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site
    run(*install, source, env=without_node(tmp_path / "programs"))
    shutil.rmtree(source)
    assert all(path.name.startswith("maegeri") or path.name == "bin" for path in site.iterdir())
    environment = os.environ | {"PYTHONPATH": str(site), "MAEGERI_HOME": str(tmp_path / "home")}
    where = "import maegeri as a, maegeri_api as b, maegeri_worker as c; print(a, b, c)"
    assert run(sys.executable, "-c", where, env=environment, cwd=tmp_path).count(str(site)) == 3
    job = write_json(tmp_path / "job.json", small_job(model="leg9", stop={"generations": 3}))
    assert (
        json.loads(run(site / "bin" / "maegeri", "run", job, "--json", env=environment, cwd=tmp_path))[
            "state"
        ]
        == "finished"
    )
    assert_that_the_pages_work(site / "bin" / "maegeri", chromium, tmp_path, PYTHONPATH=str(site))


@pytest.mark.long
def test_installing_from_git_brings_everything(tmp_path, chromium):
    bare = without_node(tmp_path / "programs") | {"DENO_DIR": str(tmp_path / "deno"), "PYTHONPATH": ""}
    venv.create(tmp_path / "venv", with_pip=True)
    run(tmp_path / "venv" / "bin" / "pip", "install", f"git+{ROOT.as_uri()}", env=bare)
    environment = bare | {"MAEGERI_HOME": str(tmp_path / "home")}
    job = ROOT / "examples" / "static_thigh.yaml"
    printed = run(tmp_path / "venv" / "bin" / "maegeri", "run", job, "--json", env=environment, cwd=tmp_path)
    assert json.loads(printed)["best"]["verified_objective"] < 0.0224
    assert_that_the_pages_work(tmp_path / "venv" / "bin" / "maegeri", chromium, tmp_path, PYTHONPATH="")
