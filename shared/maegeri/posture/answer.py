"""A predicted posture, and all that is said about it. Metres, newtons and degrees."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.posture.collisions import Collisions
from maegeri.posture.problem import LEVER, PostureProblem
from maegeri.posture.statics import joint_torques

REACHED, TURNED = 1e-3, 0.5  # metres and degrees


@dataclass(frozen=True)
class EffectorAnswer:
    """`body` and `point` are where it is attached. `orientation_error` is null if none was asked for."""

    name: str
    body: str
    point: list[float]
    position: list[float]
    error: float
    orientation_error: float | None
    reached: bool

    def __getitem__(self, key: str) -> object:
        return vars(self)[key]


@dataclass(frozen=True)
class Posture:
    """`reached` says that every effector is on its target and every switch is obeyed.

    `missed` names the effectors that are not, and `unmet` the switches.
    """

    reached: bool
    coordinates: dict[str, float]
    effectors: list[EffectorAnswer]
    measures: dict[str, float]
    missed: list[str]
    unmet: list[str]
    gaze_error: float | None
    clearance: float | None  # the least gap, if collisions are avoided
    torques: dict[str, float]
    near_limits: list[str]

    def to_dict(self) -> dict[str, object]:
        """What `maegeri posture --json` prints."""
        return vars(self) | {"effectors": [dict(vars(effector)) for effector in self.effectors]}


class Verdict:
    """How well the pose `q` meets a request."""

    def __init__(self, problem: PostureProblem, q: Array) -> None:
        self._problem, self.q = problem, q
        mannequin, solver, pins, count = problem.mannequin, problem.solver, problem.pins, len(problem.places)
        located = solver.points.locate(mannequin.rig.place(q[None]))
        x = {term: located[:, span] for term, span in zip(problem.terms, solver.spans, strict=True)}
        self.positions = x[pins][0, :count]
        misses = np.linalg.norm(x[pins][0] - pins.targets, axis=1)
        turned = [k for k, effector in enumerate(problem.goals.effectors) if effector.orientation]
        self.errors, by_axis, feet = np.split(misses, [count, count + 3 * len(turned)])
        chords = np.linalg.norm(by_axis.reshape(-1, 3), axis=1) / (LEVER * np.sqrt(8))
        self.turn_errors = dict(
            zip(turned, np.degrees(2 * np.arcsin(chords.clip(0, 1))).tolist(), strict=True)
        )

        gaps = [
            (t.gaps(x[t])[0] if isinstance(t, Collisions) else t.gaps(x[t])).min() for t in problem.obstacles
        ]
        self.clearance = float(min(gaps)) if gaps else None
        self.gaze_error, self._sight = None, {}
        if sight := problem.sight:
            own = x[sight] if sight in x else mannequin.located((sight.bodies, sight.local), q)[None]
            square = np.square(sight.misses(own)[0]).sum()
            self.gaze_error = float(np.degrees(2 * np.arcsin(min(np.sqrt(square) / 2, 1))))
            self._sight = dict(
                zip(("visual_displacement", "visual_acuity"), sight.measures(square), strict=False)
            )
        must_see = problem.goals.look_at and not self._sight.keys() & problem.shares.keys()
        self.violations = {
            "plant_feet": feet.max(initial=0),
            "balance": -problem.support.gaps(x[problem.support]).min() if problem.support else 0,
            "avoid_collisions": -(self.clearance or 0),
            "look_at": REACHED * (self.gaze_error or 0) / TURNED if must_see else 0,
        }
        self.hits = [
            error <= REACHED and self.turn_errors.get(k, 0) <= TURNED
            for k, error in enumerate(self.errors.tolist())
        ]
        self.unmet = [name for name, violation in self.violations.items() if violation > REACHED]
        self.reached = all(self.hits) and not self.unmet
        self.is_valid = set(self.unmet) <= {"look_at"}
        self.miss = float(self.errors.sum() + by_axis.sum())

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is better: valid first, then close, then seeing, then by the measures."""
        invalid = sum(self.violations[name] for name in self.unmet if name != "look_at")
        blind = round(self.gaze_error or 0) if "look_at" in self.unmet else 0
        measures = self.measures()
        value = sum(share * measures[name] for name, share in self._problem.shares.items())
        return round(invalid, 3), 0 if all(self.hits) else round(self.miss + REACHED, 3), blind, value

    def measures(self) -> dict[str, float]:
        mannequin, q = self._problem.mannequin, self.q[None]
        joints, (up, at_rest, weights) = mannequin.joints, mannequin.heights
        tilts = (
            np.square(mannequin.located(mannequin.plumb[:2], self.q) - up).sum(axis=1) @ mannequin.plumb[3]
        )
        values = {
            "displacement": joints.distance(q, joints.neutral).cost[0],
            "effort": joints.distance(q, self._problem.start).cost[0],
            "discomfort": joints.discomfort(q).cost[0] + tilts,
            "potential_energy": (mannequin.located(mannequin.centres, self.q) @ up - at_rest) ** 2 @ weights,
        }
        return {name: float(value) for name, value in (values | self._sight).items()}

    def posture(self) -> Posture:
        problem, q = self._problem, self.q
        tree, joints, free = (
            problem.mannequin.tree,
            problem.mannequin.joints,
            [c.name for c in problem.mannequin.tree.free],
        )
        effectors = [
            EffectorAnswer(
                asked.name or asked.marker or body,
                body,
                list(point),
                position,
                error,
                self.turn_errors.get(k),
                self.hits[k],
            )
            for k, (asked, (body, point), position, error) in enumerate(
                zip(
                    problem.goals.effectors,
                    problem.places,
                    self.positions.tolist(),
                    self.errors.tolist(),
                    strict=True,
                )
            )
        ]
        torques = joint_torques(
            problem.mannequin.rig, q, problem.statics, problem.loads, problem.mannequin.root
        )
        is_near = (np.array([q - joints.low, joints.high - q]) < joints.zone / 2) & joints.counted
        values = q.tolist()
        coordinates = {
            name: cast(float, tree.coordinates[name].value(values)) / factor
            for name, factor in tree.si_factors.items()
        }
        for coordinate in tree.free:  # converting to degrees can round a value at its bound to just beyond it
            if coordinate.range:
                coordinates[coordinate.name] = min(
                    max(coordinates[coordinate.name], coordinate.range[0]), coordinate.range[1]
                )
        return Posture(
            reached=self.reached,
            coordinates=coordinates,
            effectors=effectors,
            measures=self.measures(),
            missed=[effector.name for effector in effectors if not effector.reached],
            unmet=self.unmet,
            gaze_error=self.gaze_error,
            clearance=self.clearance,
            torques=dict(zip(free, torques.tolist(), strict=True)),
            near_limits=[name for name, near in zip(free, is_near.any(axis=0), strict=True) if near],
        )
