"""The poses that a table of coordinates gives a model, and what its user should hear of them."""

from collections.abc import Collection

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import listed
from maegeri.formats.coordinates import coordinates_from
from maegeri.formats.table import Table
from maegeri.mechanics.closing import CLOSED, gaps_at, mobilities, opening_in_words, tracked_poses, widest
from maegeri.mechanics.constraints import flat
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.undefined import undefined_formulas

_NOTICEABLE, _OVERRULED = 1e-3, 0.1  # degrees or metres


def poses_from(table: Table, tree: Tree) -> tuple[list[Array], list[str]]:
    """The free coordinates, each (rows,) in radians or metres, and warnings."""
    columns, doubts = coordinates_from(table, tree.model)
    given = {name: np.broadcast_to(values, table.times.shape) for name, values in columns.items()}
    q = [given.get(c.name, np.full(len(table.times), c.default)) * tree.si_factors[c.name] for c in tree.free]
    cautions = _cautions(tree, q, given)
    q, of_loops = _with_loops_closed(tree, q, given)
    return q, [*doubts, *(f"{table.source} {text}" for text in [*of_loops, *cautions])]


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
    gaps = flat(gaps_at(Pose.default(tree))) if tree.model.constraints else []
    in_loops = {j for gap in gaps for j in gap.line.slopes}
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
