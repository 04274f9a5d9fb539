"""How well a pose meets a request, how poses rank against each other, and the answer for the best."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.posture.answer import EffectorAnswer, Posture
from maegeri.posture.pins import orientation_errors
from maegeri.posture.problem import PostureProblem
from maegeri.posture.sight import Gaze
from maegeri.posture.terms import Term

_DISTANCE_TOLERANCE = 1e-3  # m within which a target is reached, or a switch obeyed
_ANGLE_TOLERANCE = 0.5  # degrees, likewise for an orientation or the gaze
_RANK_DECIMALS = 3  # distances rank by whole millimetres, so that the measures decide between like ones


class Rank(NamedTuple):
    """Lower is better, field by field: valid first, then close, then seeing, then by the measures."""

    violation: float  # of the feet, balance, obstacles and loops, in metres
    miss: float  # of the effectors, in metres
    gaze_error: int  # in degrees, if the target must be seen and is not
    measure: float


@dataclass(frozen=True)
class Verdict:
    """How well the pose `q` meets a `problem`. Made by `judge`."""

    problem: PostureProblem
    q: Array
    effectors: list[EffectorAnswer]
    miss: float  # the sum of the errors of the effectors' points and axes, in metres
    unmet: dict[str, float]  # the switches that are not obeyed, with their violations in metres
    clearance: float | None  # the least gap in metres, if collisions are avoided
    gaze: Gaze | None  # if there is an eye, and something to look at

    @property
    def is_on_targets(self) -> bool:
        return all(effector.reached for effector in self.effectors)

    @property
    def reached(self) -> bool:
        return self.is_on_targets and not self.unmet

    @property
    def is_valid(self) -> bool:
        """Whether a body could stand so. It may still miss its targets, and look elsewhere."""
        return self.unmet.keys() <= {"look_at"}

    def rank(self) -> Rank:
        violation = sum(metres for switch, metres in self.unmet.items() if switch != "look_at")
        # Adding the tolerance keeps the smallest miss from being rounded to none.
        miss = 0.0 if self.is_on_targets else round(self.miss + _DISTANCE_TOLERANCE, _RANK_DECIMALS)
        gaze_error = 0
        if self.gaze is not None and "look_at" in self.unmet:
            gaze_error = round(self.gaze.error)
        measures = self.measures()
        return Rank(
            violation=round(violation, _RANK_DECIMALS),
            miss=miss,
            gaze_error=gaze_error,
            measure=sum(share * measures[name] for name, share in self.problem.shares.items()),
        )

    def measures(self) -> dict[str, float]:
        """Every measure, whether it has a weight or not."""
        mannequin = self.problem.mannequin
        joints = mannequin.joints
        batch = self.q[None]
        tilts = mannequin.tilts.value(mannequin.located(mannequin.tilts.points, self.q))
        measures = {
            "displacement": joints.distance(batch, joints.neutral).cost.item(),
            "effort": joints.distance(batch, self.problem.start).cost.item(),
            "discomfort": joints.discomfort(batch).cost.item() + tilts,
            "potential_energy": mannequin.heights.value(mannequin.located(mannequin.heights.points, self.q)),
        }
        if self.gaze is not None:
            measures |= self.gaze.measures
        return measures

    def posture(self) -> Posture:
        mannequin = self.problem.mannequin
        names = [coordinate.name for coordinate in mannequin.tree.free]
        torques = self.problem.statics.torques(self.q)
        is_near_limit = mannequin.joints.near_limits(self.q)
        return Posture(
            reached=self.reached,
            coordinates=_coordinates(mannequin.tree, self.q),
            effectors=self.effectors,
            measures=self.measures(),
            missed=[effector.name for effector in self.effectors if not effector.reached],
            unmet=list(self.unmet),
            gaze_error=None if self.gaze is None else self.gaze.error,
            clearance=self.clearance,
            torques=dict(zip(names, torques.tolist(), strict=True)),
            near_limits=[name for name, is_near in zip(names, is_near_limit, strict=True) if is_near],
        )


def judge(problem: PostureProblem, q: Array) -> Verdict:
    """How well the pose `q` (free,) meets the `problem`."""
    located = problem.lagrangian.locate(q[None])
    pins = problem.pins
    [pinned] = located[pins]
    errors = np.linalg.norm(pinned - pins.targets, axis=1)
    clearance = _clearance(problem, located)
    gaze = _gaze(problem, q, located)

    violations = {"plant_feet": errors[pins.feet].max(initial=0)}
    if problem.support is not None:
        violations["balance"] = -problem.support.gaps(located[problem.support]).min()
    if clearance is not None:
        violations["avoid_collisions"] = -clearance
    if problem.loops:
        violations["closed_loops"] = max(
            np.abs(term.gaps(located[term]).sizes).max() for term in problem.loops
        )
    if gaze is not None and problem.must_see:
        violations["look_at"] = _DISTANCE_TOLERANCE * gaze.error / _ANGLE_TOLERANCE

    return Verdict(
        problem=problem,
        q=q,
        effectors=_effector_answers(problem, pinned, errors),
        miss=float(errors[pins.positions].sum() + errors[pins.orientations].sum()),
        unmet={switch: metres for switch, metres in violations.items() if metres > _DISTANCE_TOLERANCE},
        clearance=clearance,
        gaze=gaze,
    )


def _effector_answers(problem: PostureProblem, pinned: Array, errors: Array) -> list[EffectorAnswer]:
    """From where all of the problem's pins are (n, 3), and how far each is from its target (n,)."""
    pins = problem.pins
    positions = pinned[pins.positions].tolist()
    distances = errors[pins.positions].tolist()
    angles = iter(orientation_errors(errors[pins.orientations]).tolist())  # of those that have an orientation
    answers = []
    for effector, attachment, position, distance in zip(
        problem.goals.effectors, problem.attachments, positions, distances, strict=True
    ):
        angle = None if effector.orientation is None else next(angles)
        is_aligned = angle is None or angle <= _ANGLE_TOLERANCE
        answer = EffectorAnswer(
            name=effector.name or effector.marker or attachment.body,
            body=attachment.body,
            point=list(attachment.point),
            position=position,
            error=distance,
            orientation_error=angle,
            reached=distance <= _DISTANCE_TOLERANCE and is_aligned,
        )
        answers.append(answer)
    return answers


def _clearance(problem: PostureProblem, located: dict[Term, Array]) -> float | None:
    if not problem.obstacles:
        return None
    return float(min(term.gaps(located[term]).min() for term in problem.obstacles))


def _gaze(problem: PostureProblem, q: Array, located: dict[Term, Array]) -> Gaze | None:
    sight = problem.sight
    if sight is None:
        return None
    if sight in located:
        return sight.gaze(located[sight])
    return sight.gaze(problem.mannequin.located(sight.points, q)[None])


def _coordinates(tree: Tree, q: Array) -> dict[str, float]:
    """All of them, with those that are locked or follow others, in degrees and metres."""
    values = q.tolist()
    coordinates = {
        name: cast(float, tree.coordinates[name].value(values)) / factor
        for name, factor in tree.si_factors.items()
    }
    # Converting to degrees can round a value at its bound to just beyond it.
    for coordinate in tree.free:
        if coordinate.range:
            low, high = coordinate.range
            coordinates[coordinate.name] = min(max(coordinates[coordinate.name], low), high)
    return coordinates
