import json
import re
import signal
import subprocess

import pytest

import maegeri
from maegeri.errors import JobError, NotFoundError, ServerError
from tests.support.cluster import Cluster
from tests.support.commands import MAEGERI, essence, maegeri_json, wait_for, write_json
from tests.support.commands import maegeri as command
from tests.support.samples import real_job, small_job, thigh_with, trade_off_job
from tests.support.servers import free_port
from tests.support.studies import short_job, small_study

pytestmark = pytest.mark.usefixtures("own_database")


def shown(report):
    """What a report draws, without the job's id and its time."""
    view = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', report.read_text())[1])
    del view["about"], view["facts"]["Time"]
    return view


def test_run_on_a_server_uploads_the_model_and_writes_the_same_files(server, tmp_path):
    (folder := tmp_path / "study").mkdir()
    (folder / "light.yaml").write_text("base: thigh\nname: light\nbodies: [{name: thigh, mass: 12}]")
    job = write_json(folder / "job.json", small_job(model="light.yaml"))
    done = command("run", job, "--seed", 5, "--server", server.url, "--out", "far", "--json")
    far, near = json.loads(done.stdout), maegeri_json("run", job, "--seed", 5, "--out", "near")
    assert "best " in done.stderr
    assert json.dumps(far | {"id": 0, "seconds": 0}) == json.dumps(near | {"id": 0, "seconds": 0})
    assert json.loads((tmp_path / "far" / "result.json").read_text()) == far
    for name in ("motion.csv", "motion.mot"):
        assert (tmp_path / "far" / name).read_text() == (tmp_path / "near" / name).read_text()
    views = [shown(tmp_path / side / "report.html") for side in ("far", "near")]
    assert views[0] == views[1]
    assert views[0]["motion_figures"]
    assert far["id"] in [job["id"] for job in maegeri_json("jobs", "--server", server.url)]
    assert (
        maegeri_json("resume", far["id"], "--server", server.url, "--generations", 90)["runs"][0][
            "generations"
        ]
        == 90
    )


def test_ctrl_c_cancels_the_job_on_the_server(server, tmp_path):
    job = write_json(tmp_path / "job.json", small_job(stop={"evaluations": 10**12}))
    with subprocess.Popen(
        [*MAEGERI, "run", job, "--server", server.url], stderr=subprocess.PIPE, text=True
    ) as process:
        job_id = process.stderr.readline().split()[1]
        wait_for(lambda: server.get(job_id)["evaluations"], "progress")
        process.send_signal(signal.SIGINT)
        assert f"maegeri resume {job_id} --server {server.url}" in process.communicate()[1]
    assert server.get(job_id)["state"] == "cancelled"


def test_the_client_raises_what_the_library_raises(server):
    with maegeri.Client(server.url) as client:
        job = maegeri.load_job(small_job())
        result = client.optimize(job)
        assert (essence(result.to_dict()), result.job) == (essence(maegeri.optimize(job).to_dict()), job)
        with pytest.raises(maegeri.InputError, match="regoins: Unknown key"):
            client.submit(small_job(regoins=2))
        with pytest.raises(JobError, match="Every candidate diverged"):
            client.optimize(small_job(model={"base": "thigh", "gravity": [1e6, 0, 0]}))
        client.delete(result.id)
        for job_id in (result.id, "..", "a/b?c"):
            with pytest.raises(NotFoundError):
                client.progress(job_id)
    with (
        pytest.raises(ServerError, match="Cannot reach"),
        maegeri.Client(f"127.0.0.1:{free_port()}") as nowhere,
    ):
        nowhere.jobs()


def test_the_client_sends_its_key_and_outlasts_a_killed_server(tmp_path, monkeypatch):
    job = small_job(stop={"generations": 4000})
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'served.sqlite'}", api_keys="secret") as server:
        victims = [server.api()]
        with pytest.raises(ServerError, match="valid key"), maegeri.Client(server.url) as client:
            client.jobs()

        def restart(progress):
            if progress.evaluations and victims:
                server.kill(victims.pop())
                server.start(*MAEGERI, "serve", "--port", str(server.port))

        monkeypatch.setenv("MAEGERI_API_KEYS", "secret,other")
        with maegeri.Client(server.url) as client:
            result = client.optimize(job, on_progress=restart)
    assert not victims
    assert essence(result.to_dict()) == essence(maegeri.optimize(job).to_dict())


def test_a_job_that_names_a_motion_and_earlier_results_runs_as_it_does_locally(server, tmp_path):
    with maegeri.Client(server.url) as client:
        answers = []
        for side, optimize in (("far", client.optimize), ("near", maegeri.optimize)):
            optimize(real_job()).save(tmp_path / side)
            track = {"kind": "track", "motion": f"{side}/motion.mot", "window": [0, 0.5], "start": 0.5}
            job = real_job(
                objective=[track], start={"result": side, "time": 0.5}, warm_start=f"{side}/result.json"
            )
            answers.append(essence(optimize(write_json(tmp_path / "job.json", job)).to_dict()))
    assert answers[0] == answers[1]
    for named in (
        {"objective": [track]},
        {"start": str(tmp_path / "near")},
        {"warm_start": str(tmp_path / "near")},
    ):
        assert server.http.post("/v1/jobs", json=real_job(**named)).status_code == 422


@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
def test_a_study_runs_on_a_server_with_the_files_of_all_its_conditions(server, own_database, tmp_path):
    (tmp_path / "jobs").mkdir()
    write_json(tmp_path / "jobs" / "weak.json", thigh_with(max_force=3000))
    write_json(tmp_path / "jobs" / "hold.json", short_job(model="weak.json"))
    (tmp_path / "lift.csv").write_text("time;hip\n0;0\n1;20\n")
    conditions = {
        "weak": {},
        "lift": {"model": "thigh", "objective": [{"kind": "track", "motion": "lift.csv"}]},
    }
    study = small_study(job="jobs/hold.json", vary={}, conditions=conditions)
    local = maegeri.optimize(study)
    with maegeri.Client(server.url) as client:
        for written in (study, maegeri.load_job(study)):
            remote = client.optimize(written)
            assert [row.objective for row in remote.rows] == [row.objective for row in local.rows]
        assert remote.movements == local.movements
        assert {job.id for job in client.jobs(remote.id)} == {row.job for row in remote.rows}
        assert client.result(remote.rows[0].job).job.model.muscles[0].max_force == 3000
        assert client.optimize(trade_off_job()).front == maegeri.optimize(trade_off_job()).front
    assert server.http.get(f"/v1/jobs/{remote.id}/files/table.csv").text.startswith("condition,")
    refused = server.http.post("/v1/jobs", json=study)
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "job")
