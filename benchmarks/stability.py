"""Rajagopal2016 under random excitations: how often it diverges, and how far `standard` is from `fine`.

python -m benchmarks.stability [agreement] [limited] [convergence] [against_opensim]
"""

import itertools
import warnings
from functools import cache
from pathlib import Path

import numpy as np

import maegeri
from benchmarks.measuring import SCRATCH, run_parts
from maegeri.compiler.trace import Array
from maegeri.model.changes import changed
from maegeri.model.model import Model
from tests.support import oracle
from tests.support.public import RAJAGOPAL
from tests.support.random_trials import (
    DURATION,
    Trials,
    as_columns,
    greatest_differences,
    random_excitations,
    scaled_rajagopal,
)

_TRIALS = 200
_READINGS = list(itertools.product((0.1, 0.3, 1.0), (True, False)))  # the most, and whether it is constant
_SIMULATED = 10  # of the worst trials of a reading, whose warnings are looked at


@cache
def files() -> dict[str, Path]:
    return {"generic": RAJAGOPAL, "scaled": scaled_rajagopal(Path(SCRATCH.name))}


def with_step(model: Model, accuracy: str, seconds: float) -> Model:
    return model.model_copy(update={"steps": {accuracy: seconds}})


def is_warned_of(model: Model, excitations: Array) -> bool:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        maegeri.simulate(model, DURATION, as_columns(model, excitations))
    return any("path jump" in str(warning.message) for warning in caught)


def compare(title: str, model: Model, coarse: Trials, exact: Trials, check_warnings: bool = False) -> None:
    print(title)
    for most, is_constant in _READINGS:
        excitations = random_excitations(model, _TRIALS, most, is_constant)
        angles = coarse.angles(excitations)
        errors = greatest_differences(angles, exact.angles(excitations))
        median, high, worst = np.percentile(errors, [50, 99, 100], method="lower")
        line = (
            f"  up to {most}, {'constant' if is_constant else 'every 50 ms'}: "
            f"{np.isnan(angles[-1, 0]).sum()} of {_TRIALS} diverge, {np.mean(errors <= 1):.1%} within 1°; "
            f"median {median:.2f}°, 99% {high:.2f}°, worst {worst:.2f}°"
        )
        missed = [trial for trial in np.argsort(-errors)[:_SIMULATED] if errors[trial] > 1]
        if check_warnings and missed:
            warned = sum(is_warned_of(model, excitations[trial]) for trial in missed)
            line += f"; a jump is named in {warned} of the worst {len(missed)}"
        print(line, flush=True)


def agreement() -> None:
    for name, file in files().items():
        model = maegeri.load_model(file)
        standard, fine = Trials(model, "standard"), Trials(model, "fine")
        compare(f"{name}: standard against fine", model, standard, fine, check_warnings=True)


def limited() -> None:
    for name, file in files().items():
        model = changed(maegeri.load_model(file), {"soft_limits": True})
        standard, fine = Trials(model, "standard"), Trials(model, "fine")
        compare(f"{name}, with limits: standard against fine", model, standard, fine, check_warnings=True)


def convergence() -> None:
    for name, file in files().items():
        model = maegeri.load_model(file)
        fine = Trials(model, "fine")
        halved = Trials(with_step(model, "standard", 0.625e-3), "standard")
        compare(f"{name}: standard at half its step against fine", model, halved, fine)
        finer = Trials(with_step(model, "fine", 0.125e-3), "fine")
        compare(f"{name}: fine against half its step", model, fine, finer)


def against_opensim() -> None:
    """Until a knee is 50° overextended, after which OpenSim takes the gastrocnemius the long way round."""
    for name, file in files().items():
        model = maegeri.load_model(file)
        for most in (0.1, 0.3, 1.0):
            columns = as_columns(model, random_excitations(model, 1, most, is_constant=False)[0])
            theirs, _ = oracle.forward(file, DURATION, columns, accuracy=1e-5, interval=0.005)
            ours = maegeri.simulate(model, DURATION, columns, accuracy="fine", interval=0.005)
            free = [c.name for c in model.coordinates if c.free and c.name in model.angles()]
            errors = np.max([np.abs(ours[angle] - np.degrees(theirs[angle])) for angle in free], axis=0)
            is_before = np.minimum.accumulate(np.minimum(ours["knee_angle_r"], ours["knee_angle_l"])) > -50
            print(
                f"{name}, up to {most}: fine is {errors[is_before].max():.2f}° from OpenSim until "
                f"{ours['time'][is_before][-1]:g} s, and {errors.max():.0f}° in all",
                flush=True,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)
    run_parts(agreement, limited, convergence, against_opensim)
