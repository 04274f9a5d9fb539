"""Springs, motors, formulas and special joints in Maegeri's own format, against the laws of mechanics."""

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import make_interp_spline

import maegeri
from maegeri.mechanics.curves import function_of
from maegeri.model.curves import TimeCurve
from tests.support.linkages import bar, energy

TIP = {"body": "hand", "location": [0.2, 0, 0.03]}
PATH = {"points": [{"body": "ground", "location": [0, 0.2, 0]}, TIP]}
ENDS = {"first": {"body": "arm", "location": [0.05, 0.1, 0]}, "second": TIP}
WAVE = ["2 * sin(700 * time)", {"spline": [[0, 1], [0.1013, -2]], "interpolation": "hold"}, 0.5]
# Each kind, with the key of a number that is searched.
FORCES = {
    "path_actuator": ({"path": PATH, "gain": 30}, "gain"),
    "point_actuator": ({**TIP, "direction": [1, 2, 0], "gain": 5}, "gain"),
    "torque_actuator": ({"body": "hand", "against": "arm", "axis": "z", "gain": 1}, "gain"),
    "path_spring": ({"path": PATH, "rest_length": 0.45, "stiffness": 300, "dissipation": 0.2}, "rest_length"),
    "clutched_spring": ({"path": PATH, "stiffness": 900, "relaxation_time": 0.01}, "stiffness"),
    "ligament": ({"path": PATH, "rest_length": 0.45, "force": 200, "curve": "(length - 1)^2"}, "force"),
    "blankevoort_ligament": ({"path": PATH, "rest_length": 0.45, "stiffness": 200}, "rest_length"),
    "coordinate_spring": ({"coordinate": "wrist", "stiffness": 0.05, "damping": 0.001, "rest": 20}, "rest"),
    "point_spring": ({**ENDS, "stiffness": 200, "rest_length": 0.3}, "stiffness"),
    "point_formula": ({**ENDS, "formula": "k * d^3 + ddot", "constants": {"k": 200}}, "constants.k"),
    "coordinate_formula": (
        {"coordinate": "wrist", "formula": "-k * sin(q)", "constants": {"k": 2}},
        "constants.k",
    ),
    "bushing": (
        {**ENDS, "stiffness": {"rotation": [0, 0, 0.03], "translation": [20, 40, 0]}},
        "stiffness.rotation.2",
    ),
    "bushing_formula": ({**ENDS, "force": ["k * delta_x", "0", "0"], "constants": {"k": 30}}, "constants.k"),
    "prescribed": ({**TIP, "force": WAVE, "torque": WAVE[::-1]}, "force.1.spline.1.1"),
}


def arm_with(kind):
    return {
        "coordinates": [{"name": "elbow", "default": -20}, {"name": "wrist", "default": 40}],
        "bodies": [bar("arm", "ground", "elbow", 0, 0.3), bar("hand", "arm", "wrist", 0.3, 0.2)],
        "actuators": [{"name": "motor", "coordinate": "elbow", "gain": 0}],
        "forces": [{"name": "part", "kind": kind, **FORCES[kind][0]}],
    }


def held(model):
    return {"time": [0]} | dict.fromkeys(model.inputs, (0.5,))


@pytest.mark.parametrize("kind", FORCES)
def test_a_forces_power_is_what_the_skeleton_gains(kind):
    model = maegeri.load_model(arm_with(kind))
    motion = maegeri.simulate(model, 0.25, held(model), accuracy="fine", interval=0.00025)
    work = cumulative_trapezoid(motion["part/power"], motion["time"], initial=0)
    gained = energy(model, motion)
    assert np.ptp(work) > 0.01
    np.testing.assert_allclose(work, gained - gained[0], atol=2e-3 * np.ptp(work))


def with_value(part, path, change):
    key, *rest = path
    key = int(key) if key.isdecimal() else key
    changed = list(part) if isinstance(part, list) else dict(part)
    changed[key] = with_value(part[key], rest, change) if rest else change(part[key])
    return changed


@pytest.mark.parametrize("kind", FORCES)
def test_a_number_of_each_kind_can_be_searched(kind):
    model = arm_with(kind)
    [part], path = model.pop("forces"), FORCES[kind][1].split(".")
    searched = with_value(
        part, path, lambda x: {"mean": x, "spread": 0.01, "bounds": sorted([0.8 * x, 1.2 * x])}
    )
    job = {
        "model": model,
        "add": {"forces": [searched]},
        "duration": 0.25,
        "encoding": {"frequency": 4, "levels": "real", "bounds": {"part": [0, 1]} if "gain" in part else {}},
        "objective": [{"kind": "expression", "formula": "elbow + 2 * wrist", "reduce": "final"}],
    }
    problem = maegeri.Problem(maegeri.load_job(job))
    genomes = np.full((2, problem.size), 0.5)
    genomes[1, -1] = 1
    at_mean, at_most = problem.evaluate(genomes)
    greatest = maegeri.load_model(
        model | {"forces": [with_value(part, path, lambda x: max(0.8 * x, 1.2 * x))]}
    )
    motion = maegeri.simulate(greatest, 0.25, held(greatest))
    assert at_most == pytest.approx(motion["elbow"][-1] + 2 * motion["wrist"][-1], abs=0.01)
    assert abs(at_most - at_mean) > 0.1


def turns(*axes):
    return [{"axis": axis, "coordinate": name} for axis, name in zip(axes, "abc", strict=True)]


JOINTS = {
    "arc": {"rotations": turns("x", "z", "y"), "arc": 0.3},
    "reversed arc": {"rotations": turns("x", "z", "y"), "arc": 0.3, "reverse": True},
    "ellipsoid": {"rotations": turns("x", "y", "z"), "ellipsoid": [0.1, 0.2, 0.15], "ball": True},
    "formulas": {
        "rotations": [*turns("z", "x", "y")[:2], {"axis": "y", "formula": "c + 20 * sin(a) * cos(b)"}],
        "translations": [{"axis": [1, 1, 0], "formula": "0.00002 * a * b + 0.05 * cos(c)"}],
    },
}


@pytest.mark.parametrize("name", JOINTS)
def test_a_joint_whose_axes_have_several_coordinates_keeps_its_energy(name):
    body = {
        "name": "top",
        "joint": JOINTS[name],
        "mass": 1,
        "center_of_mass": [0.02, 0.05, 0.03],
        "inertia": [0.01] * 3,
    }
    # It starts straight, where an arc's equations need their series.
    coordinates = [
        {"name": n, "default_speed": speed} for n, speed in zip("abc", (60, -90, 150), strict=True)
    ]
    model = maegeri.load_model({"coordinates": coordinates, "bodies": [body]})
    motion = maegeri.simulate(model, 0.25, accuracy="fine")
    assert min(np.ptp(motion[n]) for n in "ab") > 5
    assert np.ptp(energy(model, motion)) < 1e-5


def oscillator(force, start):
    body = {"name": "block", "mass": 1, "joint": {"translations": [{"axis": "x", "coordinate": "x"}]}}
    return {
        "coordinates": [{"name": "x", **start}],
        "bodies": [body],
        "forces": [{"name": "part", "coordinate": "x", **force}],
    }


def test_a_fast_spring_stays_in_phase():
    motion = maegeri.simulate(
        oscillator({"kind": "coordinate_spring", "stiffness": 200**2}, {"default": 0.01}), 1
    )
    # Without Numerov's term, it would lead by half a radian.
    np.testing.assert_allclose(motion["x"], 0.01 * np.cos(200 * motion["time"]), atol=1e-4)


def test_a_formula_that_stiffens_far_beyond_the_step_stays_bounded():
    wall = {"kind": "coordinate_formula", "formula": "20 - 1e-3 * exp(20000 * q) - 300 * qdot"}
    motion = maegeri.simulate(oscillator(wall, {"default": -0.001}), 0.5)
    assert motion["x"][-1] == pytest.approx(np.log(20 / 1e-3) / 20000, rel=1e-3)


def test_a_formula_that_is_undefined_at_the_start_is_named():
    with pytest.raises(maegeri.InputError, match="force of 'part' is undefined"):
        maegeri.simulate(
            oscillator({"kind": "coordinate_formula", "formula": "log(q)"}, {"default": -1}), 0.1
        )


def test_a_formula_that_becomes_undefined_is_named_as_the_cause():
    with pytest.warns(maegeri.MaegeriWarning, match="diverged.*force of part became undefined"):
        maegeri.simulate(
            oscillator({"kind": "coordinate_formula", "formula": "-sqrt(q)"}, {"default": 0.01}), 1
        )


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (
            {"coordinates": {"elbow": {"prescribed": "20 * (time > 0.1) + 300 * time"}}},
            "'elbow' jumps at 0.1 s",
        ),
        (
            {"coordinates": {"elbow": {"prescribed": "sqrt(time)"}}},
            "'elbow' has no value or no speed at time zero",
        ),
        (
            {"coordinates": {"wrist": {"follows": {"formula": "1 / (elbow + 20)"}}}},
            "formula of wrist is undefined",
        ),
        ({"forces": {"part": {"force": ["sqrt(0.1001 - time)", 0, 0]}}}, "'part' is undefined at 0.1"),
    ],
)
def test_a_formula_that_cannot_be_followed_is_refused_by_name(overrides, words):
    with pytest.raises(maegeri.InputError, match=words):
        maegeri.simulate(arm_with("prescribed"), 0.2, overrides=overrides)


def test_a_controller_that_asks_a_muscle_for_too_much_is_clipped_with_a_warning():
    controllers = [{"name": "plan", "excitations": {"rectus_femoris": "20 * time"}}]
    with pytest.warns(maegeri.MaegeriWarning, match="excite rectus_femoris beyond 0 to 1"):
        motion = maegeri.simulate("thigh", 0.1, add={"controllers": controllers})
    assert motion["rectus_femoris/excitation"].max() == 1


def test_a_lagging_motor_and_a_controller_add_up():
    model = oscillator({"kind": "coordinate_spring"}, {})
    model["actuators"] = [{"name": "motor", "coordinate": "x", "gain": 4, "activation_time": 0.05}]
    model["controllers"] = [{"name": "plan", "excitations": {"motor": 0.25}}]
    with pytest.warns(maegeri.MaegeriWarning, match="own controllers also excite motor"):
        motion = maegeri.simulate(model, 0.2, {"time": [0], "motor": [0.5]}, accuracy="fine")
    np.testing.assert_allclose(motion["motor/excitation"], 0.75)
    np.testing.assert_allclose(motion["motor/force"], 3 * (1 - np.exp(-motion["time"] / 0.05)), atol=1e-6)


@pytest.mark.parametrize(("interpolation", "degree"), [("natural", 3), ("quintic", 5), ("heptic", 7)])
@pytest.mark.parametrize("seed", range(5))
def test_natural_splines_are_those_of_scipy(interpolation, degree, seed):
    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.uniform(0.01, 0.05, rng.integers(degree + 1, 60)))
    y = rng.normal(size=len(x))
    free_ends = [(order, 0) for order in range((degree + 1) // 2, degree)]
    theirs = make_interp_spline(x, y, degree, bc_type=(free_ends, free_ends))
    ours = function_of(TimeCurve(spline=list(zip(x, y, strict=True)), interpolation=interpolation))
    between = rng.uniform(x[0], x[-1], 200)
    np.testing.assert_allclose(ours(between), theirs(between), atol=1e-7)
