"""Finds the pose in every frame of a trial without being trapped by any one of them.

1. The movement is followed through about twelve key frames a second (`keyframes`).
2. Every frame is solved from the key frames on both sides of it, and the better pose is kept (`ranking`).
3. A frame that then fits much worse than the rest is searched afresh (`multistart`).
4. All are solved to full precision, and each coordinate is made continuous (`settle`).
"""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.freedoms import TURN, Freedoms
from maegeri.ik.keyframes import KeyFrames, follow_key_frames
from maegeri.ik.multistart import search
from maegeri.ik.ranking import better_by_cost, better_by_score
from maegeri.ik.solver import POLISH, WARM_START, Solutions, Solver

# No pose fits a frame that still costs this many times the median, plus this amount.
_BAD_FACTOR = 16.0  # four times the RMS error
_BAD_AMOUNT = 0.02**2  # m², so that a few millimetres are no fault in a very clean trial
_LOOSE = 1000.0  # radians or metres per metre of noise, beyond which the markers say nothing of a coordinate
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
    keys = follow_key_frames(solver)
    found = _solve_from_key_frames(solver, keys)
    suspects = np.flatnonzero(found.costs > keys.cost_limit)
    if len(suspects):
        afresh = search(solver, suspects)
        found.put(suspects, better_by_score(solver.freedoms, found.at(suspects), afresh))
    return settle(solver, found.q)


def _solve_from_key_frames(solver: Solver, keys: KeyFrames) -> Solutions:
    frames = np.arange(len(solver.targets.times))
    key_after = np.minimum(np.searchsorted(keys.frames, frames), len(keys.frames) - 1)
    key_before = np.maximum(key_after - 1, 0)
    from_before = solver.solve(frames, keys.q[key_before], WARM_START)
    from_after = solver.solve(frames, keys.q[key_after], WARM_START)
    return better_by_score(solver.freedoms, from_before, from_after)


def settle(solver: Solver, starts: Array) -> Path:
    """The path from `starts` (frames, free): converged, unwrapped, and bridged where it is loose."""
    freedoms = solver.freedoms
    frames = np.arange(len(starts))
    fitted = solver.solve(frames, starts, POLISH)
    has_markers = solver.targets.present.any(axis=1)
    bad = fitted.costs > _BAD_FACTOR * np.median(fitted.costs[has_markers]) + _BAD_AMOUNT
    uncertainty = solver.uncertainty(frames, fitted.q)
    loose = uncertainty > _LOOSE

    q = np.empty_like(fitted.q)
    for j in range(q.shape[1]):
        q[:, j] = _continuous(freedoms, j, fitted.q[:, j], bad, loose[:, j])
    settled = Solutions(q, fitted.costs.copy())

    # Coordinates that are loose only together have now been moved off their fit, and must find it again.
    moved = np.flatnonzero(loose.any(axis=1))
    if len(moved):
        refitted = solver.solve(moved, q[moved], POLISH)
        as_fitted = Solutions(freedoms.wrapped(fitted.q[moved], near=q[moved]), fitted.costs[moved])
        settled.put(moved, better_by_cost(refitted, as_fitted))
    return Path(settled.q, settled.costs, bad, uncertainty)


def _continuous(freedoms: Freedoms, j: int, values: Array, bad: np.ndarray, loose: np.ndarray) -> Array:
    """Coordinate `j` without leaps of whole turns, and interpolated where `loose`. All are (frames,)."""
    trusted = ~bad & ~loose
    if not trusted.any():
        return np.full(len(values), freedoms.default[j])

    values = values.copy()
    if freedoms.periodic[j] and np.abs(values - freedoms.middle[j]).max() > _NEVER_WRAPS:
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
