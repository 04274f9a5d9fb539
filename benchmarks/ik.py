"""Inverse kinematics: its speed against OpenSim's, its growth with a trial's length, and the second pass.

python -m benchmarks.ik [speed] [length] [skin]
"""

import dataclasses
import time
import warnings
from typing import Any

import numpy as np

import maegeri
from benchmarks.measuring import peer_figures, run_parts, show
from tests.support.public import MODELS, PUBLIC
from tests.support.walking import moving, sliding_skin

FILES = [
    MODELS["gait2392"],
    *(PUBLIC / "gait2392" / f"subject01_{end}" for end in ("walk1.trc", "Setup_IK.xml")),
]
warnings.simplefilter("ignore", maegeri.MaegeriWarning)


def repeated(times: int) -> Any:
    """The walk, forwards and backwards in turn."""
    trial = maegeri.read_markers(FILES[1])
    positions = np.concatenate([trial.positions[:: (-1) ** turn] for turn in range(times)])
    return dataclasses.replace(trial, positions=positions, times=np.arange(len(positions)) / 60)


def seconds(model: Any, trial: Any, method: str = "lm") -> float:
    started = time.perf_counter()
    maegeri.inverse_kinematics(model, trial, FILES[2], method=method, threads=1)
    return time.perf_counter() - started


def speed() -> None:
    model, trials, rounds = maegeri.load_model(FILES[0]), [repeated(1), repeated(10)], []
    for method in ("lm", "6dof", "quasi-newton", "annealing"):
        seconds(model, trials[0], method)
        show(
            f"{method}, milliseconds per frame",
            [1000 * seconds(model, trials[0], method) / 151 for _ in range(3)],
        )
    for _ in range(5):
        peer = peer_figures("-m", "benchmarks.peers.opensim_ik", *FILES)
        ours = [
            1000 * np.median([seconds(model, trial) for _ in range(5)]) / len(trial.times) for trial in trials
        ]
        rounds.append([peer["ms_per_frame"], *(peer["ms_per_frame"] / each for each in ours)])
    labels = "OpenSim, milliseconds per frame", "  times faster on 151 frames", "  and on 1,510"
    for label, values in zip(labels, zip(*rounds, strict=True), strict=True):
        show(label, values)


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
    run_parts(speed, length, skin)
