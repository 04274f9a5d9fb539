"""`track` with weights, markers and forces, and `periodic`, against sums over the recorded motion."""

import numpy as np
import pytest

import maegeri
from maegeri.formats.ground_forces import ground_forces_from
from maegeri.formats.markers import trial_writer
from maegeri.formats.table import read_table
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.mirroring import mirror_images
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.whole_body import weight_of
from maegeri.optimization.replaying import Recorder
from maegeri.study.paths import with_change
from tests.support.public import half_stride_job, needs_public
from tests.support.samples import kick_job

TIMES = np.linspace(0, 0.2, 21)
RECORDED = {
    "time": TIMES,
    "pelvis_tx": 0.5 * TIMES,
    "hip_flexion_r": 10 + 300 * TIMES**2,
    "knee_angle_l": -5 - 20 * TIMES,
}
FORCES = {"time": TIMES, "ground_force_r_vy": 300 + 500 * TIMES, "ground_force_r_vx": 0 * TIMES}


def walker_job(*terms, **changes):
    encoding = {"kind": "linear", "points": 2}
    job = {"model": "walker", "duration": 0.2, "on_floor": True, "encoding": encoding, "objective": [*terms]}
    return maegeri.load_job(job | changes)


def recorded(job):
    return Recorder(job)(job.space.draw(np.random.default_rng(1), 1)[0] / 4)


def squared_error(motion, channel, values):
    """An integral is the sum over the rows before the last."""
    errors = motion[channel] - np.interp(motion["time"], TIMES, values)
    return 0.001 * np.sum(errors[:-1] ** 2)


@pytest.fixture(scope="module")
def walked():
    """All the terms in one job, so that one kernel serves."""
    weights = {"pelvis_tx": 0.5, "knee_angle": 3, "forces": 2, "ground_r/force/x": 0}
    job = walker_job(
        {"kind": "track", "motion": RECORDED},
        {
            "kind": "track",
            "motion": RECORDED,
            "forces": FORCES,
            "weights": weights,
            "start_as_recorded": True,
        },
        {"kind": "periodic", "window": [0.05, 0.2]},
        {"kind": "periodic", "symmetric": True, "speeds": 0, "activations": 10},
        initial={"knee_angle_l/speed": 7},
    )
    return job, recorded(job)


def test_without_weights_metres_are_added_to_degrees_with_a_warning(walked):
    job, (motion, _, values, _, _) = walked
    squares = [squared_error(motion, name, RECORDED[name]) for name in RECORDED if name != "time"]
    assert values[0] == pytest.approx(np.sqrt(sum(squares)), rel=1e-3)
    [warning] = [text for text in job.input_warnings() if "`track`" in text]
    assert "10 cm in pelvis_tx count as only 0.1°" in warning


def test_with_weights_a_centimetre_and_a_fortieth_of_the_weight_count_as_a_degree(walked):
    job, (motion, _, values, measures, _) = walked
    distance, hip, knee = (squared_error(motion, name, RECORDED[name]) for name in list(RECORDED)[1:])
    force = squared_error(motion, "ground_r/force/y", FORCES["ground_force_r_vy"]) / weight_of(job.model) ** 2
    assert values[1] == pytest.approx(
        np.sqrt(0.5 * 100**2 * distance + hip + 3 * knee + 2 * 40**2 * force), rel=2e-3
    )
    assert measures["angle_error"] == pytest.approx(np.sqrt((hip + knee) / 2 / 0.2), rel=1e-3)
    assert measures["vertical_force_error"] == pytest.approx(np.sqrt(force / 0.2), rel=5e-3)


def test_the_start_is_the_recordings_unless_the_job_says_otherwise(walked):
    job, (motion, *_) = walked
    names = ["hip_flexion_r", "hip_flexion_r/speed", "pelvis_tx/speed", "knee_angle_l", "knee_angle_l/speed"]
    assert [motion[name][0] for name in names] == pytest.approx([10, 0, 0.5, -5, 7], abs=1e-4)
    assert maegeri.load_job(job.to_dict()) == job
    later = walker_job(
        {"kind": "track", "motion": RECORDED, "start": 0.1, "start_as_recorded": True}, duration=0.1
    )
    assert later.starting_values["hip_flexion_r/speed"] == pytest.approx(60)
    edited = with_change(later.to_dict(), "objective.0.start", 0.09)
    assert maegeri.load_job(edited).starting_values["hip_flexion_r/speed"] == pytest.approx(54)


def test_a_motion_or_its_data_frame_can_be_tracked(walked):
    _, (motion, *_) = walked
    as_it_is, as_a_frame = (
        walker_job({"kind": "track", "motion": given, "forces": given})
        for given in (motion, motion.to_pandas())
    )
    assert as_it_is == as_a_frame
    assert as_a_frame.objective[0].forces["ground_l/force/y"] == motion["ground_l/force/y"].tolist()


def test_a_periodic_cycle_may_advance_but_should_else_end_as_it_began(walked):
    job, (motion, _, values, _, _) = walked
    in_degrees = {name: 1 if name in job.model.angles() else 100 for name in job.model.coordinate_names}
    gaps = [unit * (motion[n][-1] - motion[n][50]) for n, unit in in_degrees.items() if n != "pelvis_tx"]
    gaps += [
        0.05 * unit * (motion[f"{n}/speed"][-1] - motion[f"{n}/speed"][50]) for n, unit in in_degrees.items()
    ]
    assert values[2] == pytest.approx(np.sqrt(np.mean(np.square(gaps))), rel=1e-3)

    def other(name):
        return name[:-1] + {"r": "l", "l": "r"}[name[-1]] if name[-2:] in ("_r", "_l") else name

    gaps = [
        unit * (motion[n][-1] - motion[other(n)][0]) for n, unit in in_degrees.items() if n != "pelvis_tx"
    ]
    gaps += [
        10 * (motion[f"{m}/activation"][-1] - motion[f"{other(m)}/activation"][0])
        for m in job.model.muscle_names
    ]
    assert values[3] == pytest.approx(np.sqrt(np.mean(np.square(gaps))), rel=1e-3)


@pytest.mark.parametrize("name", ["walker3d", "human"])
def test_mirrored_coordinates_put_each_body_at_its_partners_image(name):
    tree = Tree(maegeri.load_model(name))
    q = dict(
        zip(
            (c.name for c in tree.free),
            np.random.default_rng(0).uniform(-0.3, 0.3, len(tree.free)),
            strict=True,
        )
    )
    pose = Pose(tree, list(q.values()))
    image = Pose(tree, [sign * q[partner] for partner, sign in mirror_images(tree).values()])
    for body in (body.name for body in tree.model.bodies if body.name.endswith("_r")):
        x, y, z = pose.point(body, (0.1, -0.1, 0.05))
        assert [*image.point(f"{body[:-1]}l", (0.1, -0.1, -0.05))] == pytest.approx([x, y, -z], abs=1e-9)


def test_markers_are_matched_turned_upright_and_left_out_in_gaps(tmp_path):
    ball = np.column_stack([0.2 + TIMES, -0.9 + 0 * TIMES, 0 * TIMES])
    z_up = ball[:, [0, 2, 1]] * [1, -1, 1]
    z_up[11:] = np.nan
    path = tmp_path / "kick.trc"
    path.write_text(
        trial_writer(path)(maegeri.Trial(["Anna:BALL", "other"], TIMES, np.stack([z_up] * 2, axis=1)))
    )
    job = maegeri.load_job(kick_job({"kind": "track", "markers": path, "up": "z"}, duration=0.2))
    assert maegeri.load_job(job.to_dict()) == job
    motion, objective, _, measures, _ = Recorder(job)(job.space.draw(np.random.default_rng(1), 1)[0])
    seen = {name: values[:101] for name, values in motion.items()}
    squares = sum(squared_error(seen, f"marker/ball/{axis}", ball[:, k]) for k, axis in enumerate("xyz"))
    assert (objective, measures["marker_error"]) == pytest.approx(
        (100 * np.sqrt(squares), np.sqrt(squares / 0.1)), rel=0.01
    )


@pytest.mark.parametrize(
    ("right", "left", "feet"),
    [
        ("ground_force_r_v", "ground_force_l_v", {}),
        ("ground_force_v", "l_ground_force_v", {}),
        ("R_ground_force_v", "L_ground_force_v", {}),
        ("ground_r/force/", "ground_l/force/", {}),
        ("Right F", "Left F", {}),
        ("1_ground_force_v", "ground_force_v", {"right": "1_ground", "left": "ground_force"}),
    ],
)
def test_forces_find_their_feet(right, left, feet):
    headings = ["time", f"{left}y", f"{right}y", f"{right}x", "ground_force_r_py", "ground_torque_r_y"]
    table = read_table(f"{';'.join(headings)}\n0;1;2;3;4;5\n".encode(), "forces.csv")
    expected = {"time": [0], "ground_l/force/y": [1], "ground_r/force/y": [2], "ground_r/force/x": [3]}
    assert ground_forces_from(table, feet) == expected


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ({}, "motion: This is required"),
        ({"forces": {"time": [0, 1], "ground_force_vy": [1, 1], "1_ground_force_vy": [1, 1]}}, "Give `feet`"),
        ({"forces": {"time": [0, 1], "load": [1, 1]}}, "no columns of force"),
        ({"forces": FORCES, "start": 0.1}, "forces: It covers 0 to 0.2 s"),
        ({"markers": {"time": TIMES, "nose": np.ones((21, 3))}}, "none of the model's markers"),
        ({"motion": RECORDED, "weights": {"hip_flexoin": 1}}, "Did you mean 'hip_flexion'"),
        ({"motion": RECORDED, "weights": {"coordinates": 0}}, "Every weight is 0"),
    ],
)
def test_what_cannot_be_tracked_is_refused(term, words):
    with pytest.raises(maegeri.InputError, match=words):
        walker_job({"kind": "track"} | term)


def test_forces_in_another_unit_get_a_warning():
    job = walker_job({"kind": "track", "forces": FORCES | {"ground_force_r_vy": 0 * TIMES + 1.1}})
    assert any("0.00149" in warning and "in newtons" in warning for warning in job.input_warnings())


@pytest.mark.long
@needs_public
def test_the_recorded_half_stride_is_tracked_with_its_forces(database):
    measures = maegeri.optimize(half_stride_job()).best.measures
    assert measures["angle_error"] < 3
    assert measures["vertical_force_error"] < 0.1
