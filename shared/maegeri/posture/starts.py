"""Where the solver starts: from many poses in a search, or warm from the last posture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.posture.problem import Anchor, PostureProblem
from maegeri.posture.solver import Attempts
from maegeri.posture.verdict import Verdict, judge

_MOST_ITERATIONS = 70  # an attempt that needs more is better replaced by another start
_MOST_DRAG_ITERATIONS = 5  # one or two do while the targets are within reach

_SOFT_PENALTY = 30.0  # lets the whole body follow the effectors
_MEDIUM_PENALTY = 300.0
_FIRM_PENALTY = 3000.0  # goes straight for the targets
_WARM_PENALTY = 3e4  # keeps the constraints that already hold from slipping
_WARM_DAMPING = 0.01  # so near to a solution, Newton's own step is good
_STEADYING = 1.0  # the weight of the change since the last posture, against measures that add up to 1

_SEED = 0  # fixed, so that a request has the same answer every time
_FURTHEST_TURN = np.pi  # radians from the start, which covers every direction of a joint without a range
_STANDING_ROOT_SPREAD = 0.2  # a factor; planted feet leave the pelvis little room
_NEAR_MISS = 0.02  # m over all effectors, within which pulling harder may still reach
_INSISTENCE = 100.0  # how many times harder they then pull


class _Wave(NamedTuple):
    """Attempts that are solved together."""

    size: int
    from_start: int  # how many of them begin at the request's own start
    spread: float  # the share of the way from there to a random pose at which the others begin
    penalties: tuple[float, ...]  # given out in turn


# A later wave runs only if no posture has reached.
_WAVES = (
    _Wave(size=3, from_start=2, spread=0.6, penalties=(_SOFT_PENALTY, _FIRM_PENALTY, _MEDIUM_PENALTY)),
    _Wave(size=8, from_start=0, spread=1.0, penalties=(_FIRM_PENALTY, _MEDIUM_PENALTY)),
    _Wave(size=16, from_start=0, spread=1.0, penalties=(_FIRM_PENALTY, _MEDIUM_PENALTY)),
    _Wave(size=16, from_start=0, spread=1.0, penalties=(_FIRM_PENALTY, _MEDIUM_PENALTY)),
)


class Candidate(NamedTuple):
    """One `attempt` as it ended, and the `verdict` on its pose."""

    attempt: Attempts
    verdict: Verdict


def search(problem: PostureProblem, known: Sequence[Candidate] = ()) -> Candidate:
    """The best of the `known` candidates and of waves of new ones, until one reaches or the work runs out."""
    solver = problem.solver
    rng = np.random.default_rng(_SEED)
    candidates = list(known)
    for wave in _WAVES:
        penalties = np.resize(wave.penalties, wave.size)
        attempts = solver.start_at(_starting_poses(problem, wave, rng), penalties)
        candidates += [_judged(problem, attempt) for attempt in solver.solve(attempts, _MOST_ITERATIONS)]
        nearest = min(candidates, key=lambda candidate: candidate.verdict.miss)
        if not nearest.verdict.reached and nearest.verdict.miss < _NEAR_MISS:
            candidates.append(_insist(problem, nearest.attempt))
        if solver.is_exhausted or any(candidate.verdict.reached for candidate in candidates):
            break
    return _best(candidates)


def resume(problem: PostureProblem, last: Attempts) -> Candidate:
    """For changed goals: a warm start from the `last` posture, and a search if that does not reach."""
    candidate = _warm_start(problem, last)
    if candidate.verdict.reached:
        return candidate
    return search(problem, [candidate])


def drag(problem: PostureProblem, last: Attempts) -> Candidate:
    """For targets that have moved a little: a posture near the `last` one, which solved the same problem."""
    [last_q] = last.q
    problem.steadying = Anchor(last_q, _STEADYING)
    problem.solver.reset_work()

    attempt = problem.solver.start_at(last.q, _WARM_PENALTY, _WARM_DAMPING)
    attempt.multipliers[:] = last.multipliers
    [attempt] = problem.solver.solve(attempt, _MOST_DRAG_ITERATIONS, is_dragged=True)
    candidate = _judged(problem, attempt)
    if candidate.verdict.reached:
        return candidate

    # Out of reach, the last multipliers are too great to go on from.
    candidate = _warm_start(problem, last)
    if candidate.verdict.is_valid:
        return candidate
    return _best([candidate, _judged(problem, last)])  # it may do better to stay as it was


def _warm_start(problem: PostureProblem, last: Attempts) -> Candidate:
    """From the pose of `last`, without its multipliers."""
    attempt = problem.solver.start_at(last.q, _WARM_PENALTY, _WARM_DAMPING)
    [attempt] = problem.solver.solve(attempt, _MOST_ITERATIONS)
    return _judged(problem, attempt)


def _insist(problem: PostureProblem, nearest: Attempts) -> Candidate:
    """With a limb at full stretch, the last millimetre can take more force than an effector usually has."""
    with problem.pins.insisting(_INSISTENCE):
        [attempt] = problem.solver.solve(nearest.copy(), _MOST_ITERATIONS)
    return _judged(problem, attempt)


def _starting_poses(problem: PostureProblem, wave: _Wave, rng: np.random.Generator) -> Array:
    """(wave.size, free). Only angles vary, and translations begin as they are."""
    start = problem.start
    furthest = np.where(problem.mannequin.joints.is_angle, _FURTHEST_TURN, 0.0)
    low = np.maximum(problem.low, start - furthest)
    high = np.minimum(problem.high, start + furthest)
    random_poses = rng.uniform(low, high, (wave.size, len(start)))

    spreads = np.full(len(start), wave.spread)
    if problem.stands:
        spreads[problem.mannequin.is_root] *= _STANDING_ROOT_SPREAD
    poses: Array = start + spreads * (random_poses - start)
    poses[: wave.from_start] = start
    return poses


def _judged(problem: PostureProblem, attempt: Attempts) -> Candidate:
    [q] = attempt.q
    return Candidate(attempt, judge(problem, q))


def _best(candidates: list[Candidate]) -> Candidate:
    if len(candidates) == 1:  # a rank takes every measure, which is then not needed
        return candidates[0]
    return min(candidates, key=lambda candidate: candidate.verdict.rank())
