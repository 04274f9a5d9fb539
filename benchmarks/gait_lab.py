"""From a lab's files to muscle forces, against ezc3d, OpenSim's tools and Vicon.

python -m benchmarks.gait_lab [plates] [dynamics] [simulated] [estimates] [setups] [own_scaling]
    [synthetic] [job]
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

import maegeri
from benchmarks.measuring import SCRATCH, run_parts, show, timed_run
from tests.support import ezc3d_peer, gait_lab
from tests.support.gait import at_means, example, geyer_herr, stored_genome
from tests.support.gait_lab import GAIT2392, RAJAGOPAL, Subject
from tests.support.public import MODELS, PUBLIC
from tests.support.walking import trial_of

SUBJECTS = (GAIT2392, RAJAGOPAL)
LOADED = 50  # N


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def cpu_seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def walking_error(model: Any, subject: Subject) -> str:
    fit = maegeri.inverse_kinematics(model, subject.path(subject.walk), subject.path(subject.weights))
    return f"{1000 * fit.rms_error:.1f} mm"


def plates() -> None:
    names = ["Eb015pi.c3d", "Eb015vr.c3d", "FP_Type3.c3d", "TYPE-4.C3D", gait_lab.PIG_WALK.name]
    paths = [PUBLIC / "c3d" / name for name in names]
    for path, theirs in zip(paths, ezc3d_peer.platforms(paths), strict=True):
        for plate, peer in zip(maegeri.read_forces(path), theirs, strict=True):
            loaded = np.abs(plate.force[:, 2]) > LOADED
            force = np.abs(plate.force - peer["force"]).max() / np.abs(peer["force"]).max()
            misses = np.abs(1000 * plate.center_of_pressure - peer["center_of_pressure"])
            centre = misses[loaded].max(initial=0)
            print(f"{path.name}, type {plate.type}: force {force:.0e} of its peak, centre {centre:.0e} mm")


def dynamics() -> None:
    for subject in SUBJECTS:
        folder = new_folder()
        model, _ = gait_lab.scaled_by_opensim(subject, folder)
        fit = maegeri.inverse_kinematics(model, folder / subject.walk, folder / subject.weights)
        motion = gait_lab.smooth_motion(fit.skeleton, fit.motion)
        motion.save(folder / "smooth.mot")
        against_opensim(subject, folder, model)
        growth(model, motion)


def against_opensim(subject: Subject, folder: Path, model: Path) -> None:
    """Both sides read their motion and loads while they are timed, and neither its model."""
    files = model, folder / "smooth.mot", folder / subject.loads
    first = cpu_seconds(lambda: maegeri.inverse_dynamics(*files, muscles=True))
    ours = maegeri.inverse_dynamics(*files, muscles=True)
    ratios, own_times, their_times = [], [], []
    for _ in range(3):
        their_times.append(sum(gait_lab.opensim_dynamics(*files, subject.measured, folder / "out").values()))
        seconds = np.median(
            [cpu_seconds(lambda: maegeri.inverse_dynamics(*files, muscles=True)) for _ in range(5)]
        )
        own_times.append(1000 * seconds / len(ours["time"]))
        ratios.append(their_times[-1] / own_times[-1])
    print(f"{subject.folder}, {len(ours['time'])} frames, first call {first:.1f} s:")
    print(" ", gait_lab.agreement(ours, folder / "out"))
    with_pennation = maegeri.inverse_dynamics(*files, muscles={"pennation": True})
    print("  with pennation:", gait_lab.agreement(with_pennation, folder / "out"))
    show("  OpenSim's ms per frame", their_times)
    show("  ours", own_times)
    show("  times faster", ratios, ".0f")


def growth(model: Path, motion: maegeri.Motion) -> None:
    """The same walk at ever more rows, in the air."""

    def seconds(rows: int) -> float:
        times = np.linspace(motion["time"][0], motion["time"][-1], rows)
        columns = {name: CubicSpline(motion["time"], values)(times) for name, values in motion.items()}
        return min(
            cpu_seconds(lambda: maegeri.inverse_dynamics(model, columns, muscles=True)) for _ in range(4)
        )

    few, more, most = map(seconds, (200, 2000, 20_000))
    print(
        f"  ten times the frames: {more / few:.1f} times the time from 200, and {most / more:.1f} from 2,000"
    )


def simulated() -> None:
    """After the first 10 ms, in which the feet land within a single row."""
    walks = {"geyer_herr, 10 s": (geyer_herr(), stored_genome("geyer_herr"))}
    for name in ("gait", "gait_3d"):
        job = maegeri.load_job(example(name, duration=3))
        walks[f"{name}, 3 s"] = job, at_means(job)
    for name, (job, genome) in walks.items():
        motion = maegeri.Problem(job).replay(genome).motion
        found = maegeri.inverse_dynamics(maegeri.load_job(job).model, motion)
        joints = [f"{c}/moment" for c in motion.coordinates if not c.startswith("pelvis")]
        errors = np.array([(found[j] - motion[j])[10:] / np.abs(motion[j]).max() for j in joints])
        rms = np.sqrt((errors**2).mean(axis=1)).max()
        worst_row = np.abs(errors).max()
        print(f"{name}: the worst joint's RMS {rms:.2%} of its peak, and its worst row {worst_row:.1%}")


def estimates() -> None:
    """Of joint reactions from paths that are formulas. `walker` was fitted to Human0914, which has points."""
    motion = maegeri.Problem(geyer_herr()).replay(stored_genome("geyer_herr")).motion
    stride = slice(4000, 6000)
    angles = {name: motion[name][stride] for name in ["time", *motion.coordinates]}
    ground = {name: values[stride] for name, values in motion.items() if name.startswith(("time", "ground"))}
    models = maegeri.load_job(geyer_herr()).model, MODELS["human0914"]
    found = [maegeri.inverse_dynamics(model, angles, ground, lowpass=6, muscles=True) for model in models]
    for joint, bodies in {
        "hip": ["femur_r"] * 2,
        "knee": ["tibia_r"] * 2,
        "ankle": ["foot_r", "talus_r"],
    }.items():
        estimated, exact = (
            np.nanmax(np.linalg.norm([own[f"joint/{body}/reaction/{axis}"] for axis in "xyz"], axis=0))
            for own, body in zip(found, bodies, strict=True)
        )
        print(f"{joint}: the peak is {estimated:.0f} N, against {exact:.0f} N: {estimated / exact - 1:+.0%}")


def setups() -> None:
    for subject in SUBJECTS:
        theirs, factors = gait_lab.scaled_by_opensim(subject, new_folder())
        model: Any = subject.path(subject.model)
        steps = []
        for setup, trial in subject.scalings:
            steps.append(model := maegeri.scale(model, subject.path(trial), setup=subject.path(setup)))
        worst = max(np.abs(np.divide(own, factors[name]) - 1).max() for name, own in steps[0].factors.items())
        print(f"{subject.folder}: factors within {worst:.0e}")
        print(f"  the walk on our model: {walking_error(model, subject)}")
        print(f"  on OpenSim's: {walking_error(theirs, subject)}")
        if len(subject.scalings) > 1:
            first, _ = gait_lab.scaled_by_opensim(subject, new_folder(), steps=1)
            print(f"  OpenSim's after its first setup alone: {walking_error(first, subject)}")


def own_scaling() -> None:
    for subject in SUBJECTS:
        for _, trial in subject.scalings:
            for refine in ([], [subject.path(subject.walk)]):
                markers = subject.path(subject.markers)
                files = subject.path(subject.model), subject.path(trial)
                scaled = maegeri.scale(*files, markers=markers, move_markers=True, refine=refine)
                print(f"{trial}{', refined' if refine else ''}: {walking_error(scaled, subject)}")


def synthetic() -> None:
    """Ten subjects of gait2392, recorded with 1 mm of noise."""
    files = GAIT2392.path(GAIT2392.model), GAIT2392.path("subject01_static.trc")
    markers = GAIT2392.path(GAIT2392.markers)
    model = maegeri.inverse_kinematics(*files, markers=markers).skeleton
    walk = gait_lab.table_in(GAIT2392.path("ref_ik.mot"))
    segments = ["pelvis", "femur_r", "tibia_r", "calcn_r", "torso"]
    print("The worst error of each of", segments, "in per cent")
    for misplacement in (0.0, 0.003, 0.005, 0.01):
        errors = []
        for seed in range(10):
            subject, factors = gait_lab.random_subject(model, np.random.default_rng(seed), misplacement)
            static = trial_of(subject, {"time": np.arange(30) / 60, "pelvis_tx": np.zeros(30)}, noise=0.001)
            fits = [
                maegeri.scale(model, static, refine=moving)
                for moving in ([], [trial_of(subject, walk, 0.001)])
            ]
            errors.append([[fit.factors[name] / factors[name] - 1 for name in segments] for fit in fits])
        alone, refined = (100 * np.abs(errors).max(axis=0)).round(1)
        print(
            f"  markers misplaced by {1000 * misplacement:.0f} mm along each axis: {alone}, refined {refined}"
        )


def job() -> None:
    for model in (GAIT2392.path(GAIT2392.model), RAJAGOPAL.path(RAJAGOPAL.model), Path("human")):
        document = gait_lab.pig_job(model)
        first, *again = (timed_run(document) for _ in range(4))
        angles, peaks = gait_lab.against_vicon(maegeri.load_result(first.result["id"]))
        print(f"{model.name}: {first.seconds:.0f} s at first")
        show("  seconds once compiled", [run.seconds for run in again])
        print(
            "  RMS (offset):",
            *(f"{name} {np.std(own):.1f} ({np.mean(own):+.0f})" for name, own in angles.items()),
        )
        print("  peak ankle moments:", *(f"{side} {share - 1:+.1%}" for side, share in peaks.items()))


if __name__ == "__main__":
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)
    run_parts(plates, dynamics, simulated, estimates, setups, own_scaling, synthetic, job)
