"""Path points, wrapping and function-based paths, against OpenSim."""

import numpy as np
import opensim as osim
import pytest

import maegeri
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths.departures import departures
from maegeri.mechanics.pose import Pose
from tests.support import oracle
from tests.support.osim_models import Builder, elbow, set_all, spline, vector

SURFACES = {
    "cylinder": lambda: set_all(osim.WrapCylinder(), radius=0.04, length=0.12),
    "sphere": lambda: set_all(osim.WrapSphere(), radius=0.05),
    "ellipsoid": lambda: set_all(osim.WrapEllipsoid(), dimensions=(0.04, 0.06, 0.05)),
}


def test_conditional_and_moving_points(file, pose_errors, assert_same_motion):
    built = elbow()
    angle = built.pin.updCoordinate()
    angle.setRangeMin(-1.0)
    angle.setRangeMax(1.0)
    muscle = built.muscle("Thelen2003Muscle", "flexor", built.flexor[:1], slack=0.17)
    points = muscle.updGeometryPath().updPathPointSet()
    for name, location, low, high in (("a", (0.05, 0.05, 0), -2, 0.2), ("b", (0.04, 0.0, 0.01), -0.5, 0.9)):
        point = set_all(osim.ConditionalPathPoint(), location=location)
        point.setName(name)
        point.updSocket("parent_frame").setConnecteePath("/ground")
        point.updSocket("coordinate").setConnecteePath("/jointset/joint_arm/angle")
        point.setRangeMin(low)
        point.setRangeMax(high)
        points.cloneAndAppend(point)
    moving = osim.MovingPathPoint()
    moving.setName("moving")
    moving.updSocket("parent_frame").setConnecteePath("/bodyset/arm")
    moving.set_x_location(spline("SimmSpline", [-2, 0, 0.5, 2], [0.02, 0.03, 0.025, 0.04]))
    moving.set_y_location(osim.LinearFunction(0.01, -0.06))
    for axis in "xyz":
        moving.updSocket(f"{axis}_coordinate").setConnecteePath("/jointset/joint_arm/angle")
    points.cloneAndAppend(moving)
    errors = pose_errors(built.save(file), count=40)
    assert max(error.max() for error in errors.values()) < 1e-9
    assert_same_motion(file, fine=0.25)


def wrapped_shoulder(shapes, quadrant, method="hybrid", seed=0):
    built = Builder(seed)
    arm = built.body("arm")
    built.joint("GimbalJoint", built.ground, arm, "x", "y", "z")
    points = [(built.ground, (0.05, 0.25, 0)), (built.ground, (0.03, 0.12, 0.01)), (arm, (0.02, -0.14, 0.01))]
    built.plain = built.muscle("Thelen2003Muscle", "plain", points)
    muscle = built.muscle("Thelen2003Muscle", "wrapped", points, slack=0.33)
    for place, shape in enumerate(shapes):
        surface = set_all(SURFACES[shape](), quadrant=quadrant, translation=(0.0, 0.03 - 0.11 * place, 0.0))
        surface.set_xyz_body_rotation(built.random(0.3))
        surface.setName(f"surface{place}")
        (arm if place else built.model.updGround()).addWrapObject(surface)
        muscle.updGeometryPath().addPathWrap(surface)
        muscle.updGeometryPath().updWrapSet().get(place).set_method(method)
    return built


CASES = [([shape], quadrant, "hybrid") for shape in SURFACES for quadrant in ("all", "x", "-x", "+y")]
CASES += [(["ellipsoid"], quadrant, method) for method in ("midpoint", "axial") for quadrant in ("all", "-x")]
CASES += [(["cylinder", "cylinder"], "x", "hybrid"), (["sphere", "cylinder"], "all", "hybrid")]


@pytest.mark.parametrize(("shapes", "quadrant", "method"), CASES, ids=str)
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
def test_wrapped_lengths_and_moment_arms(file, shapes, quadrant, method):
    """Each pose is either within the bounds, or one of the few of which Maegeri warns."""
    model = maegeri.load_model(wrapped_shoulder(shapes, quadrant, method).save(file))
    q = np.random.default_rng(1).uniform(-1.2, 1.2, (3, 200))
    theirs = oracle.analysis(file, dict(zip("xyz", q, strict=True)), "xyz")
    ours = maegeri.analyze(model, dict(zip(["time", *"xyz"], [np.arange(200), *np.degrees(q)], strict=True)))
    is_warned_of = np.zeros(200, bool)
    for departure in departures(Pose(Tree(model), list(q)), model.paths["wrapped"]):
        is_warned_of |= departure.poses
    assert is_warned_of.mean() <= 0.05
    # OpenSim stops its iterations over several wraps once a pass changes the length by under 0.5 mm.
    bound = 1e-4 if len(shapes) == 1 else 1.5e-3
    for channel in ("wrapped/length", *(f"wrapped/moment_arm/{name}" for name in "xyz")):
        assert np.abs(ours[channel] - theirs[channel])[~is_warned_of].max() < bound, channel
    turned = maegeri.analyze(file, {"time": [0, 1], "x": 0, "y": 0, "z": [-50, 50]})
    assert (turned["wrapped/length"] - turned["plain/length"]).max() > 1e-3


@pytest.mark.parametrize("shape", SURFACES)
def test_a_wrapped_muscle_moves_its_joint(file, assert_same_motion, shape):
    built = elbow()
    surface = set_all(SURFACES[shape](), quadrant="all", translation=(-0.01, 0.0, 0.005))
    surface.setName("elbow")
    built.model.updGround().addWrapObject(surface)
    points = [(built.ground, (-0.05, 0.2, 0)), (built.arm, (-0.05, -0.1, 0))]
    built.muscle("Thelen2003Muscle", "extensor", points, slack=0.22).updGeometryPath().addPathWrap(surface)
    assert_same_motion(built.save(file), duration=0.25, high=0.3, fine=0.25)


@pytest.mark.parametrize("with_arms", [False, True])
def test_function_based_paths(file, pose_errors, assert_same_motion, with_arms):
    built = Builder()
    built.joint("UniversalJoint", built.ground, built.body("arm"), "a", "b")
    paths = [osim.FunctionBasedPath(), osim.FunctionBasedPath()]
    for name in "ba":
        paths[0].appendCoordinatePath(f"/jointset/joint_arm/{name}")
    terms = [0.25, 0.03, -0.004, 0.001, -0.002, 0.003, 0.0005, 0.002, -0.001, 0.0007]
    paths[0].setLengthFunction(osim.MultivariatePolynomialFunction(vector(terms), 2, 3))
    for arm in ([0.002, 0.001, -0.003], [-0.03, 0.005, 0.001]) * with_arms:
        paths[0].appendMomentArmFunction(osim.MultivariatePolynomialFunction(vector(arm), 2, 1))
    paths[1].appendCoordinatePath("/jointset/joint_arm/a")
    paths[1].setLengthFunction(osim.PolynomialFunction(vector([0.003, -0.02, 0.26])))
    for name, path in zip(("both", "one"), paths, strict=True):
        built.muscle("DeGrooteFregly2016Muscle", name, [], force=100.0, path=path)
    assert max(error.max() for error in pose_errors(built.save(file)).values()) < 1e-12
    assert_same_motion(file)
