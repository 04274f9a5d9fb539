"""The channels of the body as a whole, against the motion that they are derived from."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import trapezoid
from scipy.spatial.transform import Rotation

import maegeri
from maegeri import InputError, Problem, load_job
from maegeri.mechanics.forces.contact import Touch
from maegeri.mechanics.heading import Travel
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.system import Mechanics
from tests.support.gait import at_means, geyer_herr, stored_genome

WALKER, WALKER_3D = maegeri.load_model("walker"), maegeri.load_model("walker3d")
MASS = sum(body.mass for body in WALKER.bodies)
TREE = Tree(WALKER_3D)
ANGLES = st.floats(-40, 40)


@pytest.fixture(scope="module")
def walked():
    return Problem(load_job(geyer_herr())).replay(stored_genome("geyer_herr"))


def travel(speeds=None, **coordinates):
    return Travel(Pose(TREE, TREE.pose(coordinates)), speeds)


@given(st.floats(-170, 170), ANGLES)
def test_a_lean_is_seen_from_the_heading_whichever_way_that_points(yaw, lean):
    for about, expected in (("z", (0, yaw, lean)), ("x", (lean, yaw, 0))):
        turned = Rotation.from_euler(f"Y{about.upper()}", [yaw, lean], degrees=True)
        tilt, roll, rotation = turned.as_euler("ZXY", degrees=True)
        found = travel(pelvis_tilt=tilt, pelvis_list=roll, pelvis_rotation=rotation).orientation("torso")
        assert np.degrees(found) == pytest.approx(expected, abs=1e-6)


def test_adduction_rolls_the_thighs_opposite_ways():
    now = travel(hip_flexion_r=0, hip_flexion_l=0, hip_adduction_r=7, hip_adduction_l=7)
    assert np.degrees([now.orientation(f"femur_{side}").roll for side in "rl"]) == pytest.approx([7, -7])


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_rates_are_the_derivatives_of_the_pose(seed):
    q, speeds = np.random.default_rng(seed).uniform(-0.7, 0.7, (2, len(TREE.free)))
    now = Travel(Pose(TREE, q.tolist()), speeds.tolist())
    before, after = (Pose(TREE, (q + step * speeds).tolist()) for step in (-1e-6, 1e-6))

    def matrix(rotation):
        return np.array([[*row] for row in rotation], float)

    def centre(pose):
        points = [[*pose.point(body.name, body.center_of_mass)] for body in WALKER_3D.bodies]
        return np.average(points, axis=0, weights=[body.mass for body in WALKER_3D.bodies])

    turn = Rotation.from_matrix(
        matrix(after.body("tibia_l").rotation) @ matrix(before.body("tibia_l").rotation).T
    )
    assert now.turning_rate("tibia_l") == pytest.approx(
        matrix(now.heading) @ turn.as_rotvec() / 2e-6, abs=1e-6
    )
    assert [*now.centre_velocity] == pytest.approx((centre(after) - centre(before)) / 2e-6, abs=1e-6)


def test_the_centre_of_mass_moves_forward_along_the_heading():
    initial = {"pelvis_ty": 2, "pelvis_rotation": 90, "pelvis_tz/speed": -1.5, "pelvis_tx/speed": 0.25}
    motion = maegeri.simulate("walker3d", 0.001, initial=initial)
    found = [motion[name][0] for name in ("body/pelvis/yaw", "com/forward_speed", "com/sideways_speed")]
    assert found == pytest.approx([90, 1.5, 0.25])


def test_the_centre_of_pressure_explains_the_change_of_angular_momentum():
    """A ball that skids is spun up by the friction at its lowest point."""
    joint = {
        "translations": [{"axis": axis, "coordinate": axis} for axis in "xyz"],
        "rotations": [{"axis": "z", "coordinate": "spin"}],
    }
    model = {
        "coordinates": [{"name": name} for name in ("x", "y", "z", "spin")],
        "bodies": [{"name": "foot_r", "mass": 5, "inertia": [2, 2, 2], "joint": joint}],
        "contacts": [
            {"name": name, "body": "foot_r", "location": [x, -0.05, 0.1], "radius": 0.03, "stiffness": 1e6}
            for name, x in (("heel", -0.1), ("toe", 0.2))
        ],
    }
    motion = maegeri.simulate(model, 0.15, initial={"x/speed": 2}, on_floor=True, accuracy="fine")
    force, point = (
        np.column_stack([motion[f"ground_r/{name}/{axis}"] for axis in "xyz"])
        for name in ("force", "center_of_pressure")
    )
    moment = np.cross(point - np.column_stack([motion[axis] for axis in "xyz"]), force)[:, 2]
    assert trapezoid(moment, motion["time"]) == pytest.approx(
        2 * np.radians(motion["spin/speed"][-1]), rel=2e-3
    )
    assert point[:, 1:] == pytest.approx(np.tile([0, 0.1], (len(point), 1)), abs=1e-5)


def test_the_centre_of_pressure_goes_from_heel_to_toe_and_stays_under_a_lifted_foot(walked):
    motion = walked.motion
    along = (motion["ground_r/center_of_pressure/x"] - motion["marker/heel_r/x"])[2000:]
    assert -0.03 < along.min() < 0.02
    assert 0.2 < along.max() < 0.26


def test_joint_powers_add_up_to_the_work_of_the_muscles(walked):
    motion = walked.motion
    lengths = maegeri.analyze(WALKER, {name: motion[name] for name in ["time", *WALKER.coordinate_names]})
    of_muscles = sum(
        -motion[f"{name}/tendon_force"] * np.gradient(lengths[f"{name}/length"], motion["time"])
        for name in WALKER.muscle_names
    )
    of_joints = sum(motion[f"{name}/power"] for name in WALKER.coordinate_names)
    assert np.abs(of_joints - of_muscles).mean() < 0.005 * np.abs(of_muscles).mean()


def test_the_cost_of_transport_follows_wang_and_others(walked):
    """The fibre's active force is taken from its curves here, and from the tendon's force in the product."""
    motion, watts = walked.motion, 1.51 * MASS
    for muscle, force in zip(WALKER.muscles, Mechanics(WALKER).forces, strict=False):
        u, a, fiber = (motion[f"{muscle.name}/{key}"] for key in ("excitation", "activation", "fiber_length"))
        length, speed = fiber / muscle.optimal_fiber_length, np.gradient(fiber, motion["time"])
        velocity = speed / muscle.optimal_fiber_length / muscle.max_contraction_velocity
        active = muscle.max_force * a * force.law.active(length) * (1 + force.law.velocity_gain(velocity, a))
        whole = active + muscle.max_force * (force.law.passive(length) + muscle.damping * velocity)
        mass = muscle.max_force / 0.25e6 * 1059.7 * muscle.optimal_fiber_length
        overlap = np.interp(length, [0.5, 1, 1.5], [0.5, 1, 0])
        activation = 20 * np.sin(np.pi / 2 * u) + 66.5 * (1 - np.cos(np.pi / 2 * u))
        maintenance = 37 * np.sin(np.pi / 2 * a) + 55.5 * (1 - np.cos(np.pi / 2 * a))
        watts = (
            watts
            + mass * (activation + overlap * maintenance)
            + (0.25 * whole + active) * np.maximum(-speed, 0)
        )
    expected = trapezoid(watts, motion["time"]) / (MASS * np.ptp(motion["com/x"]))
    assert walked.measures["cost_of_transport"] == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(("model", "basal"), [("wang", 1.51), ("umberger", 1.2), ("bhargava", 1.2)])
def test_the_muscles_rates_add_up_to_the_cost_of_transport(model, basal):
    job = load_job(
        geyer_herr(duration=0.5, objective=[{"kind": "cost_of_transport", "model": model, "slow_share": 0.7}])
    )
    replay = Problem(job).replay(at_means(job))
    watts = basal * MASS + sum(replay.motion[f"{name}/metabolic_rate"] for name in WALKER.muscle_names)
    assert replay.measures["metabolic_energy"] == pytest.approx(watts[:-1].sum() / 1000, rel=1e-6)


def test_a_cost_of_transport_follows_the_jobs_metabolism_unless_it_has_its_own():
    terms = [{"kind": "cost_of_transport"} | own for own in ({}, {"model": "wang"}, {"slow_share": 0.5})]
    job = load_job(geyer_herr(objective=terms, metabolism={"model": "umberger", "slow_share": 0.7}))
    for read in (job, load_job(job.to_dict())):
        used = [(term.metabolism.model, term.metabolism.slow_share) for term in read.objective]
        assert used == [("umberger", 0.7), ("wang", 0.7), ("umberger", 0.5)]


@settings(max_examples=15)
@given(ANGLES, ANGLES, st.floats(-80, -6), st.floats(-5, 5), st.floats(-10, 10))
def test_a_body_is_set_down_so_that_the_floor_bears_its_weight(tilt, hip, knee, height, slope):
    initial = {"pelvis_tilt": tilt, "hip_flexion_r": hip, "knee_angle_r": knee, "pelvis_ty": height}
    scenario = load_job(
        geyer_herr(
            initial=initial | {"pelvis_tx": {"mean": 0, "spread": 1}},
            on_floor=True,
            disturbances={"slope": slope},
        )
    ).scenario(None, "fine")
    pose = Pose(scenario.mechanics.tree, scenario.start.q)
    depths = [max(Touch(pose, contact).depth, 0) for contact in scenario.mechanics.model.contacts]
    hertz = 4 / 3 * 2e6 * 0.5**1.5 * 0.04**0.5
    assert hertz * sum(depth**1.5 for depth in depths) == pytest.approx(9.81 * MASS, rel=1e-6)


def test_each_candidate_is_set_down_in_its_own_pose():
    initial = {name: {"mean": -20, "spread": 10} for name in ("knee_angle_r", "knee_angle_l")}
    load = {
        "kind": "expression",
        "formula": "ground_r.force.y + ground_l.force.y",
        "reduce": "maximum",
    }
    job = load_job(geyer_herr(duration=0.001, initial=initial, on_floor=True, objective=[load]))
    loads = Problem(job).evaluate(job.space.draw(np.random.default_rng(0), 16))
    assert loads == pytest.approx(np.full(16, 9.81 * MASS), rel=2e-3)


def test_a_model_that_cannot_be_set_down_says_why():
    with pytest.raises(InputError, match="on_floor: The model has no contact"):
        maegeri.simulate("leg6", 0.1, on_floor=True)
    with pytest.raises(InputError, match="on_floor: No free coordinate"):
        maegeri.simulate(
            "walker", 0.1, on_floor=True, overrides={"coordinates": {"pelvis_ty": {"locked": True}}}
        )
