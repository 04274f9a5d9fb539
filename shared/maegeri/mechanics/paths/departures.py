"""Where an imported path is not the one that OpenSim finds. It works on arrays of poses, not in a kernel."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import listed
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths.ellipsoid import is_ill_defined
from maegeri.mechanics.paths.round import around_cylinder
from maegeri.mechanics.paths.route import Crossing, Route
from maegeri.mechanics.paths.shape import Shape
from maegeri.mechanics.paths.torus import is_ambiguous
from maegeri.mechanics.pose import Pose
from maegeri.model.hill import DeGrooteFregly
from maegeri.model.paths import AnyPath, PointPath, Surface, Wrap

_MOST_POSES = 2000  # of a longer motion, evenly spaced ones are looked at
_NOTICEABLE = 1.0  # degrees beyond a range
_WARNINGS = {
    "cylinder": (
        "A path winds more than half a turn round its cylinder: {}. OpenSim 4.6 can make such a path up "
        "to a whole turn too long. Maegeri does not, so lengths and forces may differ from OpenSim's."
    ),
    "ellipsoid": (
        "A path has no clear way round its ellipsoid: {}. It may jump there, and its length and moment "
        "arms may differ from OpenSim's."
    ),
    "torus": (
        "A path comes near the ring of its torus in more than one place: {}. It may jump there, and its "
        "length and moment arms may differ from OpenSim's."
    ),
}


class Departure(NamedTuple):
    surface: Surface
    poses: NDArray[np.bool_]  # at which it happens


def wrap_warnings(tree: Tree, times: Array, q: Sequence[Array]) -> list[str]:
    """For a motion: the free coordinates `q`, each (rows,) in SI units, at `times`."""
    if not (q and tree.model.surfaces):
        return []
    rows = slice(None, None, math.ceil(len(times) / _MOST_POSES))
    pose = Pose(tree, [values[rows] for values in q])
    found = defaultdict[str, list[str]](list)
    for name, path in tree.model.paths.items():
        for surface, poses in departures(pose, path):
            first = times[rows][poses.argmax()]
            found[surface.shape].append(f"{name} over {surface.name} (first at {first:g} s)")
    return [_WARNINGS[shape].format(listed(places)) for shape, places in found.items()]


def halting_warnings(tree: Tree, q: Sequence[Array]) -> list[str]:
    """For a simulation in which a moving point halts on the path of a De Groote and Fregly muscle."""
    model = tree.model
    if not (model.origin and any(isinstance(muscle, DeGrooteFregly) for muscle in model.muscles)):
        return []
    beyond = set()
    for coordinate in (c for c in model.coordinates if c.range):
        values = np.asarray(tree.coordinates[coordinate.name].value(q)) / tree.si_factors[coordinate.name]
        if np.abs(values - np.clip(values, *coordinate.range or ())).max() > _NOTICEABLE:
            beyond.add(coordinate.name)
    halted = [
        muscle.name
        for muscle in model.muscles
        if isinstance(muscle, DeGrooteFregly)
        and not muscle.rigid_tendon
        and isinstance(muscle.path, PointPath)
        if any(beyond & set(move.inputs) for point in muscle.path.points for move in point.moves)
    ]
    if not halted:
        return []
    return [
        f"The moving points of {listed(halted)} halt where a coordinate leaves its range. OpenSim goes on "
        "stretching such a tendon as if they moved, so its forces differ from then on."
    ]


@np.errstate(all="ignore")  # lines that do not wrap are computed too
def departures(pose: Pose, path: AnyPath) -> Iterator[Departure]:
    """For each wrap that departs from OpenSim's at any of the poses."""
    if not (isinstance(path, PointPath) and path.lines_of_first_pass and path.wraps):
        return
    surfaces = {surface.name: surface for surface in pose.tree.model.surfaces}
    for wrap, crossings in Route(pose, path).crossings.items():
        surface = surfaces[wrap.surface]
        flagged = np.zeros_like(np.asarray(pose.q[0]), np.bool_)
        for crossing in crossings:
            if np.any(taken := np.asarray(crossing.taken) > 0):
                flagged |= taken & (np.asarray(_departs(surface, wrap, crossing)) > 0)
        if flagged.any():
            yield Departure(surface, flagged)


def _departs(surface: Surface, wrap: Wrap, line: Crossing) -> Scalar:
    """Positive where it does."""
    shape = Shape.of(surface)
    one_sided = surface.side != "all"
    if surface.shape == "ellipsoid":
        return is_ill_defined(shape, line.start, line.end, one_sided, wrap.method)
    if surface.shape == "torus":
        return is_ambiguous(shape, line.start, line.end)
    if surface.shape == "sphere" or not one_sided:
        return 0.0
    helix = around_cylinder(shape, line.start, line.end, one_sided, alone=True)
    # Unrolled, the helix is a hypotenuse: arc² = (the way round)² + rise².
    rise = helix.exit.z - helix.entry.z
    half_turn = math.pi * shape.x
    return helix.arc * helix.arc - rise * rise - half_turn * half_turn
