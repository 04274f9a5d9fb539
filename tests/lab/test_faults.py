"""Real walks with the faults that labs make. None may reach the mean cycles without a word."""

import dataclasses

import numpy as np
import pytest

import maegeri
from maegeri.dynamics.solving import is_grave
from maegeri.formats.markers.text import trc_text
from maegeri.formats.motion import opensim_table
from maegeri.ik.presets import preset_markers
from maegeri.queue import lifecycle
from tests.support.gait_lab import GAIT2392, PIG_STATIC, PIG_WALK, RAJAGOPAL, pig_job, table_in
from tests.support.public import needs_public
from tests.support.walking import changed, trial_of

pytestmark = [needs_public, pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")]
MODEL = GAIT2392.path(GAIT2392.model)
MIRRORED = [(f"R{n}", f"L{n}") for n in ["ASI", "PSI", "THI", "KNE", "TIB", "ANK", "HEE", "TOE", "SHO"]]


def markers_of(path):
    return maegeri.read_markers(path).markers_only()


def swapped(trial, first, second, frames=slice(None)):
    places = [trial.labels.index(first), trial.labels.index(second)]
    positions = trial.positions.copy()
    positions[frames, places] = trial.positions[frames, places[::-1]]
    return changed(trial, positions)


def without(trial, *labels):
    return dataclasses.replace(trial, labels=[f"*{own}" if own in labels else own for own in trial.labels])


@pytest.fixture
def saved(tmp_path, own_database):
    """Writes a trial, which then has no events."""

    def save(trial, name="walk"):
        path = tmp_path / f"{name}.trc"
        path.write_text(trc_text(trial))
        return str(path)

    return save


def with_plates(markers):
    return {"markers": markers, "loads": str(PIG_WALK)}


@pytest.mark.parametrize("pair", [("RHEE", "RTOE"), ("LANK", "LHEE"), ("RTHI", "RKNE"), ("RPSI", "LPSI")])
def test_swapped_labels_are_named_before_any_work(saved, pair):
    job = pig_job(MODEL, trials=[saved(swapped(markers_of(PIG_WALK), *pair))])
    with pytest.raises(maegeri.InputError, match=f"Labels are swapped.*{pair[0]} against {pair[1]}"):
        maegeri.optimize(job)


def test_no_pose_passes_for_a_swap(saved):
    """Each trial holds one pose throughout, so that every distance between markers is steady."""
    human = maegeri.load_model("human")
    markers = [each.marker for each in preset_markers(human, "plug-in-gait")]
    subject = human.model_copy(update={"markers": markers})
    joints = [c for c in human.coordinates if c.range and c.name not in human.floating_coordinates()]
    rng = np.random.default_rng(0)

    def held(reach):
        pose = {c.name: np.full(3, reach * rng.uniform(*c.range)) for c in joints}
        return trial_of(subject, {"time": np.arange(3) / 100} | pose, noise=0.004)

    trials = [saved(held(rng.uniform(0, 1)), f"pose{number}") for number in range(20)]
    job = pig_job("human", up="y", subject={"static": saved(held(0), "static")}, trials=trials)
    assert lifecycle.checked(maegeri.load_job(job)).warnings == []


def test_someone_elses_walk_is_refused(saved):
    walk = markers_of(PIG_WALK)
    with pytest.raises(maegeri.InputError, match=r"1\.06 times the size"):
        maegeri.optimize(pig_job(MODEL, trials=[saved(changed(walk, 1.06 * walk.positions))]))


@pytest.mark.long
def test_bad_trials_leave_the_good_one_as_it_is(saved):
    walk = markers_of(PIG_WALK)
    bad = [saved(swapped(walk, "RHEE", "RTOE")), {"markers": "gone.c3d", "skip": "She stumbled."}]
    alone = maegeri.optimize(pig_job(MODEL))
    among = maegeri.optimize(pig_job(MODEL, trials=[str(PIG_WALK), *bad]))
    assert [trial.state for trial in among.trials] == ["finished", "failed", "failed"]
    assert "She stumbled." in among.warnings[1]
    assert among.gait.csv_text() == alone.gait.csv_text()


@pytest.mark.long
@pytest.mark.parametrize(
    ("pairs", "cause"),
    [([("RHEE", "RTOE")], "far out of range"), (MIRRORED, "left and right")],
)
def test_labels_that_are_swapped_in_every_trial(saved, pairs, cause):
    static, walk = markers_of(PIG_STATIC), markers_of(PIG_WALK)
    for pair in pairs:
        static, walk = swapped(static, *pair), swapped(walk, *pair)
    job = pig_job(MODEL, subject={"static": saved(static, "static"), "mass": 47.5}, trials=[saved(walk)])
    with pytest.raises(maegeri.JobError, match=cause):
        maegeri.optimize(job)


@pytest.mark.long
def test_a_brief_swap_blanks_its_frames(saved):
    walk = markers_of(PIG_WALK)
    trial = with_plates(saved(swapped(walk, "RANK", "RHEE", slice(125, 145))))
    [found] = maegeri.optimize(pig_job(MODEL, trials=[trial])).trials
    np.testing.assert_allclose(found.doubtful, [walk.times[[125, 144]]], atol=0.011)
    assert np.isnan(found.dynamics["ankle_angle_r/moment"][125:145]).all()


@pytest.mark.long
def test_lost_markers_are_named(saved):
    static = saved(without(markers_of(PIG_STATIC), "RPSI", "LPSI"), "static")
    walk = saved(without(markers_of(PIG_WALK), "RTOE"))
    result = maegeri.optimize(pig_job(MODEL, subject={"static": static, "mass": 47.5}, trials=[walk]))
    for words in ("lacks RPSI or LPSI or SACR", "Only the static trial has RTOE", "movement alone"):
        assert words in " ".join(result.warnings)


@pytest.mark.long
def test_without_events_the_measured_steps_time_the_others(saved):
    result = maegeri.optimize(pig_job(MODEL, trials=[with_plates(saved(markers_of(PIG_WALK)))]))
    strikes = np.array([timing.strike for timing in result.trials[0].timings])
    for event in maegeri.read_c3d(PIG_WALK).events:
        if event.label == "Foot Strike":
            assert np.abs(strikes - event.time).min() < 0.025


@pytest.mark.long
def test_markers_on_the_lower_body_give_the_legs_their_moments(own_database):
    whole, lower = (
        maegeri.optimize(pig_job(MODEL, markers=preset)) for preset in ("plug-in-gait", "plug-in-gait-lower")
    )
    assert not any(map(is_grave, lower.warnings))
    assert "The trunk moves only with the pelvis" in " ".join(lower.warnings)
    for name in ("hip_moment", "knee_moment", "ankle_moment"):
        curves = [result.gait.legs["_l"].cycles[name].mean[:80] for result in (whole, lower)]
        np.testing.assert_allclose(*curves, atol=0.1)  # N m/kg


@pytest.mark.long
@pytest.mark.parametrize(("part", "factor"), [("force_vz", -1), ("torque_y", 1000)])
def test_loads_that_leave_a_great_moment_are_not_trusted(own_database, tmp_path, part, factor):
    columns = table_in(GAIT2392.path("subject01_walk1_grf.mot"))
    faulty = {name: values * (factor if name.endswith(part) else 1) for name, values in columns.items()}
    (tmp_path / "loads.mot").write_text(opensim_table("loads", faulty))
    trial = {"markers": GAIT2392.path(GAIT2392.walk), "loads": tmp_path / "loads.mot"}
    subject = {"static": GAIT2392.path("subject01_static.trc"), "mass": 72.6}
    job = pig_job(MODEL, markers=GAIT2392.path(GAIT2392.markers), up="y", subject=subject, trials=[trial])
    result = maegeri.optimize(job)
    assert "The moments cannot be trusted" in result.warnings[0]
    assert "hip_moment" not in result.gait.legs["_r"].cycles


@pytest.mark.long
def test_a_foot_of_the_wrong_size_splits_no_stance(own_database):
    """OpenSim's first setup for this subject makes the feet 1.66 times as long."""
    setup, static = map(RAJAGOPAL.path, RAJAGOPAL.scalings[0])
    trial = {"markers": RAJAGOPAL.path(RAJAGOPAL.walk), "loads": RAJAGOPAL.path(RAJAGOPAL.loads)}
    job = {"kind": "lab", "model": RAJAGOPAL.path(RAJAGOPAL.model), "scaling": setup}
    result = maegeri.optimize(job | {"subject": {"static": static}, "trials": [trial]})
    forces = table_in(RAJAGOPAL.path("grf_walk.mot"))
    strikes = forces["time"][1:][np.diff(1 * (forces["ground_force_r_vy"] > 20)) > 0]
    assert result.gait.mean("stride_time") == pytest.approx(strikes[-1] - strikes[-2], abs=0.03)
