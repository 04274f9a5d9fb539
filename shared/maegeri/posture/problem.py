"""A request, turned into the terms of its cost."""

from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.vectors import fixed_rotation
from maegeri.model.skeleton import GROUND
from maegeri.posture import request
from maegeri.posture.collisions import Collisions
from maegeri.posture.joints import JointCost
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.request import Goals
from maegeri.posture.rig import Points
from maegeri.posture.solver import Solver
from maegeri.posture.statics import balance
from maegeri.posture.terms import HalfSpaces, Heights, Pins, Sight, Term, Tilts

LEVER = 0.2  # metres that a radian of an orientation counts for
_TIE_BREAK = 1e-4  # the weight of displacement where no measure decides


class PostureProblem:
    """`places` are the effectors' bodies and points. `steadying` is a pose to stay near, and its weight."""

    def __init__(
        self, mannequin: Mannequin, goals: Goals, places: list[tuple[str, tuple[float, ...]]], start: Array
    ) -> None:
        self.mannequin, self.goals, self.places, self.start = mannequin, goals, places, start
        self.steadying: tuple[Array, float] = start, 0.0
        # Only the proportions of the weights matter, and the solver's tolerances suit a total of 1.
        self.shares = {
            name: weight / sum(goals.measures.values()) for name, weight in goals.measures.items() if weight
        }
        self.stands = bool(mannequin.model.figure.feet) if goals.plant_feet is None else goals.plant_feet
        self.feet = mannequin.feet_on_the_floor(start) if self.stands else []
        self.soles = mannequin.points([(foot.body, corner) for foot in self.feet for corner in foot.sole])
        self.effectors = mannequin.points(places)
        weights = np.outer([e.load for e in goals.effectors], mannequin.model.gravity)
        pushes = np.array([effector.force for effector in goals.effectors]).reshape(-1, 3)
        self.loaded = _joined(mannequin.centres, self.effectors)
        self.loads = np.vstack([np.outer(mannequin.masses, mannequin.model.gravity), weights + pushes])

        self.pins, self.sight = self._pins(), self._sight()
        self.support = self._support()
        self.obstacles = self._obstacles()
        terms: list[Term | None] = [self.pins, self.support, *self.obstacles]
        if self.sight and (goals.look_at or self.shares.keys() & {"visual_displacement", "visual_acuity"}):
            terms.append(self.sight)
        if share := self.shares.get("potential_energy"):
            up, at_rest, each = mannequin.heights
            terms.append(Heights(*mannequin.centres, up, at_rest, share * each))
        if (share := self.shares.get("discomfort")) and mannequin.model.figure.plumb:
            bodies, directions, up, each = mannequin.plumb
            terms.append(Tilts(bodies, directions, up, share * each))
        self.terms = [term for term in terms if term]
        frozen = [name for part in goals.freeze for name in (part, *mannequin.coordinates_of.get(part, ()))]
        drivers = {driven.index for name, driven in mannequin.tree.coordinates.items() if name in frozen}
        is_frozen = np.array([index in drivers for index in range(len(start))])
        self.low, self.high = (
            np.where(is_frozen, start, end) for end in (mannequin.joints.low, mannequin.joints.high)
        )
        self.solver = Solver(mannequin.rig, self.joint_cost, self.terms, self.low, self.high)

    def retarget(self, goals: Goals) -> float | None:
        """If only the effectors' targets differ, takes them and returns the longest move in metres."""
        if _less_targets(goals) != _less_targets(self.goals):
            return None
        targets, count = np.array([e.target for e in goals.effectors]).reshape(-1, 3), len(self.places)
        moved = np.abs(targets - self.pins.targets[:count]).max(initial=0)
        self.goals, self.pins.targets[:count] = goals, targets
        if self.sight:
            looked_at = np.array(goals.look_at or targets[0])
            moved, self.sight.target = max(moved, np.abs(looked_at - self.sight.target).max()), looked_at
        return float(moved)

    def joint_cost(self, q: Array) -> JointCost:
        joints, shares = self.mannequin.joints, self.shares
        pulls = [
            (joints.neutral, shares.get("displacement", 0.0)),
            (self.start, shares.get("effort", 0.0)),
            self.steadying,
        ]
        if not shares.keys() & {"displacement", "effort", "discomfort"}:
            pulls.append((joints.neutral, _TIE_BREAK))
        parts = [(joints.distance(q, origin), share) for origin, share in pulls if share]
        if "discomfort" in shares:
            parts.append((joints.discomfort(q), shares["discomfort"]))
        if len(parts) == 1 and parts[0][1] == 1:
            return parts[0][0]
        return JointCost(*(np.asarray(sum(share * part[k] for part, share in parts)) for k in range(3)))

    @cached_property
    def statics(self) -> Points:
        """The loaded points, and then the corners of the soles if it stands on them."""
        return Points(self.mannequin.rig, *_joined(self.loaded, self.soles))

    def _pins(self) -> Pins:
        """The effectors' points, their orientations, and then the feet."""
        mannequin, effectors = self.mannequin, self.goals.effectors
        turned = [
            (body, e.orientation)
            for (body, _), e in zip(self.places, effectors, strict=True)
            if e.orientation
        ]
        axes = LEVER * np.eye(3)
        directions = mannequin.points([(body, axis) for body, _ in turned for axis in axes], last=0.0)
        wanted = [
            LEVER * np.array([list(row) for row in fixed_rotation(angles)], float).T for _, angles in turned
        ]
        planted = _joined(
            mannequin.points([(foot.body, foot.sole[0]) for foot in self.feet]),
            mannequin.points([(foot.body, axis) for foot in self.feet for axis in axes[::2]], last=0.0),
        )
        targets = np.vstack(
            [
                np.array([e.target for e in effectors]).reshape(-1, 3),
                *wanted,
                mannequin.located(planted, self.start),
            ]
        )
        return Pins(*_joined(self.effectors, directions, planted), targets, len(effectors) + 3 * len(turned))

    def _sight(self) -> Sight | None:
        eye, effectors = self.mannequin.model.figure.eye, self.goals.effectors
        if eye is None or not (target := self.goals.look_at or (effectors and effectors[0].target)):
            return None
        gaze = tuple(np.divide(eye.direction, np.linalg.norm(eye.direction) or 1))
        points = _joined(
            self.mannequin.points([(eye.body, eye.location)]), self.mannequin.points([(eye.body, gaze)], 0.0)
        )
        weights = self.shares.get("visual_displacement", 0.0), self.shares.get("visual_acuity", 0.0)
        return Sight(*points, np.array(target), weights)

    def _support(self) -> HalfSpaces | None:
        if not self.stands or self.goals.balance is False:
            return None
        return balance(*self.loaded, self.loads, self.mannequin.located(self.soles, self.start))

    def _obstacles(self) -> list[Collisions | HalfSpaces]:
        mannequin, goals = self.mannequin, self.goals
        if not (bool(goals.obstacles) if goals.avoid_collisions is None else goals.avoid_collisions):
            return []
        solids = [o for o in goals.obstacles if not isinstance(o, request.Plane)]
        ends = [
            (GROUND, end)
            for o in solids
            for end in ((o.center,) * 2 if isinstance(o, request.Sphere) else o.ends)
        ]
        count, radii = len(mannequin.capsules), np.append(mannequin.radii, [solid.radius for solid in solids])
        against = np.array(
            [(own, count + k) for own in range(count) for k in range(len(solids))], int
        ).reshape(-1, 2)
        terms: list[Collisions | HalfSpaces] = []
        if len(pairs := np.vstack([mannequin.pairs, against])):
            terms.append(Collisions(*_joined(mannequin.ends, mannequin.points(ends)), radii, pairs))
        planes = [(o.point, o.normal) for o in goals.obstacles if isinstance(o, request.Plane)]
        if self.stands:  # the floor, a little low so that the feet on it are clear of it
            planes.append(((0, mannequin.located(self.soles, self.start)[:, 1].min() - 1e-4, 0), (0, 1, 0)))
        if planes and count:
            normals = [np.divide(normal, np.linalg.norm(normal)) for _, normal in planes]
            rows = np.vstack([np.kron(np.eye(2 * count), normal) for normal in normals])
            offsets = [
                -normal @ point - mannequin.radii.repeat(2)
                for normal, (point, _) in zip(normals, planes, strict=True)
            ]
            terms.append(HalfSpaces(*mannequin.ends, rows, np.concatenate(offsets)))
        return terms


def _less_targets(goals: Goals) -> dict[str, object]:
    effectors = [vars(effector) | {"target": None} for effector in goals.effectors]
    return vars(goals) | {"effectors": effectors, "look_at": goals.look_at is None}


def _joined(*points: tuple[np.ndarray, Array]) -> tuple[np.ndarray, Array]:
    bodies, local = zip(*points, strict=True)
    return np.concatenate(bodies), np.concatenate(local)
