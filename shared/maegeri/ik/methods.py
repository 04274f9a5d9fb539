"""Three ways to lower a frame's cost, each as one round of a kernel's loop.

A round takes a pose and a `caution`, which is large for a pose far from the answer. It gives a better pose,
its cost, the caution to go on with, and an estimate of how much lower the cost could still get.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from maegeri.compiler.functions import clamp, flag, maximum, minimum, sqrt, where
from maegeri.compiler.loop import Loop
from maegeri.compiler.trace import Scalar
from maegeri.ik.objective import Cost
from maegeri.mechanics.linear import Factors, solve

_HELD = 1e12  # added to the matrix for a coordinate that presses on its bound
_LEAST_DAMPING = 1e-11
_COOLING = 0.01  # in one round
Pose = Sequence[Scalar]


class Search(NamedTuple):
    cost_at: Callable[[Pose], Cost]
    start: Pose
    caution: Scalar
    low: list[float]
    high: list[float]

    def within(self, q: Pose) -> list[Scalar]:
        return [
            x if low == -math.inf else clamp(x, low, high)
            for x, low, high in zip(q, self.low, self.high, strict=True)
        ]

    def held(self, q: Pose, gradient: Pose) -> list[Scalar]:
        """A flag for each coordinate that is at a bound and would go beyond it."""
        return [
            0.0 if low == -math.inf else where(slope > 0.0, flag(x <= low), flag(x >= high))
            for x, slope, low, high in zip(q, gradient, self.low, self.high, strict=True)
        ]


class _State:
    """A list of carried values."""

    def __init__(self, loop: Loop, starts: Pose) -> None:
        self._loop, self.old = loop, [loop.carry(start) for start in starts]

    def set(self, values: Pose) -> list[Scalar]:
        return [self._loop.update(state, value) for state, value in zip(self.old, values, strict=True)]

    def set_if(self, condition: Scalar, values: Pose) -> list[Scalar]:
        return self.set([where(condition, new, old) for new, old in zip(values, self.old, strict=True)])


def levenberg_marquardt(loop: Loop, search: Search) -> list[Scalar]:
    """The caution is the damping. A step that fails is tried again at a third of its length."""
    start = search.within(search.start)
    best, trial, numbers = _State(loop, start), _State(loop, start), _State(loop, [math.inf, math.inf])
    damping, cost = loop.carry(search.caution), search.cost_at(trial.old)
    is_better = cost.value < numbers.old[0]
    held = search.held(trial.old, cost.gradient)
    step = solve(cost.matrix([damping + _HELD * flagged for flagged in held]), cost.gradient)
    expected: Scalar = sum(slope * move for slope, move in zip(cost.gradient, step, strict=True))

    moves = zip(trial.old, step, best.old, strict=True)
    trial.set(search.within([where(is_better, x - move, base + (x - base) / 3) for x, move, base in moves]))
    eased = maximum(damping * where(is_better, 0.15, 6.0), _LEAST_DAMPING)
    # After a failure, what is left is judged by the shorter step that is to come.
    value, left = numbers.set(
        [where(is_better, cost.value, numbers.old[0]), where(is_better, expected, numbers.old[1] / 3)]
    )
    return [*best.set_if(is_better, trial.old), value, loop.update(damping, minimum(eased, 1e3)), left]


def quasi_newton(loop: Loop, search: Search) -> list[Scalar]:
    """BFGS, from the inverse of the matrix's diagonal, with the same backtracking."""
    start, size = search.within(search.start), len(search.start)
    first = search.cost_at(start)
    diagonal = first.matrix([search.caution + 1e-7] * size)
    pairs = [(i, j) for i in range(size) for j in range(i + 1)]
    inverse = _State(loop, [1.0 / diagonal[i][i] if i == j else 0.0 for i, j in pairs])
    best, trial, gradient = _State(loop, start), _State(loop, start), _State(loop, first.gradient)
    lowest, length = loop.carry(math.inf), loop.carry(1.0)
    cost = search.cost_at(trial.old)
    is_better = cost.value < lowest

    def times(entries: Pose, vector: Pose) -> list[Scalar]:
        matrix = dict(zip(pairs, entries, strict=True))
        return [sum(matrix[max(i, j), min(i, j)] * vector[j] for j in range(size)) for i in range(size)]

    was_held = search.held(best.old, gradient.old)
    s = [new - old for new, old in zip(trial.old, best.old, strict=True)]
    y = [(new - old) * (1.0 - h) for new, old, h in zip(cost.gradient, gradient.old, was_held, strict=True)]
    curvature, by = _dot(s, y), times(inverse.old, y)
    rho = where(curvature > 1e-30, 1.0 / maximum(curvature, 1e-30), 0.0)
    stretch = 0.5 * (1.0 + rho * _dot(y, by))
    u = [rho * (stretch * a - b) for a, b in zip(s, by, strict=True)]
    updated = inverse.set(
        [old + u[i] * s[j] + s[i] * u[j] for (i, j), old in zip(pairs, inverse.old, strict=True)]
    )

    q, slopes = best.set_if(is_better, trial.old), gradient.set_if(is_better, cost.gradient)
    free = [1.0 - flagged for flagged in search.held(q, slopes)]
    step = times(updated, [slope * f for slope, f in zip(slopes, free, strict=True)])
    share = loop.update(length, where(is_better, minimum(3.0 * length, 1.0), length / 3))
    share = share / maximum(1.0, 2.0 * sqrt(_dot(step, step)))  # never more than half a radian or metre
    trial.set(search.within([x - share * f * move for x, f, move in zip(q, free, step, strict=True)]))
    value = loop.update(lowest, minimum(lowest, cost.value))
    return [*q, value, search.caution * 0.01, first.value - value]


def annealing(loop: Loop, search: Search) -> list[Scalar]:
    """Metropolis steps in the metric of the round's first matrix. The caution is the temperature."""
    start, size, rng = search.within(search.start), len(search.start), np.random.default_rng(0)
    first = search.cost_at(start)
    metric = first.matrix([_HELD * flagged + 1e-6 for flagged in search.held(start, first.gradient)])
    factors = Factors(metric).mapped(loop.carry)
    seen = [loop.carry(flag(metric[j][j] > 2e-6)) for j in range(size)]
    temperature = loop.carry(minimum(search.caution, first.value) / size)
    reach = loop.carry(sqrt(minimum(search.caution, first.value)) / size)
    current, value = _State(loop, start), loop.carry(first.value)

    step = factors.spread(list(rng.normal(size=(size, loop.steps))))
    trial = search.within([x + reach * s * move for x, s, move in zip(current.old, seen, step, strict=True)])
    cost = search.cost_at(trial).value
    is_taken = cost - value < temperature * rng.exponential(size=loop.steps)
    loop.update(reach, minimum(reach * where(is_taken, 1.04, 0.987), 0.1))  # so that a quarter are taken
    cooled = size * loop.update(temperature, temperature * _COOLING ** (1 / loop.steps))
    reached = loop.update(value, where(is_taken, cost, value))
    return [*current.set_if(is_taken, trial), reached, cooled, maximum(cooled, first.value - reached)]


def _dot(a: Pose, b: Pose) -> Scalar:
    return sum(x * y for x, y in zip(a, b, strict=True))


METHODS = {
    "lm": (levenberg_marquardt, 6),
    "quasi-newton": (quasi_newton, 100),
    "annealing": (annealing, 2000),
}
"""Each with the steps in one round."""
