"""Rare properties and departures on purpose, on other models than those in `tests/data/faults`."""

import numpy as np
import opensim as osim
import pytest

import maegeri
from maegeri.formats.osim.polynomials import is_implied
from tests.support import components, oracle
from tests.support.osim_models import Builder, elbow, set_all, transform, vector
from tests.support.public import MODELS, needs_public
from tests.support.samples import FAULTS

DEGROOTE = "DeGrooteFregly2016Muscle"


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    return path


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize("kind", ["BallJoint", "FreeJoint"])
def test_a_ball_joint_with_speeds_actuators_limits_and_a_muscle(
    file, pose_errors, assert_same_motion, kind, is_reversed
):
    built, names = Builder(5), "abcxyz"[: 3 if kind == "BallJoint" else 6]
    ends = built.ground, built.body("arm")
    joint = built.joint(kind, *(ends[::-1] if is_reversed else ends), *names, skew=0.02)
    for place, (value, speed) in enumerate([(0.5, 1.0), (-0.4, -2.0), (0.3, 0.5)]):
        set_all(joint.upd_coordinates(place), default_value=value, default_speed_value=speed)
    components.drive(built, *names[:3])
    rigid = {"force": 30.0, "ignore_tendon_compliance": True}
    built.muscle("Millard2012EquilibriumMuscle", "flexor", components.elbow_points(built), **rigid)
    assert max(error.max() for error in pose_errors(built.save(file), spread=1).values()) < 1e-9
    assert_same_motion(file, duration=0.15)


def test_an_empty_function_and_a_screw_with_limits(file, assert_same_motion):
    built, line = Builder(), osim.LinearFunction
    axes = {"rotation1": ("a", line(-1, 0.1), (0, 0, 1)), "rotation2": ("b", line(7, 7), (1, 0, 0))}
    axes |= {"rotation3": (None, osim.Constant(0), (0, 1, 0)), "translation2": ("a", line(1, 0))}
    built.joint("CustomJoint", built.ground, built.body("arm"), transform=transform(**axes))
    components.drive(built, "a", "b")
    text = built.save(file).read_text()
    start = text.rindex("<LinearFunction", 0, text.index("7 7"))
    file.write_text(f"{text[:start]}<function/>{text[start:].split('</LinearFunction>', 1)[1]}")
    assert_same_motion(file, duration=0.2)
    assert maegeri.simulate(file, 0.01).radians_in_mot == ["a"]


@pytest.mark.parametrize("version", [30508, 30509, 40000])
def test_is_disabled_counts_only_in_old_files(file, version):
    built = elbow()
    built.muscle("Thelen2003Muscle", "flexor", built.flexor)
    replace(built.save(file), "<max_isometric_force>", "<isDisabled>true</isDisabled><max_isometric_force>")
    replace(file, 'Version="40600"', f'Version="{version}"')
    assert maegeri.load_model(file).muscle_names == ([] if version < 30509 else ["flexor"])


def test_a_function_of_speed_is_kept_unless_it_is_the_slope_of_the_length(file, assert_same_motion):
    length = osim.MultivariatePolynomialFunction(vector([0.26, 0.01, 0.002, -0.03, 0.001, 0.003]), 2, 2)
    for factor in (1, 2):
        built, path = Builder(), osim.FunctionBasedPath()
        built.joint("UniversalJoint", built.ground, built.body("arm"), "a", "b")
        for name in "ab":
            path.appendCoordinatePath(f"/jointset/joint_arm/{name}")
        path.setLengthFunction(length)
        speed = length.generatePartialVelocityFunction()
        speed.setCoefficients(vector(factor * speed.getCoefficients().to_numpy()))
        path.setLengtheningSpeedFunction(speed)
        built.muscle("Millard2012EquilibriumMuscle", "m", [], path=path, ignore_tendon_compliance=True)
        assert (maegeri.load_model(built.save(file)).muscles[0].path.speed is None) == (factor == 1)
        assert_same_motion(file, duration=0.2)
    assert not is_implied(
        {"order": 1, "coefficients": [0]}, {"coordinates": "a", "length": {}, "moment_arms": None}
    )


def implicit(built):
    built.muscle(DEGROOTE, "flexor", built.flexor, tendon_compliance_dynamics_mode="implicit")


def unlike(built):
    built.muscle(DEGROOTE, "flexor", built.flexor)
    built.muscle(DEGROOTE, "extensor", built.extensor, activation_time_constant=0.03)


def under_way(built):
    built.muscle("Thelen2003Muscle", "flexor", built.flexor)
    built.pin.updCoordinate().set_default_speed_value(2.0)


@pytest.mark.parametrize(
    ("add", "words"),
    [(implicit, "flexor have implicit"), (unlike, "extensor with their own"), (under_way, "speed in angle")],
)
def test_a_departure_is_said_where_it_changes_the_answer(file, database, recwarn, add, words):
    add(built := elbow())
    maegeri.analyze(built.save(file), {"angle": 20})
    assert not recwarn
    with pytest.warns(maegeri.MaegeriWarning, match=words):
        maegeri.simulate(file, 0.02)
    job = {"model": str(file), "duration": 0.02, "encoding": {"frequency": 50}, "stop": {"generations": 1}}
    with pytest.warns(maegeri.MaegeriWarning, match=words):
        maegeri.optimize(job | {"objective": [{"kind": "effort"}]})


def test_a_path_wound_past_half_a_turn_is_named_when_it_happens(file, recwarn):
    built = elbow()
    surface = set_all(osim.WrapCylinder(), radius=0.03, length=0.2, quadrant="-x")
    surface.setName("pulley")
    built.model.updGround().addWrapObject(surface)
    points = [(built.ground, (0.0, 0.1, 0)), (built.arm, (0.0, -0.1, 0))]
    built.muscle("Thelen2003Muscle", "rope", points, force=1.0).updGeometryPath().addPathWrap(surface)
    maegeri.analyze(built.save(file), {"time": [0, 1], "angle": [20, 130]})
    assert not recwarn
    with pytest.warns(maegeri.MaegeriWarning, match=r"half a turn .* rope over pulley \(first at 1 s\)"):
        wound = maegeri.analyze(file, {"time": [0, 1], "angle": [20, 155]})
    theirs = oracle.analysis(file, {"angle": np.radians([20, 155])})
    assert wound["rope/length"][1] == pytest.approx(
        2 * np.sqrt(0.1**2 - 0.03**2) + 0.03 * (np.radians(335) - 2 * np.arccos(0.3))
    )
    assert theirs["rope/length"] - wound["rope/length"] == pytest.approx([0, 0.178], abs=1e-3)
    with pytest.warns(maegeri.MaegeriWarning, match="half a turn"):
        maegeri.simulate(file, 0.01, initial={"angle": 155})


def assert_no_jump_of_our_own(path, name, values, others):
    """Along a sweep of one coordinate, in OpenSim's units."""
    model = maegeri.load_model(path)
    poses = {name: values} | {key: np.full(len(values), value) for key, value in others.items()}
    ours = maegeri.analyze(
        model, {"time": np.arange(len(values))} | {k: q / model.si_factors()[k] for k, q in poses.items()}
    )
    for channel in (f"{muscle}/length" for muscle in model.muscle_names):
        steps = np.abs(np.diff(ours[channel]))
        for row in np.flatnonzero(~(steps <= 1e-4)):
            near = {key: q[max(row - 10, 0) : row + 12] for key, q in poses.items()}
            assert np.abs(np.diff(oracle.analysis(path, near)[channel])).max() > 1e-4, (channel, values[row])


@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
@pytest.mark.parametrize("radii", ["0.075 0.17 0.13", "0.075 0.075 0.16", "0.09 0.1 0.07", "0.08 0.08 0.08"])
def test_the_length_over_an_ellipsoid_does_not_jump(file, radii):
    file.write_bytes((FAULTS / "ellipsoid.osim").read_bytes())
    replace(file, "0.074999999999999997 0.17000000000000001 0.13", radii)
    assert_no_jump_of_our_own(file, "x", np.linspace(-0.05, 0.1, 75_001), {})


@needs_public
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
@pytest.mark.parametrize("other", [0.7, *(pytest.param(q, marks=pytest.mark.long) for q in (0, 1.5, 2.2))])
def test_the_lengths_of_arm26_jump_only_where_opensims_do(other):
    shoulder, elbow_flexion = np.radians(np.linspace(-90, 180, 13_501)), np.radians(np.linspace(0, 130, 6501))
    assert_no_jump_of_our_own(MODELS["arm26"], "r_shoulder_elev", shoulder, {"r_elbow_flex": other})
    assert_no_jump_of_our_own(
        MODELS["arm26"], "r_elbow_flex", elbow_flexion, {"r_shoulder_elev": other - 0.7}
    )


@pytest.mark.parametrize("method", ["hybrid", "midpoint"])
def test_a_path_in_a_plane_of_symmetry_stays_there(file, pose_errors, method):
    built = elbow()
    surface = set_all(
        osim.WrapEllipsoid(), dimensions=(0.07, 0.06, 0.02), quadrant="all", translation=(0.04, 0, 0)
    )
    surface.setName("lens")
    built.model.updGround().addWrapObject(surface)
    points = [(built.ground, (-0.12, 0.12, 0)), (built.arm, (0.15, -0.15, 0))]
    path = built.muscle("Thelen2003Muscle", "flat", points).updGeometryPath()
    path.addPathWrap(surface)
    path.updWrapSet().get(0).set_method(method)
    assert pose_errors(built.save(file), spread=0.15)["flat/length"].max() < 1e-4
