"""The searches for walking, jumping and standing.

python -m benchmarks.gait [walking] [migration] [opensim_model] [jumping] [standing] [weak_calves] [workers]
"""

import sys
import time
from typing import Any

import numpy as np
from maegeri.gait.strides import over_cycle, strides

import maegeri
from benchmarks.cluster import running_cluster, timed_job
from benchmarks.measuring import run_parts, show
from benchmarks.opensim_models import opensim_seconds
from tests.support.commands import essence
from tests.support.gait import described, example, geyer_herr, is_a_good_walk
from tests.support.public import MODELS

SEEDS = range(1, 6)


def _walk(label: str, job: dict[str, Any]) -> tuple[Any, float]:
    started = time.process_time()
    result = maegeri.optimize(job, threads=1)
    seconds, gait = time.process_time() - started, described(result.job.model, result.motion)
    figures = ", ".join(f"{key} {np.round(np.array(value, float), 2)}" for key, value in gait.items())
    verdict = "good" if is_a_good_walk(gait) else "NOT GOOD"
    print(
        f"{label}: {result.best.verified_objective:.3f} in {seconds:.0f} s; {verdict}: {figures}", flush=True
    )
    return result, seconds


def walking() -> None:
    results, seconds = zip(*(_walk(f"seed {seed}", geyer_herr(seed=seed)) for seed in SEEDS), strict=True)
    show("Verified objective", [result.best.verified_objective for result in results])
    for name in ("cost_of_transport", "stride_length", "cadence"):
        show(f"  {name}", [result.best.measures[name] for result in results])
    show("CPU seconds", seconds)
    genomes = np.random.default_rng(0).uniform(0.05, 0.3, (3, 14 * 10))
    show(
        "OpenSim's seconds for 200 of Human0914",
        [400 * opensim_seconds("human0914", 0.5, g) for g in genomes],
        ".0f",
    )


def migration() -> None:
    """The example's regions, with the other choice of migration."""
    own = geyer_herr()["migration"]
    other = own | {"topology": "random" if own.get("topology") == "none" else "none"}
    results = [_walk(f"{other}, seed {seed}", geyer_herr(seed=seed, migration=other))[0] for seed in SEEDS]
    show("Verified objective", [result.best.verified_objective for result in results])


def opensim_model() -> None:
    model = str(MODELS["human0914"])
    _walk("Human0914", geyer_herr(model=model))
    print("  jump", maegeri.optimize(example("high_jump", model=model), threads=1).best.measures)
    print("  balance", maegeri.optimize(example("balance", model=model), threads=1).best.measures, flush=True)


def jumping() -> None:
    bests = [maegeri.optimize(example("high_jump", seed=seed), threads=1).best for seed in SEEDS]
    for name in ("above_standing", "flight_time"):
        show(name, [best.measures[name] for best in bests])


def standing() -> None:
    bests = [maegeri.optimize(example("balance", seed=seed), threads=1).best for seed in SEEDS]
    for name in ("time_upright", "sway"):
        show(name, [best.measures[name] for best in bests])


def weak_calves() -> None:
    healthy, _ = _walk("healthy", geyer_herr())
    weak, _ = _walk("weak", example("gait_weak_calves", warm_start=healthy.id))
    for result in (healthy, weak):
        print(result.name, {name: round(value, 2) for name, value in result.best.measures.items()})
        own = strides(result.job.model, result.motion, "_r")
        for channel in (
            "hip_flexion_r",
            "knee_angle_r",
            "ankle_angle_r",
            "ankle_angle_r/moment",
            "soleus_r/activation",
        ):
            print(
                f"  {channel} at each tenth:",
                over_cycle(result.motion[channel], own).mean(axis=0)[::10].round(2),
            )


def workers() -> None:
    with running_cluster() as one, running_cluster() as two:
        for count, cluster in enumerate((one, two), start=1):
            for _ in range(count):
                cluster.worker()
            cluster.await_workers(count)
            timed_job(cluster, geyer_herr(runs=4, stop={"generations": 1}))  # so that each compiles it
        rounds = [[timed_job(cluster, geyer_herr()) for cluster in (one, two)] for _ in range(3)]
    if any(essence(first) != essence(second) for (_, first), (_, second) in rounds):
        sys.exit("Two workers gave another result than one.")
    show("One worker, seconds", [alone for (alone, _), _ in rounds])
    show("  times faster on two", [alone / together for (alone, _), (together, _) in rounds])


if __name__ == "__main__":
    run_parts(walking, migration, opensim_model, jumping, standing, weak_calves, workers)
