"""Finds a frame's pose without a guess, by solving it from many starts.

The first starts face four ways, with limbs in various poses. The best of them is then tried again
several times with some limbs drawn afresh, which frees one limb that is stuck while the rest fit.
Each frame has random starts of its own, so that frames of one pose do not all get stuck alike.
"""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.freedoms import TURN, Freedoms
from maegeri.ik.ranking import better_by_score, scores
from maegeri.ik.solver import COLD_START, WARM_START, Effort, Solutions, Solver, batches

_SEED = 0  # fixed, so that a trial always gives the same answer
_STARTS = 16  # for each frame, at first and in every redraw
_HEADINGS = 4  # a quarter turn apart, so that one is within 45° of the subject's
_REDRAWS = 3  # at most, which makes 64 starts in all
_LIMBS_REDRAWN = 3  # in each start; few, so that most of what fits is kept
_STARTS_THAT_TURN_ROOT = 2  # in each redraw; few, since a turned root displaces every limb
_FRAMES_AT_ONCE = 32  # whose starts make one of the solver's batches
_BRIEF_START = COLD_START._replace(max_rounds=2)  # a start that needs longer is rarely the best
_ROUGH_PLACING = WARM_START._replace(max_rounds=1)  # enough for the root, which is solved again with the rest


def search(solver: Solver, frames: np.ndarray, thorough: bool = True) -> Solutions:
    """The best pose found for each of the `frames`, of which there must be at least one.

    Unless it is `thorough`, it gives up on slow starts, and ends once a redraw improves nothing. That suits
    frames whose poses will be tried in each other's place.
    """
    parts = [_search_batch(solver, frames[rows], thorough) for rows in batches(len(frames), _FRAMES_AT_ONCE)]
    return Solutions.joined(parts)


def _search_batch(solver: Solver, frames: np.ndarray, thorough: bool) -> Solutions:
    freedoms = solver.freedoms
    rng = np.random.default_rng(_SEED)
    inputs = np.repeat(solver.inputs(frames), _STARTS, axis=0)
    starts = carried_to_markers(solver, inputs, _first_starts(freedoms, len(frames), rng))

    effort = COLD_START if thorough else _BRIEF_START
    best = _best_of_starts(solver, inputs, starts, effort)
    for _ in range(_REDRAWS):
        before = best
        redrawn = _best_of_starts(solver, inputs, _with_limbs_redrawn(freedoms, before.q, rng), effort)
        best = better_by_score(freedoms, before, redrawn)
        if not thorough and np.array_equal(best.costs, before.costs):
            break
    return best


def carried_to_markers(solver: Solver, inputs: Array, starts: Array) -> Array:
    """`starts` (n, free), each moved as if the body were rigid. Otherwise its limbs would reach for them."""
    root = solver.freedoms.root
    if not root.any():
        return starts
    return solver.minimise(solver.holding(inputs, ~root, starts), starts, _ROUGH_PLACING).q


def _first_starts(freedoms: Freedoms, frame_count: int, rng: np.random.Generator) -> Array:
    """(frames·starts, free): for each heading the default pose, the ranges' middle, and random poses."""
    starts = np.where(freedoms.root, freedoms.default, _random_poses(freedoms, frame_count, rng))
    starts[:, :_HEADINGS] = freedoms.default
    starts[:, _HEADINGS : 2 * _HEADINGS] = np.where(freedoms.root, freedoms.default, freedoms.middle)
    if freedoms.heading is not None:
        starts[..., freedoms.heading] += np.arange(_STARTS) * TURN / _HEADINGS
    return starts.reshape(-1, len(freedoms.default))


def _with_limbs_redrawn(freedoms: Freedoms, q: Array, rng: np.random.Generator) -> Array:
    """(frames, free) -> (frames·starts, free): copies of each pose, with random angles in a few limbs."""
    chosen_limbs = rng.integers(len(freedoms.limbs), size=(_LIMBS_REDRAWN, len(q), _STARTS))
    redrawn = freedoms.limbs[chosen_limbs].any(axis=0) & freedoms.is_angle  # (frames, starts, free)
    redrawn[:, _STARTS_THAT_TURN_ROOT:] &= ~freedoms.root
    starts = np.where(redrawn, _random_poses(freedoms, len(q), rng), q[:, None])
    return starts.reshape(-1, len(freedoms.default))


def _random_poses(freedoms: Freedoms, frame_count: int, rng: np.random.Generator) -> Array:
    """(frames, starts, free), within the soft ranges."""
    return rng.uniform(freedoms.soft_low, freedoms.soft_high, (frame_count, _STARTS, len(freedoms.default)))


def _best_of_starts(solver: Solver, inputs: Array, starts: Array, effort: Effort) -> Solutions:
    """One solution for each frame, from a row of `inputs` and of `starts` for each of its starts."""
    freedoms = solver.freedoms
    found = solver.minimise(inputs, starts, effort)
    best_start = scores(freedoms, found).reshape(-1, _STARTS).argmin(axis=1)
    best = found.at(np.arange(len(best_start)) * _STARTS + best_start)
    return Solutions(freedoms.wrapped(best.q, freedoms.middle), best.costs)
