"""Newton's method on the augmented Lagrangian, within bounds, from several starts at once."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from maegeri.compiler.trace import Array
from maegeri.posture.joints import JointCost
from maegeri.posture.rig import Placed, Points, Rig
from maegeri.posture.terms import Pull, Term

_MET, _MET_IN_DRAG = 4e-5, 3e-4  # metres within which a constraint holds
_SETTLED = 2e-4  # the share of the measure that may be left to gain
_MOST_PENALTY = 1e8
_LONGEST_STEP = 0.7  # radians or metres
_LEAST_DAMPING = 1e-3
MOST_WORK = 1e6  # a few seconds; a count, so that the answer does not depend on the machine
_SAME_POSE = 0.1  # radians or metres within which two attempts will end alike
_GRACE_STEPS = 3  # in which the others may still get ahead of one that has finished


@dataclass
class Attempts:
    """Poses on their way to a solution, each with its multipliers, penalty and damping."""

    q: Array
    multipliers: Array
    penalty: Array
    damping: Array

    def take(self, rows: np.ndarray | list[int]) -> "Attempts":
        return Attempts(*(values[rows] for values in vars(self).values()))


class _State(NamedTuple):
    """All that follows from the poses alone."""

    q: Array
    x: Array
    frames: Array
    twists: Array
    joint_cost: Array
    slopes: Array
    bends: Array


class Solver:
    """Minimises `joint_cost` plus the `terms` between `low` and `high`."""

    def __init__(
        self,
        rig: Rig,
        joint_cost: Callable[[Array], JointCost],
        terms: Sequence[Term],
        low: Array,
        high: Array,
    ) -> None:
        self._rig, self.joint_cost, self._terms, self._low, self._high = rig, joint_cost, terms, low, high
        self.points = Points(
            rig, *(np.concatenate([getattr(t, key) for t in terms]) for key in ("bodies", "local"))
        )
        self.spans = _spans([len(term.bodies) for term in terms])
        self.work = 0.0  # rows of Jacobians handled, or their worth
        self._own = _spans([term.size for term in terms])

    def fresh(self, q: Array, penalty: Array) -> Attempts:
        return Attempts(
            q.clip(self._low, self._high), np.zeros((len(q), self._own[-1].stop)), penalty, np.ones(len(q))
        )

    def solve(self, going: Attempts, most_steps: int, is_dragged: bool = False) -> list[Attempts]:
        """Each attempt as it ended. One that cannot beat a finished one, or has met another, is left out."""
        ended, best, grace = [], np.inf, _GRACE_STEPS
        now, last_miss = self._state(going.q), np.full(len(going.q), np.inf)
        cost, pulls = self._pulls(now, going)
        for step in range(most_steps):
            if self.work > MOST_WORK:
                break
            self.work += len(now.q) * sum(p.stiffness.shape[1] + p.multipliers.shape[1] / 40 for p in pulls)
            steps, expected = self._steps(going.damping, now, pulls)
            then = self._state(now.q + steps)
            new_cost, pulls = self._pulls(then, going)
            gain = cost - new_cost
            is_better = gain > -1e-12 * cost
            factor = np.where(gain > 0.4 * expected, 0.3, np.where(is_better, 1.5, 6.0))
            going.damping = np.maximum(going.damping * factor, _LEAST_DAMPING) + 0.1 * ~is_better
            if not (all_better := is_better.all()):
                then = _State(
                    *(np.where(is_better, new.T, old.T).T for old, new in zip(now, then, strict=True))
                )
            now, going.q, cost = then, then.q, new_cost

            # The multipliers move on once a step gains little beside what they would change.
            miss = np.asarray(functools.reduce(np.maximum, [pull.miss for pull in pulls]))
            measure = sum(
                (p.cost for p, term in zip(pulls, self._terms, strict=True) if term.is_measure),
                now.joint_cost,
            )
            # Effectors that leave no freedom make the last digits very slow, and nobody needs them.
            lenience = min(max(1.0, (step / 15) ** 2), 8.0)
            met, enough = lenience * _MET, lenience * _SETTLED * measure + 1e-7
            if is_dragged:  # what one step of a drag leaves undone, the next one does
                met, enough = _MET_IN_DRAG, enough + np.inf
            is_due = is_better & (gain < going.penalty * miss * miss + enough)
            if any_due := is_due.any():
                going.multipliers[is_due] = np.concatenate([p.multipliers for p in pulls], axis=1)[is_due]
                is_slow = is_due & (miss > np.maximum(0.2 * last_miss, met))
                going.penalty = np.minimum(going.penalty * np.where(is_slow, 5.0, 1.0), _MOST_PENALTY)
                last_miss = np.where(is_due, miss, last_miss)

            is_done = is_better & (miss < met) & (gain < enough + 1e-7 * cost)
            ended += [going.take([row]) for row in np.flatnonzero(is_done).tolist()]
            best = min(best, cost[is_done].min(initial=np.inf))
            grace -= best < np.inf
            leaving = is_done | ((is_due | (grace < 0)) & (measure > 0.995 * best))
            if len(now.q) > 1:
                is_near = np.abs(now.q[:, None] - now.q).max(axis=2) < _SAME_POSE
                leaving |= (is_near & (miss[:, None] > miss) & ~leaving).any(axis=1)
            if any_leaving := leaving.any():
                keep = ~leaving
                going, last_miss, now = going.take(keep), last_miss[keep], _State(*(v[keep] for v in now))
                if not keep.any():
                    break
            if any_due or any_leaving or not all_better:
                cost, pulls = self._pulls(now, going)
        return ended + [going.take([row]) for row in range(len(going.q))]

    def _state(self, q: Array) -> _State:
        placed, (cost, slopes, bends) = self._rig.place(q), self.joint_cost(q)
        return _State(q, self.points.locate(placed), *placed, cost, slopes, np.full(q.shape, bends))

    def _pulls(self, state: _State, attempts: Attempts) -> tuple[Array, list[Pull]]:
        """The whole cost, and each term's part."""
        pulls = [
            term.pull(state.x[:, span], attempts.multipliers[:, own], attempts.penalty[:, None])
            for term, span, own in zip(self._terms, self.spans, self._own, strict=True)
        ]
        return sum((pull.cost for pull in pulls), state.joint_cost), pulls

    def _steps(self, damping: Array, now: _State, pulls: list[Pull]) -> tuple[Array, Array]:
        """Each attempt's step, and the gain that its quadratic model expects."""
        placed, (count, size) = Placed(now.frames, now.twists), now.q.shape
        jacobian, forces = (
            self.points.jacobian(placed, now.x),
            np.concatenate([p.forces for p in pulls], axis=1),
        )
        gradient = now.slopes + (forces.reshape(count, 1, -1) @ jacobian)[:, 0]
        parts = [jacobian[:, 3 * span.start : 3 * span.stop] for span in self.spans]
        rows = np.concatenate(
            [j if p.rows is None else p.rows @ j for p, j in zip(pulls, parts, strict=True)], axis=1
        )
        rows *= np.sqrt(np.concatenate([pull.stiffness for pull in pulls], axis=1))[..., None]
        convex = rows.transpose(0, 2, 1) @ rows
        convex.reshape(count, -1)[:, :: size + 1] += now.bends + damping[:, None]
        curvature, low, high = (
            self.points.curvature(placed, now.x, forces),
            self._low - now.q,
            self._high - now.q,
        )

        steps, expected = np.zeros((count, size)), np.zeros(count)
        for k in range(count):
            # Far from a minimum the exact matrix is often not positive definite.
            for share in (1.0, 0.4, 0.0):
                matrix = convex[k] + share * curvature[k]
                if (step := _bounded_step(matrix, gradient[k], low[k], high[k])) is not None:
                    steps[k] = step = step * min(1.0, _LONGEST_STEP / (np.abs(step).max() + 1e-30))
                    expected[k] = -step @ (gradient[k] + 0.5 * (matrix @ step))
                    break
        return steps, expected


def _bounded_step(matrix: Array, gradient: Array, low: Array, high: Array) -> Array | None:
    """Nearly the least of a quadratic within bounds, or None if it has no minimum."""
    step, right = np.zeros(len(gradient)), -gradient
    free = np.where(gradient > 0, low < 0, high > 0).nonzero()[0]
    for _ in range(4):
        if not len(free):
            break
        # The transpose is the same matrix in Fortran's order, which spares LAPACK a copy.
        _, solution, failed = dposv(matrix.take(free, 0).take(free, 1).T, right[free], 1, 1, 1)
        if failed:
            return None
        step[free] = bounded = np.minimum(np.maximum(solution, low[free]), high[free])
        if (inside := bounded == solution).all():
            break
        right = right - bounded[~inside] @ matrix[free[~inside]]
        free = free[inside]
    return step


def _spans(sizes: list[int]) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise(itertools.accumulate(sizes, initial=0))]
