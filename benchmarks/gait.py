"""The searches for walking, running, jumping and standing. All figures are at `fine` accuracy.

python -m benchmarks.gait [walking] [spatial] [running] [other_models] [weak_calves] [metabolism] [jumping]
    [standing]
"""

import time
import warnings
from typing import Any

import numpy as np

import maegeri
from benchmarks.measuring import run_parts, show
from maegeri.optimization.replaying import gait_of
from tests.support import oracle
from tests.support.gait import example, survivors
from tests.support.likeness import likeness
from tests.support.public import WALKERS

SEEDS = range(1, 6)
NUDGES = 40
_SHOWN = (
    "speed",
    "cadence",
    "stride_length",
    "peak_ground_force",
    "cost_of_transport",
    "flight_share",
    "course",
)


def _searched(label: str, job: dict[str, Any], minute: bool = False) -> Any:
    """Prints a line of figures. The nudges and the likeness are not the result's own."""
    started = time.process_time()
    result = maegeri.optimize(job, threads=1)
    figures = [f"{time.process_time() - started:.0f} s of CPU", result.best.outcome]
    figures += [f"{name} {result.best.measures[name]:.3g}" for name in _SHOWN if name in result.best.measures]
    if "likeness_r2" in result.best.measures:
        figures.append("R² {:.3f}, error {:.2f} SD".format(*likeness(result.job.model, result.motion)))
    figures.append(f"{survivors(result, NUDGES)} of {NUDGES} nudges")
    if minute:
        figures.append(f"lasts {maegeri.replay(result, duration=60, interval=0.1)['time'][-1]:.3g} of 60 s")
    print(f"{label}: {', '.join(figures)}", flush=True)
    return result


def walking() -> None:
    for seed in SEEDS:
        _searched(f"gait, seed {seed}", example("gait", seed=seed), minute=True)


def spatial() -> None:
    for seed in SEEDS:
        _searched(f"gait_3d, seed {seed}", example("gait_3d", seed=seed), minute=True)


def running() -> None:
    for seed in SEEDS:
        _searched(f"running, seed {seed}", example("running", seed=seed))


def other_models() -> None:
    for name, (job, path) in WALKERS.items():
        _searched(name, example(job, model=str(path)))


def weak_calves() -> None:
    for name in ("gait", "gait_weak_calves"):
        result = _searched(name, example(name))
        gait = gait_of(result.job, result.motion)
        assert gait
        cycles = gait.legs["_r"].cycles
        for quantity in ("ankle_dorsiflexion", "ankle_moment", "ankle_power", "knee_flexion"):
            print(f"  {quantity} at each tenth:", cycles[quantity].mean[::10].round(2))
        print(f"  peak activation of the soleus: {result.motion['soleus_r/activation'][2000:].max():.2f}")


def metabolism() -> None:
    """On a walk of an OpenSim model, against OpenSim's probes in the same states."""
    job, path = WALKERS["H0918v3"]
    result = maegeri.optimize(example(job, model=str(path), stop={"generations": 100}))
    rows = range(2002, 10_000, 5)  # between the times at which the reflexes act
    for name, theirs in oracle.metabolic_rates(path, result.motion, rows).items():
        changed = maegeri.load_job(result.job.to_dict() | {"metabolism": name})
        motion = maegeri.Problem(changed).replay(result.best.genome).motion
        ours = {muscle: motion[f"{muscle}/metabolic_rate"][rows] for muscle in result.job.model.muscle_names}
        whole = sum(ours.values()).mean() / (theirs["total"] - theirs["basal"]).mean()
        worst = max(
            np.abs(rate - theirs[muscle]).mean() / theirs[muscle].mean() for muscle, rate in ours.items()
        )
        print(f"{name}: all muscles differ by {whole - 1:.3%}; one alone, at each instant, by {worst:.3%}")


def jumping() -> None:
    bests = [maegeri.optimize(example("high_jump", seed=seed), threads=1).best for seed in SEEDS]
    for name in ("above_standing", "flight_time"):
        show(name, [best.measures[name] for best in bests])


def standing() -> None:
    bests = [maegeri.optimize(example("balance", seed=seed), threads=1).best for seed in SEEDS]
    for name in ("time_upright", "sway"):
        show(name, [best.measures[name] for best in bests])


if __name__ == "__main__":
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)  # each line says what became of its search
    run_parts(walking, spatial, running, other_models, weak_calves, metabolism, jumping, standing)
