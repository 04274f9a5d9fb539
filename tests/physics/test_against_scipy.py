"""Inputs and muscles that the golden files do not cover."""

import numpy as np
import pytest

import maegeri
from maegeri.simulation.grid import Grid
from tests.support.reference import FIBERS, hip_angles
from tests.support.samples import HOLD, INDEX, golden, thigh_job, thigh_with

TIMES = np.arange(501) / 1000
LIMITS = {"standard": 0.1, "fine": 0.02}
GRADED = [
    {"type": "fast", "share": 0.5, "count": 2},
    {"type": "super-slow", "share": 0.2},
    {"type": "slow", "share": 0.3},
]
# The fast share is split (3 + 1) : (3 + 2).
GRADED_UNITS = [
    (FIBERS["super-slow"], 0.2),
    (FIBERS["slow"], 0.3),
    (FIBERS["fast"], 2 / 9),
    (FIBERS["fast"], 2.5 / 9),
]


def held(starts, values):
    return lambda t: values[np.searchsorted(starts, t, side="right") - 1]


def assert_follows(truth, model, table, **options):
    for accuracy, degrees in LIMITS.items():
        motion = maegeri.simulate(model, 0.5, table, accuracy=accuracy, **options)
        np.testing.assert_allclose(motion["hip"], truth, atol=degrees, rtol=0)


def test_the_reference_itself_matches_a_golden_file():
    starts = np.arange(10) / 10
    units = [(FIBERS["slow"], 0.39), (FIBERS["fast"], 0.61)]
    angles = hip_angles(units, held(starts, INDEX["mixed_graded_10"]["pulses"]), starts[:5], TIMES)
    np.testing.assert_allclose(angles, golden("mixed_graded_10")["hip_deg"][:501], atol=1e-3)


def test_three_fibre_types_under_graded_pulses_at_uneven_times():
    rng = np.random.default_rng(3)
    starts = np.sort(np.concatenate([[0, 0.1, 0.100001, 0.1002], rng.uniform(0, 0.5, 25)]))
    values = rng.random(len(starts))
    truth = hip_angles(GRADED_UNITS, held(starts, values), starts, TIMES)
    assert_follows(truth, thigh_with(units=GRADED), {"time": starts, "rectus_femoris": values})


def test_interpolated_excitations():
    knots, values = np.arange(6) / 10, [0, 1, 0.2, 0.9, 0.5, 0]
    truth = hip_angles(GRADED_UNITS, lambda t: np.interp(t, knots, values), knots, TIMES)
    assert_follows(
        truth, thigh_with(units=GRADED), {"time": knots, "rectus_femoris": values}, interpolate=True
    )


def test_a_fibre_type_of_the_users_own():
    own = {"name": "brisk", "base": "slow", "v_max": -12, "bv": 0.5, "history": "sag"}
    model = thigh_with(units=[{"type": "brisk"}]) | {"fiber_types": [own]}
    fiber = FIBERS["slow"] | {"vmax": -12, "bv": 0.5, "sag": True}
    truth = hip_angles([(fiber, 1)], held([0, 0.2], [1, 0]), [0.2], TIMES)
    assert_follows(truth, model, {"time": [0, 0.2], "rectus_femoris": [1, 0]})


@pytest.mark.parametrize(
    ("units", "reference_units", "encoding"),
    [
        ([{"type": "fast"}], [(FIBERS["fast"], 1)], {"frequency": 33.3}),
        ([{"type": "fast"}], [(FIBERS["fast"], 1)], {"frequency": 700}),
        ([{"type": "fast"}], [(FIBERS["fast"], 1)], {"frequency": 40, "shape": "triangular"}),
        ([{"type": "fast"}], [(FIBERS["fast"], 1)], {"frequency": 5, "shape": "triangular"}),
        (GRADED, GRADED_UNITS, {"frequency": 17, "levels": 6}),
        (GRADED, GRADED_UNITS, {"frequency": 23, "levels": 4, "shape": "triangular"}),
    ],
)
def test_pulse_encodings(units, reference_units, encoding):
    job = thigh_job(model=thigh_with(units=units), duration=0.5, objective=[HOLD | {"window": [0.4, 0.5]}])
    problem = maegeri.Problem(maegeri.load_job(job | {"encoding": {"kind": "pulses", **encoding}}))
    frequency = encoding["frequency"]
    assert problem.size == np.ceil(frequency * 0.5)
    genome = np.random.default_rng(4).integers(0, problem.levels, problem.size)

    def excitation(t):
        slot, phase = divmod(t * frequency, 1)
        return (
            genome[int(slot)] / (problem.levels - 1) * (1 - abs(2 * phase - 1) if "shape" in encoding else 1)
        )

    edges = np.arange(2 * problem.size) / (2 * frequency)
    truth = hip_angles(reference_units, excitation, edges[edges < 0.5], TIMES)
    np.testing.assert_allclose(problem.replay(genome).motion["hip"], truth, atol=0.02, rtol=0)
    objective = np.sqrt(0.001 * np.sum((truth[400:500] - 10) ** 2))
    assert problem.evaluate([genome])[0] == pytest.approx(objective, abs=0.1 * np.sqrt(0.1))


def test_the_step_converges_at_second_order():
    table = {"time": [0, 0.2], "rectus_femoris": [1, 0]}
    truth = hip_angles([(FIBERS["super-slow"], 1)], held([0, 0.2], [1, 0]), [0.2], TIMES)
    motions = [
        maegeri.simulate({"base": "thigh", "steps": {"standard": step}}, 0.5, table) for step in (0.01, 0.005)
    ]
    coarse, finer = (np.abs(motion["hip"] - truth).max() for motion in motions)
    assert 3 < coarse / finer < 5


@pytest.mark.parametrize("seed", range(20))
def test_no_step_crosses_an_edge_or_grows_abruptly(seed):
    rng = np.random.default_rng(seed)
    edges = np.cumsum(10 ** rng.uniform(-7, -1.3, 60))
    times = Grid(0.1, edges, 0.0025).times
    steps = np.diff(times)
    assert (times[0], times[-1]) == (0, 0.1)
    assert set(edges[edges < 0.1]) <= set(times)
    assert steps.min() > 0
    assert steps.max() <= 0.0025 * (1 + 1e-6)
    assert (steps[1:] / steps[:-1]).max() < 2.01
