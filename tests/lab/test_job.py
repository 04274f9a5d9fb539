"""`kind: lab` on an arm: its stages, its files, a bad trial, and a server."""

import json
import shutil

import numpy as np
import pytest

import maegeri
from maegeri.formats.markers.text import trc_text
from maegeri.queue import lifecycle
from maegeri.scaling.resizing import resized
from tests.dynamics.test_moments import loads_file
from tests.ik.test_ways_in import ARM
from tests.support.cluster import Cluster
from tests.support.commands import maegeri as command
from tests.support.commands import maegeri_json, write_json
from tests.support.driving import drive
from tests.support.walking import changed, moving, trial_of

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
TRIAL_FILES = {"motion.mot", "dynamics.csv", "ground.csv"}


@pytest.fixture
def job(tmp_path, own_database):
    """In a folder apart from the working one. Of its five trials, the last three are bad."""
    folder = tmp_path / "lab"
    folder.mkdir()
    arm = maegeri.load_model(ARM)
    subject = resized(arm, {body.name: 1.1 for body in arm.bodies}, None)
    reach = trial_of(subject, moving(subject, reach=0.3), noise=0.0005)
    trials = {
        "static": trial_of(subject, {"time": [0, 0.1], "elbow": [20, 20]}),
        "reach": reach,
        "<b>lift": reach,
        "scrambled": changed(reach, np.roll(reach.positions, 1, axis=1)),
    }
    for name, trial in trials.items():
        (folder / f"{name}.trc").write_text(trc_text(trial))
    (folder / "torn.c3d").write_bytes(b"\x02\x50" + bytes(40))
    loads_file(folder, (0, -20, 0), (0, -0.3, 0), body="forearm", point_in="forearm")
    shutil.copy(ARM, folder)
    listed = [
        "reach.trc",
        {"markers": "<b>lift.trc", "loads": "hand.xml"},
        "scrambled.trc",
        "torn.c3d",
        "lost.trc",
    ]
    document = {
        "kind": "lab",
        "model": "arm.yaml",
        "subject": {"static": "static.trc", "mass": 4},
        "trials": listed,
    }
    return write_json(folder / "session.json", document)


def files_in(folder):
    return {path.name for path in folder.iterdir()}


def test_a_bad_trial_fails_alone_and_the_others_give_what_the_commands_do(job, tmp_path):
    done = command("run", job, "--out", "out")
    assert done.returncode == 0, done.stderr
    out = tmp_path / "out"
    result = json.loads((out / "result.json").read_text())
    assert [trial["state"] for trial in result["trials"]] == ["finished"] * 2 + ["failed"] * 3
    for warning, cause in zip(
        result["warnings"], ("miss the model", "cut short", "Cannot read"), strict=False
    ):
        assert cause in warning
        assert done.stderr.count(warning) == 1
    assert files_in(out) == {
        "result.json",
        "report.html",
        "scaled.yaml",
        "gait_cycle.csv",
        "reach",
        "_b_lift",
    }
    assert files_in(out / "reach") == TRIAL_FILES
    assert "<b>lift" not in (out / "report.html").read_text()
    assert result["subject"]["segments"]["forearm"]["factors"] == pytest.approx([1.1] * 3, abs=0.005)

    options = {"lowpass": 6, "muscles": True}
    alone = maegeri.inverse_dynamics(
        out / "scaled.yaml", out / "_b_lift" / "motion.mot", job.with_name("hand.xml"), **options
    )
    saved = np.genfromtxt(out / "_b_lift" / "dynamics.csv", delimiter=",", names=True, deletechars="")
    assert list(saved.dtype.names) == list(alone)
    for name, values in alone.items():
        np.testing.assert_allclose(saved[name], values, rtol=1e-5, atol=1e-4)
    assert maegeri.analyze(out / "scaled.yaml", f"{result['id']}/2")["time"].tolist() == pytest.approx(
        alone["time"]
    )
    shutil.rmtree(job.parent)
    assert maegeri_json("resume", result["id"], "--out", "again") == result


def test_trials_wait_for_the_model_and_a_stopped_job_goes_on(job, database):
    job_id = lifecycle.submit(database, maegeri.load_job(job))
    drive(database, slices=2)
    lifecycle.cancel(database, job_id)
    assert [trial.state for trial in maegeri.load_result(job_id).trials] == ["finished"] + ["unsolved"] * 4
    assert [trial["state"] for trial in maegeri_json("resume", job_id)["trials"]][:2] == ["finished"] * 2


@pytest.mark.parametrize(
    ("changes", "error", "cause"),
    [
        ({"trials": ["torn.c3d"]}, maegeri.InputError, r"trials\[0\]: torn.c3d: It is cut short"),
        ({"trials": ["scrambled.trc"]}, maegeri.JobError, "No trial could be analysed. scrambled.trc"),
        ({"trials": ["reach.trc"] * 201}, maegeri.InputError, "at most 200"),
        ({"subject": {"static": "lost.trc"}}, maegeri.InputError, "subject.static: Cannot read"),
        ({"subject": {"mas": 3}}, maegeri.InputError, "Did you mean 'mass'"),
        ({"markers": "plug-in-gait"}, maegeri.InputError, "needs segments named like pelvis"),
        ({"muscles": {"reserves": 2}}, maegeri.InputError, "Did you mean 'reserve'"),
    ],
)
def test_a_job_that_can_give_nothing_says_why(job, changes, error, cause):
    write_json(job, json.loads(job.read_text()) | changes)
    with pytest.raises(error, match=cause):
        maegeri.optimize(job)


@pytest.mark.server
def test_a_server_gives_what_this_machine_does(job, tmp_path):
    near = maegeri.optimize(job)
    near.save("near")
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'served.sqlite'}") as server:
        server.api()
        far = maegeri_json("run", job, "--server", server.url, "--out", "far")
        assert [trial["state"] for trial in far["trials"]] == [trial.state for trial in near.trials]
        assert "cut short" in far["trials"][3]["error"]
        for name in ["scaled.yaml", *(f"_b_lift/{name}" for name in TRIAL_FILES)]:
            assert (tmp_path / "far" / name).read_text() == (tmp_path / "near" / name).read_text(), name
        assert server.get(far["id"], "result")["trials"] == far["trials"]
        served = server.http.get(f"/v1/jobs/{far['id']}/files/dynamics.csv?trial=2")
        assert served.text == (tmp_path / "near" / "_b_lift" / "dynamics.csv").read_text()
        assert server.get(far["id"], "view")["sections"][0]["title"] == "Data quality"
        with maegeri.Client(server.url) as client:
            ids = {name: client.upload(job.with_name(name)) for name in ("arm.yaml", "reach.trc", "hand.xml")}
            trial = {"markers": ids["reach.trc"], "loads": ids["hand.xml"]}
            refused = server.http.post(
                "/v1/jobs", json={"kind": "lab", "model": ids["arm.yaml"], "trials": [trial]}
            )
            assert (refused.status_code, "ids of both" in refused.text) == (422, True)
            on_the_server = {
                "kind": "lab",
                "model": ids["arm.yaml"],
                "trials": [str(job.with_name("reach.trc"))],
            }
            assert server.http.post("/v1/jobs", json=on_the_server).status_code == 422
