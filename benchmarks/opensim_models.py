"""OpenSim's models: the rate of evaluation, the time to the first answer, and the error of the angles.

python -m benchmarks.opensim_models [speed] [first_use] [accuracy]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np

import maegeri
from benchmarks.measuring import run_parts, show
from tests.support import oracle
from tests.support.public import MODELS, RAJAGOPAL

_FREQUENCY = 20
_FILES = MODELS | {"Rajagopal2016": RAJAGOPAL}
_FIRST_USE = """
import json, resource, sys, time
started = time.perf_counter()
import maegeri
maegeri.load_job, maegeri.Problem
imported = time.perf_counter()
problem = maegeri.Problem(maegeri.load_job(json.loads(sys.argv[1])))
problem.evaluate([[0.1] * problem.size])
print(time.perf_counter() - started, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(time.perf_counter() - imported)
"""


def job_for(name: str, duration: float) -> dict[str, Any]:
    coordinate = maegeri.load_model(_FILES[name]).coordinates[0].name
    return {
        "model": str(_FILES[name]),
        "duration": duration,
        "encoding": {"kind": "pulses", "frequency": _FREQUENCY, "levels": "real"},
        "objective": [{"kind": "hold", "coordinate": coordinate, "target": 0}],
    }


def gentle_genomes(job: dict[str, Any], count: int) -> Any:
    """(count, genes), of random excitations from 0.05 to 0.3."""
    return np.random.default_rng(0).uniform(0.05, 0.3, (count, maegeri.load_job(job).genome_size))


def excitations_of(name: str, genome: Any) -> dict[str, Any]:
    inputs = maegeri.load_model(_FILES[name]).inputs
    columns = np.reshape(genome, (len(inputs), -1))
    return {"time": np.arange(columns.shape[1]) / _FREQUENCY} | dict(zip(inputs, columns, strict=True))


def opensim_seconds(name: str, duration: float, genome: Any) -> float:
    """Of integration alone, at accuracy 1e-3, without storing anything."""
    return oracle.forward(_FILES[name], duration, excitations_of(name, genome), 1e-3, interval=1)[1]


def speed() -> None:
    for name in MODELS:
        job = job_for(name, 0.5)
        problem, genomes = maegeri.Problem(job), gentle_genomes(job, 512)
        ours, theirs = [], []
        for genome in genomes[:3]:
            started = time.perf_counter()
            problem.evaluate(genomes)
            ours.append((time.perf_counter() - started) / len(genomes))
            theirs.append(opensim_seconds(name, 0.5, genome))
        show(f"{name}: milliseconds per simulated second", [2000 * seconds for seconds in ours])
        show("  times OpenSim's rate", [a / b for a, b in zip(theirs, ours, strict=True)], ",.0f")


def first_use() -> None:
    rounds = []
    for seed in range(3):
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, "-c", _FIRST_USE, json.dumps(job_for("gait2392", 1))]
            cold, warm = (
                list(
                    map(
                        float,
                        subprocess.check_output(command, env=os.environ | {"MAEGERI_HOME": home}).split(),
                    )
                )
                for _ in range(2)
            )
        peer = opensim_seconds("gait2392", 1, np.random.default_rng(seed).uniform(0.05, 0.3, 92 * _FREQUENCY))
        rounds.append(
            (peer, cold[0], cold[0] / peer, warm[0], warm[0] / peer, warm[2] / peer, cold[1] / 1000)
        )
    labels = (
        "OpenSim's second",
        "First use, seconds",
        "  as a share",
        "Cached",
        "  as a share",
        "  as a share, without the imports",
        "Peak megabytes",
    )
    for label, values in zip(labels, zip(*rounds, strict=True), strict=True):
        show(label, values)


def accuracy() -> None:
    for name, path in MODELS.items():
        model, errors = maegeri.load_model(path), []
        for seed, most in enumerate((0.3, 0.3, 1.0)):
            genome = np.random.default_rng(seed).uniform(0.05, most, 10 * len(model.muscles))
            theirs = oracle.forward(path, 0.5, excitations := excitations_of(name, genome), 1e-6)[0]
            motions = [
                maegeri.simulate(model, 0.5, excitations, accuracy=level, interval=0.01)
                for level in ("fast", "standard", "fine")
            ]
            errors.append(
                [max(abs(m[c] - np.degrees(theirs[c])).max() for c in model.angles()) for m in motions]
            )
        print(f"{name}: degrees at fast, standard and fine:", *np.round(errors, 3), flush=True)


if __name__ == "__main__":
    run_parts(speed, first_use, accuracy)
