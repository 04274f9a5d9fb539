"""The commands, the report in a browser, and inverse kinematics as a stored job."""

import dataclasses
import json

import numpy as np
import pytest

import maegeri
from maegeri.formats.markers.text import trc_text
from tests.support.browser import opened_report
from tests.support.cluster import Cluster
from tests.support.commands import maegeri as command
from tests.support.commands import maegeri_json, wait_for
from tests.support.samples import ROOT
from tests.support.seeing import body_turn, in_viewer, seek
from tests.support.walking import moving, trial_of

ARM = ROOT / "examples" / "models" / "arm.yaml"
SETUP = """<OpenSimDocument Version="30000"><InverseKinematicsTool><time_range>0.1 0.2</time_range>
<IKTaskSet file="tasks.xml"/></InverseKinematicsTool></OpenSimDocument>"""
TASKS = """<OpenSimDocument Version="30000"><IKTaskSet>
<defaults><IKMarkerTask name="default"><weight>1</weight></IKMarkerTask></defaults><objects>
<IKMarkerTask name="hand"><apply>true</apply><weight>5</weight></IKMarkerTask>
<IKMarkerTask name="epicondyle"><weight>2</weight></IKMarkerTask>
<IKMarkerTask name="acromion"><apply>false</apply><weight>1</weight></IKMarkerTask>
</objects></IKTaskSet></OpenSimDocument>"""


def arm_trial(folder, seed=0, frames=60):
    columns = moving(arm := maegeri.load_model(ARM), frames, seed=seed, reach=0.3)
    (path := folder / f"arm{seed}.trc").write_text(trc_text(trial_of(arm, columns)))
    return path, columns


def test_convert_ik_and_scale_from_the_command_line(tmp_path, own_database):
    trc, columns = arm_trial(tmp_path)
    (tmp_path / "setup.xml").write_text(SETUP)
    (tmp_path / "tasks.xml").write_text(TASKS)
    assert command("convert", trc, "--out", "z_up.csv", "--up", "-z").returncode == 0
    found = maegeri_json("ik", ARM, "z_up.csv", "--up", "z", "--weights", "setup.xml", "--out", "out/arm.csv")
    assert {name: marker["weight"] for name, marker in found["markers"].items()} == {
        "epicondyle": 2,
        "hand": 5,
    }
    np.testing.assert_allclose(
        np.genfromtxt("out/arm.csv", delimiter=",", names=True)["elbow"], columns["elbow"], atol=1e-5
    )
    assert (tmp_path / "out" / "arm.html").exists()
    for subject in ("subject.json", "subject.osim"):
        assert maegeri_json("scale", ARM, trc, "--mass", 4, "--out", subject)["rms_after"] < 0.05
        assert sum(body.mass for body in maegeri.load_model(subject).bodies) == pytest.approx(4)

    for arguments, message in [
        (["ik", ARM, trc, "--method", "quasi", "--out", "a.mot"], "Did you mean 'quasi-newton'"),
        (["ik", ARM, trc, "--lowpass", 30, "--out", "a.mot"], "below half"),
        (["ik", ARM, "z_up.csv", "--out", "z_up.csv"], "also an input"),
        (["ik", "thigh", trc, "--out", "a.mot"], "the model has knee"),
        (["scale", ARM, trc, "--out", "a.urdf"], "Unknown extension"),
    ]:
        done = command(*arguments)
        assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False), (
            done.stderr
        )


def test_the_report_plays_in_a_browser(browser, body, tmp_path):
    trial = trial_of(body, moving(body), noise=0.002)
    trial.positions[:30, 0] = np.nan
    trial = dataclasses.replace(trial, times=trial.times + 3, name="<img src=x onerror=alert(1)>")
    maegeri.inverse_kinematics(body, trial).save(tmp_path / "a.mot", report := tmp_path / "a.html")
    with opened_report(browser, report) as page:
        assert page.inner_text("h1") == trial.name
        shown = "viewer.actors[0].group.children.filter((part) => part.visible).length"
        turn, with_a_gap = body_turn(page, "thigh_r"), in_viewer(page, shown)
        assert page.inner_text(".clock") == "3.000 s"
        seek(page, 3.8)
        assert in_viewer(page, shown) == with_a_gap + 1
        assert abs(body_turn(page, "thigh_r") - turn) > 1


def upload(server, path):
    return (
        server.http.post("/v1/files", files={"file": (path.name, path.read_bytes())})
        .raise_for_status()
        .json()["id"]
    )


def test_a_batch_spreads_over_workers_survives_one_and_can_be_tracked(cluster, tmp_path):
    cluster.coordinator()
    cluster.api()
    trials = [arm_trial(tmp_path, seed, frames=1500) for seed in range(6)]
    (tasks := tmp_path / "tasks.xml").write_text(TASKS)
    document = {"model": upload(cluster, ARM), "weights": upload(cluster, tasks), "method": "annealing"}
    posted = cluster.http.post(
        "/v1/ik", json=document | {"trial": [upload(cluster, path) for path, _ in trials]}
    )
    assert (posted.status_code, posted.json()["state"], posted.json()["kind"]) == (201, "queued", "ik")
    route = f"/v1/jobs/{(job_id := posted.json()['id'])}"
    assert cluster.http.get(f"{route}/result").status_code == 409

    workers = [cluster.worker() for _ in range(2)]
    wait_for(lambda: any(cluster.http.get(f"{route}/progress").json()["trials"]), "a first trial")
    cluster.kill(workers[0])
    cluster.worker()
    wait_for(lambda: cluster.get(job_id)["state"] == "finished", "the batch")
    for number in (0, 5):
        local = maegeri.inverse_kinematics(ARM, trials[number][0], tasks, method="annealing")
        assert cluster.http.get(f"{route}/result", params={"trial": number}).json() == json.loads(
            json.dumps(local.to_dict())
        )
    statuses = {
        "motion.mot": 200,
        "report.html?trial=2": 200,
        "events": 200,
        "result?trial=6": 422,
        "population": 409,
    }
    assert {end: cluster.http.get(f"{route}/{end}").status_code for end in statuses} == statuses

    term = {"kind": "track", "motion": f"{job_id}/5"}
    job = {"model": document["model"], "duration": 0.2, "encoding": {"frequency": 20}, "objective": [term]}
    search_id = cluster.submit(job | {"stop": {"generations": 1}})
    tracking = cluster.http.get(f"/v1/jobs/{search_id}").json()["job"]["objective"][0]["motion"]
    np.testing.assert_allclose(tracking["elbow"][:10], trials[5][1]["elbow"][:10], atol=0.01)


def test_one_machine_refuses_bad_requests_and_resumes_a_cancelled_job(tmp_path, own_database):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'served.sqlite'}") as server:
        server.api()
        trc, _ = arm_trial(tmp_path, frames=3000)
        good = {"model": upload(server, ARM), "trial": upload(server, trc), "method": "annealing"}
        for change, field in [
            ({"trial": str(trc)}, "trial"),
            ({"trial": good["model"]}, "trial"),
            ({"weights": str(trc)}, "weights"),
            ({"weights": {"segments": {"leg": 1}}}, "weights.segments.leg"),
            ({"units": "m"}, "trial"),
            ({"mehtod": "lm"}, "mehtod"),
        ]:
            refused = server.http.post("/v1/ik", json=good | change)
            assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, field)
        job_id, again = (
            server.http.post("/v1/ik", json=good, headers={"Idempotency-Key": "a"}).json()["id"] for _ in "ab"
        )
        assert again == job_id
        assert server.http.post(f"/v1/jobs/{job_id}/cancel").json()["state"] == "cancelled"
        server.http.post(f"/v1/jobs/{job_id}/resume").raise_for_status()
        assert server.result(job_id)["rms_error"] < 1e-6
