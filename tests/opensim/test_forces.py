"""Muscles, actuators, limits and contact, against OpenSim."""

import multiprocessing

import numpy as np
import opensim as osim
import pytest

import maegeri
from tests.support import oracle
from tests.support.oracle import vec
from tests.support.osim_models import Builder, elbow, set_all

THELEN, MILLARD, DEGROOTE = "Thelen2003Muscle", "Millard2012EquilibriumMuscle", "DeGrooteFregly2016Muscle"
RIGID, INSTANT = {"ignore_tendon_compliance": True}, {"ignore_activation_dynamics": True}
TIMES = {"activation_time_constant": 0.02, "deactivation_time_constant": 0.07, "default_activation": 0.3}
MUSCLES = [
    (THELEN, {}),
    (THELEN, TIMES | {"FmaxTendonStrain": 0.06, "FmaxMuscleStrain": 0.4, "KshapeActive": 0.3, "Af": 0.4}),
    (
        THELEN,
        {
            "Flen": 1.8,
            "KshapePassive": 3.0,
            "fv_linear_extrap_threshold": 0.8,
            "max_contraction_velocity": 4.0,
        },
    ),
    (THELEN, {"pennation": 0.6, "slack": 0.19}),
    (MILLARD, {}),
    (MILLARD, TIMES | {"fiber_damping": 0.01, "max_contraction_velocity": 5.0}),
    (MILLARD, {"fiber_damping": 0.0}),
    (MILLARD, {"pennation": 0.6, "slack": 0.19}),
    (MILLARD, {"optimal": 0.24, "slack": 0.01}),
    (MILLARD, RIGID),
    (MILLARD, RIGID | {"force": 3000.0, "slack": 0.19}),
    (MILLARD, INSTANT),
    (MILLARD, RIGID | INSTANT),
    (DEGROOTE, {}),
    (DEGROOTE, {"default_activation": 0.1}),
    (DEGROOTE, {"fiber_damping": 0.2}),
    (DEGROOTE, {"active_force_width_scale": 1.5}),
    (DEGROOTE, {"passive_fiber_strain_at_one_norm_force": 0.3, "tendon_strain_at_one_norm_force": 0.1}),
    (DEGROOTE, RIGID | {"fiber_damping": 0.2, "ignore_passive_fiber_force": True}),
    (DEGROOTE, RIGID | INSTANT),
]


def antagonists(kind, **properties):
    built = elbow()
    built.muscles = [
        built.muscle(kind, name, getattr(built, name), **properties) for name in ("flexor", "extensor")
    ]
    return built


@pytest.mark.parametrize(("kind", "properties"), MUSCLES, ids=str)
def test_every_muscle(file, assert_same_motion, kind, properties):
    ours, theirs = assert_same_motion(antagonists(kind, **properties).save(file))
    if "ignore_activation_dynamics" not in properties:
        for name in ("flexor", "extensor"):
            force = properties.get("force", 400)
            for channel, bound in (
                ("activation", 1e-4),
                ("fiber_length", 5e-5),
                ("tendon_force", 0.01 * force),
            ):
                np.testing.assert_allclose(ours[f"{name}/{channel}"], theirs[f"{name}/{channel}"], atol=bound)


@pytest.mark.parametrize("kind", [THELEN, MILLARD])
def test_muscles_that_are_switched_fully_on_and_off(file, kind):
    excitations = {"time": [0, 0.2, 0.3], "flexor": [0, 1, 0], "extensor": [1, 0, 0.03]}
    theirs, _ = oracle.forward(antagonists(kind).save(file), 0.5, excitations)
    for accuracy, bound in (("standard", 1), ("fine", 0.05)):
        ours = maegeri.simulate(file, 0.5, excitations, accuracy=accuracy, interval=0.01)
        np.testing.assert_allclose(ours["angle"], np.degrees(theirs["angle"]), atol=bound)
    np.testing.assert_allclose(ours["flexor/activation"], theirs["flexor/activation"], atol=1e-3)


def test_the_activation_of_degroote_and_fregly(file):
    """In a process of its own: OpenSim keeps the time constants of the first such muscle that it meets."""
    antagonists(DEGROOTE, **TIMES, activation_dynamics_smoothing=10.0).save(file)
    excitations = {"time": [0, 0.1], "flexor": [0.9, 0.1], "extensor": [0.1, 0.5]}
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        theirs, _ = pool.apply(oracle.forward, (file, 0.2, excitations))
    ours = maegeri.simulate(file, 0.2, excitations, accuracy="fine", interval=0.01)
    for name in ("flexor/activation", "extensor/activation", "angle"):
        np.testing.assert_allclose(
            ours[name], theirs[name] * (180 / np.pi if name == "angle" else 1), rtol=1e-3
        )


def test_the_curves_given_in_the_file(file, assert_same_motion):
    built = antagonists(MILLARD, slack=0.14)
    for muscle in built.muscles:
        muscle.set_ActiveForceLengthCurve(osim.ActiveForceLengthCurve(0.25, 0.77, 1.9, 0.75, 0.0))
        muscle.set_ForceVelocityCurve(osim.ForceVelocityCurve(0.05, 0.3, 4, 0.05, 0.2, 1.7, 0.4, 0.7))
        muscle.set_FiberForceLengthCurve(osim.FiberForceLengthCurve(-0.1, 0.5, 0.3, 4.0, 0.5))
        muscle.set_TendonForceLengthCurve(osim.TendonForceLengthCurve(0.08, 20.0, 0.5, 0.7))
    assert_same_motion(built.save(file), fine=0.03)


def test_a_muscle_that_is_switched_off_is_measured_but_does_not_pull(file, assert_same_motion, pose_errors):
    built = antagonists(THELEN)
    built.muscles[0].set_appliesForce(False)
    assert_same_motion(built.save(file))
    assert pose_errors(file)["flexor/length"].max() < 1e-12


@pytest.mark.parametrize("transition", [0.01, 10.0])
def test_an_actuator_drives_a_joint_into_its_limits(file, assert_same_motion, transition):
    built = elbow()
    actuator = set_all(osim.CoordinateActuator("angle"), optimal_force=12.0)
    actuator.setName("motor")
    built.model.addForce(actuator)
    built.model.addForce(osim.CoordinateLimitForce("angle", 30, 3.0, 10, 1.0, 0.05, transition))
    ours, _ = assert_same_motion(built.save(file), duration=0.8, low=-1.5, high=1.5)
    assert ours["angle/stop_moment"].min() < -1
    assert ours["angle/stop_moment"].max() > 1


def test_a_limit_on_a_slider_is_in_metres(file, assert_same_motion):
    built = Builder()
    built.model.setGravity(vec(-9.8, 0, 0))
    built.joint("SliderJoint", built.ground, built.body("block"), "x")
    built.model.addForce(osim.CoordinateLimitForce("x", 1, 100, -0.1, 5000, 30, 0.01))
    assert_same_motion(built.save(file))


def thrown_foot(joint="FreeJoint"):
    """Two spheres on a body that lands, spinning, on a tilted floor."""
    built = Builder()
    foot = built.body("foot", mass=5.0, centre=(0, 0, 0))
    names = ["rx", "ry", "rz", "x", "y", "z"] if joint == "FreeJoint" else ["rz", "x", "y"]
    free = built.joint(joint, built.ground, foot, *names)
    for name, key, value in (
        ("y", "default_value", 0.1),
        ("x", "default_speed_value", 1.0),
        ("rz", "default_value", 0.2),
    ):
        set_all(free.upd_coordinates(names.index(name)), **{key: value})
    built.shapes = [
        osim.ContactHalfSpace(vec(0, 0, 0), vec(0.1, 0, -1.5), built.ground, "floor"),
        osim.ContactSphere(0.04, vec(-0.1, 0, 0.02), foot, "heel"),
        osim.ContactSphere(0.03, vec(0.1, 0, -0.01), foot, "toe"),
    ]
    for shape in built.shapes:
        built.model.addContactGeometry(shape)
    return built


def hunt_crossley(names, material):
    force = osim.HuntCrossleyForce()
    for name in names:
        force.addGeometry(name)
    keys = "Stiffness", "Dissipation", "StaticFriction", "DynamicFriction", "ViscousFriction"
    for key, number in zip(keys, material, strict=True):
        getattr(force, f"set{key}")(number)
    force.setTransitionVelocity(0.1)
    return force


@pytest.mark.parametrize("joint", ["FreeJoint", "PlanarJoint"])
def test_hunt_crossley_contact(file, assert_same_motion, joint):
    built = thrown_foot(joint)
    built.model.addForce(hunt_crossley(["floor", "heel", "toe"], (2e6, 1.0, 0.9, 0.6, 0.3)))
    ours, _ = assert_same_motion(built.save(file), fine=0.25)
    assert ours["contact/heel/force/y"].max() > 50


def test_hunt_crossley_contact_of_two_materials_and_two_spheres(file, assert_same_motion):
    built = thrown_foot()
    built.model.addContactGeometry(osim.ContactSphere(0.3, vec(0.1, -0.26, 0.02), built.ground, "bump"))
    built.model.addForce(hunt_crossley(["floor", "bump"], (5e6, 0.5, 0.8, 0.5, 0.1)))
    text = built.save(file).read_text()
    end = "</HuntCrossleyForce::ContactParameters>"
    second = """<HuntCrossleyForce::ContactParameters><geometry>heel toe</geometry><stiffness>1e6</stiffness>
        <dissipation>2</dissipation><static_friction>0.4</static_friction><dynamic_friction>0.3</dynamic_friction>"""
    file.write_text(text.replace(end, end + second + end))
    ours, _ = assert_same_motion(file, duration=0.3, fine=0.25)
    assert ours["contact/toe.bump/force/y"].max() > 10


def test_smooth_contact(file, assert_same_motion):
    built = thrown_foot()
    for sphere in built.shapes[1:]:
        force = osim.SmoothSphereHalfSpaceForce(f"on_{sphere.getName()}", sphere, built.shapes[0])
        material = {"stiffness": 1e6, "dissipation": 2.0, "static_friction": 0.8, "dynamic_friction": 0.7}
        built.model.addForce(
            set_all(force, viscous_friction=0.5, transition_velocity=0.2, hertz_smoothing=250.0, **material)
        )
    assert_same_motion(built.save(file), fine=0.25)


def test_a_body_at_rest_on_the_floor_needs_no_force_from_its_joint():
    slider = {"translations": [{"axis": "y", "coordinate": "height"}]}
    model = {
        "coordinates": [{"name": "height", "default": 0.05}],
        "bodies": [{"name": "ball", "mass": 3, "joint": slider}],
        "contacts": [{"name": "sole", "body": "ball", "radius": 0.05, "stiffness": 1e6, "dissipation": 5}],
    }
    motion = maegeri.simulate(model, 2)
    assert motion["contact/sole/force/y"][-1] == pytest.approx(3 * 9.81, rel=1e-3)
    assert np.abs(motion["joint/ball/force/y"]).max() < 0.5
