"""Studies, trade-offs and tracking.

python -m benchmarks.studies [thousand] [workers] [stand_ins] [speeds] [cold_speeds] [exoskeleton] [fronts]
    [kick] [tracking]
"""

import json
import statistics
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import maegeri
from benchmarks.cluster import STAND_IN, running_cluster, timed_job
from benchmarks.measuring import ROOT, SCRATCH, evaluation_timer, example, run_parts, show, timed_run
from maegeri.documents import read_document
from maegeri.gait.simulated import ground_force
from maegeri.mechanics.whole_body import weight_of
from tests.support.cluster import patched
from tests.support.fronts import PROBLEMS, hypervolume_ratio
from tests.support.public import PUBLIC, half_stride_job

STUDIES = ROOT / "examples" / "studies"
SEEDS = range(1, 6)
THIGH = read_document(ROOT / "examples" / "static_thigh.yaml") | {"stop": {"evaluations": 20_000}}


def _thigh_study(targets: int, masses: int, strengths: int, **job: Any) -> dict[str, Any]:
    vary = {
        "objective.0.target": np.linspace(5, 25, targets).tolist(),
        "overrides.bodies.thigh.mass.times": np.linspace(0.8, 1.2, masses).tolist(),
        "overrides.muscles.rectus_femoris.max_force.times": np.linspace(0.8, 1.2, strengths).tolist(),
    }
    return {"kind": "study", "job": THIGH | job, "vary": vary}


def thousand() -> None:
    """One `maegeri run` on one thread, between measurements of `Problem.evaluate`."""
    kernels = Path(SCRATCH.name, "kernels")
    timer = evaluation_timer(THIGH, 1024)
    costs = [timer() for _ in range(300)]
    before = set(kernels.glob("*"))
    run = timed_run(_thigh_study(10, 10, 10), "--threads", "1")
    costs += [timer() for _ in range(300)]
    share = run.result["evaluations"] * statistics.median(costs) / run.seconds
    finished = sum(row["state"] == "finished" for row in run.result["rows"])
    print(f"{finished} rows in {run.seconds:.0f} s: {share:.0%} of Problem.evaluate's rate")
    print(f"  {len(set(kernels.glob('*')) - before)} kernels compiled, {run.megabytes:.0f} MB at the peak")


def workers() -> None:
    study = _thigh_study(6, 2, 2, stop={"evaluations": 200_000})
    with running_cluster() as one, running_cluster() as two:
        for count, cluster in enumerate((one, two), start=1):
            for _ in range(count):
                cluster.worker()
            cluster.await_workers(count)
            timed_job(cluster, _thigh_study(4, 1, 1))  # so that each has compiled it
        rounds = [[timed_job(cluster, study) for cluster in (one, two)] for _ in range(3)]
    for (_, alone), (_, together) in rounds:
        if [row["objective"] for row in alone["rows"]] != [row["objective"] for row in together["rows"]]:
            sys.exit("Two workers gave another table than one.")
    show("One worker, seconds", [alone for (alone, _), _ in rounds])
    show("  times faster on two", [alone / together for (alone, _), (together, _) in rounds])


def stand_ins() -> None:
    """Only the search's evaluations sleep. Opening, replaying and storing each row are real."""
    count = 64
    for cost, conditions in [(0.003, (8, 4, 4)), (0.0015, (8, 8, 4))]:
        with running_cluster() as cluster:
            cluster.worker(count, patched(STAND_IN.format(seconds=cost)))
            cluster.await_workers(count)
            timed_job(cluster, _thigh_study(count, 1, 1, stop={"generations": 1}))  # so that each is warm
            seconds, result = timed_job(cluster, _thigh_study(*conditions))
        efficiency = result["evaluations"] * cost / count / seconds
        rows = f"{len(result['rows'])} rows of {cost * result['rows'][0]['evaluations']:.0f} s"
        print(f"{rows}, {count} workers: {efficiency:.0%} efficient, in {seconds:.0f} s", flush=True)


def _in_cpu_seconds(job: Any) -> tuple[float, Any]:
    started = time.process_time()
    result = maegeri.optimize(job, threads=1)
    return time.process_time() - started, result


def _show_walks(label: str, seconds: float, result: Any) -> None:
    print(f"{label}: {seconds:.0f} s of CPU")
    columns = ["objective.0.speed", "outcome", "speed", "cadence", "stride_length", "cost_of_transport"]
    print(result.to_pandas()[columns].round(3).to_string(index=False), flush=True)


def speeds() -> None:
    study = maegeri.load_job(STUDIES / "speeds.yaml").to_dict()
    for seed in SEEDS[:3]:
        _show_walks(f"Chained, seed {seed}", *_in_cpu_seconds(study | {"seeds": [seed]}))


def cold_speeds() -> None:
    study = maegeri.load_job(STUDIES / "speeds.yaml").to_dict() | {"chain": False}
    _show_walks("Cold", *_in_cpu_seconds(study))


def exoskeleton() -> None:
    study = read_document(STUDIES / "exoskeleton.yaml")
    study["job"] = STUDIES / study["job"]
    study["set"]["warm_start"] = maegeri.optimize(ROOT / "examples" / "gait.yaml").id
    table = maegeri.optimize(study).to_pandas()
    for measure in ("metabolic_energy", "cost_of_transport"):
        costs = table.pivot(index="seed", columns="condition", values=measure)
        change = costs["exoskeleton"] / costs["no device"] - 1
        print(costs.round(3), f"Change in {measure}: {change.mean():+.1%} ± {change.std():.1%}", sep="\n")


def fronts() -> None:
    for name in PROBLEMS:
        for evaluations in (10_000, 25_000, 100_000):
            ratios = [hypervolume_ratio(name, evaluations, seed) for seed in SEEDS]
            show(f"{name}, {evaluations:,} evaluations: hypervolume against NSGA-II's", ratios, ".1%")


def kick() -> None:
    """The search for speed alone gets as many evaluations as the whole front."""
    for seed in SEEDS:
        trade_off = maegeri.optimize(example("front_kick_trade_off", seed=seed))
        stop = trade_off.job.stop.to_dict()
        alone = maegeri.optimize(example("front_kick_hardest", seed=seed, stop=stop)).best.measures
        fastest = trade_off.front[0].measures["contact_speed"]
        speeds = f"{fastest:.2f} m/s, against {alone['contact_speed']:.2f} m/s alone"
        print(f"Seed {seed}: {len(trade_off.front)} points; the fastest {speeds}", flush=True)


def tracking() -> None:
    """The errors are worked out here from the files, apart from the term's own measures."""
    folder = PUBLIC / "walkers"
    angles = np.genfromtxt(folder / "referenceCoordinates.sto", skip_header=5, names=True, deletechars="")
    forces = np.genfromtxt(folder / "referenceGRF.sto", skip_header=5, names=True)
    for seed in SEEDS[:3]:
        seconds, result = _in_cpu_seconds(half_stride_job(seed=seed))
        model, motion = result.job.model, result.motion

        def rms(simulated: Any, recorded: Any, times: Any = motion["time"]) -> float:
            return float(np.sqrt(np.mean((simulated - np.interp(times, angles["time"], recorded)) ** 2)))

        headings = {heading.split("/")[-2]: heading for heading in angles.dtype.names[1:]}
        of_angles = {name: rms(motion[name], np.degrees(angles[headings[name]])) for name in model.angles()}
        of_feet = {
            side: rms(
                ground_force(model, motion, side)[:, 1], forces[f"ground_force{side}_vy"] / weight_of(model)
            )
            for side in ("_r", "_l")
        }
        worst = f"worst angle {max(of_angles.values()):.2f}°, worse foot {max(of_feet.values()):.3f} BW"
        print(f"Seed {seed}, {seconds:.0f} s of CPU: {worst}; {json.dumps(result.best.measures)}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)  # each line says what became of its search
    run_parts(thousand, workers, stand_ins, speeds, cold_speeds, exoskeleton, fronts, kick, tracking)
