"""The installed product, away from the checkout."""

import json
import os
import subprocess
import sys
import venv

import pytest

from tests.support.commands import write_json
from tests.support.samples import ROOT, small_job


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_holds_only_its_own_packages_and_all_their_data(tmp_path):
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, ROOT)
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


@pytest.mark.long
def test_installing_from_git_brings_everything(tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    run(tmp_path / "venv" / "bin" / "pip", "install", f"git+{ROOT.as_uri()}")
    environment = os.environ | {"MAEGERI_HOME": str(tmp_path / "home")}
    job = ROOT / "examples" / "static_thigh.yaml"
    printed = run(tmp_path / "venv" / "bin" / "maegeri", "run", job, "--json", env=environment, cwd=tmp_path)
    assert json.loads(printed)["best"]["verified_objective"] < 0.0224
