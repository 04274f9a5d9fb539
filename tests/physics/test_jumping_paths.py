"""Paths whose length jumps: how a fibre takes the jolt, and what the user is told."""

import re
import warnings

import numpy as np
import pytest

import maegeri

BALL = {"mass": 1.0, "center_of_mass": [0, -0.1, 0], "inertia": [0.01, 0.01, 0.01]}
ORIGIN = {"body": "ground", "location": [0.04, 0.38, 0]}
INSERTION = {"body": "foot", "location": [0.04, 0, 0]}
# From 10° on, it makes the path 2.6 cm longer.
DETOUR = {"body": "ground", "location": [0.11, 0.19, 0], "when": {"coordinate": "ankle", "range": [10, 900]}}
SWUNG = {"ankle/speed": 300}


def foot(points, kind="millard", **parts):
    """A light segment on a hinge, and a muscle with short fibres on a long tendon, like the gastrocnemius."""
    sizes = {"max_force": 1500, "optimal_fiber_length": 0.05, "tendon_slack_length": 0.335, "pennation": 12}
    hinge = {"rotations": [{"coordinate": "ankle", "axis": [0, 0, 1]}]}
    return {
        "name": "foot",
        "gravity": [0, 0, 0],
        "coordinates": [{"name": "ankle", "range": [-30, 30]}],
        "bodies": [{"name": "foot", "parent": "ground", "joint": hinge} | BALL],
        "muscles": [{"name": "calf", "kind": kind, "path": {"points": points}} | sizes],
    } | parts


def simulated(model, duration, excitations=None, **options):
    """The motion, and all its warnings as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", maegeri.MaegeriWarning)
        motion = maegeri.simulate(model, duration, excitations, **options)
    return motion, " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("kind", ["millard", "thelen", "degroote-fregly"])
def test_a_jolted_fibre_gives_the_right_impulse(kind):
    model = foot([ORIGIN, DETOUR, INSERTION], kind, steps={"fine": 2e-5})
    standard, exact = (
        simulated(model, 0.06, initial=SWUNG, accuracy=accuracy)[0]["ankle/speed"]
        for accuracy in ("standard", "fine")
    )
    assert exact[-1] - exact[0] > 200
    assert standard[-1] - standard[0] == pytest.approx(exact[-1] - exact[0], rel=0.05)


@pytest.mark.parametrize("interval", [0.001, 0.02])
def test_a_jump_is_warned_of_with_its_size_and_time(interval):
    _, said = simulated(foot([ORIGIN, DETOUR, INSERTION]), 0.06, initial=SWUNG, interval=interval)
    found = re.search(r"path jumps: calf by 2\.[56] cm at a conditional point at ([\d.]+) s", said)
    assert float(found[1]) == pytest.approx(0.031, abs=interval)  # when the ankle passes 10°
    assert "compare them with `fine`" in said


def test_a_jump_at_fine_accuracy_is_not_warned_of():
    assert simulated(foot([ORIGIN, DETOUR, INSERTION]), 0.06, initial=SWUNG, accuracy="fine")[1] == ""


def test_a_swift_but_smooth_path_is_no_jump():
    always = DETOUR | {"location": [0.04, 0.19, 0], "when": {"coordinate": "ankle", "range": [-900, 900]}}
    model = foot([ORIGIN, always, INSERTION])
    motion, said = simulated(model, 0.06, initial={"ankle/speed": 9000}, interval=0.02)
    assert np.abs(np.diff(motion["ankle"])).min() > 90
    assert "jump" not in said


def test_a_divergence_names_the_jump_and_the_joint_that_nothing_holds():
    wide = DETOUR | {"location": [0.5, 0.19, 0], "when": {"coordinate": "ankle", "range": [55, 900]}}
    model = foot([ORIGIN, wide, INSERTION])
    model["muscles"][0]["max_force"] = 20000
    motion, said = simulated(model, 0.3, initial={"ankle/speed": 900})
    assert motion.outcome == "diverged"
    assert "fastest coordinate was then ankle" in said
    assert re.search(r"path jumped: calf by \d+\.\d cm at a conditional point", said)
    assert re.search(r"nothing to hold them.*ankle \(-30 to 30°\).*soft_limits", said)


def test_a_divergence_blames_no_range_that_has_a_limit():
    limit = {"name": "weak", "coordinate": "ankle", "range": [-30, 30], "stiffness": [0.001, 0.001]}
    motor = {"name": "motor", "coordinate": "ankle", "gain": 100}
    motion, said = simulated(foot([], muscles=[], limits=[limit], actuators=[motor]), 0.3, {"motor": 1})
    assert motion.outcome == "diverged"
    assert "fastest coordinate was then ankle" in said
    assert not re.search("soft_limits|jump|gimbal", said)


def test_a_divergence_names_a_gimbal_lock():
    rotations = [
        {"coordinate": name, "axis": axis} for name, axis in zip("xyz", np.eye(3).tolist(), strict=True)
    ]
    body = {"name": "ball", "parent": "ground", "joint": {"rotations": rotations}} | BALL
    model = foot([], muscles=[], coordinates=[{"name": name} for name in "xyz"], bodies=[body])
    motion, said = simulated(model, 0.3, initial={"y/speed": 900, "x/speed": 2})
    assert motion.outcome == "diverged"
    assert "The joint of 'ball' was close to gimbal lock, where its angles (x, y, z)" in said
