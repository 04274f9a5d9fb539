"""Setting a body down on the floor, so that the floor bears its weight. SI units."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, cast

from maegeri.compiler.functions import maximum, power, sqrt
from maegeri.compiler.trace import Scalar
from maegeri.errors import InputError
from maegeri.mechanics.forces.contact import Touch, hertz_factor
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.whole_body import soles, weight_of

_NEWTON_STEPS = 6  # from a start at which the deepest contact alone would bear the weight
_UPRIGHT = 0.5  # metres of rise per metre of a coordinate, below which it runs rather along the floor


class _Spring(NamedTuple):
    """It pushes with `hertz` · depth^1.5."""

    hertz: Scalar
    depth: Scalar


def height_coordinate(tree: Tree) -> str:
    """The coordinate that lifts every contact off the floor. The model's numbers must not be traced."""
    pose = Pose.default(tree)
    touches = [Touch(pose, sole) for sole in soles(tree.model)]
    if not touches:
        raise InputError("The model has no contact with the floor.")
    rises = [touch.line(touch.normal).slopes for touch in touches]
    angles = tree.model.angles()
    for index, coordinate in enumerate(tree.free):
        lifts_all = all(abs(cast(float, rise.get(index, 0.0))) > _UPRIGHT for rise in rises)
        if lifts_all and coordinate.name not in angles and not coordinate.prescribed:
            return coordinate.name
    raise InputError("No free coordinate of the model lifts it off the floor.")


def set_on_floor(tree: Tree, q: Sequence[Scalar], height: str) -> list[Scalar]:
    """`q`, with the coordinate `height` where the contacts bear the body's weight at rest."""
    pose = Pose(tree, q)
    touches = [Touch(pose, sole) for sole in soles(tree.model)]
    springs = [_Spring(hertz_factor(touch.contact), touch.depth) for touch in touches]
    [index] = tree.coordinates[height].indices
    rise_per_unit = touches[0].line(touches[0].normal).slopes[index]
    moved = list(q)
    moved[index] = q[index] + _lift(springs, weight_of(tree.model)) / rise_per_unit
    return moved


def _lift(springs: Sequence[_Spring], weight: Scalar) -> Scalar:
    """The x with Σ hertz·(depth − x)^1.5 = weight. The sum is convex, so Newton's method cannot overshoot."""
    alone = (spring.depth - power(weight / maximum(spring.hertz, 1.0), 2 / 3) for spring in springs)
    lift = reduce(maximum, alone)
    for _ in range(_NEWTON_STEPS):
        force: Scalar = 0.0
        stiffness: Scalar = 1e-9  # keeps a body without weight from dividing by zero
        for spring in springs:
            depth = maximum(spring.depth - lift, 0.0)
            force = force + spring.hertz * depth * sqrt(depth)
            stiffness = stiffness + 1.5 * spring.hertz * sqrt(depth)
        lift = lift + (force - weight) / stiffness
    return lift
