"""Joints, functions, frames and couplings, against OpenSim."""

import numpy as np
import opensim as osim
import pytest

import maegeri
from tests.support.osim_models import Builder, set_all, spline, transform, vector

JOINTS = {"Pin": 1, "Slider": 1, "Universal": 2, "Gimbal": 3, "Ball": 3, "Planar": 3, "Free": 6, "Weld": 0}
X, Y = [-1.0, -0.6, 0.1, 0.3, 1.1], [0.02, -0.01, 0.03, 0.05, 0.01]
FUNCTIONS = {
    "constant": lambda: osim.Constant(0.1),
    "linear": lambda: osim.LinearFunction(0.3, -0.05),
    "polynomial": lambda: osim.PolynomialFunction(vector([0.02, -0.03, 0.05, 0.01])),
    "lines": lambda: spline("PiecewiseLinearFunction", X, Y),
    "simm": lambda: spline("SimmSpline", X, Y),
    "simm of 4": lambda: spline("SimmSpline", X[:4], Y[:4]),
    "simm of 3": lambda: spline("SimmSpline", X[:3], Y[:3]),
    "simm of 2": lambda: spline("SimmSpline", X[:2], Y[:2]),
    "multiplier": lambda: multiplied(spline("SimmSpline", X, Y), -1.7),
}
# Made as a SimmSpline and renamed in the file, as old files have them.
RENAMED = {
    "NaturalCubicSpline": "",
    "GCVSpline": "<half_order>2</half_order><error_variance>0</error_variance>",
}


def multiplied(function, scale):
    function.thisown = False  # the multiplier frees it
    return osim.MultiplierFunction(function, scale)


def with_marker(built, body):
    built.model.addMarker(osim.Marker(f"on_{body.getName()}", body, built.random(0.2)))


def worst(errors):
    return max(error.max() for error in errors.values())


@pytest.mark.parametrize("inward", [False, True])
@pytest.mark.parametrize(("kind", "count"), JOINTS.items())
def test_every_joint_places_and_moves_its_body(file, pose_errors, assert_same_motion, kind, count, inward):
    built = Builder(seed=count)
    upper, lower = built.body("upper"), built.body("lower")
    built.joint("PinJoint", built.ground, upper, "swing", skew=0.05).updCoordinate().set_default_value(1.0)
    ends = (lower, upper) if inward else (upper, lower)
    joint = built.joint(f"{kind}Joint", *ends, *(f"q{k}" for k in range(count)), at=(0, -0.3, 0), skew=0.04)
    joint.setName("tested")
    for place in range(count):
        joint.upd_coordinates(place).set_default_value(0.1 * (place + 1))
    with_marker(built, lower)
    assert worst(pose_errors(built.save(file))) < 1e-12
    assert_same_motion(file, duration=0.25, standard=0.1, fine=0.01)


@pytest.mark.parametrize("function", [*FUNCTIONS, *RENAMED])
def test_every_function_holds_within_and_beyond_its_ends(file, pose_errors, function):
    built, make = Builder(), FUNCTIONS.get(function, FUNCTIONS["simm"])
    axes = transform(
        rotation1=("q", osim.LinearFunction(), (0.1, 0.2, 1)),
        rotation2=("q", make(), (1, 0, 0)),
        rotation3=(None, osim.Constant(0.2), (0, 1, 0)),
        translation2=("q", make()),
    )
    built.joint("CustomJoint", built.ground, body := built.body("body"), skew=0.05, transform=axes)
    built.muscle("Thelen2003Muscle", "muscle", [(built.ground, (0.1, 0.2, 0)), (body, (0.03, -0.1, 0.02))])
    with_marker(built, body)
    text = built.save(file).read_text()
    if function in RENAMED:
        file.write_text(
            text.replace("</SimmSpline", RENAMED[function] + "</SimmSpline").replace("SimmSpline", function)
        )
    assert worst(pose_errors(file, spread=2, count=30)) < 1e-9


def test_frames_on_frames_carry_joints_markers_and_points(file, pose_errors):
    built = Builder()
    frames = [built.body("upper")]
    built.joint("PinJoint", built.ground, frames[0], "swing")
    for name, turn in (("first", (0.3, np.pi / 2, -0.4)), ("second", (1.0, 0.2, 2.0))):
        frame = osim.PhysicalOffsetFrame(name, frames[-1], osim.Transform(built.random(0.1)))
        frames[-1].addComponent(set_all(frame, orientation=turn))
        frames.append(frame)
    built.model.addJoint(joint := osim.PinJoint("bare", frames[1], lower := built.body("lower")))
    joint.updCoordinate().setName("bend")
    with_marker(built, frames[2])
    with_marker(built, lower)
    built.muscle("Thelen2003Muscle", "muscle", [(frames[2], (0.1, 0.1, 0)), (lower, (0.05, 0, 0.1))])
    assert worst(pose_errors(built.save(file))) < 1e-9


def coupled_knee():
    """A kneecap follows the knee by an angle of OpenSim's "coupled" type. The ankle is locked."""
    built = Builder()
    shank, cap, foot = built.body("shank"), built.body("cap", mass=0.2), built.body("foot")
    built.joint("PinJoint", built.ground, shank, "knee").updCoordinate().set_default_value(0.8)
    axes = transform(
        rotation1=("beta", spline("SimmSpline", X, np.multiply(Y, 5)), (0, 0, 1)),
        rotation3=(None, osim.Constant(0), (1, 0, 0)),
        translation1=("beta", spline("SimmSpline", X, Y)),
    )
    built.joint("CustomJoint", built.ground, cap, transform=axes)
    ankle = built.joint("PinJoint", shank, foot, "ankle", at=(0, -0.4, 0)).updCoordinate()
    set_all(ankle, default_value=0.3, locked=True)
    coupler = osim.CoordinateCouplerConstraint()
    coupler.setIndependentCoordinateNames(osim.ArrayStr("knee", 1))
    coupler.setFunction(osim.LinearFunction(0.5, 0.1))
    coupler.setDependentCoordinateName("beta")
    coupler.setName("kneecap")
    osim.PropertyHelper.setValueDouble(1.5, coupler.updPropertyByName("scale_factor"))
    built.model.addConstraint(coupler)
    points = [(built.ground, (0.03, 0.2, 0)), (cap, (0.05, 0, 0)), (foot, (0.03, 0.3, 0))]
    built.muscle("Millard2012EquilibriumMuscle", "quadriceps", points, slack=0.2)
    return built


def test_coupled_and_locked_coordinates(file, pose_errors):
    assert worst(pose_errors(coupled_knee().save(file), spread=1)) < 1e-7


def test_a_coupled_body_moves_with_its_leader(file, assert_same_motion):
    built = coupled_knee()
    built.model.finalizeFromProperties()
    built.model.getJointSet().get("joint_cap").upd_coordinates(0).set_default_value(1.5 * (0.5 * 0.8 + 0.1))
    assert_same_motion(built.save(file))


@pytest.mark.parametrize("slope", [1, -1, 2, "multiplied"])
def test_opensim_reads_a_motion_file_with_our_values(file, tmp_path, slope):
    built = coupled_knee()
    linear = osim.LinearFunction(1 if slope == "multiplied" else slope, 0)
    function = multiplied(linear, 1.0) if slope == "multiplied" else linear
    axes = transform(rotation1=("turn", function), translation1=("slide", osim.LinearFunction()))
    joint = built.joint("CustomJoint", built.ground, built.body("other"), transform=axes)
    joint.upd_coordinates(0).set_default_value(0.4)
    model, theirs = maegeri.load_model(built.save(file)), osim.Model(str(file))
    motion = maegeri.simulate(model, 0.1, initial={"slide": 0.2})
    motion.save(out := tmp_path / "motion.mot")

    theirs.initSystem()
    theirs.getSimbodyEngine().convertDegreesToRadians(table := osim.TimeSeriesTable(str(out)))
    for name, factor in model.si_factors().items():
        np.testing.assert_allclose(
            table.getDependentColumn(name).to_numpy(), motion[name] * factor, atol=1e-9
        )
    again, direct = maegeri.analyze(model, out), maegeri.analyze(model, motion)
    for name in direct:
        np.testing.assert_allclose(again[name], direct[name], atol=1e-9)


def test_a_default_speed_starts_the_movement(file, assert_same_motion):
    built = Builder()
    built.joint("PinJoint", built.ground, built.body("arm"), "swing").updCoordinate().set_default_speed_value(
        3
    )
    assert_same_motion(built.save(file), standard=0.02, fine=0.001)
