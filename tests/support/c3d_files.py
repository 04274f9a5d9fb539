"""C3D files with force plates, written byte by byte, and what each type of plate would read."""

import struct
from typing import NamedTuple

import numpy as np

RATE, SAMPLES_PER_FRAME = 100, 5


class Plate(NamedTuple):
    """Lengths are in millimetres. `origin` is as a C3D file has it."""

    type: int
    corners: np.ndarray
    origin: tuple = (3.0, -2.0, -40.0)
    matrix: np.ndarray = np.eye(6)


def corners_of(middle, length, width, turn=0.0):
    """Of a level plate in a lab whose z is up, turned by `turn` radians. The plate's own z points down."""
    x, y = np.array([[np.cos(turn), np.sin(turn), 0], [np.sin(turn), -np.cos(turn), 0]])
    return np.array(
        [middle + (a * length * x + b * width * y) / 2 for a, b in [(1, 1), (-1, 1), (-1, -1), (1, -1)]]
    )


def channels_of(plate, force, centre, twist):
    """(samples, channels) in N and N mm, of a force on the subject at `centre` with a free moment."""
    x, y = plate.corners[0] - plate.corners[1], plate.corners[0] - plate.corners[3]
    axes = np.array([x, y, np.cross(x, y)])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    f, p = force @ axes.T, (centre - plate.corners.mean(axis=0)) @ axes.T
    torque = np.outer(twist, [0, 0, 1]) @ axes.T
    if plate.type == 1:
        return np.column_stack([f, p[:, :2], torque[:, 2]])
    if plate.type != 3:
        wrench = np.hstack([f, np.cross(p + plate.origin, f) + torque])
        return wrench @ np.linalg.inv(plate.matrix).T
    # The four sensors' forces that add up to this wrench, each with its own lever.
    a, b, z = plate.origin
    sensors = [(a, b, 0), (-a, b, 0), (-a, -b, 0), (a, -b, 0)]
    channels = [
        ((0, 1), 0),
        ((2, 3), 0),
        ((0, 3), 1),
        ((1, 2), 1),
        ((0,), 2),
        ((1,), 2),
        ((2,), 2),
        ((3,), 2),
    ]
    levers = [np.mean([sensors[k] for k in own], axis=0) for own, _ in channels]
    units = [np.eye(3)[axis] for _, axis in channels]
    effects = np.hstack([units, np.cross(levers, units)])
    return np.hstack([f, np.cross(p + np.array([0, 0, z]), f) + torque]) @ np.linalg.pinv(effects)


def c3d_bytes(points, labels, plates=(), channels=None, integer=False, first=1, **parameters):
    """`points` (frames, labels, 3) are in mm. A parameter `GROUP__NAME` adds to or overrules ours."""
    channels = np.zeros((len(points) * SAMPLES_PER_FRAME, 0)) if channels is None else channels
    count = channels.shape[1]
    scales = np.maximum(np.abs(channels).max(axis=0, initial=0), 1) / 30_000 * (-1) ** np.arange(count)
    offsets = 7 - 5 * np.arange(count)
    sizes = [8 if plate.type == 3 else 6 for plate in plates]
    numbers = [
        [sum(sizes[:k]) + 1 + j if j < size else 0 for j in range(max(sizes))] for k, size in enumerate(sizes)
    ]
    point_scale = 0.25 if integer else -1.0
    values = {
        "POINT__USED": len(labels),
        "POINT__SCALE": point_scale,
        "POINT__RATE": float(RATE),
        "POINT__UNITS": ["mm"],
        "POINT__LABELS": labels,
        "ANALOG__USED": count,
        "ANALOG__GEN_SCALE": 0.5,
        "ANALOG__SCALE": 2 * scales,
        "ANALOG__OFFSET": offsets,
        "FORCE_PLATFORM__USED": len(plates),
        "FORCE_PLATFORM__TYPE": [plate.type for plate in plates],
        "FORCE_PLATFORM__CORNERS": [plate.corners for plate in plates],
        "FORCE_PLATFORM__ORIGIN": [plate.origin for plate in plates],
        "FORCE_PLATFORM__CHANNEL": numbers,
        "FORCE_PLATFORM__CAL_MATRIX": [plate.matrix.T for plate in plates],
    } | parameters
    section = _parameter_section(values)
    start = 2 + len(section) // 512

    words = (channels / scales + offsets).reshape(len(points), SAMPLES_PER_FRAME * count)
    residuals = np.where(np.isnan(points[..., :1]), -1, 1)
    of_points = np.dstack([np.nan_to_num(points) / abs(point_scale), residuals]).reshape(len(points), -1)
    rows = np.hstack([of_points, words])
    data = (rows.round().astype("<i2") if integer else rows.astype("<f4")).tobytes()
    frames = first, first + len(points) - 1
    head = struct.pack(
        "<2B5Hf2Hf",
        2,
        80,
        len(labels),
        words.shape[1],
        *frames,
        0,
        point_scale,
        start,
        SAMPLES_PER_FRAME,
        RATE,
    )
    return head.ljust(512, b"\0") + section + data + bytes(-len(data) % 512)


def _parameter_section(values):
    groups = list(dict.fromkeys(key.split("__")[0] for key in values))
    records = [_record(-number, group, b"") for number, group in enumerate(groups, start=1)]
    for key, value in values.items():
        group, name = key.split("__")
        records.append(_record(groups.index(group) + 1, name, _typed(np.asarray(value))))
    body = b"".join(records)
    blocks = len(body) // 512 + 2
    return (bytes([1, 80, blocks, 84]) + body).ljust(512 * blocks, b"\0")


def _record(group, name, body):
    return (
        struct.pack("bb", len(name), group) + name.encode() + struct.pack("<H", len(body) + 3) + body + b"\0"
    )


def _typed(array):
    """A C3D file lists the dimensions with the fastest first."""
    shape = array.shape[::-1]
    if array.dtype.kind == "U":
        return bytes([255, 2, 16, len(array)]) + "".join(text.ljust(16) for text in array).encode()
    is_whole = array.dtype.kind == "i"
    return (
        bytes([2 if is_whole else 4, len(shape), *shape])
        + array.astype("<i2" if is_whole else "<f4").tobytes()
    )
