"""Where a motion puts the bodies and markers, and what it does to the muscles' paths."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from maegeri.analysis.moment_arms import moment_arm, unit_motions
from maegeri.analysis.poses import poses_from
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError, MaegeriWarning
from maegeri.formats.models import ModelSource, load_model
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.paths.departures import wrap_warnings
from maegeri.mechanics.pose import Pose
from maegeri.names.files import FileSources
from maegeri.simulation.thinning import MAX_RECORDED_VALUES

_ROWS_AT_ONCE = 2000


def analyze(
    model: ModelSource, motion: str | os.PathLike[str] | Mapping[str, ArrayLike], *, drop: Iterable[str] = ()
) -> Motion:
    """Positions (m), muscle lengths (m) and moment arms (m), with a row for each row of `motion`.

        analyze("arm26.osim", {"time": [0, 1], "r_elbow_flex": [0, 90]})["BIClong/length"]

    `motion` is a table's file, its columns in degrees and metres, or a result or a fit.
    """
    tree = Tree(loaded := load_model(model, drop=drop))
    loaded.require_support("pose", "paths")
    table = FileSources(Path()).table_of(motion, "motion")
    paths = len(loaded.paths)
    if (
        len(table.times) * (paths * (1 + len(tree.free)) + 3 * len(loaded.bodies + loaded.markers))
        > MAX_RECORDED_VALUES
    ):
        raise InputError(
            f"The analysis would pass the limit of {MAX_RECORDED_VALUES:,} values. Use fewer rows."
        )

    q, doubts = poses_from(table, tree)
    for caution in [*doubts, *loaded.notes_on("pose", "paths"), *wrap_warnings(tree, table.times, q)]:
        warnings.warn(caution, MaegeriWarning, stacklevel=2)
    channels: dict[str, Array] = defaultdict(lambda: np.empty(len(table.times)), time=table.times)
    for start in range(0, len(table.times), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        pose = Pose(tree, [values[rows] for values in q])
        for name, values in _measured(pose, len(table.times[rows])).items():
            channels[name][rows] = np.asarray(values)
    return Motion(channels, [], "completed")


@np.errstate(all="ignore")  # a formula may be undefined, of which the user is warned
def _measured(pose: Pose, rows: int) -> dict[str, Scalar]:
    model = pose.tree.model
    points = {f"body/{body.name}": pose.body(body.name).origin for body in model.bodies}
    points |= {f"marker/{name}": position for name, position in pose.markers().items()}
    channels = {
        f"{name}/{axis}": value
        for name, point in points.items()
        for axis, value in zip("xyz", point, strict=True)
    }
    motions = unit_motions(pose, rows)
    for name, path in model.paths.items():
        line = measure_path(pose, path)
        channels[f"{name}/length"] = line.length
        for coordinate, motion in motions.items():
            channels[f"{name}/moment_arm/{coordinate}"] = moment_arm(line.slopes, motion)
    return channels
