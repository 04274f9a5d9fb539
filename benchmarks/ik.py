"""Inverse kinematics: its speed against OpenSim's, its growth with a trial's length, and the second pass.

python -m benchmarks.ik [speed] [command] [length] [skin]
"""

import dataclasses
import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import maegeri
from benchmarks.measuring import SCRATCH, peer_figures, run_parts, show
from maegeri.formats.markers.text import trc_text
from tests.support.public import MODELS, PUBLIC
from tests.support.walking import moving, sliding_skin

FILES = [
    MODELS["gait2392"],
    *(PUBLIC / "gait2392" / f"subject01_{end}" for end in ("walk1.trc", "Setup_IK.xml")),
]
FRAMES = 151  # of the walk
ROUNDS = 7
warnings.simplefilter("ignore", maegeri.MaegeriWarning)


def repeated(times: int) -> Any:
    """The walk, forwards and backwards in turn."""
    trial = maegeri.read_markers(FILES[1])
    positions = np.concatenate([trial.positions[:: (-1) ** turn] for turn in range(times)])
    return dataclasses.replace(trial, positions=positions, times=np.arange(len(positions)) / 60)


def seconds(model: Any, trial: Any, method: str = "lm") -> float:
    """Of CPU time, as OpenSim's are."""
    started = time.process_time()
    maegeri.inverse_kinematics(model, trial, FILES[2], method=method, threads=1)
    return time.process_time() - started


def opensim_milliseconds() -> float:
    """For each frame of the walk."""
    return peer_figures("-m", "benchmarks.peers.opensim_ik", *FILES)["ms_per_frame"]


def against_opensim(timers: dict[str, Callable[[], float]]) -> None:
    """Each timer gives milliseconds per frame. Its turns lie between OpenSim's, since speeds drift."""
    theirs = [opensim_milliseconds()]
    ours: dict[str, list[float]] = {label: [] for label in timers}
    for _ in range(ROUNDS):
        for label, timer in timers.items():
            ours[label].append(timer())
        theirs.append(opensim_milliseconds())
    show("OpenSim, milliseconds per frame", theirs)
    around_each_turn = np.add(theirs[:-1], theirs[1:]) / 2
    for label, milliseconds in ours.items():
        show(f"{label}, milliseconds per frame", milliseconds)
        show("  times faster", (around_each_turn / milliseconds).tolist())


def speed() -> None:
    model = maegeri.load_model(FILES[0])
    walk = repeated(1)

    def milliseconds(model: Any, trial: Any, frames: int, method: str = "lm", calls: int = 15) -> float:
        return 1000 * statistics.median(seconds(model, trial, method) for _ in range(calls)) / frames

    for method in ("lm", "6dof", "quasi-newton", "annealing"):
        seconds(model, walk, method)
        times = [milliseconds(model, walk, FRAMES, method, calls=1) for _ in range(3)]
        show(f"{method}, milliseconds per frame", times)
    against_opensim(
        {
            "The walk, loaded": partial(milliseconds, model, walk, FRAMES),
            "The walk, as paths": partial(milliseconds, FILES[0], FILES[1], FRAMES),
            "Ten times the walk, loaded": partial(milliseconds, model, repeated(10), 10 * FRAMES, calls=5),
        }
    )


def command_seconds(trial: Path, out: Path) -> float:
    """The CPU time of a whole `maegeri ik`, from starting Python to writing the motion and the report."""
    arguments = [FILES[0], trial, "--weights", FILES[2], "--out", out, "--threads", "1"]
    before = os.times()
    subprocess.run([sys.executable, "-m", "maegeri_cli", "ik", *arguments], capture_output=True, check=True)
    after = os.times()
    return (after.children_user + after.children_system) - (before.children_user + before.children_system)


def command() -> None:
    """What each further frame costs: the slope of the command's time between a short and a long trial."""
    short_trial = Path(SCRATCH.name, "short.trc")
    long_trial = Path(SCRATCH.name, "long.trc")
    short_trial.write_text(trc_text(repeated(10)))
    long_trial.write_text(trc_text(repeated(100)))
    further_frames = (100 - 10) * FRAMES

    def milliseconds(suffix: str) -> float:
        out = Path(SCRATCH.name, f"motion{suffix}")
        return 1000 * (command_seconds(long_trial, out) - command_seconds(short_trial, out)) / further_frames

    milliseconds(".mot")  # which compiles
    against_opensim({f"To a {suffix} file": partial(milliseconds, suffix) for suffix in (".mot", ".csv")})


def length() -> None:
    model, trials = maegeri.load_model(FILES[0]), [repeated(count) for count in (1, 10, 100)]
    rounds = np.array([[seconds(model, trial) for trial in trials] for _ in range(4)])[1:]
    show("1,510 frames against 151, time", (rounds[:, 1] / rounds[:, 0]).tolist())
    show("15,100 against 1,510", (rounds[:, 2] / rounds[:, 1]).tolist())


def skin() -> None:
    model = maegeri.load_model(FILES[0])
    columns = moving(model, frames=300, reach=0.5, mtp_angle_r=0, mtp_angle_l=0)
    trial = sliding_skin(model, columns, "R.Thigh.Front", "knee_angle_r")
    for options in ({}, {"correct_skin": True}, {"reweight": True}):
        result = maegeri.inverse_kinematics(model, trial, **options)
        errors = {
            name: np.sqrt(np.mean((result.motion[name] - columns[name]) ** 2)) for name in model.angles()
        }
        worst = max(errors, key=errors.__getitem__)
        print(f"{options}: markers {1000 * result.rms_error:.2f} mm; {worst} {errors[worst]:.2f}° RMS")


if __name__ == "__main__":
    run_parts(speed, command, length, skin)
