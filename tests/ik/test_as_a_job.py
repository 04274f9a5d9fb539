"""`kind: ik` through `maegeri run`, `optimize`, `POST /v1/jobs` and `Client`."""

import json
import shutil

import numpy as np
import pytest

import maegeri
from maegeri.formats.markers.text import trc_text
from maegeri.queue import lifecycle
from tests.ik.test_ways_in import ARM, SETUP, TASKS
from tests.support.cluster import Cluster
from tests.support.commands import maegeri as command
from tests.support.commands import maegeri_json, write_json
from tests.support.driving import drive
from tests.support.samples import small_job
from tests.support.walking import moving, trial_of

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
TRIAL_FILES = {"motion.csv", "motion.mot", "report.html", "result.json"}


@pytest.fixture
def lab(tmp_path, own_database):
    """A folder, apart from the working one, with two sessions that each have a `reach.trc`."""
    arm = maegeri.load_model(ARM)
    folder = tmp_path / "lab"
    for seed, session in enumerate(("monday", "friday")):
        trial = trial_of(arm, moving(arm, 30 + 10 * seed, seed=seed, reach=0.3), noise=0.002)
        trial.positions[3, 1] = np.nan
        (folder / session).mkdir(parents=True)
        (folder / session / "reach.trc").write_text(trc_text(trial))
    shutil.copy(ARM, folder)
    (folder / "setup.xml").write_text(SETUP)
    (folder / "tasks.xml").write_text(TASKS)
    return folder


def job_in(lab, **changes):
    job = {"kind": "ik", "model": "arm.yaml", "weights": "setup.xml", "lowpass": 12}
    return write_json(lab / "arms.json", job | {"trial": ["monday/reach.trc", "friday/reach.trc"]} | changes)


def fitted_alone(lab, session):
    return maegeri.inverse_kinematics(ARM, lab / session / "reach.trc", lab / "setup.xml", lowpass=12)


def files_in(folder):
    return {path.name for path in folder.iterdir()}


def test_one_trial_gives_the_files_of_maegeri_ik(lab, tmp_path):
    job = job_in(lab, trial="monday/reach.trc")
    result = maegeri_json("run", job, "--out", "out")
    options = ["--weights", lab / "setup.xml", "--lowpass", 12, "--out", "alone.mot"]
    alone = maegeri_json("ik", ARM, lab / "monday" / "reach.trc", *options)
    assert {key: result[key] for key in alone} == alone
    assert (result["name"], result["state"], result["kind"]) == ("arms", "finished", "ik")
    assert files_in(tmp_path / "out") == TRIAL_FILES
    assert (tmp_path / "out" / "motion.mot").read_text() == (tmp_path / "alone.mot").read_text()
    assert (
        maegeri.optimize(job).motion["elbow"].tolist() == fitted_alone(lab, "monday").motion["elbow"].tolist()
    )


def test_several_trials_get_a_folder_each_and_can_be_tracked_by_id(lab, tmp_path):
    done = command("run", job_in(lab), "--out", "out")
    assert (done.returncode, "2 of 2 trials done" in done.stderr) == (0, True), done.stderr
    result = json.loads((tmp_path / "out" / "result.json").read_text())
    assert [trial["folder"] for trial in result["trials"]] == ["reach", "reach-1"]
    alone = [fitted_alone(lab, session) for session in ("monday", "friday")]
    for trial, fit in zip(result["trials"], alone, strict=True):
        assert files_in(tmp_path / "out" / trial["folder"]) == TRIAL_FILES
        assert trial["rms_error"] == fit.rms_error
    assert result["rms_error"] == pytest.approx((30 * alone[0].rms_error + 40 * alone[1].rms_error) / 70)

    lengths = maegeri.analyze(ARM, f"{result['id']}/1")["biceps/length"]
    assert lengths.tolist() == maegeri.analyze(ARM, dict(alone[1].motion))["biceps/length"].tolist()
    shutil.rmtree(lab)
    assert maegeri_json("resume", result["id"], "--out", "again") == result


def test_a_batch_that_was_stopped_keeps_its_trials_and_goes_on(lab, database):
    job_id = lifecycle.submit(database, maegeri.load_job(job_in(lab)))
    drive(database, slices=1)
    lifecycle.cancel(database, job_id)
    assert [trial["state"] for trial in maegeri_json("resume", job_id)["trials"]] == ["finished"] * 2


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"trial": ["monday/reach.trc", "sunday.trc"]}, [], "trial[1]: Cannot read"),
        ({"trial": ["monday/reach.trc"] * 201}, [], "trial: A job has at most 200"),
        ({"trial": [7]}, [], "trial[0]: Input should be the name of a recording"),
        ({"units": "furlong"}, [], "units: Unknown choice"),
        ({"lowpass": 40}, [], "below half"),
        ({"duration": 1}, [], "duration: Unknown key"),
        ({}, ["--seed", 2], "seed: Unknown key"),
    ],
)
def test_a_bad_job_is_refused_before_it_is_stored(lab, changes, arguments, message):
    done = command("run", job_in(lab, **changes), *arguments)
    assert (done.returncode, message in done.stderr, "Job " in done.stderr) == (2, True, False), done.stderr


@pytest.mark.server
def test_a_server_gives_what_this_machine_does(lab, tmp_path):
    job = job_in(lab)
    near = maegeri.optimize(job)
    near.save("near")
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'served.sqlite'}") as server:
        server.api()
        maegeri_json("run", job, "--server", server.url, "--out", "far")
        for name in TRIAL_FILES:
            far_text, near_text = (
                (tmp_path / side / "reach-1" / name).read_text() for side in ("far", "near")
            )
            assert far_text == near_text, name
        with maegeri.Client(server.url) as client:
            assert client.optimize(maegeri.load_job(job)).trials == near.trials
            posted = {"model": client.upload(ARM), "trial": client.upload(lab / "monday" / "reach.trc")}
            job_id = server.submit(posted | {"kind": "ik"})
            assert client.wait(job_id).rms_error == server.get(job_id, "result")["rms_error"]
            with pytest.raises(maegeri.InputError, match=r"warm_start: .* no populations"):
                client.submit(small_job(warm_start=job_id))
        assert server.http.post("/v1/ik", json=posted | {"kind": "ik"}).status_code == 201
        assert server.http.post("/v1/ik", json=posted | {"kind": "search"}).status_code == 422
