"""This checkout against the latest release, which is taken from the git history.

python -m benchmarks.release [objectives] [rates] [simulating] [first_use] [drags]
"""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import maegeri
from benchmarks.measuring import ROOT, run_parts, show
from benchmarks.opensim_models import gentle_genomes, job_for
from benchmarks.sides import RELEASE, both_sides, released_folder
from maegeri.documents import read_document
from tests.support import postures
from tests.support.gait import stored_genome
from tests.support.public import MODELS, PUBLIC

_GENOMES = 4
# A process keeps a speed of its own: two of the same code differ by up to 7% for as long as they live.
_PAIRS = 11
_FIRST_USES = 5
_ROUNDS = 3  # in each pair
_GAIT_SECONDS = 1.0  # beyond that, a walk magnifies any last bit
_TWO_STATE_JOBS = sorted(PUBLIC.with_name("gait").glob("two_state*.yaml"))
# Simulates a second under new excitations for each request.
_SIMULATOR = """
import json, sys, time, warnings
import numpy as np
import maegeri
warnings.simplefilter("ignore")
for line in sys.stdin:
    asked = json.loads(line)
    model, rng = maegeri.load_model(asked["model"]), np.random.default_rng(asked["seed"])
    excitations = {name: rng.uniform(0.05, 0.3, 20) for name in model.muscle_names}
    started = time.process_time()
    motion = maegeri.simulate(model, 1.0, {"time": np.arange(20) / 20} | excitations)
    print(json.dumps({"seconds": time.process_time() - started, "until": motion["time"][-1]}), flush=True)
"""
# Scores one batch and records one of its movements, on the wall's clock.
_BEGINNER = """
import json, sys, time, warnings
import numpy as np
from maegeri import Problem, load_job
warnings.simplefilter("ignore")
for line in sys.stdin:
    if job := json.loads(line).get("job"):
        started = time.perf_counter()
        problem = Problem(load_job(job))
        genomes = np.full((16, problem.size), 0.1)
        problem.evaluate(genomes)
        scored = time.perf_counter()
        problem.replay(genomes[0])
    times = {"search": scored - started, "recording": time.perf_counter() - scored} if job else {}
    print(json.dumps(times), flush=True)
"""
# Drags through one list of requests a line. Posers are not public, and the release had them elsewhere.
_DRAGGER = """
import json, sys, time
try:
    from maegeri.posture.predicting import load_request
except ImportError:
    from maegeri.posing import load_request
for line in sys.stdin:
    first, *others = json.loads(line)["requests"]
    poser = load_request(first).poser()
    poser.find(load_request(first))
    times = [time.process_time()]
    for request in others:
        poser.find(load_request(request)).to_dict()
        times.append(time.process_time())
    print(json.dumps({"times": times}), flush=True)
"""


def _example(name: str) -> dict[str, Any]:
    """The release's own."""
    folder = released_folder() / "examples"
    job = read_document(folder / f"{name}.yaml")
    if (model := folder / job["model"]).is_file():
        job["model"] = str(model)
    return job | {"warm_start": None}


def _first_second(job: dict[str, Any]) -> dict[str, Any]:
    """Without the cost of transport, for which the release took the tendon's force as the fibre's."""
    terms = [term | {"window": None} for term in job["objective"] if term["kind"] != "cost_of_transport"]
    return job | {"duration": _GAIT_SECONDS, "objective": terms}


def _random_genomes(job: dict[str, Any] | Path, count: int) -> list[list[float]]:
    return maegeri.load_job(job).space.draw(np.random.default_rng(0), count).tolist()


def _released_examples() -> list[str]:
    listing = subprocess.check_output(
        ["git", "ls-tree", "--name-only", RELEASE, "examples/"], cwd=ROOT, text=True
    )
    return [Path(name).stem for name in listing.split() if name.endswith(".yaml")]


def objectives() -> None:
    solved = {"gait": "geyer_herr", "balance": "balance", "high_jump": "high_jump"}
    with both_sides() as sides:
        for name in _released_examples():
            job = _example(name) | {"accuracy": "fine"}
            if name.startswith("gait"):
                job = _first_second(job)
            genomes = _random_genomes(job, _GENOMES)
            if name in solved:
                genomes.append(stored_genome(solved[name]).tolist())
            released, ours = (side(job=job, genomes=genomes)["objectives"] for side in sides)
            difference = np.abs(np.subtract(ours, released)).max()
            print(f"{name}: {len(genomes)} objectives at fine differ by at most {difference:.2g}", flush=True)


def rates() -> None:
    cases: dict[str, tuple[Any, Any]] = {
        "thigh": (_example("static_thigh"), _random_genomes(_example("static_thigh"), 16_384)),
        "leg9": (_example("front_kick"), _random_genomes(_example("front_kick"), 2048)),
        "gait, walking": (_example("gait"), [stored_genome("geyer_herr").tolist()] * 32),
        "gait, falling": (_example("gait"), _random_genomes(_example("gait"), 256)),
    }
    for name, count in {"arm26": 256, "gait2392": 128, "Rajagopal2016": 64}.items():
        job = job_for(name, 0.5)
        cases[name] = job, gentle_genomes(job, count).tolist()
    for path in _TWO_STATE_JOBS:
        cases[path.stem] = str(path), _random_genomes(path, 128)
    shares: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(_PAIRS):
        with both_sides() as (released, ours):
            for name, (job, genomes) in cases.items():
                for side in (released, ours):
                    side(job=job, genomes=genomes)
                ratios = [released()["seconds"] / ours()["seconds"] for _ in range(_ROUNDS)]
                shares[name].append(float(np.median(ratios)))
    for name, measured in shares.items():
        show(f"{name}: times the release's rate", measured, ".2f")


def simulating() -> None:
    times = []
    for _ in range(_PAIRS):
        with both_sides(_SIMULATOR) as sides:
            answers = [[side(model=str(MODELS["gait2392"]), seed=k) for side in sides] for k in range(8)]
        assert all(answer["until"] == 1 for pair in answers for answer in pair)
        times.append(np.median([[answer["seconds"] for answer in pair] for pair in answers[1:]], axis=0))
    released, ours = np.transpose(times)
    show("A repeated second of gait2392, milliseconds", (1000 * ours).tolist())
    show("  the release", (1000 * released).tolist())
    show("  times faster", (released / ours).tolist())


def first_use() -> None:
    """With an empty cache, and after the imports."""
    rounds = []
    for _ in range(_FIRST_USES):
        with tempfile.TemporaryDirectory() as home, both_sides(_BEGINNER, MAEGERI_HOME=home) as sides:
            for side in sides:
                side()
            rounds.append([side(job=job_for("Rajagopal2016", 0.5)) for side in sides])
    for part in ("search", "recording"):
        show(f"Rajagopal2016's first {part}, seconds", [ours[part] for _, ours in rounds])
        show("  the release", [released[part] for released, _ in rounds])
    shares = [sum(ours.values()) / sum(released.values()) for released, ours in rounds]
    show("Both, as a share of the release's time", shares, ".2f")


def drags() -> None:
    within_reach = list(postures.dragged_hand(100))
    cases = {
        "within reach": [within_reach] * _PAIRS,
        "avoiding collisions": [[request | {"avoid_collisions": True} for request in within_reach]] * _PAIRS,
        "out of reach and back": [list(postures.drag_out_and_back(seed)) for seed in range(12)],
    }
    with both_sides(_DRAGGER) as sides:
        for name, paths in cases.items():
            steps = [[1000 * np.diff(side(requests=path)["times"]) for side in sides] for path in paths]
            show(f"A step {name}, milliseconds", [np.mean(ours) for _, ours in steps])
            for average in (np.mean, np.median):
                shares = [average(ours) / average(released) for released, ours in steps]
                show(f"  share of the release's {average.__name__} time", shares, ".2f")


if __name__ == "__main__":
    run_parts(objectives, rates, simulating, first_use, drags)
