"""Which foot stands on which plate, for a walk whose steps are known."""

import dataclasses

import numpy as np
import pytest

from maegeri.formats.loads import ExternalLoad, at_centre_of_pressure
from maegeri.gait.feet import Feet, Foot
from maegeri.gait.footing import footing_of

TIMES = np.arange(0, 3.001, 0.01)
STANCE, STRIDE, FOOT = 0.62, 1.3, 0.22  # of a stride of 1 s, and metres
BODIES = {"_r": ["foot_r", "toes_r"], "_l": ["foot_l"]}
LATERAL = {"_r": 0.09, "_l": -0.09}
DELAY = {"_r": 0.2, "_l": 0.7}


def walked(side, belt):
    """The heel (rows, 3), and the foot's own load. It strikes at x = 1.3 m times the time."""
    strides, phase = np.divmod(TIMES - DELAY[side], 1)
    swing = np.clip((phase - STANCE) / (1 - STANCE), 0, 1)
    x = STRIDE * (strides + DELAY[side] + (1 - np.cos(np.pi * swing)) / 2) - belt * TIMES
    heel = np.column_stack([x, 0.02 + 0.1 * np.sin(np.pi * swing), np.full(len(x), LATERAL[side])])
    share = np.clip(phase / STANCE, 0, 1)
    force = np.outer(800 * np.sqrt(np.sin(np.pi * share).clip(min=0)).round(6), [0.1, 1, 0])
    point = (heel + np.outer(0.2 + 0.65 * share, [FOOT, 0, 0])) * [1, 0, 1]
    return heel, ExternalLoad(side, TIMES, force, point, np.zeros_like(force))


def plate(name, loads, x_range, z_range=(-0.3, 0.3)):
    """It reads whatever of the `loads` acts on it."""
    (x0, x1), (z0, z1) = x_range, z_range
    own = [
        load.times_by(1.0 * ((load.point[:, ::2] > (x0, z0)) & (load.point[:, ::2] <= (x1, z1))).all(axis=1))
        for load in loads
    ]
    force, moment = sum(load.force for load in own), sum(load.about_origin().torque for load in own)
    corners = np.array([[x1, 0, z1], [x0, 0, z1], [x0, 0, z0], [x1, 0, z0]])
    return at_centre_of_pressure(ExternalLoad(name, TIMES, force, 0 * force, moment, corners=corners), 0.0)


def footing_with(ranges, belt=0.0, change=lambda load: load):
    heels, loads = zip(*(walked(side, belt) for side in BODIES), strict=True)
    feet = Feet(
        TIMES,
        {side: Foot(heel, heel + np.array([FOOT, 0, 0])) for side, heel in zip(BODIES, heels, strict=True)},
    )
    plates = [change(plate(f"plate {k + 1}", loads, *own)) for k, own in enumerate(ranges)]
    assert feet.belt == pytest.approx([-belt, 0, 0], abs=1e-6)
    return footing_of(feet, plates, BODIES), dict(zip(BODIES, loads, strict=True))


def verdicts(footing):
    """Of the steps that begin at 0.2, 0.7, … 2.2 s."""
    return [step.verdict for step in footing.steps if 0.1 < step.start < 2.4]


def assert_right_wherever_known(footing, truths):
    """Less than the threshold of a contact may be lost at its ends."""
    for side, truth in truths.items():
        known = ~footing.is_unknown(side, TIMES)
        found = footing.on_foot(side, BODIES[side], TIMES)
        assert known.any()
        np.testing.assert_allclose(found.force[known], truth.force[known], atol=1e-6)
        loaded = known & (truth.force[:, 1] > 20)
        np.testing.assert_allclose(found.point[loaded], truth.point[loaded], atol=1e-6)


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ([[(0.8, 1.3)], [(1.4, 1.9)]], ["missed", "measured", "measured", "missed", "missed"]),
        ([[(1.4, 1.9)], [(0.8, 1.3)]], ["missed", "measured", "measured", "missed", "missed"]),
        ([[(0.7, 1.0)], [(1.0, 1.3)]], ["missed", "straddling", "missed", "missed", "missed"]),
        ([[(0.7, 1.02)]], ["missed", "overhanging", "missed", "missed", "missed"]),
        ([[(1.0, 1.3)]], ["missed", "overhanging", "missed", "missed", "missed"]),
        ([[(0.935, 1.3)]], ["missed", "at the edge", "missed", "missed", "missed"]),
        ([[(0.8, 1.9)]], ["missed", "shared", "shared", "missed", "missed"]),
    ],
)
def test_steps_over_the_ground(ranges, expected):
    footing, truths = footing_with(ranges)
    assert verdicts(footing) == expected
    assert_right_wherever_known(footing, truths)


def test_stances_are_found_from_the_movement_alone():
    footing, _ = footing_with([])
    steps = [step for step in footing.steps if 0.1 < step.start < 2.4]
    assert [step.side for step in steps] == ["_r", "_l", "_r", "_l", "_r"]
    assert [step.start for step in steps] == pytest.approx(np.arange(0.2, 2.3, 0.5), abs=0.031)
    assert [step.end for step in steps] == pytest.approx(np.arange(0.2, 2.3, 0.5) + STANCE, abs=0.031)


@pytest.mark.parametrize("has_corners", [True, False])
def test_a_treadmill_with_two_belts(has_corners):
    def change(load):
        return load if has_corners else dataclasses.replace(load, corners=None)

    footing, truths = footing_with([[(-1, 1), (-0.4, 0)], [(-1, 1), (0, 0.4)]], STRIDE, change)
    assert verdicts(footing) == ["measured"] * 5
    assert {(load.name, load.body) for load in footing.loads} == {
        ("plate 1", "foot_l"),
        ("plate 2", "foot_r"),
    }
    assert_right_wherever_known(footing, truths)


def test_a_treadmill_with_one_belt_leaves_only_double_support_unknown():
    footing, truths = footing_with([[(-1, 1)]], STRIDE)
    assert verdicts(footing) == ["shared"] * 5
    assert 0.24 < footing.is_unknown("_r", TIMES).mean() < 0.5
    assert_right_wherever_known(footing, truths)


def test_a_force_that_is_under_no_foot_or_under_the_other_is_told_of():
    footing, _ = footing_with(
        [[(0.8, 1.3)]], change=lambda load: dataclasses.replace(load, point=1000 * load.point)
    )
    assert (footing.loads, set(verdicts(footing))) == ([], {"missed"})
    assert "under neither foot" in footing.warnings[0]
    # This lies where the other foot has stood, but for most of the time that one is in the air.
    beside = np.array([-STRIDE / 2, 0, 0.18])
    footing, _ = footing_with(
        [[(0.8, 1.3)]], change=lambda load: dataclasses.replace(load, point=load.point + beside)
    )
    assert (footing.loads, "under neither foot" in footing.warnings[0]) == ([], True)
    footing, _ = footing_with([[(0.8, 1.3)]], change=lambda load: dataclasses.replace(load, body="toes_r"))
    assert "Are the feet swapped?" in footing.warnings[0]
