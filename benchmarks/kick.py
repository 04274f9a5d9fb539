"""The front kick: speed against MuJoCo, the kicks found, CMA-ES against the `cma` package, and migration.

python -m benchmarks.kick [speed] [kicks] [strategy] [migration]
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import mujoco
import mujoco.rollout
import numpy as np

import maegeri
from benchmarks.measuring import evaluation_timer, example, run_parts, show
from maegeri.search.cma import Cma
from tests.support.functions import FUNCTIONS, our_evaluations, their_evaluations

SEEDS = range(1, 11)


def mujoco_leg() -> Any:
    """leg9's segments, ranges and moment arms, with MuJoCo's own muscles and rigid tendons."""
    leg = maegeri.load_model("leg9")
    bodies = ""
    for body, coordinate in zip(leg.bodies[::-1], leg.coordinates[::-1], strict=True):
        inertia = f"{body.inertia[2]} " * 3
        bodies = f"""<body pos="0 {body.joint.location[1]} 0">
            <joint name="{coordinate.name}" axis="0 0 1" range="{coordinate.range[0]} {coordinate.range[1]}"/>
            <inertial pos="0 {body.center_of_mass[1]} 0" mass="{body.mass}" diaginertia="{inertia}"/>
            {bodies}</body>"""
    tendons = actuators = ""
    for muscle in leg.muscles:
        arms = "".join(
            f'<joint joint="{name}" coef="{terms[0]}"/>' for name, terms in muscle.path.terms.items()
        )
        tendons += f'<fixed name="{muscle.name}">{arms}</fixed>'
        low, high = (
            muscle.tendon_length - muscle.path.length + f * muscle.optimal_fiber_length for f in (0.5, 1.5)
        )
        actuators += f'<muscle tendon="{muscle.name}" force="{muscle.max_force}" vmax="10" range="0.5 1.5" '
        actuators += f'lengthrange="{low} {high}"/>'
    return mujoco.MjModel.from_xml_string(f"""<mujoco>
        <option timestep="0.001" gravity="0 -9.81 0"><flag contact="disable"/></option>
        <worldbody>{bodies}</worldbody><tendon>{tendons}</tendon><actuator>{actuators}</actuator></mujoco>""")


def mujoco_timer(limits: bool) -> Callable[[], float]:
    model = mujoco_leg()
    if not limits:
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
    data, start = (
        mujoco.MjData(model),
        np.zeros((1, mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS))),
    )
    start[0, 1:4] = np.radians([0.06, -0.52, 22.02])
    controls = np.random.default_rng(0).integers(0, 2, (200, 20, 9)).repeat(25, axis=1).astype(float)

    def measure() -> float:
        started = time.perf_counter()
        mujoco.rollout.rollout(model, data, start, controls)
        return (time.perf_counter() - started) / len(controls)

    return measure


def speed() -> None:
    timers = evaluation_timer(example("front_kick"), 40_000), mujoco_timer(True), mujoco_timer(False)
    rounds = [[timer() for timer in timers] for _ in range(5)]
    show("Problem.evaluate on leg9, microseconds", [1e6 * ours for ours, _, _ in rounds])
    show("  times the rate of MuJoCo", [limited / ours for ours, limited, _ in rounds])
    show("  and of MuJoCo without joint limits", [free / ours for ours, _, free in rounds])

    formula = {"kind": "expression", "formula": "(hip - 10)^2", "window": [0.75, 1]}
    held, written = (
        evaluation_timer(example("static_thigh", **c), 50_000) for c in ({}, {"objective": [formula]})
    )
    show("The speed of `hold` as an expression, against `hold`", [held() / written() for _ in range(15)])


def kicks() -> None:
    for name, measure in [
        ("front_kick", "time"),
        ("front_kick_hardest", "speed"),
        ("front_kick_high", "time"),
    ]:
        bests = [maegeri.optimize(example(name, seed=seed)).best for seed in SEEDS]
        hits = [best for best in bests if best.measures["contact"]]
        show(
            f"{name}: {len(hits)} of {len(bests)} in contact; its {measure}",
            [b.measures[f"contact_{measure}"] for b in hits],
            ".4f",
        )
        changes = [abs((best.verified_objective or 0) / best.objective - 1) for best in bests]
        print(f"  largest change at fine: {max(changes):.2%}")
    plain = example("front_kick_high")
    bests = [
        maegeri.optimize(plain | {"objective": plain["objective"][:1], "seed": seed}).best for seed in SEEDS
    ]
    print("front_kick_high without its second term, in contact:", sum(b.measures["contact"] for b in bests))


def strategy() -> None:
    for name, function in FUNCTIONS.items():
        ours = statistics.median(
            our_evaluations(Cma(size=16, step=0.2), function, seed) for seed in range(11)
        )
        theirs = statistics.median(their_evaluations(16, 0.2, function, seed) for seed in range(11))
        print(f"CMA-ES on {name}: {ours:,} evaluations, {ours / theirs:.2f} times the package's", flush=True)


def migration() -> None:
    for name in ("static_thigh", "static_thigh_80", "front_kick", "front_kick_hardest"):
        for topology in ("random", "none"):
            job = example(name)
            job["migration"]["topology"] = topology
            verified = [
                maegeri.optimize(job | {"seed": seed}).best.verified_objective or np.inf for seed in SEEDS
            ]
            show(f"{name}, migration {topology}", verified, ".4f")


if __name__ == "__main__":
    run_parts(speed, kicks, strategy, migration)
