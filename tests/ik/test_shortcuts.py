"""What is worked out in bulk, against the plain way to the same answer."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import maegeri
from maegeri.ik.fit import Fit
from maegeri.ik.fitting import checked_targets
from maegeri.ik.freedoms import freedoms_of
from maegeri.ik.options import Options
from maegeri.ik.passes import both_passes
from maegeri.ik.rigid import Cluster, fixes_rotation, rigid_fits
from maegeri.ik.skin import skin_movement
from maegeri.ik.solver import Solver
from tests.support.walking import angle_errors, moving, trial_of

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


def true_poses(tree, columns):
    return np.column_stack([columns[c.name] * tree.si_factors[c.name] for c in tree.free])


def test_the_compiled_bodies_carry_the_markers_to_their_true_places(body):
    columns = moving(body, frames=13)
    trial = trial_of(body, columns)
    targets = checked_targets(body, trial, Options())
    fit = Fit.compiled(targets, true_poses(targets.tree, columns))
    np.testing.assert_allclose(fit.placed, trial.positions, atol=1e-12)


def random_cluster(rng, markers, thickness):
    """Of 300 frames with gaps. The measured points are unrelated to the body's, so many are mirror images."""
    local = rng.normal(size=(markers, 3)) * [0.1, 0.02, thickness]
    measured = rng.normal(size=(300, markers, 3))
    measured[rng.random((300, markers)) < 0.1] = np.nan
    usable = fixes_rotation(local, ~np.isnan(measured[..., 0]))
    return Cluster(local, measured, rng.uniform(1, 10, markers), usable)


def test_rigid_fits_agree_with_scipy():
    rng = np.random.default_rng(0)
    clusters = [random_cluster(rng, markers=3, thickness=0), random_cluster(rng, markers=5, thickness=0.05)]
    for cluster, poses in zip(clusters, rigid_fits(clusters), strict=True):
        assert cluster.usable.mean() > 0.5
        for frame in np.flatnonzero(cluster.usable):
            seen = ~np.isnan(cluster.measured[frame, :, 0])
            weights = cluster.weights[seen]
            centroid = np.average(cluster.measured[frame, seen], axis=0, weights=weights)
            local_centroid = np.average(cluster.local[seen], axis=0, weights=weights)
            turn, _ = Rotation.align_vectors(
                cluster.measured[frame, seen] - centroid, cluster.local[seen] - local_centroid, weights
            )
            np.testing.assert_allclose(poses.rotation[frame], turn.as_matrix(), atol=1e-9)
            np.testing.assert_allclose(poses.origin[frame], centroid - turn.apply(local_centroid), atol=1e-9)


def test_each_markers_skin_movement_is_a_line_through_its_own_frames(body):
    columns = moving(body)
    trial = trial_of(body, columns, noise=0.002)
    trial.positions[10:30, 8:10] = np.nan
    trial.positions[40:45, 13] = np.nan
    targets = checked_targets(body, trial, Options())
    fit = Fit.linked(targets, true_poses(targets.tree, columns))
    good = np.arange(60) != 3
    found = skin_movement(fit, good, freedoms_of(targets.tree))
    assert sorted(skin.marker for skin in found) == sorted(trial.labels)
    for skin in found:
        place = trial.labels.index(skin.marker)
        frames = good & targets.present[:, place]
        slope, _ = np.polyfit(columns[skin.coordinate][frames], fit.residuals[frames, place], 1)
        np.testing.assert_allclose(skin.per_degree, slope, atol=1e-12)


def test_the_passes_carry_a_good_pose_through_key_frames_whose_guesses_are_stuck(body):
    columns = moving(body, frames=12, rate=12, reach=0.4)
    targets = checked_targets(body, trial_of(body, columns), Options())
    truth = true_poses(targets.tree, columns)
    fallbacks = truth.copy()
    fallbacks[4:9] = np.nan  # from which no solve recovers
    with np.errstate(invalid="ignore"):
        passes = both_passes(Solver(targets, "lm"), np.arange(12), fallbacks, cost_limit=1e-6)
    for found in passes:
        np.testing.assert_allclose(found.q, truth, atol=0.01)  # radians, as a rough solve leaves them


def test_a_movement_too_quick_for_a_blend_of_key_frames_is_followed(body):
    swing = 40 + 110 * np.sin(2 * np.pi * 5 * np.arange(60) / 60)
    columns = moving(body, arm_r_flexion=swing)
    assert angle_errors(body, maegeri.inverse_kinematics(body, trial_of(body, columns)), columns).max() < 0.01


def test_weights_that_are_read_again_follow_their_file(body, tmp_path):
    trial = trial_of(body, moving(body, frames=2))
    setup = tmp_path / "setup.xml"
    setup.write_text('<InverseKinematicsTool><IKTaskSet file="tasks.xml"/></InverseKinematicsTool>')
    for weight in (2, 3):
        tasks = [f'<IKMarkerTask name="{n}"><weight>{weight}</weight></IKMarkerTask>' for n in trial.labels]
        (tmp_path / "tasks.xml").write_text(f"<IKTaskSet><objects>{''.join(tasks)}</objects></IKTaskSet>")
        assert maegeri.inverse_kinematics(body, trial, setup).markers["TORSO0"].weight == weight
