"""The forward and the backward pass through the key frames, in which each pose starts from the one before.

One solve after another is slow, and many at once are quick. So all the poses are first guessed at once from
the anchors, and then solved at once from their neighbours' guesses. Where that leads to the guess again, a
pass would find nothing else, and takes the guess. It goes step by step only through the rest.
"""

from functools import partial

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.multistart import carried_to_markers
from maegeri.ik.ranking import first_of_the_best, scores
from maegeri.ik.solver import LOOSE, WARM_START, Solutions, Solver

_PASSES = 2
_STARTS = 3  # of a pass in each key frame: its last good pose, its last pose, and the guess
_SAME_POSE = 0.05  # radians or metres; more than two rough solves differ by, and less than two minima do


def both_passes(
    solver: Solver, frames: np.ndarray, fallbacks: Array, cost_limit: float
) -> tuple[Solutions, Solutions]:
    """Through the key `frames`, with the nearest anchors' poses as `fallbacks` (keys, free).

    The passes advance together, since the solver takes no longer over a few starts than over one.
    """
    guesses = _Guesses(solver, frames, fallbacks, cost_limit)
    forward_keys = np.arange(len(frames))
    visits = np.column_stack([forward_keys, forward_keys[::-1]])  # (steps, passes)
    leads_to_guess = guesses.follow_one_another(visits)
    found = guesses.solutions.at(visits)  # q is (steps, passes, free)

    last_good = last = fallbacks[visits[0]]  # (passes, free)
    at_guess = True
    for step, keys in enumerate(visits):
        if at_guess and leads_to_guess[step]:
            last_good = last = found.q[step]
            continue
        # The order of the starts keeps a pass continuous wherever several poses fit equally well.
        best = _first_best(solver, frames[keys], [last_good, last, guesses.solutions.q[keys]])
        found.put(step, best)
        last = best.q
        last_good = np.where(best.costs[:, None] <= cost_limit, best.q, last_good)
        at_guess = bool(guesses.agree_with(keys, best).all())

    forward, backward = map(Solutions, found.q.swapaxes(0, 1), found.costs.T)
    return forward, backward.at(forward_keys[::-1])


class _Guesses:
    """A pose for each key frame, solved from its fallback."""

    def __init__(self, solver: Solver, frames: np.ndarray, fallbacks: Array, cost_limit: float) -> None:
        self.solutions = solver.in_batches(frames, fallbacks, partial(_solved_from_afar, solver))
        self._solver = solver
        self._frames = frames
        self._cost_limit = cost_limit
        self._is_fixed = solver.uncertainty(frames, self.solutions.q) <= LOOSE  # (keys, free)

    def follow_one_another(self, visits: np.ndarray) -> np.ndarray:
        """(steps, passes) -> (steps,): whether in both passes the guess before leads to the next one."""
        keys = visits.ravel()
        keys_before = np.concatenate([visits[:1], visits[:-1]]).ravel()
        reached = self._solver.solve(self._frames[keys], self.solutions.q[keys_before], WARM_START)
        return np.asarray(self.agree_with(keys, reached).reshape(visits.shape).all(axis=1))

    def agree_with(self, keys: np.ndarray, others: Solutions) -> np.ndarray:
        """(n,): whether both fit well, and are the same in every coordinate that the markers fix."""
        guessed = self.solutions.at(keys)
        differences = _differences(self._solver.freedoms, others.q, guessed.q) * self._is_fixed[keys]
        both_fit = np.maximum(others.costs, guessed.costs) <= self._cost_limit
        return np.asarray(both_fit & (differences.max(axis=1) < _SAME_POSE))


def _solved_from_afar(solver: Solver, inputs: Array, starts: Array) -> Solutions:
    """The subject may have walked some metres since the anchor."""
    return solver.minimise(inputs, carried_to_markers(solver, inputs, starts), WARM_START)


def _differences(freedoms: Freedoms, a: Array, b: Array) -> Array:
    """(n, free), without signs and whole turns."""
    return np.asarray(np.abs(freedoms.wrapped(a, near=b) - b))


def _first_best(solver: Solver, frames: np.ndarray, starts: list[Array]) -> Solutions:
    """For each pass's frame, the solution from the first of the `starts` (passes, free) that does best."""
    by_pass = np.stack(starts, axis=1).reshape(_PASSES * _STARTS, -1)
    tried = solver.solve(frames.repeat(_STARTS), by_pass, WARM_START)
    chosen = first_of_the_best(scores(solver.freedoms, tried).reshape(_PASSES, _STARTS))
    return tried.at(np.arange(_PASSES) * _STARTS + chosen)
