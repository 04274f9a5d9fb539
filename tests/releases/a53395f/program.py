"""A user's program for release a53395f. It uses every public name, flag and route, and is never edited.

It works in the current folder, with the database of MAEGERI_DATABASE_URL. With MAEGERI_BROKER_URL, its
server is a cluster.
"""

import contextlib
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import time
import warnings
import zlib
from multiprocessing import resource_tracker, shared_memory
from pathlib import Path

import httpx
import numpy as np
from websockets.sync.client import connect

import maegeri

MAEGERI = shutil.which("maegeri", path=Path(sys.executable).parent)
HOLD = {
    "name": "Hold",
    "model": "thigh",
    "duration": 0.4,
    "encoding": {"kind": "pulses", "frequency": 40, "levels": 2},
    "objective": [{"kind": "hold", "coordinate": "hip", "target": 10, "window": [0.3, 0.4]}],
    "regions": [{"size": 32}, {"size": 32}],
    "migration": {"interval": 2},
    "stop": {"generations": 10},
}
TWITCH = {"time": [0, 0.1], "rectus_femoris": [1, 0]}
HAND = {"model": "human", "effectors": [{"marker": "palm_r", "target": [0.45, 1.2, 0.2]}]}


def command(line):
    done = subprocess.run([MAEGERI, *line.split()], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, (line, done.stderr)
    return json.loads(done.stdout) if "--json" in line else done.stdout


@contextlib.contextmanager
def running(line):
    process = subprocess.Popen([MAEGERI, *line.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


def eventually(attempt):
    for _ in range(900):
        with contextlib.suppress(OSError, ValueError, AssertionError, httpx.TransportError):
            if answer := attempt():
                return answer
        time.sleep(0.1)
    raise TimeoutError


def write_inputs():
    shutil.copytree(Path(__file__).with_name("inputs"), ".", dirs_exist_ok=True)
    Path("hold.json").write_text(json.dumps(HOLD))
    Path("hand.json").write_text(json.dumps(HAND))
    Path("twitch.csv").write_text("time,rectus_femoris\n0,1\n0.1,0\n")
    Path("weights.yaml").write_text("markers: {tip: 2}\ndefault: 1\n")
    swing = maegeri.simulate("strapped.osim", 0.4, {"m": 0.1}, drop=["strap"], interval=0.01)
    swing.save("swing.csv")
    swing.save("swing.mot")
    header, *rows = Path("swing.csv").read_text().splitlines()
    Path("anna.csv").write_text("\n".join([header.replace("marker/", "marker/Anna:"), *rows]))


def use_models_and_simulations():
    assert isinstance(maegeri.__version__, str)
    for name in ("human", "leg6", "leg9", "thigh", "thigh-fast", "walker"):
        assert maegeri.load_model(name).to_dict()["coordinates"]
    strapped = maegeri.load_model(source="strapped.osim", drop=["PointToPointSpring"])
    assert maegeri.load_model(strapped.to_dict()).to_dict() == strapped.to_dict()
    motion = maegeri.simulate(
        model="thigh",
        duration=0.2,
        excitations=TWITCH,
        initial={"hip": 5},
        start=None,
        overrides={"bodies": {"thigh": {"mass": 9}}},
        disturbances={"pushes": [{"body": "thigh", "force": [5, 0, 0], "start": 0.05}]},
        drop=(),
        accuracy="fine",
        emg=False,
        interpolate=True,
        interval=0.01,
    )
    assert (motion.outcome, len(motion["time"]), round(motion["hip"][0], 9)) == ("completed", 21, 5)
    analysis = maegeri.analyze(model="strapped.osim", motion="swing.mot", drop=["strap"])
    assert analysis["m/length"].min() > 0.2

    try:
        maegeri.load_model("no such model")
    except maegeri.InputError as error:
        refusal = error
    assert isinstance(refusal, maegeri.MaegeriError)
    assert isinstance(refusal, ValueError)
    assert str(maegeri.InputError(faults=refusal.faults)) == str(refusal)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        maegeri.simulate("leg6", 0.05, TWITCH)
    assert maegeri.MaegeriWarning in [warning.category for warning in caught]


def use_searches():
    job = maegeri.load_job(source="hold.json")
    assert maegeri.load_job(job.to_dict()).to_dict() == job.to_dict()
    seen = []
    result = maegeri.optimize(job=job, threads=2, on_progress=seen.append)
    assert (result.state, result.stopped_by, result.evaluations) == ("finished", "generations", 640)
    assert (seen[-1].evaluations, result.job.name) == (640, "Hold")
    assert result.best.verified_objective == result.to_dict()["best"]["verified_objective"]
    assert result.motion["time"][-1] == 0.4
    assert "<html" in result.report()
    result.save(folder="held")
    assert {"result.json", "motion.csv", "motion.mot", "report.html"} <= set(os.listdir("held"))

    problem = maegeri.Problem(job=job)
    assert (problem.size, problem.levels) == (16, 2)
    assert problem.evaluate(genomes=np.array([result.best.genome]))[0] == result.best.objective
    replay = problem.replay(genome=result.best.genome)
    assert (replay.objective, replay.measures) == (result.best.verified_objective, result.best.measures)
    assert (replay.terms[0].kind, len(replay.robustness.start)) == ("hold", 24)
    replay.motion.save(path="held/again.sto")
    assert maegeri.optimize(HOLD | {"warm_start": "held"}).best.objective <= result.best.objective
    for preset in ("geyer_herr", "balance"):
        reflexes = {"kind": "reflexes", "controllers": [preset]}
        walk = {"model": "walker", "duration": 1, "encoding": reflexes, "objective": [{"kind": "gait"}]}
        assert maegeri.load_job(walk).to_dict()["encoding"]["controllers"]


def use_markers_and_postures():
    trial = maegeri.read_markers(path="anna.csv", units="m")
    assert (trial.labels[0], trial.times.shape, trial.positions.shape) == ("Anna:tip", (41,), (41, 3, 3))
    fit = maegeri.inverse_kinematics(
        model="strapped.osim",
        trial="anna.csv",
        weights={"markers": {"tip": 2}},
        method="lm",
        up="y",
        units="m",
        subject="Anna",
        lowpass=20,
        correct_skin=True,
        reweight=True,
        drop=["strap"],
        threads=1,
    )
    assert fit.rms_error == fit.to_dict()["rms_error"] < 0.002
    assert len(fit.motion["q"]) == fit.frames == 41
    assert "<html" in fit.report()
    fit.save(path="fit.mot", report="fit.html")
    scaled = maegeri.scale(
        model="strapped.osim",
        trial=trial,
        weights="weights.yaml",
        mass=3,
        move_markers=True,
        up="y",
        units=None,
        subject="Anna",
        drop=["strap"],
    )
    assert round(scaled.model.to_dict()["bodies"][0]["mass"], 9) == 3
    assert abs(scaled.factors["arm"] - 1) < 0.1
    posture = maegeri.predict_posture(request=HAND)
    assert posture.reached
    assert posture.to_dict()["coordinates"] == posture.coordinates


def use_commands():
    assert command("--version").startswith("maegeri ")
    assert "run" in command("--help")
    assert "thigh" in command("models")
    assert command("models show strapped.osim --json")["muscles"] == ["m"]
    first = command("run hold.json --seed 2 --threads 1 --out first --json")
    assert first["id"] in [job["id"] for job in command("jobs --json")]
    rules = "--evaluations 1280 --generations 99 --seconds 500 --streak 99 --goal -1"
    assert command(f"resume {first['id']} {rules} --threads 1 --out more --json")["evaluations"] == 1280
    command(
        "simulate thigh --duration 0.2 --excitations twitch.csv --interpolate --initial hip=5 --emg "
        "--accuracy fast --interval 0.01 --set bodies.thigh.mass=9 --out a.csv"
    )
    command(
        "simulate thigh --duration 0.1 --excitations twitch.csv --emg-max 1 --start first --start-time 0.2 "
        "--out b.mot"
    )
    command("simulate strapped.osim --duration 0.1 --drop strap --out c.sto")
    command("analyze strapped.osim swing.mot --drop strap --out lengths.csv")
    command("convert anna.csv --up y --units m --out anna.trc")
    command("convert anna.trc again.csv")
    recording = "strapped.osim anna.trc --weights weights.yaml --up y --units mm --subject Anna --drop strap"
    passes = "--method quasi-newton --lowpass 20 --correct-skin --reweight --threads 1"
    assert command(f"ik {recording} {passes} --out d.mot --report e.html --json")["frames"] == 41
    assert command(f"scale {recording} --mass 3 --move-markers --out scaled.yaml --json")["factors"]
    assert command("posture hand.json --out hand.svg --out pose.json --json")["reached"]
    written = "a.csv b.mot c.sto lengths.csv again.csv d.mot e.html scaled.yaml hand.svg more/result.json"
    assert all(map(os.path.getsize, written.split()))
    command("migrate")


def use_shared_memory():
    name = f"program{os.getpid()}"
    with running(f"posture hand.json --shared-memory {name}"):
        segment = eventually(lambda: shared_memory.SharedMemory(name))
        resource_tracker.unregister(f"/{name}", "shared_memory")
        memory = segment.buf
        eventually(lambda: memory[:8] == b"MAEGERIP")
        version, _, requests, answers, at, size = struct.unpack_from("<6I", memory, 8)
        body = json.loads(bytes(memory[at : at + size]))["bodies"].index("hand_r")
        request = struct.pack("<II9diI10d", 0, 1, *[0] * 9, body, 0, 0, -0.08, 0, 0.4, 1.2, 0.2, 0, 0, 0, 0)
        struct.pack_into("<Q", memory, 40, 1)
        memory[requests + 8 : requests + 16] = struct.pack("<II", len(request), zlib.crc32(request))
        memory[requests + 16 : requests + 16 + len(request)] = request
        struct.pack_into("<Q", memory, requests, 2)
        eventually(lambda: struct.unpack_from("<QI", memory, answers + 16) == (2, 0))
        assert version == 1
        segment.close()


def use_the_client(url):
    with maegeri.Client(url=url, api_key=None, patience=30) as client:
        assert client.optimize(job="hold.json", on_progress=None).evaluations == 640
        assert client.upload(path="arm.yaml").startswith("file-")
        job_id = client.submit(job=HOLD | {"stop": {"seconds": 600}}, seed=3)
        eventually(lambda: client.progress(job_id=job_id).evaluations)
        client.cancel(job_id=job_id)
        assert client.result(job_id=job_id).state == "cancelled"
        client.resume(job_id=job_id, stop={"generations": 1})
        assert client.wait(job_id=job_id, on_progress=None).seed == 3
        client.delete(job_id=job_id)
        assert job_id not in [job.id for job in client.jobs()]
    remote = command(f"run hold.json --server {url} --out remote --json")
    assert command(f"resume {remote['id']} --server {url} --out remote --json")["best"] == remote["best"]
    assert command(f"jobs --server {url} --json")[0]["id"] == remote["id"]


def use_routes(url):
    http = httpx.Client(base_url=url, timeout=120)

    def ask(route, id="", params=None, **options):
        method, path = route.split()
        answer = http.request(method, path.replace("{id}", id), params=params, **options)
        assert answer.is_success, (route, answer.text)
        is_json = answer.content and "json" in answer.headers["content-type"]
        return answer.json() if is_json else answer.text

    for route in ("GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json", "GET /docs", "GET /"):
        assert ask(route)
    assert ask("GET /v1/examples")["items"]
    assert ask("GET /v1/cluster")["processes"]
    model = ask("POST /v1/files", params={"name": "s.osim"}, content=Path("strapped.osim").read_bytes())["id"]
    trial = ask("POST /v1/files", files={"file": ("anna.trc", Path("anna.trc").read_bytes())})["id"]
    assert model in [item["id"] for item in ask("GET /v1/models", params={"limit": 5, "before": 99})["items"]]

    job = ask("POST /v1/jobs", json=HOLD, headers={"Idempotency-Key": "once"})["id"]
    assert ask("POST /v1/jobs", json=HOLD, headers={"Idempotency-Key": "once"})["id"] == job
    assert "event: end" in ask("GET /v1/jobs/{id}/events", job, headers={"Last-Event-ID": "0"})
    assert (
        ask("GET /v1/jobs", params={"limit": 1, "state": "finished", "before": 99})["items"][0]["id"] == job
    )
    assert ask("GET /v1/jobs/{id}", job)["job"]["duration"] == 0.4
    assert ask("GET /v1/jobs/{id}/progress", job)["evaluations"] == 640
    assert len(ask("GET /v1/jobs/{id}/history", job)["items"]) == 5
    assert ask("GET /v1/jobs/{id}/migrations", job)["items"]
    assert len(ask("GET /v1/jobs/{id}/population", job, {"run": 0, "limit": 3})["items"][0]["genomes"]) == 3
    assert ask("GET /v1/jobs/{id}/bundle", job)["result"] == ask("GET /v1/jobs/{id}/result", job)
    assert ask("POST /v1/jobs/{id}/cancel", job)["state"] == "finished"
    assert ask("POST /v1/jobs/{id}/resume", job, json={"stop": {"generations": 12}})["id"] == job
    ask("DELETE /v1/jobs/{id}", job)

    fit = ask("POST /v1/ik", json={"model": model, "trial": [trial, trial], "drop": ["strap"]})["id"]
    eventually(lambda: ask("GET /v1/jobs/{id}/progress", fit)["state"] == "finished")
    assert ask("GET /v1/jobs/{id}/result", fit, {"trial": 1})["frames"] == 41
    assert ask("GET /v1/jobs/{id}/motion.csv", fit, {"trial": 1}).startswith("time,q")
    assert "endheader" in ask("GET /v1/jobs/{id}/motion.mot", fit, {"trial": 1})
    assert "<html" in ask("GET /v1/jobs/{id}/report.html", fit, {"trial": 1})
    assert ask("GET /v1/jobs/{id}/view", fit, {"trial": 1})["facts"]
    ask("DELETE /v1/files/{id}", trial)

    twitch = {"model": "thigh", "duration": 0.2, "excitations": TWITCH}
    assert ask("POST /v1/simulations", json=twitch)["channels"]["hip"][-1] > 1
    assert ask("POST /v1/simulations", json=twitch, params={"format": "csv"}).startswith("time,hip")
    assert ask("POST /v1/postures", json=HAND)["reached"]
    with connect(url.replace("http", "ws") + "/v1/postures", proxy=None) as drag:
        drag.send(json.dumps(HAND | {"id": 7}))
        answer = json.loads(drag.recv(120))
    assert (answer["id"], answer["reached"]) == (7, True)


def use_a_server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with contextlib.ExitStack() as processes:
        processes.enter_context(running(f"serve --host 127.0.0.1 --port {port} --threads 2"))
        if os.environ.get("MAEGERI_BROKER_URL"):
            processes.enter_context(running("coordinator"))
            processes.enter_context(running("worker --concurrency 1"))
        eventually(lambda: httpx.get(url + "/readyz").is_success)
        eventually(lambda: command("status --require worker --json"))
        use_the_client(url)
        use_routes(url)


if __name__ == "__main__":
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)
    write_inputs()
    use_models_and_simulations()
    use_searches()
    use_markers_and_postures()
    use_commands()
    use_shared_memory()
    use_a_server()
    print("All of it worked.")
