"""Answers that stand for the numerics. After raising `NUMERICS`, record them with

python -m tests.numerics.answers
"""

import json
import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import maegeri
from maegeri.version import NUMERICS
from tests.support.chains import chain
from tests.support.driving import plain_search
from tests.support.gait import geyer_herr
from tests.support.samples import FAULTS, GRADED, ROOT, kick_job, real_job, small_job, trade_off_job
from tests.support.walking import moving, sliding_skin, trial_of

RECORD = Path(__file__).with_name("answers.json")
ARM = ROOT / "examples" / "models" / "arm.yaml"


def objectives(document):
    """Of a few fixed genomes."""
    job = maegeri.load_job(document)
    return maegeri.Problem(job).evaluate(job.space.draw(np.random.default_rng(0), 4)).tolist()


def searched(document):
    """Each region's best at the end."""
    _, _, barriers = plain_search(maegeri.load_job(document))
    return [barriers[-1].best, *barriers[-1].region_bests]


def front(document):
    """The sums of the objectives in the first region at the end."""
    _, regions, _ = plain_search(maegeri.load_job(document))
    return regions[0].objectives[::6].tolist()


def fitted(method):
    arm = maegeri.load_model(ARM)
    result = maegeri.inverse_kinematics(
        arm, trial_of(arm, moving(arm, 20), noise=0.003), method=method, lowpass=10
    )
    return [result.rms_error, *result.motion["elbow"][::6].tolist()]


def fitted_twice(second_pass):
    arm = maegeri.load_model(ARM)
    trial = sliding_skin(arm, moving(arm, 100), "epicondyle", "elbow")
    result = maegeri.inverse_kinematics(arm, trial, **{second_pass: True})
    return [result.rms_error, *result.motion["elbow"][::25].tolist()]


def replayed(document):
    """All the numbers that a result gives of one fixed genome."""
    job = maegeri.load_job(document)
    [genome] = job.space.draw(np.random.default_rng(0), 1)
    replay = maegeri.Problem(job).replay(genome)
    terms = [term.value for term in replay.terms]
    nudged = [*replay.robustness.genome, *replay.robustness.start]
    return [replay.objective, *terms, *replay.measures.values(), *nudged]


def mixed_arm():
    """With each kind of Hill-type muscle, on a rigid tendon and an elastic one."""
    arm = maegeri.load_model(ARM).to_dict()
    kept = ("name", "max_force", "optimal_fiber_length", "tendon_slack_length", "path")
    kinds = [(kind, rigid) for kind in ("millard", "thelen", "degroote-fregly") for rigid in (False, True)]
    muscles = [
        {key: muscle[key] for key in kept} | {"kind": kind, "rigid_tendon": rigid, "pennation": 10}
        for muscle, (kind, rigid) in zip(arm["muscles"], kinds, strict=True)
    ]
    return arm | {"muscles": muscles}


def reaching(accuracy):
    terms = [
        {"kind": "reach", "point": "hand", "target": [0.4, -0.2, 0]},
        {"kind": "effort", "measure": "work"},
    ]
    noisy = {"noise": {"base": 0.02, "proportional": 0.1}}
    job = {"model": mixed_arm(), "duration": 0.2, "encoding": {"kind": "spline", "points": 4}}
    return job | {"objective": terms, "accuracy": accuracy, "disturbances": noisy}


def wrapping():
    model = maegeri.load_model(FAULTS / "ellipsoid.osim")
    hold = {"kind": "hold", "coordinate": model.coordinates[0].name, "target": 0}
    encoding = {"frequency": 20, "levels": "real"}
    return {"model": model, "duration": 0.05, "encoding": encoding, "objective": [hold], "accuracy": "fine"}


def walking():
    gait = geyer_herr(duration=1.1)
    gait["objective"] = [term | {"window": None} for term in gait["objective"]]
    gait["disturbances"] = {"slope": 2, "pushes": [{"body": "torso", "force": [60, 0, 0], "start": 0.2}]}
    return gait


def swinging():
    model = chain(32, "xyz", stops=True) | {"actuators": [{"name": "motor", "coordinate": "q0", "gain": 1}]}
    hold = {"kind": "hold", "coordinate": "q3", "target": 0}
    return {"model": model, "duration": 0.1, "encoding": {"kind": "spline", "points": 3}, "objective": [hold]}


EXACT = {
    "kick": lambda: objectives(kick_job(duration=0.3)),
    "Hill-type arm": lambda: objectives(reaching("standard")),
    "Hill-type arm at fine": lambda: objectives(reaching("fine")),
    "ellipsoid": lambda: objectives(wrapping()),
    "gait": lambda: objectives(walking()),
    "deep chain": lambda: objectives(swinging()),
    "whole genes": lambda: searched(small_job(stop={"generations": 12})),
    "front of whole genes": lambda: front(trade_off_job()),
    "front of real genes": lambda: front(
        trade_off_job(overrides=GRADED, encoding={"kind": "spline", "points": 6})
    ),
    "real genes": lambda: searched(real_job(stop={"generations": 12})),
}
"""These have the same bits on every x86-64 processor with AVX2."""
ROUNDED = {
    **{f"ik by {method}": partial(fitted, method) for method in ("lm", "quasi-newton", "annealing", "6dof")},
    **{f"ik with {option}": partial(fitted_twice, option) for option in ("correct_skin", "reweight")},
    "replay": lambda: replayed(reaching("fine")),
}
"""These pass through BLAS or NumPy's own functions, whose last digits depend on the processor."""


def main():
    if json.loads(RECORD.read_text())["numerics"] >= NUMERICS:
        sys.exit(
            f"The answers of numerics {NUMERICS} are recorded. Raise NUMERICS in maegeri/version.py first."
        )
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)
    with tempfile.TemporaryDirectory() as home:
        os.environ["MAEGERI_HOME"] = home
        answers = {name: answer() for name, answer in (EXACT | ROUNDED).items()}
    RECORD.write_text(json.dumps({"numerics": NUMERICS, "answers": answers}, indent=1) + "\n")


if __name__ == "__main__":
    main()
