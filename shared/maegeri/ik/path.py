"""Finds the pose in every frame of a trial without being trapped by any one of them.

1. The movement is followed through about twelve key frames a second (`keyframes`).
2. Every frame is solved to full precision from a blend of the key frames on both sides of it.
3. Where those are far apart or the blend fits badly, the frame is also solved from each of them, and the
   best pose is kept (`ranking`). If it still fits much worse than the rest, it is searched (`multistart`).
4. Each coordinate is made continuous.
"""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.freedoms import TURN, Freedoms
from maegeri.ik.keyframes import KeyFrames, follow_key_frames
from maegeri.ik.multistart import search
from maegeri.ik.ranking import better_by_cost, better_by_score
from maegeri.ik.solver import LOOSE, POLISH, WARM_START, Solutions, Solver

# No pose fits a frame that still costs this many times the median, plus this amount.
_BAD_FACTOR = 16.0  # four times the RMS error
_BAD_AMOUNT = 0.02**2  # m², so that a few millimetres are no fault in a very clean trial
_FARTHEST_BLEND = np.radians(45)  # between two key frames; a walking knee turns up to about 35°
_UNSOLVED = 1e100  # m², a cost that loses to any other. It is finite, since scores multiply it by zero
_UNMOVED = 1e-9  # radians or metres, which allows for rounding
_NEVER_WRAPS = np.pi / 2  # an angle that stays this near its range's middle cannot leap by over half a turn


class Path(NamedTuple):
    q: Array  # (frames, free), in radians and metres
    costs: Array  # (frames,), in m²
    bad: np.ndarray  # (frames,): flags those that no pose fits, such as one with swapped markers
    uncertainty: Array  # (frames, free), as `Solver.uncertainty` gives it

    @property
    def good(self) -> np.ndarray:
        return ~self.bad


def find_path(solver: Solver) -> Path:
    freedoms = solver.freedoms
    keys = follow_key_frames(solver)
    frames = np.arange(len(solver.targets.times))
    fitted = Solutions(_blended(freedoms, keys, frames), np.full(len(frames), _UNSOLVED))
    is_far = np.abs(_changes(freedoms, keys)).max(axis=1) > _FARTHEST_BLEND  # (keys,)
    blended = np.flatnonzero(~is_far[_key_after(keys, frames)])
    fitted.put(blended, solver.solve(blended, fitted.q[blended], POLISH))

    doubtful = np.flatnonzero(fitted.costs > keys.cost_limit)
    if len(doubtful):
        careful = solver.solve(doubtful, _careful_starts(solver, keys, doubtful), POLISH)
        fitted.put(doubtful, better_by_score(freedoms, careful, fitted.at(doubtful)))
    return _continuous_path(solver, fitted)


def _careful_starts(solver: Solver, keys: KeyFrames, frames: np.ndarray) -> Array:
    """(frames, free): rough poses from the key frames on both sides, or else from a search."""
    key_after = _key_after(keys, frames)
    key_before = np.maximum(key_after - 1, 0)
    from_before = solver.solve(frames, keys.q[key_before], WARM_START)
    from_after = solver.solve(frames, keys.q[key_after], WARM_START)
    found = better_by_score(solver.freedoms, from_before, from_after)
    suspects = np.flatnonzero(found.costs > keys.cost_limit)
    if len(suspects):
        afresh = search(solver, frames[suspects])
        found.put(suspects, better_by_score(solver.freedoms, found.at(suspects), afresh))
    return found.q


def _key_after(keys: KeyFrames, frames: np.ndarray) -> np.ndarray:
    """(frames,): the place among the keys of the first that is not before each frame, or of the last."""
    return np.asarray(np.minimum(np.searchsorted(keys.frames, frames), len(keys.frames) - 1))


def _changes(freedoms: Freedoms, keys: KeyFrames) -> Array:
    """(keys, free): from the key frame before, without whole turns. It is zero for the first."""
    return freedoms.wrapped(np.diff(keys.q, axis=0, prepend=keys.q[:1]), near=np.zeros(1))


def _blended(freedoms: Freedoms, keys: KeyFrames, frames: np.ndarray) -> Array:
    """(frames, free): the key frames' poses, interpolated linearly."""
    place = np.interp(frames, keys.frames, np.arange(len(keys.frames)))  # among the keys, with a fraction
    key_after = _key_after(keys, frames)
    share_to_come = key_after - place
    return np.asarray(keys.q[key_after] - share_to_come[:, None] * _changes(freedoms, keys)[key_after])


def settle(solver: Solver, starts: Array) -> Path:
    """The path from `starts` (frames, free), each of which is near its answer."""
    return _continuous_path(solver, solver.solve(np.arange(len(starts)), starts, POLISH))


def _continuous_path(solver: Solver, fitted: Solutions) -> Path:
    """Of every frame's converged pose: unwrapped, and bridged where it is loose."""
    freedoms = solver.freedoms
    frames = np.arange(len(fitted.q))
    has_markers = solver.targets.present.any(axis=1)
    bad = fitted.costs > _BAD_FACTOR * np.median(fitted.costs[has_markers]) + _BAD_AMOUNT
    uncertainty = solver.uncertainty(frames, fitted.q)
    loose = uncertainty > LOOSE

    q = fitted.q.copy()
    may_wrap = freedoms.periodic & (np.abs(q - freedoms.middle).max(axis=0) > _NEVER_WRAPS)
    for j in np.flatnonzero(may_wrap | loose.any(axis=0) | bad.any()).tolist():
        q[:, j] = _continuous(freedoms, j, fitted.q[:, j], bad, loose[:, j], may_wrap[j])
    settled = Solutions(q, fitted.costs.copy())

    # Coordinates that are loose only together have now been moved off their fit, and must find it again.
    is_moved = loose & solver.seen & (np.abs(q - fitted.q) > _UNMOVED)
    moved = np.flatnonzero(is_moved.any(axis=1))
    if len(moved):
        refitted = solver.solve(moved, q[moved], POLISH)
        as_fitted = Solutions(freedoms.wrapped(fitted.q[moved], near=q[moved]), fitted.costs[moved])
        settled.put(moved, better_by_cost(refitted, as_fitted))
    return Path(settled.q, settled.costs, bad, uncertainty)


def _continuous(
    freedoms: Freedoms, j: int, values: Array, bad: np.ndarray, loose: np.ndarray, may_wrap: bool
) -> Array:
    """Coordinate `j` without leaps of whole turns, and interpolated where `loose`. All are (frames,)."""
    trusted = ~bad & ~loose
    if not trusted.any():
        return np.full(len(values), freedoms.default[j])

    values = values.copy()
    if may_wrap:
        values[trusted] = _unwrapped(freedoms, j, values[trusted])
    if trusted.all():
        return values

    frames = np.arange(len(values))
    interpolated = np.interp(frames, frames[trusted], values[trusted])
    if freedoms.periodic[j]:
        # A bad frame keeps its own angle, but in the same turn as its neighbours.
        values -= TURN * np.rint((values - interpolated) / TURN)
    return np.where(loose, interpolated, values)


def _unwrapped(freedoms: Freedoms, j: int, angles: Array) -> Array:
    """In the turn that lies nearest to the range. The heading only starts there, as a subject may circle."""
    unwrapped = np.unwrap(angles)
    reference = unwrapped[0] if j == freedoms.heading else np.median(unwrapped)
    return np.asarray(unwrapped - TURN * np.rint((reference - freedoms.middle[j]) / TURN))
