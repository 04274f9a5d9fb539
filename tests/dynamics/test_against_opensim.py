"""The same smooth motion through OpenSim's three tools, and loads in and out of its files."""

import numpy as np
import pytest

import maegeri
from tests.support import gait_lab
from tests.support.commands import maegeri as command
from tests.support.gait_lab import GAIT2392, PIG_WALK, RAJAGOPAL
from tests.support.public import MODELS, needs_public

pytestmark = [needs_public, pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")]


@pytest.fixture(scope="module")
def walk():
    model = maegeri.load_model(MODELS["gait2392"])
    return gait_lab.smooth_motion(model, gait_lab.table_in(GAIT2392.path("ref_ik.mot")))


def assert_agrees(model, motion, loads, span, folder):
    motion.save(folder / "smooth.mot")
    gait_lab.opensim_dynamics(model, folder / "smooth.mot", loads, span, folder / "out")
    ours = maegeri.inverse_dynamics(model, folder / "smooth.mot", loads, muscles=True)
    found = gait_lab.agreement(ours, folder / "out")
    assert found.moments < 0.01
    assert found.activations < 0.02
    assert found.cost < 1.001  # OpenSim's own accelerations differ by so much between its tools
    assert found.reactions < 0.03


def test_gait2392(walk, tmp_path):
    assert_agrees(MODELS["gait2392"], walk, GAIT2392.path(GAIT2392.loads), (0.6, 0.8), tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("subject", [GAIT2392, RAJAGOPAL], ids=lambda subject: subject.folder)
def test_whole_walks(subject, tmp_path):
    model, _ = gait_lab.scaled_by_opensim(subject, tmp_path)
    fit = maegeri.inverse_kinematics(model, tmp_path / subject.walk, tmp_path / subject.weights)
    motion = gait_lab.smooth_motion(fit.skeleton, fit.motion)
    assert_agrees(model, motion, tmp_path / subject.loads, subject.measured, tmp_path)


def test_a_table_of_forces_finds_its_feet_on_a_treadmill(walk):
    named, found = (
        maegeri.inverse_dynamics(MODELS["gait2392"], walk, GAIT2392.path(GAIT2392.loads).with_suffix(suffix))
        for suffix in (".xml", ".mot")
    )
    for name in walk.coordinates:
        peak = np.abs(named[f"{name}/moment"]).max()
        assert np.sqrt(np.mean((found[f"{name}/moment"] - named[f"{name}/moment"]) ** 2)) <= 0.01 * peak, name


def test_a_foot_without_force_blanks_its_own_leg_and_the_root_while_it_stands(walk):
    forces = gait_lab.table_in(GAIT2392.path("subject01_walk1_grf.mot"))
    whole = maegeri.inverse_dynamics(MODELS["gait2392"], walk, forces, muscles=True)
    right_only = {name: values for name, values in forces.items() if not name.startswith("1_")}
    with pytest.warns(maegeri.MaegeriWarning, match="The left foot has no measured force"):
        found = maegeri.inverse_dynamics(MODELS["gait2392"], walk, right_only, muscles=True)
    is_loaded = np.interp(walk["time"], forces["time"], forces["1_ground_force_vy"]) > 20
    for name in (
        "knee_angle_l/moment",
        "pelvis_ty/moment",
        "soleus_l/activation",
        "joint/femur_l/reaction/y",
    ):
        assert np.isnan(found[name][is_loaded]).all(), name
        assert np.isnan(found[name]).mean() < is_loaded.mean() + 0.12, name
    for name in (
        "knee_angle_r/moment",
        "lumbar_bending/moment",
        "soleus_r/activation",
        "joint/femur_r/reaction/y",
    ):
        np.testing.assert_allclose(found[name], whole[name], rtol=1e-9)


def test_convert_writes_loads_that_opensim_reads(tmp_path):
    from tests.support.oracle import opensim

    refused = command("convert", PIG_WALK, "--out", tmp_path / "walk.mot")
    assert "Give `--up z`" in refused.stderr
    done = command("convert", PIG_WALK, "--up", "z", "--out", tmp_path / "walk.xml")
    assert "The left foot has no measured force" in done.stderr
    loads = opensim.ExternalLoads(str(tmp_path / "walk.xml"), True)
    assert [loads.get(k).get_applied_to_body() for k in range(2)] == ["calcn_r", "calcn_l"]
    assert opensim.Storage(str(tmp_path / loads.getDataFileName())).getSize() == 3150
    written = gait_lab.table_in(tmp_path / "walk.mot")
    for side, plate in zip("rl", maegeri.read_forces(PIG_WALK), strict=True):
        loaded = plate.force[:, 2] > 20
        for column, vectors in (
            ("force_{}_v", plate.force),
            ("force_{}_p", plate.center_of_pressure),
            ("torque_{}_", plate.free_moment),
        ):
            own = np.column_stack([written[f"ground_{column.format(side)}{axis}"] for axis in "xyz"])
            np.testing.assert_allclose(own[loaded], (vectors[:, [0, 2, 1]] * [1, 1, -1])[loaded], atol=1e-6)
