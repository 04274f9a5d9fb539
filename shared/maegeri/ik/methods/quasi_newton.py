"""BFGS: steps along the gradient g, turned by an estimate H of the inverse Hessian.

    q ← q − step_length·H·g

H begins each round as the inverse of the damped Gauss-Newton matrix's diagonal. It then learns from
each move s and the change y in the gradient that came with it:

    H ← (I − ρ·s·yᵀ)·H·(I − ρ·y·sᵀ) + ρ·s·sᵀ        ρ = 1 / (s·y)
"""

import math
from collections.abc import Sequence

from maegeri.compiler.functions import maximum, minimum, sqrt, where
from maegeri.compiler.loop import Loop
from maegeri.compiler.trace import Scalar
from maegeri.ik.methods.rounds import BACKTRACKING, Carried, FrameProblem, RoundResult, Values, dot
from maegeri.ik.objective import Cost

_LEAST_DAMPING = 1e-7  # keeps H finite where no marker sees a coordinate
_DAMPING_DECAY = 0.01  # from one round to the next, which starts nearer to the answer
_LEAST_CURVATURE = 1e-30  # a move with less s·y is ignored, so that H stays positive definite
_LONGEST_STEP = 0.5  # radians or metres; H is only a local estimate

Triangle = Sequence[Scalar]
"""A symmetric matrix, as the entries of its lower triangle in the order of `_lower_triangle`."""


def quasi_newton(loop: Loop, problem: FrameProblem) -> RoundResult:
    """Learns from the candidate pose, and takes the next step from the best pose so far."""
    start = problem.clamped(problem.start)
    at_start = problem.cost_at(start)
    inverse_hessian = Carried(loop, _first_inverse_hessian(at_start, problem.damping))
    best = Carried(loop, start)
    candidate = Carried(loop, start)
    best_gradient = Carried(loop, at_start.gradient)
    best_cost = loop.carry(math.inf)
    step_length = loop.carry(1.0)

    cost = problem.cost_at(candidate.old)
    is_better = cost.value < best_cost

    # A coordinate that was held at its bound did not move, and so says nothing of the curvature.
    was_held = problem.held(best.old, best_gradient.old)
    move = _difference(candidate.old, best.old)
    gradient_change = _without_held(_difference(cost.gradient, best_gradient.old), was_held)
    learned = inverse_hessian.update(_bfgs_update(inverse_hessian.old, move, gradient_change))

    q = best.update_if(is_better, candidate.old)
    gradient = best_gradient.update_if(is_better, cost.gradient)
    held = problem.held(q, gradient)
    step = _times(learned, _without_held(gradient, held))

    lengthened = minimum(BACKTRACKING * step_length, 1.0)
    next_length = loop.update(step_length, where(is_better, lengthened, step_length / BACKTRACKING))
    safe_length = next_length / maximum(1.0, sqrt(dot(step, step)) / _LONGEST_STEP)
    next_candidate = [
        value - safe_length * (1.0 - is_held) * change
        for value, is_held, change in zip(q, held, step, strict=True)
    ]
    candidate.update(problem.clamped(next_candidate))

    reached = loop.update(best_cost, minimum(best_cost, cost.value))
    # Another round is expected to gain no more than this one did.
    return RoundResult(q, reached, problem.damping * _DAMPING_DECAY, remaining=at_start.value - reached)


def _first_inverse_hessian(cost: Cost, damping: Scalar) -> Triangle:
    size = len(cost.pose.q)
    matrix = cost.matrix([damping + _LEAST_DAMPING] * size)
    return [1.0 / matrix[i][i] if i == j else 0.0 for i, j in _lower_triangle(size)]


def _bfgs_update(inverse_hessian: Triangle, s: Values, y: Values) -> Triangle:
    """The update multiplied out: H + u·sᵀ + s·uᵀ, with u = ρ·(½·(1 + ρ·yᵀHy)·s − H·y)."""
    curvature = dot(s, y)
    h_y = _times(inverse_hessian, y)
    rho = where(curvature > _LEAST_CURVATURE, 1.0 / maximum(curvature, _LEAST_CURVATURE), 0.0)
    along_s = 0.5 * (1.0 + rho * dot(y, h_y))
    u = [rho * (along_s * s[i] - h_y[i]) for i in range(len(s))]
    entries = zip(_lower_triangle(len(s)), inverse_hessian, strict=True)
    return [entry + u[i] * s[j] + s[i] * u[j] for (i, j), entry in entries]


def _lower_triangle(size: int) -> list[tuple[int, int]]:
    """The row and column of each entry."""
    return [(i, j) for i in range(size) for j in range(i + 1)]


def _times(matrix: Triangle, vector: Values) -> list[Scalar]:
    size = len(vector)
    entries = dict(zip(_lower_triangle(size), matrix, strict=True))
    return [sum(entries[max(i, j), min(i, j)] * vector[j] for j in range(size)) for i in range(size)]


def _difference(new: Values, old: Values) -> list[Scalar]:
    return [a - b for a, b in zip(new, old, strict=True)]


def _without_held(values: Values, held: Values) -> list[Scalar]:
    return [value * (1.0 - is_held) for value, is_held in zip(values, held, strict=True)]
