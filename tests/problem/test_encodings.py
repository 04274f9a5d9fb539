import re

import numpy as np
import pytest
from scipy.interpolate import BSpline

import maegeri
from tests.support.reference import FIBERS, hip_angles
from tests.support.samples import GRADED, HOLD, kick_job, thigh_job

GENOME = np.array([0.1, 1, 0.3, 0, 0.8, 0.6])
KNOTS = np.linspace(0, 0.5, 6)
SIGNALS = {
    "pulses": (
        {"frequency": 12, "levels": "real"},
        lambda t: GENOME[np.minimum(np.floor(t * 12 + 1e-9).astype(int), 5)],
    ),
    "linear": ({"points": 6}, lambda t: np.interp(t, KNOTS, GENOME)),
    "spline": ({"points": 6}, BSpline(np.arange(-3, 9) / 10, np.pad(GENOME, 1, "edge"), 3)),
}


@pytest.mark.parametrize("kind", SIGNALS)
def test_real_encodings_drive_a_graded_muscle_as_scipy_does(kind):
    settings, signal = SIGNALS[kind]
    job = thigh_job(
        duration=0.5,
        overrides=GRADED,
        objective=[HOLD | {"window": None}],
        encoding={"kind": kind, **settings},
    )
    problem = maegeri.Problem(maegeri.load_job(job))
    assert (problem.size, problem.levels) == (6, None)
    motion = problem.replay(GENOME).motion
    np.testing.assert_allclose(motion["rectus_femoris/excitation"], signal(motion["time"]), atol=1e-9)
    units = [(FIBERS["slow"], 0.39 * 3 / 7), (FIBERS["slow"], 0.39 * 4 / 7), (FIBERS["fast"], 0.61)]
    truth = hip_angles(units, lambda t: float(signal(np.array(t))), np.arange(6) / 12, motion["time"])
    np.testing.assert_allclose(motion["hip"], truth, atol=0.02)
    assert problem.evaluate([GENOME])[0] == pytest.approx(
        np.sqrt(0.001 * np.sum((truth[:500] - 10) ** 2)), abs=0.05
    )
    with pytest.raises(maegeri.InputError, match="a number from 0 to 1"):
        problem.evaluate([GENOME + 0.1])


def test_chosen_muscles_groups_and_bounds():
    encoding = {
        "frequency": 4,
        "levels": 3,
        "muscles": ["iliopsoas", "gluteus"],
        "groups": [["soleus", "hamstrings"]],
        "bounds": {"gluteus": [0.2, 0.6], "soleus": [0, 0.5]},
    }
    problem = maegeri.Problem(maegeri.load_job(kick_job(encoding=encoding)))
    motion = problem.replay([2, 1, 0, 2, 1, 0]).motion
    excitations = {
        name[:-11]: values[[100, 400]].tolist()
        for name, values in motion.items()
        if name.endswith("/excitation")
    }
    driven = {"hamstrings": [1, 0.5], "soleus": [0.5, 0.25], "gluteus": [0.2, 0.6], "iliopsoas": [0.5, 0]}
    assert excitations == dict.fromkeys(excitations, [0, 0]) | driven  # noqa: RUF024


@pytest.mark.parametrize(
    ("changes", "warned"),
    [
        ({}, False),
        ({"encoding": {"frequency": 40, "levels": "real", "muscles": ["vasti"]}}, True),
        ({"encoding": {"frequency": 40, "bounds": [0, 0.5], "muscles": ["vasti"]}}, True),
        ({"encoding": {"kind": "linear", "points": 3}, "overrides": GRADED}, False),
    ],
)
def test_graded_input_to_a_one_unit_muscle_is_warned_of(changes, warned):
    cautions = maegeri.load_job(kick_job(**changes)).input_warnings()
    assert ["silent below 0.8: vasti." in caution for caution in cautions] == [True] * warned


@pytest.mark.parametrize(
    "encoding", [{"frequency": 40}, {"frequency": 400, "levels": "real"}, {"kind": "spline", "points": 5}]
)
def test_default_regions_suit_the_encoding_and_fill_their_lanes(encoding):
    job = maegeri.load_job(kick_job(encoding=encoding, regions=7))
    assert [region.size % 16 for region in job.regions] == [0] * 7
    assert ("cma" in {region.strategy for region in job.regions}) == ("points" in encoding)
    assert maegeri.load_job(job.to_dict()) == job


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"encoding": {"kind": "splines"}}, "encoding.kind: Unknown kind 'splines'. Did you mean 'spline'?"),
        ({"encoding": {"kind": "spline"}}, "encoding.points: This is required"),
        (
            {"encoding": {"frequency": 4, "levels": "reel"}},
            "encoding.levels: Unknown levels 'reel'. Did you mean 'real'?",
        ),
        ({"encoding": {"frequency": 4, "bounds": [0, 2]}}, "encoding.bounds: Bounds are [low, high]"),
        (
            {"encoding": {"frequency": 4, "groups": [["vasti"], ["vasti"]]}},
            "encoding.groups[1][0]: 'vasti' is in a group",
        ),
        ({"regions": [{"strategy": "cma"}]}, "regions[0].strategy: This needs real genes"),
        ({"regions": [{"recombination": "blend"}]}, "regions[0].recombination: This needs real genes"),
        (
            {"regions": [{"strategy": "cmaes"}]},
            "regions[0].strategy: Unknown strategy 'cmaes'. Did you mean 'cma'?",
        ),
        (
            {"regions": [{"strategy": "de", "size": 2}]},
            "regions[0].size: Input should be greater than or equal to 4",
        ),
    ],
)
def test_a_bad_encoding_or_strategy_is_refused_by_field(changes, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.load_job(kick_job(**changes))
