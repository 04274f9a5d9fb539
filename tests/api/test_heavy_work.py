"""Heavy work holds nobody else up, and can be stopped. `python -m benchmarks.lab` has the times."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import anyio
import psutil
import pytest
from fastapi import HTTPException
from websockets.sync.client import connect

from maegeri_api import bodies
from maegeri_api.places import Places
from tests.support.chains import chain, slow_job, slow_simulation
from tests.support.cluster import Cluster, computing, cpu_seconds, log_lines
from tests.support.commands import MAEGERI, wait_for, write_json
from tests.support.excesses import MERGES
from tests.support.samples import small_job

pytestmark = pytest.mark.server
POSTURE = {"model": "human", "effectors": [{"marker": "palm_r", "target": [0.45, 1.2, 0.2]}]}
SOON = 20  # seconds; generous for a busy machine, but left alone a `slow_simulation` would take a minute


def said(process, words):
    return sum(words in line["message"] for line in log_lines(process))


def await_rest(process):
    wait_for(lambda: not computing(process, 1), "the work to stop", SOON)


def await_killing(process, stop):
    """Of a child that is computing. One that came to the end of its work would be kept."""
    busy = wait_for(lambda: computing(process), "the work")
    stop()
    wait_for(lambda: not all(map(psutil.pid_exists, busy)), "its process to be killed", SOON)


def test_others_are_served_beside_heavy_requests_which_stop_when_their_clients_leave(server):
    before = said(server.process, "being compiled")
    callers = [server.post_and_stay("/v1/simulations", slow_simulation(number)) for number in range(8)]
    wait_for(
        lambda: said(server.process, "being compiled") >= before + 2, "the server to say that it compiles"
    )
    assert server.result(server.submit(small_job()))["state"] == "finished"
    assert server.http.post("/v1/postures", json=POSTURE).json()["reached"]
    assert server.http.post("/v1/files?name=m.yaml", content="base: thigh").status_code == 201
    assert computing(server.process)
    for caller in callers:
        caller.close()
    await_rest(server.process)


@pytest.mark.long
def test_a_first_compilation_does_not_wait_for_the_longest_requests(tmp_path):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}") as server:
        server.api()
        for number in range(3):
            server.post_and_stay("/v1/simulations", slow_simulation(number))
        moderate = {"model": chain(12), "duration": 0.01}
        assert server.http.post("/v1/simulations", json=moderate, timeout=SOON).is_success


def test_slow_requests_that_find_no_place_are_begun_again_and_answered(server):
    def simulate(number):
        model = chain(31) | {"gravity": [0, -1.0 - number, 0]}
        return server.http.post("/v1/simulations", json={"model": model, "duration": 0.01}).json()

    with ThreadPoolExecutor(6) as pool:
        swings = [answer["channels"]["q0"][-1] - 6 for answer in pool.map(simulate, range(6))]
    assert swings == pytest.approx([swings[0] * gravity for gravity in range(1, 7)], rel=0.01)


def test_a_job_says_that_it_compiles_and_stops_when_it_is_deleted(server):
    job_id = server.submit(slow_job())
    wait_for(lambda: server.get(job_id)["compiling"], "the job to compile")
    await_killing(server.process, lambda: server.http.delete(f"/v1/jobs/{job_id}"))


def test_a_worker_of_a_cluster_stops_for_a_cancelled_job_and_goes_on_with_others(cluster):
    worker, _, _ = cluster.worker(), cluster.coordinator(), cluster.api()
    job_id = cluster.submit(slow_job())
    wait_for(lambda: cluster.get(job_id)["compiling"], "the job to compile")
    [pid] = cluster.await_workers(1)
    cluster.http.post(f"/v1/jobs/{job_id}/cancel")
    wait_for(lambda: not psutil.pid_exists(pid), "its process to end", SOON)
    assert said(worker, "Stopped a slice") == 1
    assert cluster.result(cluster.submit(small_job()))["state"] == "finished"


@pytest.mark.parametrize(("unit", "of_requests", "of_slices"), [("seconds", 4, 0.05), ("megabytes", 250, 10)])
def test_work_past_a_limit_is_stopped_with_the_reason(tmp_path, unit, of_requests, of_slices):
    limits = {f"max_request_{unit}": of_requests, f"max_slice_{unit}": of_slices}
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}", **limits) as server:
        process = server.api()
        refused = server.http.post("/v1/simulations", json=slow_simulation())
        assert refused.status_code == 422
        assert f"MAEGERI_MAX_REQUEST_{unit.upper()}" in refused.json()["detail"]
        failed = server.await_end(server.submit(small_job(stop={"evaluations": 10**12})))
        assert f"MAEGERI_MAX_SLICE_{unit.upper()}" in failed["error"]
        await_rest(process)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["SIGTERM", "SIGKILL"])
def test_no_work_outlasts_the_server(tmp_path, how):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}") as server:
        process = server.api()
        caller = server.post_and_stay("/v1/simulations", slow_simulation())
        wait_for(lambda: said(process, "being compiled"), "the request to be under way")
        children = [psutil.Process(pid) for pid in cpu_seconds(process)]
        process.send_signal(how)
        assert process.wait(SOON) == (0 if how == signal.SIGTERM else -how)
        assert caller.recv(12) == (b"HTTP/1.1 503" if how == signal.SIGTERM else b"")
        _, alive = psutil.wait_procs(children, 0)
        wait_for(
            lambda: not any(c.is_running() and c.status() != "zombie" for c in alive), "its children", SOON
        )


def test_a_drag_goes_on_after_its_process_is_killed(server):
    with connect(server.url.replace("http", "ws") + "/v1/postures") as socket:
        socket.send(json.dumps(POSTURE))
        assert json.loads(socket.recv())["reached"]
        forks = [
            child for parent in psutil.Process(server.process.pid).children() for child in parent.children()
        ]
        for fork in forks:
            fork.kill()
        psutil.wait_procs(forks, SOON)
        socket.send(json.dumps({"id": 2, "effectors": [{"marker": "palm_r", "target": [0.44, 1.2, 0.2]}]}))
        answer = json.loads(socket.recv())
    assert (answer["id"], answer["reached"]) == (2, True)


def test_a_drag_stops_when_its_client_leaves_however_much_it_has_sent(server):
    before = said(server.process, "being compiled")
    tip = [{"body": "link199", "point": [0, 0, 0], "target": [1, -5, 1]}]
    with connect(server.url.replace("http", "ws") + "/v1/postures") as socket:
        socket.send(json.dumps({"model": chain(200, "xyz"), "effectors": tip}))
        wait_for(lambda: said(server.process, "being compiled") > before, "the solve")
        for _ in range(3000):
            socket.send("{}")
        await_killing(server.process, socket.close)


def test_a_body_that_stops_arriving_is_given_up(monkeypatch):
    async def stream():
        yield b"time"
        await anyio.sleep_forever()

    async def read():
        return [chunk async for chunk in bodies.limited_stream(Mock(headers={}, stream=stream), 1000)]

    monkeypatch.setattr(bodies, "_LONGEST_SILENCE", 0.01)
    with pytest.raises(HTTPException, match="408"):
        anyio.run(read)


def test_costly_yaml_is_refused_unread(server):
    posted = server.http.post("/v1/jobs", content=MERGES, headers={"Content-Type": "application/yaml"})
    assert "400,000 values" in posted.json()["detail"]
    uploaded = server.http.post("/v1/files?name=m.YML", content="- 1\n" * 75_001)
    assert (uploaded.status_code, "as JSON" in uploaded.json()["detail"]) == (413, True)


def test_one_persons_line_is_ahead_of_nobody_else():
    places, served = Places(in_all=2, for_each_person=2), []

    async def ask(person):
        with await places.take(person):
            served.append(person)
            await anyio.sleep(0.001)

    async def crowd():
        async with anyio.create_task_group() as tasks:
            for person in ["greedy"] * 50 + ["modest"]:
                tasks.start_soon(ask, person)

    anyio.run(crowd)
    assert served.index("modest") == 2


def test_the_command_says_that_it_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("MAEGERI_HOME", str(tmp_path))
    model = write_json(tmp_path / "chain.json", slow_simulation()["model"])
    command = [*MAEGERI, "simulate", model, "--duration", "0.01", "--out", tmp_path / "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        first_words = process.stderr.readline()
        process.kill()
    assert first_words.startswith("Compiling the model")
