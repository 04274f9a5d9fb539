"""Actuators, springs, formulas, curves in time, special joints and loops, against OpenSim."""

import numpy as np
import opensim as osim
import pytest

import maegeri
from tests.support import devices, oracle
from tests.support.osim_models import Builder, elbow, set_all, transform

DURATION = 0.3


def saved(name, file):
    built, _ = (devices.MODELS | devices.MISMOVED)[name]()
    return built.save(file)


@pytest.mark.parametrize("name", devices.MODELS)
def test_each_moves_as_in_opensim(name, file, assert_same_motion):
    assert_same_motion(saved(name, file), DURATION)


# A StepFunction becomes a formula, by which OpenSim moves a coordinate wrongly. Writing warns of that.
@pytest.mark.parametrize("name", [name for name in devices.MODELS if name != "step coordinate"])
def test_each_written_from_nothing_moves_as_its_original(name, file, tmp_path):
    model = maegeri.load_model(saved(name, file))
    model.model_copy(update={"origin": None}).save(written := tmp_path / "written.osim")
    excitations = {"time": [0]} | dict.fromkeys(model.inputs, (0.4,))
    first, second = (oracle.forward(path, 0.1, excitations)[0] for path in (file, written))
    for coordinate in model.coordinate_names:
        np.testing.assert_allclose(second[coordinate], first[coordinate], atol=1e-5)  # the integrator's error


@pytest.mark.parametrize("name", devices.MISMOVED)
def test_where_opensim_loses_energy_the_poses_agree_and_the_model_says_so(name, file, pose_errors):
    errors = pose_errors(saved(name, file), spread=0.9, moment_arms=False)
    assert max(map(np.max, errors.values())) < 1e-9
    assert "OpenSim 4.6 moves" in maegeri.load_model(file).notes_on("forces")[0]


@pytest.mark.parametrize(
    "name",
    ["ellipsoid joint", "scapulothoracic joint", "coupler of several", "torus", "moving point within a body"],
)
def test_lengths_and_moment_arms(name, file, pose_errors):
    built, _ = devices.MODELS[name]()
    if name == "coupler of several":
        built.muscle(
            "Thelen2003Muscle", "m", [(built.ground, (0.05, 0.1, 0)), (built.lower, (0.03, -0.1, 0))]
        )
    errors = pose_errors(built.save(file), spread=1.3)
    assert any("moment_arm" in channel for channel in errors)
    assert max(map(np.max, errors.values())) < (
        1e-5 if name == "torus" else 1e-8
    )  # OpenSim's search is coarse


def test_a_torus_does_bend_its_path(file):
    motion = {"time": [0], "angle": [70]}
    free = maegeri.analyze(saved("torus", file), motion, drop=["WrapTorus"])
    assert maegeri.analyze(file, motion)["flexor/length"] > free["flexor/length"] + 0.002


def test_moment_arms_across_a_loop(file):
    built, _ = devices.four_bar()
    rocker = built.model.getBodySet().get("rocker")
    built.muscle("Thelen2003Muscle", "m", [(built.ground, (0.7, 0.1, 0)), (rocker, (0.2, 0, 0))])
    model = osim.Model(str(built.save(file)))
    state, coordinates = model.initSystem(), model.getCoordinateSet()
    with pytest.warns(maegeri.MaegeriWarning, match="no column for c, b, which move as little as closes"):
        ours = maegeri.analyze(file, {"time": [0], "a": [np.degrees(coordinates.get("a").getValue(state))]})
    muscle = model.getMuscles().get("m")
    assert ours["m/length"] == pytest.approx(muscle.getLength(state), abs=1e-7)
    for name in "abc":
        theirs = muscle.computeMomentArm(state, coordinates.get(name))
        assert ours[f"m/moment_arm/{name}"] == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "kind", "getter"),
    [
        ("path spring", "PathSpring", "getTension"),
        ("Blankevoort ligament", "Blankevoort1991Ligament", "getTotalForce"),
        ("point formula", "ExpressionBasedPointToPointForce", "getForceMagnitude"),
        ("coordinate formula", "ExpressionBasedCoordinateForce", "getForceMagnitude"),
    ],
)
def test_the_force_that_is_reported(name, kind, getter, file):
    ours = maegeri.simulate(saved(name, file), DURATION, accuracy="fine")
    peak = np.abs(ours["part/force"][1:]).argmax() + 1
    model = osim.Model(str(file))
    start, manager = model.initSystem(), osim.Manager(model)
    manager.setIntegratorAccuracy(1e-7)
    manager.initialize(start)
    model.realizeDynamics(state := manager.integrate(ours["time"][peak]))
    theirs = getattr(getattr(osim, kind).safeDownCast(model.getForceSet().get("part")), getter)(state)
    assert abs(theirs) > 1
    assert ours["part/force"][peak] == pytest.approx(theirs, rel=2e-3)


def test_a_model_without_a_free_coordinate_contracts_its_muscles(file):
    built = elbow()
    built.pin.updCoordinate().set_locked(True)
    built.muscle("Millard2012EquilibriumMuscle", "flexor", built.flexor, optimal=0.09)
    excitations = {"time": [0], "flexor": [0.8]}
    ours = maegeri.simulate(built.save(file), 0.1, excitations, accuracy="fine", interval=0.01)
    theirs, _ = oracle.forward(file, 0.1, excitations)
    np.testing.assert_allclose(ours["flexor/tendon_force"], theirs["flexor/tendon_force"], atol=1)
    assert np.ptp(ours["flexor/tendon_force"]) > 100
    assert maegeri.analyze(file, {"time": [0], "angle": [28.6479]})["flexor/length"] > 0.2
    with pytest.raises(maegeri.InputError, match="no free coordinate"):
        maegeri.predict_posture({"model": str(file), "effectors": [{"body": "arm", "target": [0, 0, 0]}]})


def test_an_unused_coordinate_is_locked_and_named(file):
    built = Builder()
    axes = transform(rotation1=("a", osim.LinearFunction(1, 0)), rotation2=("b", osim.Constant(0)))
    devices.start(built.joint("CustomJoint", built.ground, built.body("arm"), transform=axes), 0.5)
    with pytest.warns(maegeri.MaegeriWarning, match="No joint uses b"):
        motion = maegeri.simulate(built.save(file), 0.1)
    assert np.ptp(motion["a"]) > 1
    assert not motion["b"].any()


@pytest.mark.parametrize(
    ("expression", "words"),
    [("__import__('os').getcwd()", "is not allowed"), ("2*w", "Unknown name 'w'"), ("1+", "cannot be read")],
)
def test_a_faulty_expression_is_named_and_can_be_dropped(expression, words, file):
    built, _ = devices.added(devices.arm(), osim.ExpressionBasedCoordinateForce("d", "77*q"))
    file.write_text(built.save(file).read_text().replace("77*q", expression))
    with pytest.raises(maegeri.InputError, match=f"ExpressionBasedCoordinateForce 'part'.*{words}"):
        maegeri.simulate(file, 0.01)
    assert maegeri.load_model(file, drop="part").unsupported == []


@pytest.mark.parametrize(
    ("name", "word", "key"),
    [
        ("path spring", "PathSpring", "forces"),
        ("four-bar", "part", "constraints"),
        ("controller", "PrescribedController", "controllers"),
        ("activation actuator", "ActivationCoordinateActuator", "actuators"),
    ],
)
def test_what_can_be_computed_can_still_be_dropped(name, word, key, file, tmp_path):
    model = maegeri.load_model(saved(name, file), drop=word)
    model.save(written := tmp_path / "written.osim")
    assert getattr(model, key) == getattr(maegeri.load_model(written), key) == []


def test_old_muscles_are_refused_with_an_offer(file, tmp_path):
    built = elbow()
    built.muscle("Thelen2003Muscle", "flexor", built.flexor, optimal=0.09, force=150.0)
    file.write_text(built.save(file).read_text().replace("Thelen2003Muscle", "Schutte1993Muscle_Deprecated"))
    with pytest.raises(maegeri.InputError, match=r"Schutte1993Muscle_Deprecated 'flexor'.*--as-millard"):
        maegeri.simulate(file, 0.05)
    with pytest.warns(maegeri.MaegeriWarning, match="flexor are read as Millard muscles"):
        assert maegeri.simulate(file, 0.05, as_millard=True)["flexor/tendon_force"].max() > 0
    maegeri.load_model(file, as_millard=True).save(written := tmp_path / "written.osim")
    assert (
        osim.Model(str(written)).getForceSet().get(0).getConcreteClassName() == "Millard2012EquilibriumMuscle"
    )
    assert oracle.largest_difference(file, written) < 1e-9


def test_a_clutch_lets_go_and_grips_anew(file):
    excitations = {"time": [0, 0.08, 0.13], "part": [1, 0, 0.6]}
    ours = maegeri.simulate(saved("clutched spring", file), DURATION, excitations, interval=0.01)
    theirs, _ = oracle.forward(file, DURATION, excitations)
    np.testing.assert_allclose(ours["d"], np.degrees(theirs["d"]), atol=0.1)
    assert abs(ours["part/stretch"][12]) < 1e-9 < abs(ours["part/stretch"][20])


def test_a_loop_is_assembled_by_the_coordinates_that_may_yield(file):
    built, _ = devices.four_bar(slack=0.05)
    for joint in ("joint_coupler", "joint_rocker"):
        set_all(built.model.getJointSet().get(joint).upd_coordinates(0), is_free_to_satisfy_constraints=True)
    ours = maegeri.simulate(built.save(file), 0.01)
    theirs, _ = oracle.forward(file, 0.01, {"time": [0]})
    assert ours["a"][0] == pytest.approx(90 - np.degrees(0.3), abs=1e-3)
    assert [ours[name][0] for name in "abc"] == pytest.approx(
        [np.degrees(theirs[n][0]) for n in "abc"], abs=0.01
    )


def test_a_loop_that_is_all_but_planar_moves_as_a_planar_one_and_says_so(file):
    built, _ = devices.four_bar()
    planar = maegeri.simulate(built.save(file), 0.2)
    tilted = {"bodies": {"coupler": {"joint": {"orientation": [0.0002, 0, 0]}}}}
    with pytest.warns(maegeri.MaegeriWarning, match="all but repeat what its joints say"):
        motion = maegeri.simulate(file, 0.2, overrides=tilted)
    np.testing.assert_allclose(motion["a"], planar["a"], atol=0.001)
    assert np.abs(motion["constraint/part/force/z"]).max() < 0.001
