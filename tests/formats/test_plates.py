"""Force plates, analog channels and events in C3D files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.formats.captures import capture_from
from maegeri.formats.loads import loads_of_plates
from tests.support import ezc3d_peer
from tests.support.c3d_files import SAMPLES_PER_FRAME, Plate, c3d_bytes, channels_of, corners_of
from tests.support.gait_lab import PIG_WALK
from tests.support.public import PUBLIC, needs_public

FRAMES = 8
SAMPLES = FRAMES * SAMPLES_PER_FRAME
HEAD = np.full((FRAMES, 1, 3), 1500.0)


def random_plate(kind, rng):
    """With the force, centre and free moment that it is to give, and its channels."""
    middle = np.append(rng.uniform(-2000, 2000, 2), rng.uniform(-5, 5))
    corners = corners_of(middle, 600, 400, rng.uniform(0, 2 * np.pi))
    matrix = np.diag(rng.uniform(1, 5, 6)) + rng.normal(0, 0.02, (6, 6)) if kind == 4 else np.eye(6)
    plate = Plate(kind, corners, (210.0, 120.0, -53.0) if kind == 3 else (3.0, -2.0, -40.0), matrix)
    force = rng.uniform([-100, -100, 300], [100, 100, 900], (SAMPLES, 3))
    centre = middle + rng.uniform(-130, 130, (SAMPLES, 3)) * [1, 1, 0]
    twist = rng.uniform(-5000, 5000, SAMPLES)
    return plate, (force, centre, twist), channels_of(plate, force, centre, twist)


def captured(plates, channels, points=HEAD, **options):
    labels = ["head"] * points.shape[1]
    return capture_from(c3d_bytes(points, labels, plates, channels, **options), "walk.c3d")


def assert_reads(plate, truth):
    force, centre, twist = truth
    np.testing.assert_allclose(plate.force, force, atol=0.5)
    np.testing.assert_allclose(plate.center_of_pressure, centre / 1000, atol=1e-4)
    np.testing.assert_allclose(plate.free_moment, np.outer(twist / 1000, [0, 0, 1]), atol=0.05)


@given(st.lists(st.sampled_from([1, 2, 3, 4]), min_size=1, max_size=4), st.booleans(), st.integers(0, 1000))
def test_plates_of_every_type_give_back_the_load_that_was_put_on_them(kinds, integer, seed):
    rng = np.random.default_rng(seed)
    plates, truths, channels = zip(*(random_plate(kind, rng) for kind in kinds), strict=True)
    capture = captured(plates, np.hstack(channels), integer=integer, first=31)
    assert (capture.warnings, [plate.type for plate in capture.plates]) == ([], kinds)
    for plate, truth in zip(capture.plates, truths, strict=True):
        assert_reads(plate, truth)
        np.testing.assert_allclose(plate.times[::SAMPLES_PER_FRAME], capture.markers.times)
        assert plate.times[0] == pytest.approx(0.3)


@pytest.mark.parametrize("kind", [2, 3, 4])
def test_an_origin_that_points_down_is_turned_round(kind):
    plate, truth, channels = random_plate(kind, np.random.default_rng(0))
    [read] = captured([plate._replace(origin=tuple(np.negative(plate.origin)))], channels).plates
    assert_reads(read, truth)


def test_moments_in_newton_metres_are_taken_at_their_word():
    plate, truth, channels = random_plate(2, np.random.default_rng(0))
    units = ["N"] * 3 + ["N.m"] * 3
    [read] = captured([plate], channels / np.repeat([1, 1000], 3), ANALOG__UNITS=units).plates
    assert_reads(read, truth)
    [warning] = captured([plate], channels, ANALOG__UNITS=units).warnings
    assert "cannot be trusted: its centre of pressure lies outside it" in warning


def test_a_force_on_the_floor_is_reversed_with_a_warning():
    plate, truth, channels = random_plate(2, np.random.default_rng(0))
    capture = captured([plate], -channels)
    assert_reads(capture.plates[0], truth)
    assert "reversed to act on the subject" in capture.warnings[0]


def test_a_file_may_hold_nothing_but_forces():
    plate, truth, channels = random_plate(2, np.random.default_rng(0))
    capture = captured([plate], channels, points=np.empty((FRAMES, 0, 3)))
    assert capture.markers is None
    assert_reads(capture.plates[0], truth)


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"FORCE_PLATFORM__TYPE": [6, 4]}, "type 6"),
        ({"FORCE_PLATFORM__CHANNEL": [[1, 2, 3, 4, 5, 13], [7, 8, 9, 10, 11, 12]]}, "12 analog channels"),
        ({"FORCE_PLATFORM__CAL_MATRIX": [np.zeros((6, 6)), np.eye(6)]}, "all zeros"),
    ],
)
def test_a_plate_that_cannot_be_read_leaves_the_others(stated, cause):
    plate, _, channels = random_plate(4, np.random.default_rng(0))
    capture = captured([plate, plate], np.hstack([channels, channels]), **stated)
    assert [plate.number for plate in capture.plates] == [2]
    assert capture.warnings[0].startswith("walk.c3d: Plate 1 is left out")
    assert cause in capture.warnings[0]


@given(st.integers(0, 10_000))
def test_damaged_parameters_give_an_answer_or_a_clear_error(seed):
    rng = np.random.default_rng(seed)
    plate, _, channels = random_plate(int(rng.integers(1, 5)), rng)
    content = bytearray(c3d_bytes(HEAD, ["head"], [plate], channels))
    for place in rng.integers(512, 1300, 3):
        content[place] = rng.integers(256)
    try:
        capture = capture_from(bytes(content), "walk.c3d")
    except maegeri.InputError as error:
        message = str(error)
    else:
        message = capture.name
        assert all(plate.force.shape == (len(plate.times), 3) for plate in capture.plates)
    assert message.startswith("walk.c3d")


def test_what_an_empty_plate_reads_is_taken_off_its_loads():
    plate, (force, centre, twist), _ = random_plate(2, np.random.default_rng(0))
    force[:20], twist[:20] = 0, 0
    capture = captured([plate], channels_of(plate, force, centre, twist) + np.array([4, -3, -25, 900, 0, 0]))
    loads = loads_of_plates(capture)
    [load] = loads.items
    np.testing.assert_allclose(load.force, force[:, [0, 2, 1]] * [1, 1, -1], atol=0.01)
    np.testing.assert_allclose(load.point[20:], centre[20:, [0, 2, 1]] * [1, 1, -1] / 1000, atol=1e-5)
    assert "reads 25 N while it is empty" in loads.warnings[0]


def test_events_the_mass_and_other_channels(tmp_path):
    stated = {
        "EVENT__TIMES": [[1.0, 2.5], [0.0, 0.25]],
        "EVENT__LABELS": ["Foot Off", "Foot Strike"],
        "EVENT__CONTEXTS": ["Left", "Right"],
        "PROCESSING__Bodymass": 61.5,
        "ANALOG__LABELS": ["soleus"],
        "ANALOG__UNITS": ["V"],
    }
    emg = np.sin(np.arange(SAMPLES))[:, None]
    (tmp_path / "walk.C3D").write_bytes(c3d_bytes(HEAD, ["head"], channels=emg, **stated))
    capture = maegeri.read_c3d(tmp_path / "walk.C3D")
    assert capture.events == [(0.25, "Foot Strike", "Right"), (62.5, "Foot Off", "Left")]
    assert (capture.mass, capture.analogs.labels, capture.analogs.units) == (61.5, ["soleus"], ["V"])
    np.testing.assert_allclose(capture.analogs.values, emg, atol=1e-6)
    assert maegeri.read_forces(tmp_path / "walk.C3D") == []


@needs_public
def test_public_plates_agree_with_ezc3d():
    paths = [PUBLIC / "c3d" / name for name in ("Eb015pi.c3d", "Eb015vr.c3d", "FP_Type3.c3d", "TYPE-4.C3D")]
    for path, theirs in zip([*paths, PIG_WALK], ezc3d_peer.platforms([*paths, PIG_WALK]), strict=True):
        for plate, peer in zip(maegeri.read_forces(path), theirs, strict=True):
            loaded = np.abs(plate.force[:, 2]) > 20
            np.testing.assert_allclose(plate.force, peer["force"], atol=1e-6)
            np.testing.assert_allclose(
                1000 * plate.center_of_pressure[loaded], peer["center_of_pressure"][loaded], atol=1e-6
            )
            np.testing.assert_allclose(1000 * plate.free_moment[loaded, 2], peer["Tz"][loaded, 2], atol=2)
    assert [event.label for event in maegeri.read_c3d(paths[0]).events] == ["RIC", "RHS", "RTO"]
