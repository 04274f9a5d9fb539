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
from maegeri.jobs.sources import FileSources
from maegeri.physics.kinematics import Tree
from maegeri.physics.paths import measure_path
from maegeri.physics.pose import Pose
from maegeri.physics.recording import MAX_RECORDED_VALUES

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
    given = {
        name: np.broadcast_to(values, table.times.shape)
        for name, values in coordinates_from(table, loaded).items()
    }
    paths = len(loaded.muscles) + len(loaded.idle_paths)
    if (
        len(table.times) * (paths * (1 + len(tree.free)) + 3 * len(loaded.bodies + loaded.markers))
        > MAX_RECORDED_VALUES
    ):
        raise InputError(
            f"The analysis would pass the limit of {MAX_RECORDED_VALUES:,} values. Use fewer rows."
        )

    q = [given.get(c.name, np.full(len(table.times), c.default)) * tree.si_factors[c.name] for c in tree.free]
    for caution in _cautions(tree, q, given):
        warnings.warn(f"{table.source} {caution}", MaegeriWarning, stacklevel=2)
    channels: dict[str, Array] = defaultdict(lambda: np.empty(len(table.times)), time=table.times)
    for start in range(0, len(table.times), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for name, values in _measured(Pose(tree, [values[rows] for values in q])).items():
            channels[name][rows] = np.asarray(values)
    return Motion(channels, [], "completed")


def _measured(pose: Pose) -> dict[str, Scalar]:
    tree, model = pose.tree, pose.tree.model
    placed = tree.body_placements(pose.q)
    points = {f"body/{body.name}": placed[body.name].origin for body in model.bodies}
    points |= {f"marker/{name}": position for name, position in tree.marker_positions(pose.q).items()}
    channels = {
        f"{name}/{axis}": value
        for name, point in points.items()
        for axis, value in zip("xyz", point, strict=True)
    }
    places = {coordinate.name: index for index, coordinate in enumerate(tree.free)}
    for name, path in model.paths.items():
        channels[f"{name}/length"], slopes = measure_path(pose, path)
        for coordinate in filter(places.__contains__, model.coordinate_names):
            channels[f"{name}/moment_arm/{coordinate}"] = -slopes.get(places[coordinate], 0.0)
    return channels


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
