"""Finds postures of one model: afresh from several starts, or onwards from the last one."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.model.figure import Capsule
from maegeri.model.model import Model
from maegeri.posture.answer import Posture, Verdict
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.problem import PostureProblem
from maegeri.posture.request import Effector, Goals
from maegeri.posture.solver import MOST_WORK, Attempts
from maegeri.settings.threads import serial_linear_algebra

# Each wave's number of starts, and how far they lie from the first. Later ones run only if none reached.
_WAVES = ((3, 0.6), (8, 1.0), (16, 1.0), (16, 1.0))
_PENALTIES = (
    30.0,
    3000.0,
    300.0,
)  # a soft start lets the body follow, and a firm one goes straight for the targets
_COLD_STEPS, _HASTY_STEPS = 70, 5
_NEAR_MISS, _INSISTENCE = 0.02, 100.0  # metres in all; how many times harder the effectors then pull
_WARM_PENALTY, _WARM_DAMPING = 3e4, 0.01
_STEADYING = 1.0  # the weight of the change since the last posture, against measures that add up to 1
_DRAGGED = 0.05  # m; a target that moves further has jumped, and the posture may jump too


class Poser:
    def __init__(self, mannequin: Mannequin) -> None:
        self.mannequin = mannequin
        self._last: tuple[PostureProblem, Attempts] | None = None
        self._attached: dict[tuple[float, ...] | None, tuple[str, tuple[float, ...]]] = {}

    @property
    def model(self) -> Model:
        return self.mannequin.model

    @serial_linear_algebra()
    def find(self, goals: Goals) -> Posture:
        """The first call searches widely. Later ones go on from the last posture, for smooth dragging."""
        if self._last and (moved := self._last[0].retarget(goals)) is not None and moved < _DRAGGED:
            problem, last = self._last
            found = [_dragged(problem, last)]
            if not found[0][0].is_valid:  # then it had better stay as it was
                found.append((Verdict(problem, last.q[0]), last))
        else:
            problem = self._problem(goals)
            found = [_onwards(problem, self._last[1])] if self._last else []
            if not (found and found[0][0].reached):
                found = _search(problem, found)
        verdict, attempt = min(found, key=lambda pair: pair[0].rank) if len(found) > 1 else found[0]
        self._last = problem, attempt
        return verdict.posture()

    def forget(self) -> None:
        """The next posture is searched for afresh."""
        self._last, self._attached = None, {}

    def flesh(self) -> list[Capsule]:
        """The body's capsules in the last posture, with their ends in the ground's frame."""
        ends = self.mannequin.located(self.mannequin.ends, self._shown).reshape(-1, 2, 3).round(5).tolist()
        return [
            c.model_copy(update={"ends": tuple(map(tuple, e))})
            for c, e in zip(self.mannequin.capsules, ends, strict=True)
        ]

    def markers(self) -> dict[str, list[float]]:
        points = self.mannequin.points([(marker.body, marker.location) for marker in self.model.markers])
        return dict(
            zip(self.mannequin.markers, self.mannequin.located(points, self._shown).tolist(), strict=True)
        )

    def eye(self) -> list[list[float]] | None:
        """Where the eye is in the last posture, and the direction of its gaze."""
        if not (eye := self.model.figure.eye):
            return None
        frame = self.mannequin.rig.frames_at(self._shown)[self.mannequin.rig.bodies[eye.body]]
        return [(frame @ [*eye.location, 1]).tolist(), (frame[:, :3] @ eye.direction).tolist()]

    @property
    def _shown(self) -> Array:
        return np.asarray(self._last[1].q[0]) if self._last else self.mannequin.joints.neutral

    def _place(self, effector: Effector, shown: Array) -> tuple[str, tuple[float, ...]]:
        """A point in space stays with the segment that it first attached to."""
        known = self._attached.get(effector.point) if _in_space(effector) else None
        return known or self.mannequin.attached(effector, shown)

    def _problem(self, goals: Goals) -> PostureProblem:
        joints = self.mannequin.joints
        start = np.clip(self.mannequin.tree.pose(goals.start), joints.low, joints.high)
        shown = self._last[1].q[0] if self._last else start
        places = [self._place(effector, shown) for effector in goals.effectors]
        self._attached = {
            e.point: place for e, place in zip(goals.effectors, places, strict=True) if _in_space(e)
        }
        return PostureProblem(self.mannequin, goals, places, start)


def _dragged(problem: PostureProblem, last: Attempts) -> tuple[Verdict, Attempts]:
    """A Newton step or two do while the targets are within reach. Beyond it the forces are too great."""
    problem.steadying, problem.solver.work = (last.q[0], _STEADYING), 0.0
    attempt = problem.solver.fresh(last.q, np.full(1, _WARM_PENALTY))
    attempt.multipliers[:], attempt.damping[:] = last.multipliers, _WARM_DAMPING
    [attempt] = problem.solver.solve(attempt, _HASTY_STEPS, is_dragged=True)
    return (
        (verdict, attempt) if (verdict := Verdict(problem, attempt.q[0])).reached else _onwards(problem, last)
    )


def _onwards(problem: PostureProblem, last: Attempts) -> tuple[Verdict, Attempts]:
    attempt = problem.solver.fresh(last.q, np.full(1, _WARM_PENALTY))
    attempt.damping[:] = _WARM_DAMPING
    [attempt] = problem.solver.solve(attempt, _COLD_STEPS)
    return Verdict(problem, attempt.q[0]), attempt


def _in_space(effector: Effector) -> bool:
    return effector.body is None and effector.marker is None


def _search(problem: PostureProblem, found: list[tuple[Verdict, Attempts]]) -> list[tuple[Verdict, Attempts]]:
    joints, rng, start = problem.mannequin.joints, np.random.default_rng(0), problem.start
    reach = np.where(joints.is_angle, np.pi, 0.0)
    low, high = np.maximum(problem.low, start - reach), np.minimum(problem.high, start + reach)
    for wave, (count, spread) in enumerate(_WAVES):
        spreads = spread * np.where(problem.mannequin.root & problem.stands, 0.2, 1.0)
        starts = start + spreads * (rng.uniform(low, high, (count, len(start))) - start)
        starts[: 2 * (wave == 0)] = start
        penalties = np.resize(_PENALTIES if wave == 0 else _PENALTIES[1:], count)
        ended = problem.solver.solve(problem.solver.fresh(starts, penalties), _COLD_STEPS)
        found = found + [(Verdict(problem, attempt.q[0]), attempt) for attempt in ended]
        verdict, nearest = min(found, key=lambda pair: pair[0].miss)
        if not verdict.reached and verdict.miss < _NEAR_MISS:
            # With a limb at full stretch, the last millimetre can take more force than an effector has.
            problem.pins.insist(_INSISTENCE)
            [attempt] = problem.solver.solve(nearest.take([0]), _COLD_STEPS)
            problem.pins.insist(1 / _INSISTENCE)
            found.append((Verdict(problem, attempt.q[0]), attempt))
        if problem.solver.work > MOST_WORK or any(verdict.reached for verdict, _ in found):
            break
    return found
