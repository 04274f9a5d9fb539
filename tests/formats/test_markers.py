"""C3D, TRC and CSV files of markers, as they really come."""

import json
import struct

import c3d
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.formats.markers import read_trial
from maegeri.formats.markers.text import marker_table_text, trc_text
from maegeri.formats.markers.trial import Trial
from tests.support import ezc3d_peer
from tests.support.commands import maegeri as command
from tests.support.public import PUBLIC, needs_public
from tests.support.samples import FAULTS

LABELS = ["LASI", "R Knee", "LASI", "=1+1"]
POINTS = np.random.default_rng(0).integers(-9000, 9000, (60, 4, 3)) / 4  # mm
POINTS[3:7, 1] = POINTS[0, 0] = POINTS[-1, 3] = np.nan


def c3d_bytes(
    points=POINTS, labels=LABELS, processor="intel", integer=False, units="mm", header=None, **stated
):
    """With two analog channels. `header` and `stated` replace words and POINT parameters."""
    order, (frames, count, _) = ">" if processor == "mips" else "<", points.shape

    def floats(values):
        packed = (np.asarray(values, float) * (4 if processor == "dec" else 1)).astype(f"{order}f4").tobytes()
        return np.frombuffer(packed, "u2").reshape(-1, 2)[:, :: -1 if processor == "dec" else 1].tobytes()

    def record(group, name, body):
        return (
            struct.pack("bb", len(name), group)
            + name.encode()
            + struct.pack(f"{order}H", len(body) + 3)
            + body
            + b"\0"
        )

    def parameter(name, value):
        if isinstance(value, list):
            return record(
                1, name, bytes([255, 2, 12, len(value)]) + "".join(text.ljust(12) for text in value).encode()
            )
        return record(
            1,
            name,
            b"\4\0" + floats([value])
            if isinstance(value, float)
            else b"\2\0" + struct.pack(f"{order}H", value),
        )

    scale = 0.25 if integer else -1.0
    values = {
        "USED": count,
        "FRAMES": min(frames, 65535),
        "SCALE": scale,
        "RATE": 100.0,
        "DATA_START": 12,
        "UNITS": [units],
    }
    values |= {f"LABELS{k // 255 + 1 if k else ''}": labels[k : k + 255] for k in range(0, len(labels), 255)}
    section = bytes([1, 80, 10, {"intel": 84, "dec": 85, "mips": 86}[processor]]) + record(-1, "POINT", b"")
    section += b"".join(
        parameter(name, value) for name, value in (values | stated).items() if value is not None
    )
    words = {"points": count, "analog": 6, "first": 1, "last": min(frames, 65535), "start": 12} | (
        header or {}
    )
    head = bytes([2, 80]) + struct.pack(f"{order}5H", *list(words.values())[:4], 0) + floats([scale])
    head += struct.pack(f"{order}2H", words["start"], 3) + floats([100])
    samples = np.dstack(
        [np.nan_to_num(points, nan=7) / abs(scale), np.where(np.isnan(points[..., :1]), -1, 300)]
    )
    rows = np.hstack([samples.reshape(frames, -1), np.full((frames, 6), 11)])
    data = rows.astype(f"{order}i2").tobytes() if integer else floats(rows.ravel())
    return head.ljust(512, b"\0") + section.ljust(5120, b"\0") + data + bytes(-len(data) % 512)


def assert_is(trial, points=POINTS, labels=LABELS):
    assert trial.labels == labels
    np.testing.assert_allclose(trial.positions, points / 1000, atol=1e-9)
    np.testing.assert_allclose(trial.times, np.arange(len(points)) / 100, atol=1e-9)


@needs_public
def test_public_files():
    for name, facts in json.loads((PUBLIC / "ref_files.json").read_text()).items():
        trial, per_metre = maegeri.read_markers(PUBLIC / name), {"mm": 1000, "m": 1}[facts["units"]]
        assert (trial.labels, len(trial.times)) == (facts["labels"], facts["frames"])
        assert trial.rate == pytest.approx(facts["rate"], rel=1e-3)
        assert np.isnan(trial.positions).all(axis=2).sum(axis=0).tolist() == facts["missing_per_marker"]
        np.testing.assert_allclose(
            per_metre * np.nanmean(trial.positions, axis=(0, 1)), facts["mean_xyz"], rtol=1e-6
        )
        for frame, marker, *point in facts["samples"]:
            np.testing.assert_allclose(per_metre * trial.positions[frame, marker], point, rtol=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize("processor", ["intel", "dec", "mips"])
def test_every_processor_and_format_agrees_with_the_c3d_package(tmp_path, monkeypatch, processor, integer):
    (path := tmp_path / "trial.C3D").write_bytes(c3d_bytes(processor=processor, integer=integer))
    assert_is(trial := maegeri.read_markers(path))
    assert trial.warnings == []
    # That package insists on more parameters than the file has, and needs none of them for the points.
    monkeypatch.setattr(c3d.Reader, "_check_metadata", lambda _: None)
    monkeypatch.setattr(c3d.Reader, "analog_used", 2)
    monkeypatch.setattr(c3d.Reader, "analog_per_frame", 3)
    with path.open("rb") as file:
        theirs = np.array(
            [points.copy() for _, points, _ in c3d.Reader(file).read_frames(analog_transform=False)]
        )
    seen = theirs[..., 3] >= 0
    np.testing.assert_array_equal(seen, ~np.isnan(trial.positions[..., 0]))
    np.testing.assert_allclose(theirs[seen][:, :3] / 1000, trial.positions[seen], atol=1e-6)


def test_more_than_255_points_as_ezc3d_writes_them(tmp_path):
    points, labels = (
        np.random.default_rng(1).integers(1, 2000, (5, 300, 3)) / 2,
        [f"M{k}" for k in range(300)],
    )
    path = tmp_path / "many.c3d"
    ezc3d_peer.write(path, points, labels, rate=100, unit="cm")
    assert_is(maegeri.read_markers(path), 10 * points, labels)


@pytest.mark.parametrize(
    ("wrong", "warning"),
    [
        ({"header": {"last": 900}}, "does not fit its length"),
        ({"header": {"last": 20}}, "does not fit its length"),
        ({"header": {"points": 9}}, "does not fit its length"),
        ({"header": {"start": 0}}, None),
        ({"FRAMES": 5000, "USED": 2, "DATA_START": 0}, None),
        ({"FRAMES": None, "USED": None, "SCALE": None, "RATE": None}, None),
        ({"units": ""}, "millimetres are assumed"),
        ({"units": "Millimeters"}, None),
    ],
    ids=str,
)
def test_a_c3d_file_that_misstates_something(wrong, warning):
    assert_is(trial := read_trial(c3d_bytes(**wrong), "a.c3d"))
    assert [warning in text for text in trial.warnings] == [True] * bool(warning)


def test_more_frames_than_a_word_can_count():
    points = np.random.default_rng(2).integers(1, 900, (70_016, 1, 3)) / 4
    assert_is(
        read_trial(c3d_bytes(points, ["A"], integer=True, LONG_FRAMES=70_016.0), "a.c3d"), points, ["A"]
    )


TRC = trc_text(Trial(LABELS, np.arange(60) / 100, POINTS / 1000))


def by_row(change):
    return lambda text: "\n".join(
        change(line) if line[:1].isdigit() and "mm" not in line else line for line in text.split("\n")
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\t\t\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: text.replace("NaN", ""),
        lambda text: text.replace("NaN", "0.00000"),
        by_row(lambda line: line.replace("NaN", "").rstrip("\t") + "\n"),
        by_row(lambda line: line + "\t1\t2\t3"),
        by_row(lambda line: line.replace("\t", "  ")),
        lambda text: text.replace("\t60\t4\t", "\t75\t2\t").replace("X1\t", "X5\t"),
        lambda text: text.replace("\t\t\t", "\t"),
        lambda text: text.replace("\tmm\t", "\t\t"),
        lambda text: text.replace("Frame#\tTime", "frame #\tTIME"),
        lambda text: "Walking, subject 3\n" + text.split("\n", 3)[3].replace("\n\n", "\n"),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\t", ","),
        by_row(lambda line: "\t".join(["1", "0.0", *line.split("\t")[2:]])),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_trc_file_however_it_was_saved(saved, encoding):
    assert_is(read_trial(saved(TRC).encode(encoding), "a.TRC"))


@pytest.mark.parametrize(("write", "name"), [(trc_text, "a.trc"), (marker_table_text, "a.csv")])
def test_what_is_written_reads_back(write, name):
    assert_is(trial := read_trial(write(read_trial(c3d_bytes(), "a.c3d")).encode(), name))
    assert trial.warnings == []


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.c3d", "not a C3D file"),
        (TRC.encode(), "a.c3d", "not a C3D file"),
        (c3d_bytes()[:300], "a.c3d", "cut short after 300 bytes"),
        (c3d_bytes()[:2000], "a.c3d", "cut short or corrupt"),
        (c3d_bytes()[:8192], "a.c3d", "should hold 60 frames, but ends after 29"),
        (c3d_bytes().replace(bytes([10, 84]), bytes([10, 7]), 1), "a.c3d", "processor type is 7"),
        (c3d_bytes(POINTS * np.nan), "a.c3d", "Every marker is missing"),
        (c3d_bytes(units="volts"), "a.c3d", "'volts' is not a length"),
        (b"", "a.trc", "no line starts with Frame#"),
        (c3d_bytes(), "a.trc", "no line starts with Frame#"),
        (TRC[: TRC.index("\n1\t")].encode(), "a.trc", "no marker data"),
        (TRC[: TRC.index("\n31\t") + 30].encode(), "a.trc", "cut short in the middle of line 37"),
        (TRC.replace("\n9\t0.08\t", "\n9\t0.08\tx").encode(), "a.trc", "line 15 has 'x"),
        (TRC.replace("\n9\t0.08\t", "\n?!\t").encode(), "a.trc", "line 15 should be a frame"),
        (TRC.encode(), "a.bvh", "Unknown extension"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_the_cause(content, name, message):
    with pytest.raises(maegeri.InputError, match=f"^{name}: .*{message}"):
        read_trial(content, name)


@given(st.sampled_from([c3d_bytes(), c3d_bytes(processor="dec", integer=True), TRC.encode()]), st.randoms())
def test_no_damage_gives_a_crash_or_an_empty_trial(content, random):
    for _ in range(20):
        damaged = bytearray(content[: random.choice([len(content), random.randrange(len(content))]) + 1])
        for _ in range(random.randrange(6)):
            damaged[random.choice([random.randrange(24), random.randrange(512, 700)]) % len(damaged)] = (
                random.randrange(256)
            )
        try:
            trial = read_trial(bytes(damaged), "a.trc" if content.startswith(b"Path") else "a.c3d")
        except maegeri.InputError:
            continue
        assert trial.positions.shape == (len(trial.times), len(trial.labels), 3)
        assert np.isfinite(trial.positions).any()


def test_doubled_tabs_in_a_header():
    content = (FAULTS / "doubled_tabs.trc").read_bytes()
    in_both_rows = content.replace(b"DataRate\tCameraRate\t", b"DataRate\t\t\tCameraRate\t").replace(
        b"mm", b"cm"
    )
    for text, metres in ((content, 0.001), (in_both_rows, 0.01)):
        trial = read_trial(text, "a.trc")
        assert trial.warnings == []
        np.testing.assert_allclose(trial.positions[:, 0], metres * np.array([[100, 900, 30], [101, 900, 30]]))


def test_computed_points_are_kept_and_told_apart_but_not_converted(tmp_path):
    with pytest.warns(maegeri.MaegeriWarning, match="not markers: KneeAngles"):
        trial = maegeri.read_markers(FAULTS / "angles_among_points.c3d")
    assert (trial.labels[1], trial.kinds) == ("KneeAngles", ["marker", "angle"])
    labels = ["LASI", "LGRF", "LKneeMoment", "LKneePower"]
    lists = {"FORCES": ["LGRF"], "MOMENTS": ["LKNEEMOMENT", "Absent"], "POWERS": ["LKneePower"]}
    (made := tmp_path / "made.c3d").write_bytes(c3d_bytes(labels=labels, **lists))
    assert read_trial(made.read_bytes(), made.name).kinds == ["marker", "force", "moment", "power"]
    for path, marker in ((FAULTS / "angles_among_points.c3d", trial.labels[0]), (made, "LASI")):
        assert "Left out the points" in command("convert", path, tmp_path / "out.trc").stderr
        assert maegeri.read_markers(tmp_path / "out.trc").labels == [marker]


@needs_public
def test_the_outputs_of_plug_in_gait_are_no_markers():
    path = PUBLIC / "c3d" / "PiG_Motion-FlatFoot-Full.c3d"
    trial, lists = read_trial(path.read_bytes(), path.name), ezc3d_peer.point_parameters(path)
    for kind in ("angle", "force", "moment", "power"):
        ours = {label for label, own in zip(trial.labels, trial.kinds, strict=True) if own == kind}
        assert ours == set(lists[f"{kind.upper()}S"]) != set()


def test_a_recording_that_is_cropped_beyond_the_headers_counter():
    content = (FAULTS / "cropped_late.c3d").read_bytes()
    late = c3d_bytes(header={"first": 65_530, "last": 65_535})
    for whole, frames, first in ((content, 1001, 65_000), (late, 60, 65_530)):
        trial = read_trial(whole, "a.c3d")
        assert (len(trial.times), trial.times[0] * trial.rate) == (frames, pytest.approx(first - 1))
        assert len(read_trial(whole + bytes([1]) * 50_000, "a.c3d").times) == frames
        with pytest.raises(maegeri.InputError, match="cut short"):
            read_trial(whole[: -len(whole) // 4], "a.c3d")


def test_without_any_count_the_padding_is_no_frame():
    uncounted = c3d_bytes(header={"first": 65_530, "last": 65_535}, FRAMES=65_535)
    assert len(read_trial(uncounted, "a.c3d").times) == 60
