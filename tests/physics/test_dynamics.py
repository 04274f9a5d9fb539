"""The skeleton in three dimensions, against MuJoCo and against conservation laws."""

import mujoco
import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

import maegeri
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.linear import solve
from maegeri.mechanics.pose import Pose
from tests.support.twins import random_tree


def accelerations(tree, q, speeds, moments):
    dynamics = Dynamics(Pose(tree, q))
    return solve(dynamics.mass_matrix(), [m - b for m, b in zip(moments, dynamics.bias(speeds), strict=True)])


@pytest.mark.parametrize("seed", range(6))
def test_accelerations_and_positions_match_mujoco(seed):
    model, twin = random_tree(seed)
    tree, data = Tree(model), mujoco.MjData(twin)
    order = [twin.joint(coordinate.name).id for coordinate in tree.free]
    state = np.random.default_rng(seed).uniform(-2, 2, (3, len(order)))
    data.qpos[order], data.qvel[order], data.qfrc_applied[order] = state
    mujoco.mj_forward(twin, data)

    np.testing.assert_allclose(accelerations(tree, *state.tolist()), data.qacc[order], rtol=1e-9, atol=1e-9)
    traced = [[lane_input(np.array([row]), column) for column in range(len(order))] for row in range(3)]
    compiled = Kernel(Loop(1), accelerations(tree, *traced), input_shape=state.shape)(state[None])[0][:, 0]
    np.testing.assert_allclose(compiled, data.qacc[order], rtol=1e-9, atol=1e-9)
    pose = Pose(tree, state[0].tolist())
    for name in tree.link_of_body:
        placement = pose.body(name)
        if name != "ground":
            np.testing.assert_allclose(list(placement.origin), data.body(name).xpos, atol=1e-12)


@pytest.mark.parametrize(("accuracy", "drift"), [("standard", 2e-2), ("fine", 2e-4)])
def test_a_frictionless_chain_keeps_its_energy(accuracy, drift):
    """Its tip whips at over 2,000 degrees a second; the error falls with the square of the step."""
    model, twin = random_tree(7, parents=(-1, 0, 1), sliders=False)
    motion = maegeri.simulate(model, 5, accuracy=accuracy, interval=0.01)
    data, energies = mujoco.MjData(twin), []
    for row in range(len(motion["time"])):
        data.qpos = np.radians([motion[name][row] for name in model.coordinate_names])
        data.qvel = np.radians([motion[f"{name}/speed"][row] for name in model.coordinate_names])
        mujoco.mj_forward(twin, data)
        mujoco.mj_energyPos(twin, data)
        mujoco.mj_energyVel(twin, data)
        energies.append(data.energy.copy())
    potential, kinetic = np.transpose(energies)
    assert kinetic.max() > 5
    assert np.ptp(potential + kinetic) < drift * kinetic.max()


SLIDE = [[-120, 0.02], [-60, -0.03], [0, 0.0], [40, 0.05], [90, 0.01]]
CORNERS = {"o": [0, 0, 0], "x": [1, 0, 0], "y": [0, 1, 0], "z": [0, 0, 1]}
COUPLED = {
    "coordinates": [
        {"name": "swing", "default": 70},
        {"name": "twist", "default": 20},
        {"name": "fixed", "default": 25, "locked": True},
        {"name": "follower", "follows": {"coordinate": "swing", "polynomial": [5, -0.5, 0.002]}},
    ],
    "bodies": [
        {
            "name": "upper",
            "joint": {
                "translations": [
                    {"axis": "x", "coordinate": "swing", "spline": SLIDE},
                    {"axis": "y", "polynomial": [0.1]},
                ],
                "rotations": [{"axis": "z", "coordinate": "swing"}, {"axis": "x", "coordinate": "fixed"}],
            },
            "mass": 3,
            "center_of_mass": [0, -0.2, 0.05],
            "inertia": [0.05, 0.02, 0.06],
        },
        {
            "name": "lower",
            "parent": "upper",
            "joint": {
                "location": [0, -0.4, 0],
                "rotations": [{"axis": "-z", "coordinate": "follower"}, {"axis": "x", "coordinate": "twist"}],
                "location_in_child": [0.02, 0.1, 0],
                "orientation_in_child": [10, 0, 30],
            },
            "mass": 2,
            "center_of_mass": [0.05, -0.1, 0],
            "inertia": [0.03, 0.01, 0.03, 0.002, 0, 0.001],
        },
    ],
    "markers": [
        {"name": f"{b}_{c}", "body": b, "location": at}
        for b in ("upper", "lower")
        for c, at in CORNERS.items()
    ],
}


def frames(motion, body):
    """Origins (rows, 3) and rotations (rows, 3, 3), from the body's four markers."""
    origin, *ends = (
        np.column_stack([motion[f"marker/{body}_{corner}/{axis}"] for axis in "xyz"]) for corner in CORNERS
    )
    return origin, np.stack([end - origin for end in ends], axis=2)


def test_spline_polynomial_locked_and_following_coordinates_place_the_bodies():
    motion = maegeri.simulate(COUPLED, 2, accuracy="fine")
    swing = motion["swing"]
    np.testing.assert_allclose(motion["follower"], 5 - 0.5 * swing + 0.002 * swing**2)
    np.testing.assert_allclose(
        motion["follower/speed"], (-0.5 + 0.004 * swing) * motion["swing/speed"], atol=1e-9
    )
    np.testing.assert_allclose(motion["fixed"], 25)
    origin, upper = frames(motion, "upper")
    np.testing.assert_allclose(
        origin[:, 0], CubicSpline(*np.transpose(SLIDE), bc_type="natural")(swing), atol=1e-12
    )
    np.testing.assert_allclose(origin[:, 1], 0.1)

    def turn(axes, *degrees):
        return Rotation.from_euler(axes, np.column_stack(degrees), degrees=True).as_matrix()

    np.testing.assert_allclose(upper, turn("ZX", swing, motion["fixed"]), atol=1e-12)
    lower = upper @ turn("ZX", -motion["follower"], motion["twist"]) @ turn("XYZ", 10, 0, 30)[0].T
    np.testing.assert_allclose(frames(motion, "lower")[1], lower, atol=1e-12)
    np.testing.assert_allclose(
        frames(motion, "lower")[0], origin + upper @ [0, -0.4, 0] - lower @ [0.02, 0.1, 0], atol=1e-12
    )


@pytest.mark.parametrize("swing", [70, 130], ids=["within the spline", "beyond its ends"])
def test_coupled_joints_keep_the_energy_that_their_markers_show(swing):
    motion = maegeri.simulate(COUPLED, 2, initial={"swing": swing}, accuracy="fine", interval=0.00025)
    kinetic = potential = 0
    for body in maegeri.load_model(COUPLED).bodies:
        origin, rotation = frames(motion, body.name)
        center = origin + rotation @ body.center_of_mass
        spin = rotation.transpose(0, 2, 1) @ np.gradient(rotation, 0.00025, axis=0, edge_order=2)
        omega = np.column_stack([spin[:, 2, 1], spin[:, 0, 2], spin[:, 1, 0]])
        kinetic += 0.5 * body.mass * np.sum(np.gradient(center, 0.00025, axis=0, edge_order=2) ** 2, axis=1)
        kinetic += 0.5 * np.sum(omega * (omega @ body.inertia_tensor), axis=1)
        potential += 9.81 * body.mass * center[:, 1]
    assert np.ptp(kinetic + potential) < 1e-4 * kinetic.max()


def test_a_slider_and_its_stop_are_in_metres():
    coordinate = {
        "name": "height",
        "default": 0.5,
        "range": [0, 1],
        "stop": {"stiffness": 2000, "damping": 200},
    }
    body = {"name": "box", "mass": 4, "joint": {"translations": [{"axis": "y", "coordinate": "height"}]}}
    motion = maegeri.simulate({"coordinates": [coordinate], "bodies": [body]}, 3)
    assert motion["height"][200] == pytest.approx(0.5 - 0.5 * 9.81 * 0.2**2)
    assert motion["height/speed"][200] == pytest.approx(-9.81 * 0.2)
    assert motion["height"][-1] == pytest.approx(-4 * 9.81 / 2000)


def test_constants_per_degree_and_per_radian_give_the_same_motion():
    degree = np.pi / 180
    model = {
        "base": "thigh",
        "coordinates": [
            {"name": "hip", "stop": {"stiffness": 100 * degree, "damping": 40 * degree, "per": "degree"}}
        ],
        "muscles": [
            {"name": "rectus_femoris", "path": {"terms": {"hip": [-0.035 * degree]}, "per": "degree"}}
        ],
    }
    table = {"time": [0, 0.3], "rectus_femoris": [1, 0]}
    per_degree, per_radian = (maegeri.simulate(m, 2, table)["hip"] for m in (model, "thigh"))
    assert per_radian.min() < -5
    np.testing.assert_allclose(per_degree, per_radian, atol=1e-8)


def test_a_light_segment_gets_a_step_short_enough_for_it():
    model = {"base": "leg6", "bodies": [{"name": "foot", "mass": 0.05, "inertia": [0.0003, 0, 0.0003]}]}
    table = {"soleus": 1, "gastrocnemius": 1, "vasti": 0, "gluteus": 0, "hamstrings": 0, "rectus_femoris": 1}
    standard, fine = (
        maegeri.simulate(model, 0.3, table, accuracy=accuracy) for accuracy in ("standard", "fine")
    )
    np.testing.assert_allclose(standard["ankle"], fine["ankle"], atol=0.5)
