"""Where a motion puts the bodies and markers, and what it does to the muscles' paths."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError, MaegeriWarning
from maegeri.formats.coordinates import coordinates_from
from maegeri.formats.excitations import table_of_columns
from maegeri.formats.models import ModelSource, load_model
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree, angular_velocity_rows
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.paths.departures import wrap_warnings
from maegeri.mechanics.pose import Pose, Slopes
from maegeri.names.files import FileSources
from maegeri.simulation.thinning import MAX_RECORDED_VALUES

_ROWS_AT_ONCE = 2000
_NOTICEABLE = 1e-3  # degrees or metres


def analyze(
    model: ModelSource, motion: str | os.PathLike[str] | Mapping[str, ArrayLike], *, drop: Iterable[str] = ()
) -> Motion:
    """Positions (m), muscle lengths (m) and moment arms (m), with a row for each row of `motion`.

        analyze("arm26.osim", {"time": [0, 1], "r_elbow_flex": [0, 90]})["BIClong/length"]

    `motion` is a table's file, or its columns in degrees and metres.
    """
    tree = Tree(loaded := load_model(model, drop=drop))
    loaded.require_support("pose", "paths")
    if isinstance(motion, Mapping):
        table = table_of_columns(motion, "motion")
    else:
        table = FileSources(Path()).table(os.fspath(motion))
    columns, doubts = coordinates_from(table, loaded)
    given = {name: np.broadcast_to(values, table.times.shape) for name, values in columns.items()}
    paths = len(loaded.muscles) + len(loaded.idle_paths)
    if (
        len(table.times) * (paths * (1 + len(tree.free)) + 3 * len(loaded.bodies + loaded.markers))
        > MAX_RECORDED_VALUES
    ):
        raise InputError(
            f"The analysis would pass the limit of {MAX_RECORDED_VALUES:,} values. Use fewer rows."
        )

    q = [given.get(c.name, np.full(len(table.times), c.default)) * tree.si_factors[c.name] for c in tree.free]
    doubts += [f"{table.source} {text}" for text in _cautions(tree, q, given)]
    for caution in [*doubts, *loaded.notes_on("pose", "paths"), *wrap_warnings(tree, table.times, q)]:
        warnings.warn(caution, MaegeriWarning, stacklevel=2)
    channels: dict[str, Array] = defaultdict(lambda: np.empty(len(table.times)), time=table.times)
    for start in range(0, len(table.times), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for name, values in _measured(Pose(tree, [values[rows] for values in q])).items():
            channels[name][rows] = np.asarray(values)
    return Motion(channels, [], "completed")


def _measured(pose: Pose) -> dict[str, Scalar]:
    tree, model = pose.tree, pose.tree.model
    points = {f"body/{body.name}": pose.body(body.name).origin for body in model.bodies}
    points |= {f"marker/{name}": position for name, position in pose.markers().items()}
    channels = {
        f"{name}/{axis}": value
        for name, point in points.items()
        for axis, value in zip("xyz", point, strict=True)
    }
    places = {coordinate.name: index for index, coordinate in enumerate(tree.free)}
    ball_rates = _ball_rates(pose, places)
    for name, path in model.paths.items():
        line = measure_path(pose, path)
        channels[f"{name}/length"] = line.length
        for coordinate in filter(places.__contains__, model.coordinate_names):
            along = ball_rates.get(coordinate, {places[coordinate]: 1.0})
            arm = sum(-line.slopes.get(index, 0.0) * rate for index, rate in along.items())
            channels[f"{name}/moment_arm/{coordinate}"] = arm
    return channels


def _ball_rates(pose: Pose, places: dict[str, int]) -> dict[str, Slopes]:
    """For each free angle of a ball joint, the angles' rates at unit angular velocity about its axis.

    Where an angle is locked, the joint turns as nearly about that axis as it can, as in OpenSim.
    """
    tree, rates = pose.tree, {}
    for ball in tree.balls:
        free = [place for place, angle in enumerate(ball) if angle in places]
        first, second, _ = (tree.coordinates[angle].value(pose.q) for angle in ball)
        entries = [
            np.broadcast_to(np.asarray(x), np.asarray(pose.q[0]).shape)
            for row in angular_velocity_rows(first, second)
            for x in row
        ]
        matrix = np.stack(entries, axis=-1).reshape(-1, 3, 3)[..., free]  # (rows, axes, free angles)
        inverse = np.linalg.pinv(matrix)
        for axis in free:
            nearest = inverse[..., axis]
            nearest = nearest / np.maximum((matrix[:, axis] * nearest).sum(axis=1, keepdims=True), 1e-12)
            rates[ball[axis]] = {
                places[ball[place]]: column for place, column in zip(free, nearest.T, strict=True)
            }
    return rates


def _cautions(tree: Tree, q: list[Array], given: dict[str, Array]) -> list[str]:
    overruled, outside = [], []
    for coordinate in (c for c in tree.model.coordinates if c.name in given):
        values, (low, high) = given[coordinate.name], coordinate.range or (-np.inf, np.inf)
        used = tree.coordinates[coordinate.name].value(q) / tree.si_factors[coordinate.name]
        if np.abs(values - np.asarray(used)).max() > 100 * _NOTICEABLE:
            overruled.append(coordinate.name)
        elif (
            coordinate.clamped and not low - _NOTICEABLE <= values.min() <= values.max() <= high + _NOTICEABLE
        ):
            outside.append(coordinate.name)
    findings = {
        "has no column for {}, which keep their defaults.": [
            c.name for c in tree.free if c.name not in given
        ],
        "moves {}, which the model locks or couples; the model's values are used.": overruled,
        "takes {} beyond their clamped ranges; its values are used as they are.": outside,
    }
    return [text.format(", ".join(names)) for text, names in findings.items() if names]
