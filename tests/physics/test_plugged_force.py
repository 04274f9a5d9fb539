"""A kind of force that is defined here, and nowhere else, works wherever a built-in one does."""

import json
from typing import ClassVar, Literal

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import maegeri
from maegeri.mechanics.force import Action, Force, Output, Spring, force_of
from maegeri.mechanics.loads import AtPoint, Load
from maegeri.mechanics.vectors import Vector
from maegeri.model.forces import FORCE_KINDS, ForcePart, force_kind
from maegeri.model.values import Name, NonNegative, Positive, Reference
from maegeri.optimization.result import view_of

UP = Vector(y=1.0)


class Jet(ForcePart):
    """Lifts a body's origin with a thrust that lags its excitation, against a tether to the ground."""

    kind: Literal["jet"] = "jet"
    body: Name
    strength: NonNegative
    lag: Positive = 0.05
    tether: NonNegative = 40

    @property
    def excitation_range(self):
        return (0, 1)

    def references(self):
        yield Reference(("body",), "body", self.body)


@force_of.register(Jet)
class JetForce(Force):
    is_excited = True
    outputs: ClassVar = {"thrust": Output("newtons")}

    def __init__(self, jet, model):
        self.name = jet.name
        self.jet = jet

    def initial_state(self, instant, excitation):
        return {"spool": 0.0}

    def act(self, instant, state, excitation):
        line = self._line(instant.pose)
        thrust = self.jet.strength * state["spool"]
        rates = {"spool": (excitation - state["spool"]) / self.jet.lag}
        return Action([Load(line, thrust - self.jet.tether * line.point.y)], {"thrust": thrust}, rates)

    def springs(self, pose):
        return [Spring(self.jet.tether, self._line(pose).slopes)]

    def time_constant(self):
        return self.jet.lag

    def _line(self, pose):
        return AtPoint(pose, self.jet.body, pose.body(self.jet.body).origin, UP)


@pytest.fixture(autouse=True)
def jets():
    force_kind(Jet)
    yield
    del FORCE_KINDS["jet"]


MASS, STRENGTH, TETHER = 2.0, 50.0, 40.0
PULSE = {"time": [0, 0.2], "jet": [1, 0.3]}


def rocket(**jet):
    body = {
        "name": "rocket",
        "mass": MASS,
        "joint": {"translations": [{"axis": "y", "coordinate": "height"}]},
    }
    force = {"name": "jet", "kind": "jet", "body": "rocket", "strength": STRENGTH, "tether": TETHER} | jet
    return {"coordinates": [{"name": "height"}], "bodies": [body], "forces": [force]}


def job(**changes):
    return {"model": rocket(), "duration": 0.4, "encoding": {"kind": "linear", "points": 2}} | changes


def by_scipy(times, lag=0.05):
    """The height and the thrust under `PULSE`, from the rocket's equations written out."""

    def rates(time, y):
        height, speed, spool = y
        excitation = 1 if time < 0.2 else 0.3
        return speed, (STRENGTH * spool - TETHER * height) / MASS - 9.81, (excitation - spool) / lag

    solution = solve_ivp(rates, (0, times[-1]), [0, 0, 0], "LSODA", times, rtol=1e-12, atol=1e-12)
    return solution.y[0], STRENGTH * solution.y[2]


def test_it_is_simulated_at_second_order_and_recorded(tmp_path):
    errors = []
    for step in (2e-3, 1e-3):
        motion = maegeri.simulate(rocket() | {"steps": {"standard": step}}, 0.4, PULSE, interval=0.004)
        height, thrust = by_scipy(motion["time"])
        errors.append([np.abs(motion["height"] - height).max(), np.abs(motion["jet/thrust"] - thrust).max()])
    np.testing.assert_allclose(np.divide(*errors), 4, rtol=0.1)
    motion.save(tmp_path / "motion.csv")
    header = (tmp_path / "motion.csv").read_text().partition("\n")[0].split(",")
    assert {"jet/excitation", "jet/thrust"} <= set(header)
    # It drives the coordinate, and the slide, which is free, passes none of it on.
    np.testing.assert_allclose(
        motion["height/moment"], motion["jet/thrust"] - TETHER * motion["height"], atol=1e-9
    )
    np.testing.assert_allclose(motion["joint/rocket/force/y"], 0, atol=1e-9)


@pytest.mark.parametrize("changes", [{"lag": 2e-4}, {"tether": 2e7}], ids=["quick", "stiff"])
def test_the_step_allows_for_it(changes):
    motion = maegeri.simulate(rocket(**changes), 0.4, PULSE)
    assert motion.outcome == "completed"
    assert motion["jet/thrust"][-1] == pytest.approx(0.3 * STRENGTH, rel=0.05)


def test_a_formula_reads_its_channel():
    term = {"kind": "expression", "formula": "jet.thrust", "reduce": "final"}
    problem = maegeri.Problem(maegeri.load_job(job(objective=[term])))
    assert problem.evaluate([[1, 1]])[0] == pytest.approx(STRENGTH * -np.expm1(-0.4 / 0.05), rel=1e-4)


def test_a_reflex_senses_its_channel_and_excites_it_and_its_numbers_are_searched():
    reflex = {"target": "jet", "sensor": "jet.thrust", "constant": 0.8, "gain": -0.02}
    searched = {"forces": {"jet": {"strength": {"mean": 50, "spread": 5, "bounds": [20, 80]}}}}
    encoding = {"kind": "reflexes", "controllers": [{"reflexes": [reflex]}]}
    term = {"kind": "expression", "formula": "jet.thrust", "reduce": "final"}
    problem = maegeri.Problem(maegeri.load_job(job(encoding=encoding, overrides=searched, objective=[term])))
    strengths = np.array([20, 50, 80])
    # At rest, thrust = strength·(0.8 − 0.02·thrust).
    expected = 0.8 * strengths / (1 + 0.02 * strengths)
    np.testing.assert_allclose(problem.evaluate([[0], [0.5], [1]]), expected, rtol=1e-4)


def test_a_stored_search_reports_it_and_hands_its_state_on(database):
    hold = {"kind": "hold", "coordinate": "height", "target": 0.05, "window": [0.35, 0.4]}
    result = maegeri.optimize(job(objective=[hold], stop={"generations": 20}))
    assert result.best.measures["rms_error"] < 0.01
    [plot] = [
        plot for plot in json.loads(view_of(result).json())["motion_figures"] if plot["title"] == "Thrust"
    ]
    assert (plot["data"][0]["name"], plot["layout"]["yaxis"]["title"]["text"]) == ("jet", "newtons")
    onward = maegeri.simulate(rocket(), 0.01, start=result.id)
    assert onward["jet/thrust"][0] == pytest.approx(result.motion["jet/thrust"][-1], rel=1e-6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"body": "rockt"}, r"forces\[0\].body: Unknown body 'rockt'"),
        ({"kind": "jett"}, r"forces\[0\].kind: .* Did you mean 'jet'"),
        ({"lag": 0}, r"forces\[0\].lag: "),
        ({"name": "Time"}, r"forces\[0\].name: .* already taken"),
    ],
)
def test_it_is_checked_like_any_part(changes, message):
    with pytest.raises(maegeri.InputError, match=message):
        maegeri.load_model(rocket(**changes))
