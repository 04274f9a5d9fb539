"""Why a movement diverged or cannot be trusted, in words, as far as its recorded motion tells."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np

from maegeri.compiler.functions import absolute, maximum
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import listed
from maegeri.formats.motion import Motion
from maegeri.mechanics.closing import NOTICEABLY_OPEN
from maegeri.mechanics.force import Instant, force_of
from maegeri.mechanics.forces.elastic import ElasticForce
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import PathLine, measure_path
from maegeri.mechanics.paths.jumps import Jump, can_jump, jumps
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.model.model import Model
from maegeri.model.parts import Accuracy, Muscle
from maegeri.simulation.movement import Movement
from maegeri.simulation.plausibility import FAR_DEGREES, free_coordinates

_MOST_POSES = 2000  # of a longer motion, evenly spaced ones are looked at
# Of the optimal fibre length. Smaller jumps, such as those of Rajagopal's psoas, seldom cost a degree.
_HARMFUL_JUMP = 0.2
_SUSPECT_CHANGE = _HARMFUL_JUMP / 3  # the moment arms jump too, and may explain a part of a true jump
_AFTERMATH = 0.1  # seconds before a divergence in which a jump is blamed for it
_LOOK_AHEAD = 2.5e-3  # seconds: the longest step that a model with Hill-type muscles takes
_SWIFT = 0.1  # of the fastest coordinate's speed; a jump is blamed only if its muscle spans one so swift
_ABRUPT_SPEED = 20  # optimal lengths a second, which is twice as fast as a fibre contracts
_ABRUPT_FORCE = 0.1  # maximal forces from one row to the next
# The volume that a joint's three unit axes span. Below it, the angles change five times as fast as the body.
_LINED_UP = 0.2
_STRAINED = 10  # times the force that a loop usually bears


class _Jolt(NamedTuple):
    muscle: str
    time: float
    jump: Jump

    def __str__(self) -> str:
        surfaces = self.jump.surfaces
        place = f"over {' and '.join(surfaces)}" if surfaces else "at a conditional point"
        return f"{self.muscle} by {100 * abs(self.jump.metres):.1f} cm {place} at {self.time:.3g} s"


def causes_of_divergence(tree: Tree, motion: Motion) -> list[str]:
    """Sentences on what ran away at the end of a movement, and on what led up to that."""
    times = motion["time"]
    q = np.array(free_coordinates(tree, motion))
    if len(times) < 2 or not np.isfinite(q).all():
        return []
    speeds = (q[:, -1] - q[:, -2]) / (times[-1] - times[-2])
    last_pose = Pose(tree, q[:, -1].tolist())
    jolts = _jolts_ahead(tree, times[-1], q[:, -1], speeds) or _recent_jolts(last_pose, times, q, speeds)
    jumped = [f"A muscle's path jumped: {listed(list(map(str, jolts)))}."] if jolts else []
    strays = _strays(tree, motion, until=times[-1])
    if undefined := _undefined_ahead(tree, q[:, -1], speeds):
        return [f"The force of {listed(undefined)} became undefined. Check its formula."]
    strained = _strained_loops(tree.model, motion)
    return [_fastest(tree, np.abs(speeds)), *strained, *_gimbal_locks(last_pose), *jumped, *strays]


def unexplained_changes(movement: Movement) -> dict[str, Scalar]:
    """By name of each path that can jump: the most metres of a step's change that its moment arms miss."""
    loop = movement.loop
    changes = {}
    for force, action in movement.actions.items():
        for line in (load.line for load in action.loads):
            if isinstance(line, PathLine) and can_jump(line.path):
                missed_speed = movement.rate(line.length) - rate_of(line.slopes, movement.sample.speeds)
                most = loop.carry(0.0)
                changes[force.name] = loop.update(
                    most, maximum(most, absolute(missed_speed) * movement.grid.behind)
                )
    return changes


def jump_warnings(
    tree: Tree, motion: Motion, accuracy: Accuracy, unexplained: Mapping[str, float]
) -> list[str]:
    """A warning if a path jumps. The jolt is over in a few milliseconds, which only `fine` resolves.

    The search is slow, so it is kept to the paths with large `unexplained_changes`.
    """
    if accuracy == "fine" or not tree.free:
        return []
    suspects = [
        muscle
        for muscle in tree.model.muscles
        if unexplained.get(muscle.name, 0.0) > _SUSPECT_CHANGE * muscle.optimal_fiber_length
        and _changes_abruptly(muscle, motion)
    ]
    if not (jolts := _jolts(tree, motion["time"], np.array(free_coordinates(tree, motion)), suspects)):
        return []
    sentences = [
        f"A muscle's path jumps: {listed(list(map(str, jolts)))}.",
        f"From then on, angles at `{accuracy}` accuracy may be wrong by degrees; compare them with `fine`.",
        *_strays(tree, motion, until=jolts[0].time),
    ]
    return [" ".join(sentences)]


def _changes_abruptly(muscle: Muscle, motion: Motion) -> bool:
    """A harmful jump shows in the fibre's length or in the force, which are cheaper to read than a path."""
    fiber = np.abs(np.diff(motion[f"{muscle.name}/fiber_length"])) / muscle.optimal_fiber_length
    force = np.abs(np.diff(motion[f"{muscle.name}/tendon_force"])) / muscle.max_force
    abrupt_fiber = np.minimum(_ABRUPT_SPEED * np.diff(motion["time"]), _HARMFUL_JUMP / 2)
    return bool(np.any(fiber > abrupt_fiber) or np.any(force > _ABRUPT_FORCE))


def _jolts_ahead(tree: Tree, time: float, q: Array, speeds: Array) -> list[_Jolt]:
    """A violent jump ends a movement at once, so that it lies just beyond the last row."""
    seconds = np.array([0.0, _LOOK_AHEAD])
    return _jolts(tree, np.full(2, time), q[:, None] + np.outer(speeds, seconds), tree.model.muscles)


def _recent_jolts(last_pose: Pose, times: Array, q: Array, speeds: Array) -> list[_Jolt]:
    """Of the muscles that span a coordinate which ends up swift."""
    tree = last_pose.tree
    swift = set(np.flatnonzero(np.abs(speeds) >= _SWIFT * np.abs(speeds).max()).tolist())
    suspects = [m for m in tree.model.muscles if swift & measure_path(last_pose, m.path).slopes.keys()]
    is_recent = times >= min(times[-1] - _AFTERMATH, times[-2])
    return _jolts(tree, times[is_recent], q[:, is_recent], suspects)


def _jolts(tree: Tree, times: Array, q: Array, muscles: Sequence[Muscle]) -> list[_Jolt]:
    """Each muscle's first harmful jump, the earliest first. `q` is (free coordinates, rows), in SI units."""
    if not muscles:
        return []
    rows = np.arange(0, len(times), math.ceil(len(times) / _MOST_POSES))
    poses = Pose(tree, list(q[:, rows]))
    found = []
    for muscle in muscles:
        if own := jumps(poses, muscle.path, least=_HARMFUL_JUMP * muscle.optimal_fiber_length):
            found.append(_Jolt(muscle.name, float(times[rows[own[0].row]]), own[0]))
    return sorted(found, key=lambda jolt: jolt.time)


def _fastest(tree: Tree, speeds: Array) -> str:
    """Of the free coordinates, whose `speeds` are in SI units."""
    name = tree.free[int(speeds.argmax())].name
    unit = "°/s" if name in tree.model.angles() else " m/s"
    return f"The fastest coordinate was then {name}, at {speeds.max() / tree.si_factors[name]:,.0f}{unit}."


@np.errstate(all="ignore")
def _undefined_ahead(tree: Tree, q: Array, speeds: Array) -> list[str]:
    """The forces whose own formulas or curves have no value just beyond the last row."""
    ahead = Instant(Pose(tree, list(q + _LOOK_AHEAD * speeds)), list(speeds))
    forces = (force_of(part, tree.model) for part in tree.model.forces)
    return [
        force.name
        for force in forces
        if isinstance(force, ElasticForce)
        and math.isnan(cast(float, force.act(ahead, {}, 0.0).outputs["power"]))
    ]


def _strained_loops(model: Model, motion: Motion) -> Iterator[str]:
    for name in (constraint.name for constraint in model.constraints):
        force = np.linalg.norm([motion[f"constraint/{name}/force/{axis}"] for axis in "xyz"], axis=0)
        is_open = motion[f"constraint/{name}/gap"][-1] > NOTICEABLY_OPEN
        if is_open or force[-1] > _STRAINED * np.median(force):
            yield f"The loop '{name}' bore {force[-1]:,.0f} N, as one does that locks or is pulled apart."


def _gimbal_locks(pose: Pose) -> Iterator[str]:
    """Of the joints whose three axes of rotation nearly lie in one plane."""
    tree = pose.tree
    for body in tree.model.bodies:
        twists = pose.twists(tree.link_of_body[body.parent], tree.link_of_body[body.name])
        turning = {j: twist.angular for j, twist in sorted(twists.items()) if twist.angular.norm() > 0.0}
        if len(turning) != 3:
            continue
        first, second, third = (axis.unit() for axis in turning.values())
        if abs(cast(float, first.cross(second).dot(third))) < _LINED_UP:
            names = listed([tree.free[index].name for index in turning])
            yield (
                f"The joint of '{body.name}' was close to gimbal lock, where its angles ({names}) can change "
                "without bound."
            )


def _strays(tree: Tree, motion: Motion, until: float) -> list[str]:
    """A sentence on the angles that have gone far out of a range in which nothing holds them."""
    times = motion["time"]
    unheld = _unheld_angles(tree.model)
    found = []
    for coordinate in tree.free:
        if coordinate.name not in unheld or not coordinate.range:
            continue
        low, high = coordinate.range
        degrees = motion[coordinate.name][times <= until]
        is_far = np.maximum(low - degrees, degrees - high) > FAR_DEGREES
        if is_far.any():
            since = times[is_far.argmax()]
            found.append((since, f"{coordinate.name} ({low:.4g} to {high:.4g}°) at {since:.3g} s"))
    if not found:
        return []
    return [
        f"With nothing to hold them, these had gone over {FAR_DEGREES}° out of their ranges: "
        f"{listed([words for _, words in sorted(found)])}. "
        "Set `soft_limits: true` (`--soft-limits`) to keep joints in their ranges."
    ]


def _unheld_angles(model: Model) -> set[str]:
    """Those without a stop or a limit. A body that floats freely is meant to have none."""
    held = {limit.coordinate for limit in model.limits} | {c.name for c in model.coordinates if c.stop}
    return model.angles() - held - model.floating_coordinates()
