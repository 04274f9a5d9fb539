"""What inverse kinematics says about a trial, and scaling a model to one."""

import dataclasses

import numpy as np
import pytest

import maegeri
from maegeri.formats.models import model_writer
from tests.support.public import MODELS, needs_public
from tests.support.samples import ROOT
from tests.support.walking import angle_errors, changed, moving, sliding_skin, trial_of, with_markers_moved

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


def test_skin_movement_is_named_and_the_second_pass_lowers_the_error(body):
    columns = moving(body, frames=200)
    trial = sliding_skin(body, columns, "THIGH_R1", "shank_r_flexion")
    first, second = (maegeri.inverse_kinematics(body, trial, correct_skin=on) for on in (False, True))
    assert (first.skin[0].marker, first.skin[0].coordinate) == ("THIGH_R1", "shank_r_flexion")
    assert first.skin[0].correlation > 0.95
    assert 0.0001 < first.skin[0].per_degree[0] < 0.0003
    assert '["THIGH_R1","shank_r_flexion",' in first.report()
    assert second.rms_error < 0.5 * first.rms_error == 0.5 * second.second_pass.rms_before

    clean = maegeri.inverse_kinematics(body, trial_of(body, columns, 0.0005))
    assert not any(skin.is_clear for skin in clean.skin)
    reweighted = maegeri.inverse_kinematics(body, trial, reweight=True)
    assert min(reweighted.markers, key=lambda name: reweighted.markers[name].weight) == "THIGH_R1"
    errors = [
        np.abs(r.motion["thigh_r_rotation"] - columns["thigh_r_rotation"]).mean() for r in (first, reweighted)
    ]
    assert errors[1] < 0.7 * errors[0]


def test_a_lax_joint_shows_between_the_free_segments_and_the_linked_model(body):
    document = body.to_dict()
    [shank] = [part for part in document["bodies"] if part["name"] == "shank_r"]
    shank["joint"]["rotations"].append({"axis": "x", "coordinate": "valgus"})
    document["coordinates"].append({"name": "valgus", "range": [-30, 30]})
    lax, valgus = maegeri.load_model(document), np.where(np.arange(60) >= 40, 15.0, 0.0)
    columns = moving(lax, valgus=valgus)
    result = maegeri.inverse_kinematics(body, trial_of(lax, columns))
    worst = max(result.disagreements, key=lambda joint: joint.max_angle)
    assert (worst.parent, worst.segment, worst.frames) == ("thigh_r", "shank_r", [[40, 59]])
    assert worst.max_angle == pytest.approx(15, abs=2)
    free = maegeri.inverse_kinematics(body, trial_of(lax, columns), method="6dof")
    assert free.max_error < 1e-9
    np.testing.assert_allclose(free.motion["thigh_r_adduction"], columns["thigh_r_adduction"], atol=1e-6)


@pytest.mark.parametrize(
    ("up", "turn"), [("z", [[1, 0, 0], [0, 0, 1], [0, -1, 0]]), ("-x", [[0, 1, 0], [-1, 0, 0], [0, 0, 1]])]
)
def test_a_subject_who_seems_to_lie_down_names_the_up_axis(body, up, turn):
    columns = moving(body, frames=10)
    trial = trial_of(body, columns)
    trial = changed(trial, trial.positions @ np.array(turn))
    with pytest.warns(maegeri.MaegeriWarning, match=f"lying down.*--up {up}`"):
        maegeri.inverse_kinematics(body, trial)
    assert angle_errors(body, maegeri.inverse_kinematics(body, trial, up=up.upper()), columns).max() < 0.01


@pytest.mark.parametrize(
    ("unit", "factor", "likely"), [("m", 1000, "mm"), ("mm", 0.001, "m"), ("mm", 0.1, "cm")]
)
def test_a_subject_of_the_wrong_size_names_the_unit(body, unit, factor, likely):
    trial = trial_of(body, moving(body, frames=3))
    with pytest.raises(maegeri.InputError, match=f"times the model's size.*--units {likely}`"):
        maegeri.inverse_kinematics(
            body, dataclasses.replace(trial, positions=factor * trial.positions, unit=unit)
        )


@pytest.mark.parametrize(
    "relabel", [str.lower, "Anna Berg:{}".format, "S01_{}".format, lambda n: n.replace("_", " ")]
)
def test_labels_match_despite_a_prefix_or_their_spelling(body, relabel):
    trial = trial_of(body, moving(body, frames=3))
    result = maegeri.inverse_kinematics(
        body, dataclasses.replace(trial, labels=list(map(relabel, trial.labels)))
    )
    assert (list(result.markers), result.warnings) == (trial.labels, [])


def test_of_two_subjects_one_must_be_chosen(body):
    columns = [moving(body, frames=3, seed=seed) for seed in (1, 2)]
    anna, ben = (trial_of(body, each) for each in columns)
    labels = [f"{subject}:{label}" for subject in ("Anna", "Ben") for label in anna.labels]
    both = dataclasses.replace(anna, labels=labels, positions=np.hstack([anna.positions, ben.positions]))
    with pytest.raises(maegeri.InputError, match="several subjects: Anna, Ben"):
        maegeri.inverse_kinematics(body, both)
    assert angle_errors(body, maegeri.inverse_kinematics(body, both, subject="Ben"), columns[1]).max() < 0.01
    with pytest.raises(maegeri.InputError, match=r"no data for any weighted marker.*It has a, b"):
        maegeri.inverse_kinematics(
            body, dataclasses.replace(anna, labels=["a", "b"], positions=anna.positions[:, :2])
        )


def test_scaling_finds_each_segments_size(body, tmp_path):
    rng, document = np.random.default_rng(0), body.to_dict()
    factors = {part.name: rng.uniform(0.85, 1.2) for part in body.bodies}
    for part in document["bodies"][1:]:
        joint, factor = part["joint"], factors[part["parent"]]
        joint["location"] = [factor * x for x in joint["location"]]
        for axis in joint["translations"]:
            axis["spline"] = [(x, factor * y) for x, y in axis["spline"]]
    for marker in document["markers"]:
        marker["location"] = [factors[marker["body"]] * x for x in marker["location"]]
    subject = maegeri.load_model(document)
    still = {
        name: values if name == "time" else np.full(30, values[0])
        for name, values in moving(subject, 30).items()
    }
    scaled = maegeri.scale(body, trial_of(subject, still, noise=0.0003), mass=80, symmetric=False)
    assert scaled.factors == pytest.approx(factors, abs=0.002)
    assert sum(part.mass for part in scaled.model.bodies) == pytest.approx(80)
    assert (scaled.warnings, scaled.rms_after < 2e-4 < 0.01 < scaled.rms_before) == ([], True)
    model_writer(file := tmp_path / "subject.yaml")(scaled.model)
    assert maegeri.load_model(file) == scaled.model
    walk = moving(subject)
    assert angle_errors(body, maegeri.inverse_kinematics(file, trial_of(subject, walk)), walk).max() < 0.3


@pytest.mark.parametrize(
    "source",
    [ROOT / "examples" / "models" / "arm.yaml", pytest.param(MODELS["gait2392"], marks=needs_public)],
)
def test_a_body_that_is_larger_all_over_has_longer_muscles_and_moment_arms(source):
    model = maegeri.load_model(source)
    pose = {"time": np.zeros(1)} | {
        c.name: np.full(1, c.default + 10 * (c.name in model.angles())) for c in model.coordinates
    }
    trial = trial_of(model, pose)
    fixed = [marker.body == "ground" for marker in model.markers]
    scaled = maegeri.scale(model, changed(trial, np.where(np.c_[fixed], 1, 1.1) * trial.positions))
    assert scaled.factors == pytest.approx(dict.fromkeys(scaled.factors, 1.1), abs=2e-3)
    before, after = (maegeri.analyze(each, pose) for each in (model, scaled.model))
    for old, new in zip(model.muscles, scaled.model.muscles, strict=True):
        if all(point.body != "ground" for point in old.path.points):
            assert new.optimal_fiber_length == pytest.approx(1.1 * old.optimal_fiber_length, rel=3e-3)
            for channel in (name for name in before if name.startswith(f"{old.name}/")):
                assert after[channel] == pytest.approx(1.1 * before[channel], abs=5e-4)
    assert scaled.model.bodies[1].mass == pytest.approx(1.1**3 * model.bodies[1].mass, rel=0.01)


def test_scaling_can_move_the_markers_onto_the_measured_ones(body):
    pose = moving(body, frames=1)
    trial = trial_of(with_markers_moved(body, {"TORSO1": (0.02, 0, 0.01)}), pose)
    scaled = maegeri.scale(body, trial, move_markers=True)
    assert maegeri.inverse_kinematics(scaled.model, trial).max_error < 1e-6 < 1e-3 < scaled.rms_after
