"""Scaling of subjects whose true sizes are known."""

import numpy as np
import pytest

import maegeri
from maegeri.formats.markers.text import trc_text
from maegeri.scaling.resizing import resized
from tests.support.commands import maegeri as command
from tests.support.commands import write_json
from tests.support.gait_lab import random_subject
from tests.support.linkages import CRANK, ROD, slider_crank
from tests.support.walking import changed, moving, trial_of, whole_body, with_markers_moved

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
STANDING = {
    "time": np.arange(10) / 60,
    "shank_r_flexion": np.full(10, -5),
    "forearm_l_flexion": np.full(10, 20),
}


@pytest.fixture(scope="module")
def body(tmp_path_factory):
    return maegeri.load_model(whole_body(tmp_path_factory.mktemp("body") / "body.osim"))


def static_of(subject):
    return trial_of(subject, STANDING, noise=0.0005)


def largest_error(scaled, factors):
    return max(np.abs(np.divide(scaled.factors[name], factor) - 1).max() for name, factor in factors.items())


@pytest.mark.parametrize("seed", range(3))
def test_true_sizes_are_found_and_misplaced_markers_are_made_up_for_by_movement(body, seed):
    subject, factors = random_subject(body, np.random.default_rng(seed))
    assert largest_error(maegeri.scale(body, static_of(subject)), factors) < 0.005

    subject, factors = random_subject(body, np.random.default_rng(seed), misplacement=0.008)
    # A segment's length shows in movement only between two joints.
    between_joints = {name: factors[name] for name in ("pelvis", "torso", "thigh_r", "shank_r", "arm_l")}
    alone = maegeri.scale(body, static_of(subject))
    refined = maegeri.scale(
        body, static_of(subject), refine=[trial_of(subject, moving(subject), noise=0.0005)]
    )
    assert largest_error(refined, between_joints) < min(0.02, largest_error(alone, between_joints))
    assert refined.moving_frames > 30


def test_a_scrambled_trial_does_not_spoil_the_refinement(body):
    subject, factors = random_subject(body, np.random.default_rng(0))
    walk = trial_of(subject, moving(subject), noise=0.0005)
    scrambled = changed(walk, np.random.default_rng(0).permutation(walk.positions, axis=1))
    refined = maegeri.scale(body, static_of(subject), refine=[scrambled, walk])
    assert (largest_error(refined, factors) < 0.005, refined.moving_frames) == (True, 18)


@pytest.mark.parametrize(
    "weights", [None, pytest.param({"markers": {"THIGH_R1": 0}}, marks=pytest.mark.long)]
)
def test_a_placeholder_spoils_no_size_and_is_placed_or_told_of(body, weights):
    subject, factors = random_subject(body, np.random.default_rng(0))
    static = static_of(with_markers_moved(subject, {"THIGH_R1": (0.1, 0.15, 0)}))
    left = maegeri.scale(body, static, weights)
    assert largest_error(left, factors) < 0.005
    assert "THIGH_R1 (18 cm). Give `--move-markers`" in left.warnings[0]
    placed = maegeri.scale(body, static, weights, move_markers=True)
    assert placed.marker_shifts["THIGH_R1"] == pytest.approx(0.18, abs=0.002)
    assert maegeri.inverse_kinematics(placed, static).max_error < 0.003


def test_the_sides_are_alike_unless_asked_and_a_clear_difference_is_told_of(body):
    static = static_of(resized(body, {"shank_l": 0.94}, None))
    alike = maegeri.scale(body, static, mass=70)
    assert alike.factors["shank_l"] == alike.factors["shank_r"]
    assert "shank_r and shank_l by 6%" in " ".join(alike.warnings)
    apart = maegeri.scale(body, static, symmetric=False)
    assert (apart.factors["shank_l"], apart.factors["shank_r"]) == pytest.approx((0.94, 1), abs=0.003)


@pytest.mark.long
def test_a_segment_without_markers_takes_its_neighbours_size(body):
    bare = body.model_copy(update={"markers": [m for m in body.markers if not m.body.startswith("foot")]})
    scaled = maegeri.scale(bare, static_of(resized(bare, {"shank_l": 1.1, "shank_r": 1.1}, None)))
    assert scaled.factors["foot_r"] == pytest.approx(1.1, abs=0.003)
    assert [scaled.segments[name].basis for name in ("foot_r", "shank_r")] == [
        "held to its neighbours",
        "fitted",
    ]


def test_factors_along_each_axis_reach_the_saved_file(body, tmp_path):
    factors = {"pelvis": (1.0, 1.05, 1.15), "torso": (1.1, 0.95, 1.0)}
    scaled = maegeri.scale(body, static_of(resized(body, factors, None)), per_axis=True)
    assert largest_error(scaled, factors) < 0.01
    scaled.model.save(tmp_path / "subject.osim")
    for saved, own in zip(
        maegeri.load_model(tmp_path / "subject.osim").bodies, scaled.model.bodies, strict=True
    ):
        for key in ("mass", "center_of_mass", "inertia"):
            assert getattr(saved, key) == pytest.approx(getattr(own, key), abs=1e-9)
        assert saved.joint.location == pytest.approx(own.joint.location)


def test_a_stretched_inertia_is_that_of_the_stretched_matter():
    points = np.random.default_rng(0).normal(0, 0.1, (50, 3))
    points -= points.mean(axis=0)

    def inertia_of(points, mass):
        tensor = mass / len(points) * (np.sum(points**2) * np.eye(3) - points.T @ points)
        return [*tensor.diagonal(), tensor[0, 1], tensor[0, 2], tensor[1, 2]]

    model = maegeri.load_model(
        {"name": "cloud", "bodies": [{"name": "cloud", "mass": 2, "inertia": inertia_of(points, 2)}]}
    )
    factors = np.array([1.2, 0.8, 1.5])
    for keep, mass in ((False, 2 * factors.prod()), (True, 2)):
        [cloud] = resized(model, {"cloud": factors}, None, keep).bodies
        assert [cloud.mass, *cloud.inertia] == pytest.approx([mass, *inertia_of(points * factors, mass)])


def test_marker_pairs_and_factors_by_hand_overrule_the_fit(body, tmp_path):
    (tmp_path / "static.trc").write_text(
        trc_text(static_of(resized(body, {"torso": 1.1, "pelvis": 0.9}, None)))
    )
    body.save(tmp_path / "body.json")
    sizes = [
        {"segments": ["torso"], "pairs": [["TORSO0", "TORSO2"], ["TORSO1", "TORSO3"]]},
        {"segments": ["foot_r"], "axes": "x", "factor": 1.02},
        {"segments": ["arm_r"], "pairs": [["ARM_R0", "ELBOW"]]},
    ]
    setup = write_json(tmp_path / "setup.json", {"sizes": sizes, "mass": 50, "keep_mass_distribution": True})
    done = command(
        "scale",
        tmp_path / "body.json",
        tmp_path / "static.trc",
        "--setup",
        setup,
        "--out",
        tmp_path / "out.yaml",
    )
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in done.stderr.splitlines()}
    assert rows["torso"].startswith(("1.100 marker pairs", "1.099 marker pairs", "1.101 marker pairs"))
    assert rows["foot_l"].startswith("1.020 × ")
    assert "fitted" in rows["arm_r"]
    assert "arm_r cannot be measured by marker pairs: the model or the trial lacks ELBOW" in done.stderr
    masses = [
        [part.mass for part in model.bodies] for model in (body, maegeri.load_model(tmp_path / "out.yaml"))
    ]
    assert masses[1] == pytest.approx(np.multiply(masses[0], 50 / sum(masses[0])))


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"sizes": [{"segments": ["thig_r"], "factor": 1}]}, "Did you mean 'thigh_r'"),
        ({"sizes": [{"segments": ["torso"]}]}, "Give a `factor` or `pairs`"),
        ({"time_range": [4, 5]}, "has nothing from 4 to 5 s"),
        ({"per_axes": True}, "Did you mean 'per_axis'"),
    ],
)
def test_a_bad_setup_is_refused(body, setup, cause):
    with pytest.raises(maegeri.InputError, match=cause):
        maegeri.scale(body, static_of(body), setup=setup)


def test_a_closed_loop_sizes_a_segment_without_markers():
    anchor = np.array([0.36, 0, 0])
    end = {"body": "rod", "location": [ROD, 0, 0]}
    pin = {"name": "pin", "kind": "point", "first": {"location": anchor.tolist()}, "second": end}
    places = {"elbow": [CRANK, 0, 0], "middle": [CRANK / 2, 0.01, 0], "side": [0, 0.03, 0.02]}
    markers = [{"name": name, "body": "crank", "location": place} for name, place in places.items()]
    model = slider_crank(constraints=[pin], markers=markers)
    upright = {name: [[-1.1 * y, 1.1 * x, 1.1 * z]] * 5 for name, (x, y, z) in places.items()}
    scaled = maegeri.scale(model, {"time": np.arange(5) / 60} | upright)
    reach = np.linalg.norm(anchor - upright["elbow"][0])
    assert scaled.factors == pytest.approx({"crank": 1.1, "rod": reach / ROD}, abs=0.002)
