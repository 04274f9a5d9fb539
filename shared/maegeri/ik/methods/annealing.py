"""Simulated annealing: random steps, of which some go uphill, and ever fewer as the temperature T falls.

By the Metropolis rule, a step that changes the cost by Δ is accepted with the probability

    min(1, exp(−Δ / T))

That is the chance that Δ < T·E, where E is drawn from the exponential distribution of mean 1.

Steps are normal, with the covariance step_length²·A⁻¹ for the Gauss-Newton matrix A at the round's
start. So they move the markers about equally far, whether they turn the pelvis or a toe.
"""

import numpy as np

from maegeri.compiler.functions import flag, maximum, minimum, sqrt, where
from maegeri.compiler.loop import Loop
from maegeri.ik.methods.rounds import HELD_DAMPING, Carried, FrameProblem, RoundResult
from maegeri.mechanics.linear import Factors

_SEED = 0  # every frame and round draws the same numbers, so that a trial always gives the same answer
_COOLING = 0.01  # the temperature falls to this share in one round
_DAMPING = 1e-6  # keeps the steps finite where no marker sees a coordinate
_LEAST_SEEN = 2 * _DAMPING  # a coordinate with less on A's diagonal would wander freely, and so stays put
# These two factors on the step length balance when a quarter of the steps are accepted.
_AFTER_ACCEPTING = 1.04
_AFTER_REJECTING = 0.987
_LONGEST_STEP = 0.1  # m of marker travel; A is only a local estimate


def annealing(loop: Loop, problem: FrameProblem) -> RoundResult:
    """`problem.damping` is the temperature of all the coordinates together, in m²."""
    rng = np.random.default_rng(_SEED)
    start = problem.clamped(problem.start)
    size = len(start)
    at_start = problem.cost_at(start)
    held = problem.held(start, at_start.gradient)
    matrix = at_start.matrix([HELD_DAMPING * is_held + _DAMPING for is_held in held])

    # These are carried unchanged, so that they are computed once in a round and not in every step.
    factors = Factors(matrix).mapped(loop.carry)
    seen = [loop.carry(flag(matrix[j][j] > _LEAST_SEEN)) for j in range(size)]

    # A start that already fits well must not be heated to beyond its own cost.
    total_temperature = minimum(problem.damping, at_start.value)
    temperature = loop.carry(total_temperature / size)
    step_length = loop.carry(sqrt(total_temperature) / size)
    current = Carried(loop, start)
    current_cost = loop.carry(at_start.value)

    direction = factors.spread(list(rng.normal(size=(size, loop.steps))))
    moves = zip(current.old, seen, direction, strict=True)
    candidate = problem.clamped([value + step_length * is_seen * move for value, is_seen, move in moves])
    cost = problem.cost_at(candidate).value
    is_accepted = cost - current_cost < temperature * rng.exponential(size=loop.steps)

    next_length = step_length * where(is_accepted, _AFTER_ACCEPTING, _AFTER_REJECTING)
    loop.update(step_length, minimum(next_length, _LONGEST_STEP))
    cooled = loop.update(temperature, temperature * _COOLING ** (1 / loop.steps))
    total_cooled = size * cooled
    reached = loop.update(current_cost, where(is_accepted, cost, current_cost))
    return RoundResult(
        q=current.update_if(is_accepted, candidate),
        cost=reached,
        damping=total_cooled,
        # Heat alone keeps the cost above its minimum by about the total temperature.
        remaining=maximum(total_cooled, at_start.value - reached),
    )
