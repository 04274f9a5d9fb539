"""Scenes, against the motions and models that they are made from."""

import numpy as np
import opensim as osim
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import maegeri
from maegeri.formats.motion import Motion
from maegeri.model.library import builtin_names
from maegeri.report.bodies import quaternions
from maegeri.report.plots import thinned
from maegeri.report.staging import simulated_scene, still_scene
from maegeri.simulation.disturbances import Disturbances
from tests.support.public import EVERY_MODEL, RAJAGOPAL, needs_public

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


@given(st.tuples(*[st.sampled_from([0, 90, 180, -90]) | st.floats(-180, 180)] * 3))
def test_quaternions_are_those_of_scipy(angles):
    turn = Rotation.from_euler("xyz", angles, degrees=True)
    assert abs(quaternions(turn.as_matrix()) @ turn.as_quat()) == pytest.approx(1, abs=1e-12)


@given(st.lists(st.floats(-1e6, 1e6).filter(lambda x: x == 0 or abs(x) > 1e-14), min_size=1))
def test_curves_keep_six_figures(values):
    assert thinned(np.array(values)) == pytest.approx(values, rel=5.1e-6, abs=0)


def test_a_bodys_frame_carries_its_markers():
    model = maegeri.load_model("human")
    rng = np.random.default_rng(0)
    columns = {"time": np.arange(5)} | {name: rng.uniform(-1, 1, 5) for name in model.coordinate_names}
    columns |= {name: 170 * columns[name] for name in model.angles()}
    truth = maegeri.analyze(model, columns)
    scene = simulated_scene(model, Disturbances(), Motion.of(model, columns), [], 0)
    bodies = {body.name: body for body in scene.bodies}
    for marker in model.markers:
        body = bodies[marker.body]
        drawn = Rotation.from_quat(body.rotations).apply(marker.location) + body.positions
        assert (
            pytest.approx(np.array([truth[f"marker/{marker.name}/{k}"] for k in "xyz"]), abs=2e-4) == drawn.T
        )


@pytest.mark.parametrize(
    "source", [*builtin_names(), *EVERY_MODEL], ids=lambda source: getattr(source, "name", source)
)
def test_every_heavy_body_has_a_shape_of_a_likely_size(source):
    model = maegeri.load_model(source)
    drawn = {body.name: body.solids for body in still_scene(model, {}).bodies}
    assert [body.name for body in model.bodies if body.mass > 3 and not drawn[body.name]] == []
    assert max(radius for solids in drawn.values() for solid in solids for radius in solid.radii) < 0.16


@needs_public
@pytest.mark.parametrize("name", ["gait2392_thelen2003muscle", "subject01_simbody", "Rajagopal2016", "arm26"])
def test_bone_meshes_lie_where_opensim_puts_them(name):
    [path] = [path for path in EVERY_MODEL if path.stem == name]
    theirs = osim.Model(str(path))
    theirs.initSystem()
    expected = []
    for component in theirs.getComponentsList():
        if (mesh := osim.Mesh.safeDownCast(component)) and mesh.get_Appearance().get_visible():
            frame = mesh.getFrame()
            place = [*frame.findTransformInBaseFrame().p().to_numpy(), *mesh.get_scale_factors().to_numpy()]
            expected.append(
                (frame.findBaseFrame().getName(), mesh.get_mesh_file(), pytest.approx(place, abs=1e-4))
            )
    bodies = still_scene(maegeri.load_model(path), {}).bodies
    ours = [(body.name, mesh.file, [*mesh.position, *mesh.scale]) for body in bodies for mesh in body.meshes]
    assert len(ours) > 10
    assert sorted(ours) == sorted(expected, key=lambda entry: entry[:2])


@needs_public
def test_a_long_movement_keeps_its_rate_and_says_what_it_leaves_out():
    model = maegeri.load_model(RAJAGOPAL)
    for seconds, has_muscles in ((10, True), (120, False)):
        times = np.linspace(0, seconds, 100 * seconds + 1)
        motion = Motion.of(model, {"time": times} | dict.fromkeys(model.coordinate_names, 0 * times))
        scene = simulated_scene(model, Disturbances(), motion, [], 0)
        assert np.diff(scene.times).mean() == pytest.approx(1 / 25)
        assert (bool(scene.muscles), "muscles are not drawn" in scene.note) == (has_muscles, not has_muscles)
