"""A request, turned into the terms of its cost."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.posture.collisions import Collisions
from maegeri.posture.half_spaces import HalfSpaces
from maegeri.posture.joints import JointCost, WeightedCost, weighted_sum
from maegeri.posture.lagrangian import Lagrangian
from maegeri.posture.loops import loop_terms
from maegeri.posture.mannequin import Attachment, Mannequin
from maegeri.posture.obstacles import avoidance_terms, floor_under
from maegeri.posture.pins import Pinned, Pins, pinned_feet, pinned_orientations, targets_of
from maegeri.posture.points import BodyPoints, joined
from maegeri.posture.request import Effector, Goals, Place
from maegeri.posture.sight import Sight
from maegeri.posture.solver import Solver
from maegeri.posture.statics import Loads, Statics, balance
from maegeri.posture.terms import Term

_JOINT_MEASURES = frozenset({"displacement", "effort", "discomfort"})
_VISUAL_MEASURES = frozenset({"visual_displacement", "visual_acuity"})
_TIE_BREAK = 1e-4  # the weight of displacement where no measure decides every joint


class Anchor(NamedTuple):
    """A pose `q` to stay near, and the `weight` of the distance from it."""

    q: Array
    weight: float


class PostureProblem:
    """The `goals` on a `mannequin`, with the effectors fixed at `attachments`, from the pose `start`.

    Its constraints are `pins`, `support` (balance), `obstacles`, `loops` and perhaps `sight`. `shares` has
    the weights of its measures. A drag sets `steadying` to the last posture.
    """

    def __init__(
        self, mannequin: Mannequin, goals: Goals, attachments: Sequence[Attachment], start: Array
    ) -> None:
        self.mannequin = mannequin
        self.goals = goals
        self.attachments = attachments
        self.start = start
        self.shares = _shares(goals)
        self.steadying = Anchor(start, weight=0.0)

        self.stands = _switch(goals.plant_feet, default=bool(mannequin.model.figure.feet))
        feet = mannequin.feet_on_the_floor(start) if self.stands else []
        effector_points = mannequin.points(attachments)
        self._soles = mannequin.soles(feet)
        self._loads = _loads(mannequin, goals.effectors, effector_points)

        self.pins = Pins(
            positions=Pinned(effector_points, targets_of(goals.effectors)),
            orientations=pinned_orientations(mannequin, goals.effectors, attachments),
            feet=pinned_feet(mannequin, feet, start),
        )
        self.sight = self._sight()
        self.support = self._support()
        self.obstacles = self._obstacles()
        self.loops = loop_terms(mannequin)

        is_frozen = _frozen_coordinates(mannequin, goals.freeze)
        self.low = np.where(is_frozen, start, mannequin.joints.low)
        self.high = np.where(is_frozen, start, mannequin.joints.high)
        self.lagrangian = Lagrangian(mannequin.rig, self.joint_cost, self._terms())
        self.solver = Solver(self.lagrangian, self.low, self.high)

    @property
    def must_see(self) -> bool:
        """Whether the gaze is a constraint. A visual measure makes it a preference."""
        return self.goals.look_at is not None and _VISUAL_MEASURES.isdisjoint(self.shares)

    @cached_property
    def statics(self) -> Statics:
        return Statics(self.mannequin, self._loads, self._soles)

    def differs_only_in_targets(self, goals: Goals) -> bool:
        return _without_targets(goals) == _without_targets(self.goals)

    def retarget(self, goals: Goals) -> float:
        """Takes `goals` that differ only in their targets. Returns the longest move along an axis, in m."""
        self.goals = goals
        targets = targets_of(goals.effectors)
        moved = np.abs(targets - self.pins.targets[self.pins.positions]).max(initial=0)
        self.pins.targets[self.pins.positions] = targets
        if self.sight is not None:
            looked_at = np.array(_looked_at(goals))
            moved = max(moved, np.abs(looked_at - self.sight.target).max())
            self.sight.target = looked_at
        return float(moved)

    def joint_cost(self, q: Array) -> JointCost:
        """The part of the cost that depends on each coordinate alone, at the poses `q` (poses, free)."""
        joints = self.mannequin.joints
        parts = [WeightedCost(anchor.weight, joints.distance(q, anchor.q)) for anchor in self._anchors()]
        if "discomfort" in self.shares:
            parts.append(WeightedCost(self.shares["discomfort"], joints.discomfort(q)))
        return weighted_sum(parts)

    def _anchors(self) -> list[Anchor]:
        neutral = self.mannequin.joints.neutral
        anchors = []
        if "displacement" in self.shares:
            anchors.append(Anchor(neutral, self.shares["displacement"]))
        if "effort" in self.shares:
            anchors.append(Anchor(self.start, self.shares["effort"]))
        if self.steadying.weight > 0:
            anchors.append(self.steadying)
        if _JOINT_MEASURES.isdisjoint(self.shares):
            anchors.append(Anchor(neutral, _TIE_BREAK))
        return anchors

    def _terms(self) -> list[Term]:
        terms: list[Term] = [self.pins]
        if self.support is not None:
            terms.append(self.support)
        terms.extend(self.obstacles)
        terms.extend(self.loops)
        has_visual_measure = not _VISUAL_MEASURES.isdisjoint(self.shares)
        if self.sight is not None and (self.must_see or has_visual_measure):
            terms.append(self.sight)
        if "potential_energy" in self.shares:
            terms.append(self.mannequin.heights.times(self.shares["potential_energy"]))
        if "discomfort" in self.shares and self.mannequin.model.figure.plumb:
            terms.append(self.mannequin.tilts.times(self.shares["discomfort"]))
        return terms

    def _sight(self) -> Sight | None:
        """It is made even if it is no term of the cost, since every answer says how well the body looks."""
        eye = self.mannequin.model.figure.eye
        target = _looked_at(self.goals)
        if eye is None or target is None:
            return None
        gaze = np.divide(eye.direction, np.linalg.norm(eye.direction) or 1)
        return Sight(
            eye=self.mannequin.points([(eye.body, eye.location)]),
            gaze=self.mannequin.directions([(eye.body, gaze)]),
            target=np.array(target),
            displacement_weight=self.shares.get("visual_displacement", 0.0),
            acuity_weight=self.shares.get("visual_acuity", 0.0),
        )

    def _support(self) -> HalfSpaces | None:
        if not self.stands or not _switch(self.goals.balance, default=True):
            return None
        return balance(self._loads, self.mannequin.located(self._soles, self.start))

    def _obstacles(self) -> list[Collisions | HalfSpaces]:
        obstacles = list(self.goals.obstacles)
        if not _switch(self.goals.avoid_collisions, default=bool(obstacles)):
            return []
        if self.stands:
            obstacles.append(floor_under(self.mannequin.located(self._soles, self.start)))
        return avoidance_terms(self.mannequin, obstacles)


def _switch(asked: bool | None, default: bool) -> bool:
    return default if asked is None else asked


def _shares(goals: Goals) -> dict[str, float]:
    """The weights that are not 0. Only proportions matter, and the solver's tolerances suit a sum of 1."""
    total = sum(goals.measures.values())
    return {name: weight / total for name, weight in goals.measures.items() if weight}


def _loads(mannequin: Mannequin, effectors: Sequence[Effector], effector_points: BodyPoints) -> Loads:
    """The weight of each segment, and then what acts on each effector."""
    gravity = mannequin.model.gravity
    segment_weights = np.outer(mannequin.masses, gravity)
    held_weights = np.outer([effector.load for effector in effectors], gravity)
    applied_forces = np.array([effector.force for effector in effectors]).reshape(-1, 3)
    return Loads(
        points=joined(mannequin.centres_of_mass, effector_points),
        forces=np.vstack([segment_weights, held_weights + applied_forces]),
    )


def _frozen_coordinates(mannequin: Mannequin, freeze: Sequence[str]) -> NDArray[np.bool_]:
    """Which free coordinates keep their start. Freezing one that follows another holds its leader."""
    names = set(freeze)
    for part in freeze:
        names.update(mannequin.coordinates_of.get(part, ()))
    leaders = mannequin.tree.movers_of([name for name in mannequin.tree.coordinates if name in names])
    return np.array([index in leaders for index in range(len(mannequin.tree.free))])


def _looked_at(goals: Goals) -> Place | None:
    """`look_at`, or else the first effector's target."""
    if goals.look_at is not None:
        return goals.look_at
    if goals.effectors:
        return goals.effectors[0].target
    return None


def _without_targets(goals: Goals) -> dict[str, object]:
    effectors = [vars(effector) | {"target": None} for effector in goals.effectors]
    return vars(goals) | {"effectors": effectors, "look_at": goals.look_at is None}
