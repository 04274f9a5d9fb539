"""Models that Maegeri writes, opened in OpenSim."""

import re

import numpy as np
import opensim as osim
import pytest

import maegeri
from maegeri.model.changes import changed
from maegeri.scaling.resizing import resized
from tests.support import components, devices, oracle
from tests.support.commands import maegeri as command
from tests.support.oracle import vec
from tests.support.osim_models import elbow
from tests.support.samples import ROOT

OLD_FILE = ROOT / "tests" / "data" / "before_version_4.xml"


@pytest.fixture
def written(tmp_path):
    return tmp_path / "written.osim"


def assert_opensim_agrees(model, path):
    """With Maegeri's own positions, lengths and masses, at random poses."""
    rng = np.random.default_rng(0)
    factors = model.si_factors()
    poses = {
        c.name: c.default + rng.uniform(-0.3, 0.3, 3) / factors[c.name] for c in model.coordinates if c.free
    }
    ours = maegeri.analyze(model, {"time": [0, 1, 2]} | poses)
    theirs = oracle.analysis(path, {name: values * factors[name] for name, values in poses.items()})
    assert len(theirs) == 3 * len(model.bodies + model.markers) + len(model.muscles)
    for channel, values in theirs.items():
        np.testing.assert_allclose(ours[channel], values, atol=1e-9, rtol=0, err_msg=channel)
    opened = osim.Model(str(path))
    assert {body.getName(): body.getMass() for body in opened.getBodyList()} == {
        b.name: b.mass for b in model.bodies
    }


def test_the_walker_is_the_same_body_in_opensim_and_falls_alike(written):
    model = maegeri.load_model("walker")
    model.save(written)
    assert_opensim_agrees(model, written)
    excitations = {"time": [0]} | dict.fromkeys(model.muscle_names, (0.1,))
    ours = maegeri.simulate(model, 0.2, excitations, accuracy="fine", interval=0.01)
    theirs, _ = oracle.forward(written, 0.2, excitations, accuracy=1e-6)
    assert ours["contact/heel_r/force/y"].max() > 100
    for angle in model.angles():
        np.testing.assert_allclose(ours[angle], np.degrees(theirs[angle]), atol=0.1)


@pytest.mark.parametrize("name", components.MODELS)
def test_each_component_written_from_nothing_moves_as_its_original(name, file, written):
    next(components.variants(name, file))
    model = maegeri.load_model(file)
    model.model_copy(update={"origin": None}).save(written)
    assert oracle.largest_difference(file, written) < 1e-9
    excitations = {"time": [0]} | dict.fromkeys(model.inputs, (0.4,))
    first, second = (oracle.forward(path, 0.03, excitations)[0] for path in (file, written))
    for coordinate in model.coordinate_names:
        np.testing.assert_allclose(second[coordinate], first[coordinate], atol=1e-5)  # the integrator's error


def decorated_elbow(file):
    built = elbow()
    built.muscle("Millard2012EquilibriumMuscle", "flexor", built.flexor)
    built.muscle("Thelen2003Muscle", "spare", built.extensor, appliesForce=False)
    built.arm.attachGeometry(osim.Mesh("forearm.vtp"))
    watch = devices.offset_frame(built, built.arm, "watch")
    watch.attachGeometry(osim.Sphere(0.02))
    built.model.addMarker(osim.Marker("tip", watch, vec(0, -0.2, 0)))
    built.model.addProbe(probe := osim.SystemEnergyProbe(True, True))
    probe.setName("energy")
    built.model.set_credits("A & B <c>")
    return built.save(file)


def test_a_changed_model_keeps_what_maegeri_does_not_use(file, written):
    changes = {
        "add": {"markers": [{"name": "elbow", "body": "arm"}]},
        "overrides": {
            "bodies": {"arm": {"mass": 3, "joint": {"location": [0.01, 0.02, 0]}}},
            "muscles": {"flexor": {"max_force": 123}},
        },
        "soft_limits": True,
    }
    model = changed(maegeri.load_model(decorated_elbow(file)), changes)
    model.save(stored := written.with_suffix(".yaml"))
    maegeri.load_model(stored).save(written)
    assert_opensim_agrees(model.model_copy(update={"muscles": [*model.muscles, *model.idle_paths]}), written)
    opened = osim.Model(str(written))
    assert opened.get_credits() == "A & B <c>"
    assert opened.getProbeSet().get(0).getName() == "energy"
    assert (
        osim.Mesh.safeDownCast(opened.getBodySet().get("arm").get_attached_geometry(0)).get_mesh_file()
        == "forearm.vtp"
    )
    assert opened.getMuscles().get("flexor").getMaxIsometricForce() == 123
    assert not opened.getMuscles().get("spare").get_appliesForce()


def test_a_scaled_model_takes_its_meshes_and_frames_along(file, written):
    model = resized(maegeri.load_model(decorated_elbow(file)), {"arm": 1.25}, mass=5)
    model.save(written)
    assert_opensim_agrees(model.model_copy(update={"muscles": [*model.muscles, *model.idle_paths]}), written)
    before, after = (osim.Model(str(path)) for path in (file, written))
    assert after.getBodySet().get("arm").get_attached_geometry(0).get_scale_factors()[1] == 1.25
    places = [
        osim.PhysicalOffsetFrame.safeDownCast(m.getComponent("/bodyset/arm/watch")) for m in (before, after)
    ]
    np.testing.assert_allclose(
        places[1].get_translation().to_numpy(), 1.25 * places[0].get_translation().to_numpy()
    )


@pytest.mark.parametrize("reverse", ["false", "true"])
def test_a_file_from_before_version_4_is_written_in_that_version(file, written, restored_defaults, reverse):
    # OpenSim keeps six digits of such a file's joints.
    text = OLD_FILE.read_text().format(version=30000, reverse=reverse)
    file.write_text(re.sub("<location_in_parent>.*?<", "<location_in_parent>0.0123456789 -0.3 0<", text))
    maegeri.load_model(file).save(written)
    assert 'Version="40000"' in written.read_text()
    assert "0.0123457" in written.read_text()
    assert oracle.largest_difference(file, written) < 1e-9


PENDULUM = {
    "coordinates": [
        {"name": "swing", "default": 40},
        {"name": "reach", "default": 0.1, "range": [0, 0.12], "stop": {"stiffness": 3000, "damping": 5}},
        {"name": "wave", "prescribed": "10 + 25 * cos(900 * time - 30)"},
        {"name": "twin", "follows": {"formula": "0.5 * swing - 100 * reach + 5"}},
    ],
    "bodies": [
        {
            "name": "rod",
            "joint": {
                "rotations": [{"axis": "-z", "coordinate": "swing"}],
                "translations": [{"axis": "-y", "coordinate": "reach"}],
            },
            "mass": 2,
            "center_of_mass": [0, -0.2, 0],
            "inertia": [0.02, 0.01, 0.02],
        },
        *(
            {
                "name": f"{name}_body",
                "parent": "rod",
                "joint": {"rotations": [{"axis": "z", "coordinate": name}]},
            }
            | {"mass": 0.3, "center_of_mass": [0.1, 0, 0], "inertia": [0.001] * 3}
            for name in ("wave", "twin")
        ),
    ],
    "forces": [
        {"name": "spring", "kind": "coordinate_spring", "coordinate": "swing", "stiffness": 0.05, "rest": 10},
        {
            "name": "wall",
            "kind": "coordinate_formula",
            "coordinate": "swing",
            "formula": "k * (q < 20) * sin(20 - q) - 0.001 * qdot - 0.01 * asin(q / 90)",
            "constants": {"k": 30},
        },
    ],
}


def test_degrees_stops_and_formulas_mean_the_same_in_opensim(written):
    maegeri.load_model(PENDULUM).save(written)
    ours = maegeri.simulate(PENDULUM, 0.3, accuracy="fine", interval=0.01)
    theirs, _ = oracle.forward(written, 0.3, {"time": [0]})
    assert ours["swing"].min() < 15
    assert ours["reach"].max() > 0.125
    for angle in ("swing", "wave", "twin"):
        np.testing.assert_allclose(ours[angle], np.degrees(theirs[angle]), atol=0.1)


def test_a_joint_that_opensim_would_move_wrongly_is_written_with_a_warning(written):
    model = changed(
        maegeri.load_model(PENDULUM), {"overrides": {"coordinates": {"wave": {"prescribed": "exp(time)"}}}}
    )
    with pytest.warns(maegeri.MaegeriWarning, match="OpenSim 4.6 moves wave wrongly"):
        model.save(written)


def rotations(*axes):
    return {"bodies": {"rod": {"joint": {"rotations": [{"axis": a, "coordinate": "swing"} for a in axes]}}}}


@pytest.mark.parametrize(
    ("model", "changes", "words"),
    [
        (
            "walker",
            {"overrides": {"muscles": {"soleus": {"damping": 0, "min_activation": 0}}}},
            r"muscles\.soleus_l",
        ),
        ("leg6", {}, r"muscles\.vasti: .*no Virtual Muscle"),
        (PENDULUM, {"overrides": rotations("z", "x", "z")}, r"bodies\.rod: .*parallel"),
        (
            PENDULUM,
            {"add": {"markers": [{"name": "left toe", "body": "rod"}]}},
            r"markers\.left toe: .*no space",
        ),
        (
            "walker",
            {"overrides": {"contacts": {"heel": {"smoothing": {}, "depth_share": 0.2}}}},
            r"contacts\.heel_l",
        ),
    ],
)
def test_what_opensim_cannot_express_is_refused_by_name(model, changes, words, written):
    written.write_text("kept")
    with pytest.raises(maegeri.InputError, match=words):
        changed(maegeri.load_model(model), changes).save(written)
    assert written.read_text() == "kept"


def test_the_command_converts_a_model_with_its_changes(file, written, tmp_path, own_database):
    (parts := tmp_path / "parts.yaml").write_text("actuators: [{name: exo, coordinate: angle, gain: 7}]")
    command("convert", decorated_elbow(file), "--out", written, "--add", parts, "--set", "bodies.arm.mass=4")
    model = maegeri.load_model(written)
    assert (model.actuators[0].gain, model.bodies[0].mass) == (7, 4)
    assert "Virtual Muscle" in command("convert", "leg6", written).stderr
