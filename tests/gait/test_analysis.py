"""Gait analysis of walks whose every measure is known, since they are made from their measures."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from maegeri.gait.analysis import analyzed
from maegeri.gait.normal import COMPARED, normal_bands
from maegeri.gait.walk import QUANTITIES, Leg, Walk
from tests.support.likeness import published_band
from tests.support.public import needs_public

TIMES = np.arange(0, 8, 0.001)


def made_walk(seconds=1.1, steps=(0.7, 0.6), width=0.12, stance=0.6, course=0, slope=0, curves=None):
    """The right foot strikes at 0.3 s, and the left half a stride later. `steps` are in that order."""
    turn = Rotation.from_euler("ZY", [slope, course], degrees=True)
    stride = sum(steps)
    legs = {}
    for side, lag, ahead, aside in (("_r", 0, 0, width / 2), ("_l", 0.5, steps[1], -width / 2)):
        count, phase = np.divmod((TIMES - 0.3) / seconds - lag, 1)
        swung = np.clip((phase - stance) / (1 - stance), 0, 1)
        foot = np.column_stack([ahead + stride * (count + swung), 0 * TIMES, 0 * TIMES + aside])
        own = {"vertical_force": 1.0 * (phase < stance)} | (curves(side, phase, count) if curves else {})
        legs[side] = Leg(turn.apply(foot), own)
    centre = np.column_stack([stride * TIMES / seconds, 1 + 0 * TIMES, 0 * TIMES])
    return Walk(TIMES, turn.apply(centre), turn.apply([0, 1, 0]), legs)


def normal_curves(side, phase, count):
    names = [name for name in COMPARED if name != "vertical_force"]
    return {
        name: np.interp(100 * phase, normal_bands()[name].percents, normal_bands()[name].mean)
        for name in names
    }


@settings(max_examples=25)
@given(
    st.floats(0.7, 1.5),
    st.floats(0.3, 0.9),
    st.floats(0.3, 0.9),
    st.floats(-0.05, 0.3),
    st.floats(0.3, 0.7),
    st.floats(-170, 170),
    st.floats(-15, 15),
)
def test_stride_measures_follow_the_heading(seconds, right, left, width, stance, course, slope):
    gait = analyzed(made_walk(seconds, (right, left), width, stance, course, slope))
    expected = {
        "stride_time": seconds,
        "stride_length": right + left,
        "step_width": width,
        "stance_share": stance,
        "double_support_share": max(2 * stance - 1, 0),
        "flight_share": max(1 - 2 * stance, 0),
    }
    assert {name: gait.mean(name) for name in expected} == pytest.approx(expected, abs=0.004)
    assert [leg.values("step_length").mean() for leg in gait.legs.values()] == pytest.approx(
        [right, left], abs=1e-6
    )
    assert gait.summary()["cadence"] == pytest.approx(120 / seconds, rel=0.002)


def test_the_course_is_to_the_left():
    assert analyzed(made_walk(course=12)).summary()["course"] == pytest.approx(12)
    assert "course" not in analyzed(made_walk()).summary()


def test_a_bounce_and_a_scuff_are_no_events():
    def rough(side, phase, count):
        return {
            "vertical_force": 1.0
            * ((phase < 0.02) | ((phase > 0.05) & (phase < 0.6)) | (np.abs(phase - 0.8) < 0.03))
        }

    assert analyzed(made_walk(curves=rough)).summary() == analyzed(made_walk()).summary()


def test_curves_have_their_mean_and_spread_over_the_strides_of_each_leg():
    def varying(side, phase, count):
        return {
            "hip_flexion": 20 * np.sin(2 * np.pi * phase)
            + (count * np.sin(np.pi * phase) if side == "_r" else 5)
        }

    gait = analyzed(made_walk(seconds=1, curves=varying), start_up=2)
    right, left = (leg.cycles["hip_flexion"] for leg in gait.legs.values())
    counts = np.arange(2, 7)
    assert (right.mean[50], right.deviation[50]) == pytest.approx(
        (counts.mean(), counts.std(ddof=1)), abs=0.15
    )
    assert (left.mean[25], left.deviation[25]) == pytest.approx((25, 0), abs=0.01)
    rows = list(csv.DictReader(io.StringIO(gait.csv_text())))
    assert [
        float(rows[50][name]) for name in ("percent", "hip_flexion_r", "hip_flexion_r/sd")
    ] == pytest.approx([50, right.mean[50], right.deviation[50]], rel=1e-5)


def test_likeness_is_whole_for_the_normal_curves_and_counts_an_offset_in_deviations():
    def shifted(side, phase, count):
        shift = 2 * normal_bands()["knee_flexion"].deviation.mean() * (1 if side == "_r" else -1)
        curves = normal_curves(side, phase, count)
        return curves | {"knee_flexion": curves["knee_flexion"] + shift}

    likeness = analyzed(made_walk(curves=shifted)).likeness()
    assert likeness["hip_flexion"] == pytest.approx((1, 0), abs=0.03)
    assert likeness["knee_flexion"] == pytest.approx((1, 2), abs=0.03)  # the legs' faults do not cancel


def test_a_run_is_not_compared_with_walking_and_standing_has_no_gait():
    run = analyzed(made_walk(stance=0.35, curves=normal_curves))
    assert (run.is_a_run, run.likeness(), "likeness_r2" in run.summary()) == (True, {}, False)
    assert analyzed(made_walk(curves=lambda *_: {"vertical_force": 0.5 + 0 * TIMES})) is None


@needs_public
@pytest.mark.parametrize("name", normal_bands())
def test_the_normal_bands_are_the_published_ones(name):
    mean, deviation = published_band(name)
    assert name in QUANTITIES
    assert np.array(normal_bands()[name]) == pytest.approx(np.array([mean, deviation]), abs=0.0051)
