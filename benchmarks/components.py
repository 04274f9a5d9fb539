"""Models with springs, formulas, special joints and closed loops, against OpenSim.

python -m benchmarks.components [small] [public] [speed] [loops] [writing]
"""

import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import maegeri
from benchmarks.measuring import ROOT, SCRATCH, run_parts, show
from maegeri.documents import read_document
from tests.support import devices, oracle
from tests.support.public import EVERY_MODEL, PUBLIC, ready_to_fall

_FILE = Path(SCRATCH.name, "model.osim")
_FREQUENCY = 20
# With the pelvis's height. gait1018 stays in the air, since at this accuracy OpenSim fails on its floor.
_TIMED = {"gait1018": 2.5, "ToyLandingModel_AFO": 1.67, "ThoracoscapularShoulderModel": None}
_TIMED_SECONDS = 0.5
_ROUNDS = 5
warnings.simplefilter("ignore", maegeri.MaegeriWarning)


def _excitations(model: maegeri.Model, values: Any) -> dict[str, Any]:
    """`values` are (inputs, rows)."""
    return {"time": np.arange(values.shape[1]) / _FREQUENCY} | dict(zip(model.inputs, values, strict=True))


def _errors(path: Path, duration: float, most: float, accuracy: float) -> list[float]:
    """Degrees or millimetres at `standard` and at `fine`, under random excitations up to `most`."""
    model = maegeri.load_model(path)
    rows = round(duration * _FREQUENCY)
    excitations = _excitations(model, np.random.default_rng(2).uniform(0.02, most, (len(model.inputs), rows)))
    theirs, _ = oracle.forward(path, duration, excitations, accuracy)
    errors = []
    for level in ("standard", "fine"):
        ours = maegeri.simulate(
            model, duration, excitations if model.inputs else None, accuracy=level, interval=0.01
        )
        by_coordinate = [
            np.abs(ours[name] - theirs[name] / factor).max() * (1000 if factor == 1 else 1)
            for name, factor in model.si_factors().items()
        ]
        errors.append(float(max(by_coordinate)))
    return errors


def small() -> None:
    for name, build in (devices.MODELS | devices.MISMOVED).items():
        standard, fine = _errors(build()[0].save(_FILE), duration=0.3, most=0.7, accuracy=1e-7)
        print(f"{name}: {standard:.2g} at standard, {fine:.2g} at fine", flush=True)


def public() -> None:
    for source in EVERY_MODEL:
        standard, fine = _errors(ready_to_fall(source, _FILE), duration=0.1, most=0.2, accuracy=1e-5)
        print(f"{source.stem}: {standard:.2g} at standard, {fine:.2g} at fine", flush=True)


def speed() -> None:
    """As in `opensim_models`: OpenSim's integration alone, at accuracy 1e-3."""
    for name, pelvis_height in _TIMED.items():
        model = maegeri.load_model(
            ready_to_fall(PUBLIC / "components" / f"{name}.osim", _FILE, pelvis_height)
        )
        coordinate = next(c.name for c in model.coordinates if c.free)
        job = {
            "model": model,
            "duration": _TIMED_SECONDS,
            "encoding": {
                "frequency": _FREQUENCY,
                "levels": "real",
                "bounds": dict.fromkeys(model.inputs, (0, 1)),
            },
            "objective": [{"kind": "hold", "coordinate": coordinate, "target": 0}],
        }
        problem = maegeri.Problem(maegeri.load_job(job))
        genomes = np.random.default_rng(0).uniform(0.05, 0.3, (256, problem.size))
        ours, theirs, failures = [], [], 0
        while len(theirs) < _ROUNDS:
            excitations = _excitations(model, genomes[len(theirs) + failures].reshape(len(model.inputs), -1))
            try:
                theirs.append(oracle.forward(_FILE, _TIMED_SECONDS, excitations, 1e-3, interval=1)[1])
            except RuntimeError:
                failures += 1
                continue
            started = time.perf_counter()
            objectives = problem.evaluate(genomes)
            ours.append((time.perf_counter() - started) / len(genomes))
        show(f"{name}: milliseconds per simulated second", [1000 * s / _TIMED_SECONDS for s in ours])
        show("  times OpenSim's rate", [a / b for a, b in zip(theirs, ours, strict=True)], ",.0f")
        print(
            f"  {np.isinf(objectives).sum()} of {len(genomes)} diverge; OpenSim failed {failures} times",
            flush=True,
        )


def loops() -> None:
    """The widest opening in ten seconds of 64 random candidates, in the single precision of a search."""
    jobs = {"pedalling": read_document(ROOT / "examples" / "pedalling.yaml")}
    for name in ("four-bar", "point loop", "distance loop", "line loop"):
        jobs[name] = {"model": maegeri.load_model(devices.MODELS[name]()[0].save(_FILE))}
    jobs["shoulder"] = {"model": str(PUBLIC / "components" / "ThoracoscapularShoulderModel.osim")}
    for name, job in jobs.items():
        job = job | {"duration": 10, "encoding": {"kind": "linear", "points": 40}}
        stand_in = [{"kind": "expression", "formula": "time"}]
        constraints = maegeri.load_job(job | {"objective": stand_in}).model.constraints
        gaps = ", ".join(f"constraint.{constraint.name}.gap" for constraint in constraints)
        widest = [{"kind": "expression", "formula": f"1000 * max(0, {gaps})", "reduce": "maximum"}]
        problem = maegeri.Problem(maegeri.load_job(job | {"objective": widest}))
        millimetres = problem.evaluate(np.random.default_rng(0).uniform(0.02, 0.6, (64, problem.size)))
        sound = millimetres[np.isfinite(millimetres)]
        print(f"{name}: at most {sound.max(initial=0):.2g} mm; {64 - len(sound)} of 64 diverge", flush=True)


def writing() -> None:
    for source in EVERY_MODEL:
        maegeri.load_model(source).save(_FILE)
        print(f"{source.stem}: differs by {oracle.largest_difference(source, _FILE):.2g}", flush=True)


if __name__ == "__main__":
    run_parts(small, public, speed, loops, writing)
