"""Levenberg-Marquardt: Gauss-Newton steps, damped more wherever they fail.

With g the gradient and A the Gauss-Newton matrix of half the cost, and λ the damping:

    (A + λI)·step = g        q ← q − step

The cost is then expected to fall by about g·step.
"""

import math

from maegeri.compiler.functions import clamp, where
from maegeri.compiler.loop import Loop
from maegeri.ik.methods.rounds import BACKTRACKING, HELD_DAMPING, Carried, FrameProblem, RoundResult, dot
from maegeri.mechanics.linear import solve

_AFTER_SUCCESS = 0.15  # times the damping: towards Gauss-Newton, which converges fast near the answer
_AFTER_FAILURE = 6.0  # times the damping: towards short steps straight downhill
_LEAST_DAMPING = 1e-11  # keeps the matrix invertible where no marker sees a coordinate
_MOST_DAMPING = 1e3  # so that a few successes undo a long run of failures


def levenberg_marquardt(loop: Loop, problem: FrameProblem) -> RoundResult:
    """If the candidate pose is the best so far, steps on from it. If not, falls back towards the best."""
    start = problem.clamped(problem.start)
    best = Carried(loop, start)
    candidate = Carried(loop, start)
    best_cost = loop.carry(math.inf)
    remaining = loop.carry(math.inf)
    damping = loop.carry(problem.damping)

    cost = problem.cost_at(candidate.old)
    is_better = cost.value < best_cost
    held = problem.held(candidate.old, cost.gradient)
    matrix = cost.matrix([damping + HELD_DAMPING * is_held for is_held in held])
    step = solve(matrix, cost.gradient)
    expected_gain = dot(cost.gradient, step)

    next_candidate = [
        where(is_better, tried - move, kept + (tried - kept) / BACKTRACKING)
        for tried, move, kept in zip(candidate.old, step, best.old, strict=True)
    ]
    candidate.update(problem.clamped(next_candidate))
    next_damping = damping * where(is_better, _AFTER_SUCCESS, _AFTER_FAILURE)
    return RoundResult(
        q=best.update_if(is_better, candidate.old),
        cost=loop.update(best_cost, where(is_better, cost.value, best_cost)),
        damping=loop.update(damping, clamp(next_damping, _LEAST_DAMPING, _MOST_DAMPING)),
        # After a failure, what remains is judged by the shorter step that is to come.
        remaining=loop.update(remaining, where(is_better, expected_gain, remaining / BACKTRACKING)),
    )
