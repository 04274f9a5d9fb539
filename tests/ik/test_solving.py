"""Poses against the truth and against OpenSim."""

import json
import tracemalloc

import numpy as np
import pytest

import maegeri
from maegeri.formats.markers.text import trc_text
from tests.support import oracle
from tests.support.public import MODELS, PUBLIC, needs_public
from tests.support.walking import angle_errors, changed, moving, trial_of

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
REAL = {
    "arm26": ("arm26_elbow_flex.trc", "arm26_Setup_InverseKinematics.xml"),
    "gait2392": ("subject01_walk1.trc", "subject01_Setup_IK.xml"),
}


def weighted_costs(model, motion, trial, weights):
    """Worked out afresh from the coordinates."""
    placed = trial_of(model, {name: motion[name] for name in ["time", *model.coordinate_names]})
    misses = {
        n: placed.positions[:, placed.labels.index(n)] - trial.positions[:, trial.labels.index(n)]
        for n in weights
    }
    return sum(weights[name] * (miss**2).sum(axis=1) for name, miss in misses.items())


def assert_no_worse(ours, theirs):
    assert np.percentile(ours / theirs, 99) <= 1.01
    assert ours.sum() <= 1.001 * theirs.sum()


@needs_public
@pytest.mark.parametrize("name", REAL)
def test_real_trials_fit_as_well_as_in_opensim(name):
    trc, setup = (PUBLIC / name / file for file in REAL[name])
    model, facts = maegeri.load_model(MODELS[name]), json.loads((PUBLIC / name / "ref_ik.json").read_text())
    result = maegeri.inverse_kinematics(model, trc, setup)
    assert {key: marker.weight for key, marker in result.markers.items()} == facts["marker_weights"]
    theirs, _ = oracle.inverse_kinematics(
        MODELS[name], trc, facts["marker_weights"], facts["coordinate_weights"]
    )
    assert_no_worse(
        weighted_costs(model, result.motion, maegeri.read_markers(trc), facts["marker_weights"]), theirs
    )
    assert result.rms_error == pytest.approx(facts["mean_rms_m"], rel=1e-3)
    assert result.jumps == result.bad_frames == []


def test_a_clamped_whole_body_fits_as_well_as_in_opensim(body, body_file, tmp_path):
    """Its markers are misplaced and noisy, and its joints are driven beyond their ranges."""
    trial = trial_of(body, moving(body, frames=40, reach=1.1), noise=0.003)
    trial = changed(
        trial, trial.positions + np.random.default_rng(3).normal(0, 0.012, trial.positions.shape[1:])
    )
    (trc := tmp_path / "trial.trc").write_text(trc_text(trial))
    weights = dict(
        zip(trial.labels, np.random.default_rng(4).choice([1.0, 5.0, 25.0], len(trial.labels)), strict=True)
    )
    result = maegeri.inverse_kinematics(body, trc, {"markers": weights})
    assert_no_worse(
        weighted_costs(body, result.motion, trial, weights),
        oracle.inverse_kinematics(body_file, trc, weights)[0],
    )
    knee = result.motion["shank_r_flexion"]
    assert knee.min() == pytest.approx(-120, abs=1e-9)


@pytest.mark.parametrize(
    ("method", "bound"), [("lm", 0.01), ("quasi-newton", 0.01), ("annealing", 0.1), ("6dof", 0.01)]
)
def test_noise_free_markers_give_the_true_pose(body, method, bound):
    columns = moving(body, frames=20)
    result = maegeri.inverse_kinematics(body, trial_of(body, columns), method=method)
    assert angle_errors(body, result, columns).max() < bound
    np.testing.assert_allclose(result.motion["pelvis_x"], columns["pelvis_x"], atol=1e-4)
    assert result.warnings == []


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_poses_need_no_guess(body, seed):
    columns = moving(body, frames=40, rate=0.77, seed=seed, reach=0.9)
    columns["time"] = np.arange(40) / 100
    assert angle_errors(body, maegeri.inverse_kinematics(body, trial_of(body, columns)), columns).max() < 0.01


@pytest.fixture(params=["whole body", pytest.param("gait2392", marks=needs_public)])
def walker(request, body):
    """A model, the name of its heading, and the values of what its markers cannot observe."""
    if request.param == "whole body":
        return body, "pelvis_turn", {}
    return maegeri.load_model(MODELS["gait2392"]), "pelvis_rotation", {"mtp_angle_r": 0, "mtp_angle_l": 0}


@pytest.mark.parametrize(
    "heading", [0, 178, -120, np.linspace(-10, 720, 120), np.linspace(170, -560, 120)], ids=np.ptp
)
@pytest.mark.parametrize("scrambled", [[], [0], [0, 1, 2, 60, 119]])
def test_neither_a_scrambled_frame_nor_the_heading_disturbs_a_good_frame(walker, heading, scrambled):
    model, name, unseen = walker
    columns = moving(model, frames=120, reach=0.4, **{name: heading}, **unseen)
    trial, rng = trial_of(model, columns), np.random.default_rng(5)
    for frame in scrambled:
        rng.shuffle(trial.positions[frame])
    result = maegeri.inverse_kinematics(model, trial)
    assert np.delete(angle_errors(model, result, columns), scrambled).max() < 0.01
    assert [f for first, last in result.bad_frames for f in range(first, last + 1)] == scrambled
    assert bool(result.jumps) == bool(scrambled)


def test_a_segment_whose_markers_vanish_is_reported_and_disturbs_nothing(body):
    columns = moving(body)
    trial = trial_of(body, columns)
    trial.positions[20:35, [label.startswith("FOOT_R") for label in trial.labels]] = np.nan
    trial.positions[5:9, :3] = trial.positions[50] = np.nan
    result = maegeri.inverse_kinematics(body, trial)
    lost = {name: frames for name, frames in result.unobservable.items() if frames != [[50, 50]]}
    assert lost == {name: [[20, 34], [50, 50]] for name in ("foot_r_flexion", "foot_r_inversion")}
    for name in body.coordinate_names:
        seen = np.delete(np.arange(60), [50, *(range(20, 35) if name in lost else ())])
        np.testing.assert_allclose(result.motion[name][seen], columns[name][seen], atol=1e-4)
    assert np.ptp(np.diff(result.motion["foot_r_flexion"][19:36])) < 1e-3
    assert (result.errors.rms[50], result.markers["FOOT_R0"].missing) == (None, 16)
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_heading_that_is_the_middle_of_three_rotations_passes_through_their_lock(body):
    document = body.to_dict()
    turns = document["bodies"][0]["joint"]["rotations"]
    turns[1], turns[2] = turns[2], turns[1]
    document["coordinates"] = [c | {"clamped": False} for c in document["coordinates"]]
    model = maegeri.load_model(document)
    columns = moving(model, frames=121, pelvis_flexion=0, pelvis_bend=0, pelvis_turn=np.linspace(1, 400, 121))
    assert (
        angle_errors(model, maegeri.inverse_kinematics(model, trial_of(model, columns)), columns).max() < 0.01
    )


def test_locked_and_coupled_coordinates_are_respected(body):
    document = body.to_dict()
    by_name = {coordinate["name"]: coordinate for coordinate in document["coordinates"]}
    by_name["foot_r_inversion"] |= {"locked": True, "default": 5}
    by_name["torso_turn"] |= {"follows": {"coordinate": "thigh_r_flexion", "polynomial": [2, -0.2]}}
    model = maegeri.load_model(document)
    columns = moving(model, frames=10)
    result = maegeri.inverse_kinematics(model, trial_of(model, columns))
    assert angle_errors(model, result, columns).max() < 0.01
    np.testing.assert_allclose(result.motion["torso_turn"], 2 - 0.2 * columns["thigh_r_flexion"], atol=1e-6)
    np.testing.assert_allclose(result.motion["foot_r_inversion"], 5)


def test_weights_by_marker_segment_and_coordinate(body, tmp_path):
    columns = moving(body, frames=10)
    trial = trial_of(body, columns)
    trial.positions[:, trial.labels.index("THIGH_R0")] += 0.05
    trial.positions[:, [label.startswith("ARM_L") for label in trial.labels], 0] += 0.03
    assert angle_errors(body, maegeri.inverse_kinematics(body, trial), columns).max() > 1
    (file := tmp_path / "weights.yaml").write_text("markers: {thigh_r0: 0, NOSE: 2}\nsegments: {arm_l: 0}")
    result = maegeri.inverse_kinematics(body, trial, file)
    assert angle_errors(body, result, columns).max() < 0.01
    assert "The weights name markers that the model lacks: NOSE." in result.warnings
    pulled = maegeri.inverse_kinematics(
        body, trial, {"coordinates": {"foot_l_inversion": {"weight": 100, "value": 7}}}
    )
    np.testing.assert_allclose(pulled.motion["foot_l_inversion"], 7, atol=0.01)


def test_the_low_pass_filter_is_3_db_down_at_its_frequency_and_shifts_nothing(body):
    wave = 10 * np.sin(2 * np.pi * 6 * np.arange(200) / 100)
    trial = trial_of(body, moving(body, frames=200, rate=100, torso_turn=wave))
    smooth = maegeri.inverse_kinematics(body, trial, lowpass=6).motion["torso_turn"]
    np.testing.assert_allclose(smooth[40:-40], wave[40:-40] / np.sqrt(2), atol=0.02)


def test_threads_change_nothing_and_memory_follows_the_data(body):
    peaks = []
    for frames in (600, 6000):
        trial = trial_of(body, moving(body, frames=frames), noise=0.002)
        tracemalloc.start()
        one = maegeri.inverse_kinematics(body, trial, threads=1)
        peaks.append(tracemalloc.get_traced_memory()[1] / trial.positions.nbytes)
        tracemalloc.stop()
    assert peaks[1] < min(1.1 * peaks[0], 15)
    assert one.to_dict() == maegeri.inverse_kinematics(body, trial, threads=2).to_dict()
