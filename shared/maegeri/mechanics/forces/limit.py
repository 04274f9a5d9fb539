"""OpenSim's force at the limits of a coordinate, in SI units."""

from collections.abc import Sequence

from maegeri.compiler.functions import absolute, clamp, maximum
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.loads import Loads
from maegeri.mechanics.pose import Pose, Slopes, rate_of
from maegeri.model.forces import Limit
from maegeri.simulation.grid import Grid


def add_limit(loads: Loads, grid: Grid, pose: Pose, speeds: Sequence[Scalar], limit: Limit) -> Slopes:
    """Adds the limit's force to `loads`, and returns its moment about each free coordinate."""
    coordinate, unit = pose.tree.coordinates[limit.coordinate], pose.tree.si_factors[limit.coordinate]
    value, transition = coordinate.value(pose.q), limit.transition * unit
    slopes = pose.tree.force_slopes(limit.coordinate, pose.q)
    speed = rate_of(slopes, speeds)
    # A damper that sets in within a step acts for only that part of it.
    per_width = 1.0 / maximum(2.0 * grid.around * absolute(speed), transition)
    force: Scalar = 0.0
    damping: Scalar = 0.0
    for outward, end, stiffness in zip((-1.0, 1.0), limit.range, limit.stiffness, strict=True):
        beyond = outward * (value - end * unit)
        force = force - outward * stiffness / unit * _smooth_step(beyond / transition) * beyond
        damping = damping + limit.damping / unit * _smooth_step(0.5 + (beyond - transition / 2) * per_width)
    force = force - damping * speed
    loads.add(slopes, force, damping)
    return {index: slope * force for index, slope in slopes.items()}


def _smooth_step(x: Scalar) -> Scalar:
    x = clamp(x, 0.0, 1.0)
    return x * x * x * (10.0 + x * (6.0 * x - 15.0))
