"""Old versions, files as they really come, and what is refused."""

import json

import numpy as np
import opensim as osim
import pytest

import maegeri
from tests.support.commands import maegeri as command
from tests.support.commands import maegeri_json, write_json
from tests.support.osim_models import elbow, set_all
from tests.support.samples import ROOT

# The layout before version 4: joints inside their bodies, and the ground as a body.
OLD = (ROOT / "tests" / "data" / "before_version_4.xml").read_text()


@pytest.mark.parametrize(("version", "reverse"), [(20303, "false"), (30000, "false"), (30000, "true")])
def test_files_before_version_4(file, pose_errors, assert_same_motion, restored_defaults, version, reverse):
    file.write_text(OLD.format(version=version, reverse=reverse))
    assert max(error.max() for error in pose_errors(file, spread=1).values()) < 1e-6
    assert_same_motion(file, fine=0.25)


@pytest.fixture
def clean(file):
    built = elbow()
    built.muscle("Thelen2003Muscle", "flexor", built.flexor)
    return built.save(file).read_text()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\n " + text).encode(),
        lambda text: text.replace("<gravity>", "<credits>Müller & Sørensen</credits><gravity>").encode(
            "cp1252"
        ),
        lambda text: text.replace("<gravity>", "<!-- a -- b --><gravity>").encode(),
        lambda text: text.replace("socket_parent_frame>", "socket_parent_frame_connectee_name>").encode(),
        lambda text: text.replace(">/bodyset/arm<", ">../../../arm<").encode(),
    ],
)
def test_files_as_they_are_saved(file, clean, saved):
    expected = maegeri.load_model(file)
    (other := file.with_name("OTHER.OSIM")).write_bytes(saved(clean))
    assert (
        maegeri.load_model(other)
        == expected
        == maegeri.load_model(json.loads(json.dumps(expected.to_dict())))
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "may be cut short"),
        (lambda text: "", "not valid XML"),
        (
            lambda text: text.replace("<OpenSimD", '<!DOCTYPE a [<!ENTITY e SYSTEM "x.txt">]><OpenSimD'),
            "DOCTYPE",
        ),
        (lambda text: "<a>" * 100_000, "limit of 64 levels"),
        (lambda text: "<OpenSimDocument Version='40000'><ScaleTool/></OpenSimDocument>", "<ScaleTool>, not"),
        (lambda text: text.replace('Version="40', 'Version="10'), "older than"),
        (
            lambda text: text.replace("<mass>2<", "<mass>heavy<"),
            r"line \d+, Body 'arm': <mass> should hold numbers",
        ),
        (lambda text: text.replace("<mass>2<", "<mass>-2<"), "bodies.arm.mass"),
        (lambda text: text.replace("<mass>2<", "<mass>NaN<"), "<mass> should be given and finite"),
        (lambda text: text.replace(">/bodyset/arm<", ">/bodyset/leg<"), "Unknown component '/bodyset/leg'"),
        (
            lambda text: text.replace("PinJoint", "ScrewJoint"),
            "ScrewJoint 'joint_arm': Maegeri has no such",
        ),
        (lambda text: text.replace('name="flexor"', 'name="=cmd()"'), "A name starts with"),
    ],
)
def test_bad_files_name_the_cause(file, clean, damage, message):
    file.write_text(damage(clean))
    with pytest.raises(maegeri.InputError, match=f"model.osim: .*{message}"):
        maegeri.load_model(file)


def made(family, kind):
    """One of a type that has no class in Python."""
    return family.safeDownCast(osim.OpenSimObject.newInstanceOfType(kind))


def add_mesh_contact(built):
    built.model.addForce(part := osim.ElasticFoundationForce())
    return part


def add_old_muscle(built):
    return built.muscle("RigidTendonMuscle", "old", built.extensor)


def add_controller(built):
    built.model.addController(part := made(osim.Controller, "SynergyController"))
    return part


def add_nested_bushing(built):
    origin = osim.Vec3(0)
    built.arm.addComponent(
        part := osim.FunctionBasedBushingForce(
            "nested", built.ground, origin, origin, built.arm, origin, origin
        )
    )
    return part


def add_rolling(built):
    built.model.addConstraint(part := made(osim.Constraint, "RollingOnSurfaceConstraint"))
    part.updSocket("rolling_body").setConnecteePath("/bodyset/arm")
    part.updSocket("surface_body").setConnecteePath("/ground")
    return part


@pytest.mark.parametrize(
    ("add", "is_kinematic"),
    [(add, False) for add in (add_mesh_contact, add_old_muscle, add_controller, add_nested_bushing)]
    + [(add_rolling, True)],
)
def test_what_is_not_covered_is_refused_by_name_until_dropped(file, clean, add, is_kinematic):
    expected, motion = maegeri.simulate(file, 0.1), {"time": [0], "angle": [20]}
    built = elbow()
    built.flexing = built.muscle("Thelen2003Muscle", "flexor", built.flexor)
    (part := add(built)).setName("odd")
    kind = part.getConcreteClassName()
    built.save(file)
    with pytest.raises(maegeri.InputError, match=f"{kind} 'odd'.*--drop {kind}"):
        maegeri.simulate(file, 0.1)
    for word in ("odd", kind):
        np.testing.assert_array_equal(maegeri.simulate(file, 0.1, drop=[word])["angle"], expected["angle"])
    if is_kinematic:
        with pytest.raises(maegeri.InputError, match=f"{kind} 'odd'"):
            maegeri.analyze(file, motion)
    analysis = maegeri.analyze(file, motion, drop=["odd"] * is_kinematic)
    assert ("odd/length" in analysis) == (add is add_old_muscle)
    with pytest.raises(maegeri.InputError, match="Did you mean 'odd'"):
        maegeri.load_model(file, drop="od")


def test_the_commands_take_a_model_file(file, own_database, tmp_path):
    built = elbow()
    built.muscle("Millard2012EquilibriumMuscle", "flexor", built.flexor)
    actuator = set_all(osim.CoordinateActuator("angle"), optimal_force=5.0)
    actuator.setName("motor")
    built.model.addForce(actuator)
    add_mesh_contact(built).setName("meshes")
    built.save(file)
    shown = command("models", "show", file).stdout
    assert "Muscles (1 millard): flexor" in shown
    assert "Unsupported: ElasticFoundationForce 'meshes'" in shown
    assert maegeri_json("models", "show", file)["coordinates"][0]["default"] == pytest.approx(np.degrees(0.5))

    job = {
        "model": file.name,
        "drop": ["meshes"],
        "duration": 0.4,
        "encoding": {"kind": "linear", "points": 4},
        "objective": [{"kind": "hold", "coordinate": "angle", "target": -20, "window": [0.3, 0.4]}],
        "stop": {"evaluations": 5000},
    }
    result = maegeri_json("run", write_json(tmp_path / "job.json", job), "--out", "found")
    assert result["best"]["measures"]["rms_error"] < 1  # which takes the motor's negative side
    command(
        "simulate",
        file,
        "--drop",
        "meshes",
        "--duration",
        0.4,
        "--excitations",
        "found/motion.csv",
        "--out",
        "again.mot",
    )
    command("analyze", file, "again.mot", "--out", "analysis.csv")
    analysis = np.genfromtxt("analysis.csv", delimiter=",", names=True, deletechars="")
    assert len(analysis) == 401
    assert analysis["flexor/length"][-1] > analysis["flexor/length"][0] + 0.01
    assert (analysis["flexor/moment_arm/angle"] > 0).all()
