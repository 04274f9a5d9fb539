"""The steppers against SciPy on the continuous mechanics, at their stated orders.

docs/explanation/time-step.md states the orders, and the three exceptions.
"""

import numpy as np
import pytest

import maegeri
from tests.support.continuous import Equations, integrated
from tests.support.samples import ROOT, thigh_with

ARM = maegeri.load_model(ROOT / "examples" / "models" / "arm.yaml").to_dict()
INTERVAL = 0.004  # a multiple of every step, so that no row is interpolated
TIMES = INTERVAL * np.arange(61)
STEPS = [1e-3, 5e-4, 2.5e-4, 1.25e-4]
# An order that is fitted to four steps scatters by a few tenths about the true one.
SECOND_ORDER = pytest.approx(2, abs=0.25)
BENT_ELBOW = {"elbow": 40}


def arm_with(kind, **changes):
    kept = ("name", "max_force", "optimal_fiber_length", "tendon_slack_length", "path")
    muscles = [
        {key: m[key] for key in kept} | {"kind": kind, "pennation": 10} | changes for m in ARM["muscles"]
    ]
    return ARM | {"muscles": muscles}


def jumping_excitations():
    rng = np.random.default_rng(0)
    return {"time": [0, 0.08, 0.16]} | {m["name"]: rng.uniform(0.05, 0.5, 3) for m in ARM["muscles"]}


def ball(**contact):
    """It lands off its centre of mass, and so slides, spins and bounces."""
    joint = {
        "translations": [{"axis": "x", "coordinate": "x"}, {"axis": "y", "coordinate": "y"}],
        "rotations": [{"axis": "z", "coordinate": "spin"}],
    }
    sphere = {"name": "sole", "body": "ball", "location": [0.03, -0.05, 0], "radius": 0.1}
    return {
        "coordinates": [{"name": name} for name in ("x", "y", "spin")],
        "bodies": [{"name": "ball", "mass": 5, "inertia": [0.05] * 3, "joint": joint}],
        "contacts": [sphere | {"stiffness": 1e6, "dissipation": 0.3} | contact],
    }


def convergence(model, table, initial):
    """The order at which the largest error of any coordinate falls, and that error at the shortest step."""
    truth = integrated(model, TIMES, table, initial)
    assert max(np.ptp(values) for values in truth.values()) > 3, "It should move by some degrees"
    errors = []
    for step in STEPS:
        stepped = maegeri.load_model(model).to_dict() | {"steps": {"standard": step}}
        motion = maegeri.simulate(stepped, TIMES[-1], table, initial=initial, interval=INTERVAL)
        errors.append(max(np.abs(motion[name] - values).max() for name, values in truth.items()))
    order, _ = np.polyfit(np.log(STEPS), np.log(errors), 1)
    return order, errors[-1]


@pytest.mark.parametrize(
    ("kind", "rigid"),
    [("millard", False), ("thelen", False), ("millard", True), ("thelen", True), ("degroote-fregly", True)],
)
def test_a_hill_type_arm_converges_at_second_order(kind, rigid):
    order, degrees = convergence(arm_with(kind, rigid_tendon=rigid), jumping_excitations(), BENT_ELBOW)
    assert order == SECOND_ORDER
    assert degrees < 1e-3


@pytest.mark.parametrize("smoothing", [None, {}], ids=["sharp", "smooth"])
def test_a_body_in_contact_converges_at_second_order(smoothing):
    order, degrees = convergence(ball(smoothing=smoothing), None, {"y": 0.17, "x/speed": 1})
    assert order == SECOND_ORDER
    assert degrees < 1e-3


@pytest.mark.parametrize(
    ("model", "excitations", "initial"),
    [("thigh-fast", [0.9, 0.3], {}), ("thigh", [0, 0], {"hip/speed": -400})],
    ids=["contracting", "against its stop"],
)
@pytest.mark.filterwarnings("ignore:Graded excitation")
def test_virtual_muscle_and_stops_converge_at_second_order_or_better(model, excitations, initial):
    order, degrees = convergence(model, {"time": [0, 0.08], "rectus_femoris": excitations}, initial)
    assert order > 1.75
    assert degrees < 1e-4


@pytest.mark.parametrize(
    ("model", "table", "initial", "most_degrees"),
    [
        (arm_with("degroote-fregly"), jumping_excitations(), BENT_ELBOW, 1e-3),
        (arm_with("millard", instant_activation=True), jumping_excitations(), BENT_ELBOW, 0.03),
        (thigh_with(units=3), {"time": [0, 0.08], "rectus_femoris": [0.9, 0.3]}, {}, 1e-3),
    ],
    ids=["a curve that steepens", "an activation that jumps", "mixed fibre types"],
)
def test_the_stated_exceptions_converge_at_first_order_or_better(model, table, initial, most_degrees):
    order, degrees = convergence(model, table, initial)
    assert order > 0.9
    assert degrees < most_degrees


@pytest.mark.parametrize("model", [ARM, "leg6", "walker"], ids=["arm", "leg6", "walker"])
def test_plain_numbers_give_the_rates_that_compiled_code_does(model):
    equations = Equations(model)
    rng = np.random.default_rng(1)
    excitations = rng.random(len(equations.inputs))
    y = equations.start(excitations)
    y += rng.uniform(0, 0.003, len(y))
    compiled = equations.compiled(len(y))(y, excitations)
    np.testing.assert_allclose(
        equations.rates(y.tolist(), excitations.tolist()), compiled, rtol=1e-7, atol=1e-7
    )
