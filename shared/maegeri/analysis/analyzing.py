"""Where a motion puts the bodies and markers, and what it does to the muscles' paths."""

import os
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from maegeri.analysis.moment_arms import moment_arm, unit_motions
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError, MaegeriWarning, listed
from maegeri.formats.coordinates import coordinates_from
from maegeri.formats.models import ModelSource, load_model
from maegeri.formats.motion import Motion
from maegeri.mechanics.closing import CLOSED, gaps_at, mobilities, opening_in_words, tracked_poses, widest
from maegeri.mechanics.constraints import flat
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.paths.departures import wrap_warnings
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.undefined import undefined_formulas
from maegeri.names.files import FileSources
from maegeri.simulation.thinning import MAX_RECORDED_VALUES

_ROWS_AT_ONCE = 2000
_NOTICEABLE, _OVERRULED = 1e-3, 0.1  # degrees or metres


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
    columns, doubts = coordinates_from(table, loaded)
    given = {name: np.broadcast_to(values, table.times.shape) for name, values in columns.items()}
    paths = len(loaded.paths)
    if (
        len(table.times) * (paths * (1 + len(tree.free)) + 3 * len(loaded.bodies + loaded.markers))
        > MAX_RECORDED_VALUES
    ):
        raise InputError(
            f"The analysis would pass the limit of {MAX_RECORDED_VALUES:,} values. Use fewer rows."
        )

    q = [given.get(c.name, np.full(len(table.times), c.default)) * tree.si_factors[c.name] for c in tree.free]
    cautions = _cautions(tree, q, given)
    q, of_loops = _with_loops_closed(tree, q, given)
    doubts += [f"{table.source} {text}" for text in [*of_loops, *cautions]]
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


def _with_loops_closed(tree: Tree, q: list[Array], given: Collection[str]) -> tuple[list[Array], list[str]]:
    """And what there is to say of that."""
    if not (tree.model.constraints and q):
        return q, []
    closed = tracked_poses(tree, np.array(q), mobilities(tree, given))
    changed = [
        c.name
        for c, old, new in zip(tree.free, q, closed, strict=True)
        if c.name in given and np.abs(new - old).max() / tree.si_factors[c.name] > _OVERRULED
    ]
    cautions = []
    if widest(tree, closed).max() > CLOSED:
        cautions.append(
            f"has poses in which the model's loops cannot close: {opening_in_words(tree, closed)}."
        )
    if changed:
        cautions.append(f"leaves the model's loops open, so {listed(changed)} are changed to close them.")
    return list(closed), cautions


def _cautions(tree: Tree, q: list[Array], given: dict[str, Array]) -> list[str]:
    overruled, outside = [], []
    for coordinate in (c for c in tree.model.coordinates if c.name in given):
        values, (low, high) = given[coordinate.name], coordinate.range or (-np.inf, np.inf)
        used = tree.coordinates[coordinate.name].value(q) / tree.si_factors[coordinate.name]
        if np.abs(values - np.asarray(used)).max() > _OVERRULED:
            overruled.append(coordinate.name)
        elif (
            coordinate.clamped and not low - _NOTICEABLE <= values.min() <= values.max() <= high + _NOTICEABLE
        ):
            outside.append(coordinate.name)
    in_loops = {j for gap in flat(gaps_at(Pose.default(tree))) for j in gap.line.slopes}
    missing = {j: c.name for j, c in enumerate(tree.free) if c.name not in given}
    findings = {
        "has no column for {}, which keep their defaults.": [
            n for j, n in missing.items() if j not in in_loops
        ],
        "has no column for {}, which move as little as closes the model's loops.": [
            name for j, name in missing.items() if j in in_loops
        ],
        "moves {}, which the model locks or couples; the model's values are used.": overruled,
        "takes {} beyond their clamped ranges; its values are used as they are.": outside,
    }
    findings["has poses at which the formulas of {} are undefined."] = undefined_formulas(tree, q)
    return [text.format(", ".join(names)) for text, names in findings.items() if names]
