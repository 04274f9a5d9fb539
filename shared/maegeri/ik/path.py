"""Finds the pose in every frame of a trial without being trapped by any one of them.

A few frames are searched from many starts. From them, a forward and a backward pass follow the movement
through about twelve frames a second, and the frames between start from their neighbours. Any frame
that then fits much worse than the rest is searched afresh.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.solver import Effort, Solver
from maegeri.ik.targets import Targets

_COLD = Effort(caution=1e-2, relative=1e-3, absolute=1e-9, rounds=6)
_WARM = Effort(caution=1e-5, relative=1e-3, absolute=1e-9, rounds=6)
_FINAL = Effort(caution=1e-7, relative=1e-9, absolute=1e-18, rounds=60)
_PASS_RATE = 12  # frames per second
_ANCHOR_EVERY = 50  # of the passes' frames
_STARTS, _REDRAWS = 16, 3
_SEARCHED_AT_ONCE = 32
# Scores differ only if by more than this share plus (0.2 mm)².
_MARGIN, _NOISE = 0.002, 4e-8
# A frame is suspect if it costs this many times the usual plus (1 mm)², and bad if at last it still does so.
_SUSPECT, _BAD, _FLOOR = 3.0, 16.0, 1e-6
_BAD_FLOOR, _STRAIN = 0.02**2, 0.02
_FLIPPED = np.radians(30)
_LOOSE = 1000.0  # radians or metres per metre of noise, beyond which the markers say nothing of a coordinate


class Path(NamedTuple):
    q: Array  # (frames, free)
    costs: Array
    bad: np.ndarray  # frames that no pose fits, such as one with swapped markers
    uncertainty: Array  # (frames, free), as `Solver.uncertainty` gives it


def find_path(solver: Solver) -> Path:
    targets = solver.targets
    frames = np.arange(len(targets.times))
    counts = targets.present.sum(axis=1) * _looks_rigid(targets)
    stride = max(1, round((len(frames) - 1) / max(np.ptp(targets.times), 1e-9) / _PASS_RATE))
    # Of each stride the frame with the most markers, since a start from few is a poor one.
    padded = np.pad(counts, (0, -len(frames) % stride), constant_values=-1).reshape(-1, stride)
    keys = np.arange(len(padded)) * stride + padded.argmax(axis=1)
    keys = keys[counts[keys] > 0]
    key_poses, usual = _follow(solver, keys)

    after = np.minimum(np.searchsorted(keys, frames), len(keys) - 1)
    sides = [solver.solve(frames, key_poses[place], _WARM) for place in (np.maximum(after - 1, 0), after)]
    q, costs = _better(solver, sides[0], sides[1])
    suspects = np.flatnonzero(costs > _SUSPECT * usual + _FLOOR)
    for first in range(0, len(suspects), _SEARCHED_AT_ONCE):
        rows = suspects[first : first + _SEARCHED_AT_ONCE]
        q[rows], costs[rows] = _better(solver, (q[rows], costs[rows]), _search(solver, rows))
    return settle(solver, q)


def settle(solver: Solver, starts: Array) -> Path:
    """The path from a start in every frame: converged, unwrapped, and bridged where it is loose."""
    freedoms, frames = solver.freedoms, np.arange(len(starts))
    q, costs = solver.solve(frames, starts, _FINAL)
    has_markers = solver.targets.present.any(axis=1)
    bad = costs > _BAD * np.median(costs[has_markers]) + _BAD_FLOOR
    uncertainty = solver.uncertainty(frames, q)
    loose, fitted = uncertainty > _LOOSE, q.copy()
    for j, column in enumerate(q.T):
        trusted = ~bad & ~loose[:, j]
        if not trusted.any():
            column[:] = freedoms.default[j]
            continue
        if freedoms.periodic[j] and np.abs(column - freedoms.middle[j]).max() > np.pi / 2:
            unwrapped = np.unwrap(column[trusted])
            reference = unwrapped[0] if j == freedoms.heading else np.median(unwrapped)
            column[trusted] = unwrapped - 2 * np.pi * np.rint((reference - freedoms.middle[j]) / (2 * np.pi))
        if trusted.all():
            continue
        between = np.interp(frames, frames[trusted], column[trusted])
        turns = freedoms.periodic[j] * np.rint((column - between) / (2 * np.pi))
        column[:] = np.where(loose[:, j], between, column - 2 * np.pi * turns)
    if len(rows := np.flatnonzero(loose.any(axis=1))):
        # Coordinates that are loose only together have now been moved off their fit, and must find it again.
        kept = freedoms.wrapped(fitted[rows], q[rows]), costs[rows]
        q[rows], costs[rows] = _better(solver, solver.solve(rows, q[rows], _FINAL), kept, ranges=False)
    return Path(q, costs, bad, uncertainty)


def _looks_rigid(targets: Targets) -> np.ndarray:
    """For each frame, whether its segments' markers are about as far apart as in the others."""
    order = sorted(range(len(targets.markers)), key=lambda place: targets.markers[place].body)
    total, count = np.zeros((2, len(targets.times)))
    for a, b in itertools.pairwise(order):
        if targets.markers[a].body == targets.markers[b].body:
            apart = np.linalg.norm(targets.positions[:, a] - targets.positions[:, b], axis=1)
            strain = np.abs(apart - math.dist(targets.markers[a].location, targets.markers[b].location))
            total, count = total + np.fmax(strain, 0.0), count + ~np.isnan(strain)
    strains = total / np.maximum(count, 1)
    return np.asarray(strains <= _SUSPECT * np.median(strains[count > 0] if count.any() else 0) + _STRAIN)


def _follow(solver: Solver, keys: np.ndarray) -> tuple[Array, float]:
    """The pose at each of the frames `keys`, and the usual cost of a frame."""
    places = np.unique(np.linspace(0, len(keys) - 1, 3 + len(keys) // _ANCHOR_EVERY).round().astype(int))
    anchors, costs = np.empty((len(places), len(solver.freedoms.default))), np.empty(len(places))
    for first in range(0, len(places), _SEARCHED_AT_ONCE):
        rows = slice(first, first + _SEARCHED_AT_ONCE)
        anchors[rows], costs[rows] = _search(solver, keys[places[rows]])
    usual = float(np.sort(costs)[(len(costs) - 1) // 2])
    limit = _SUSPECT * usual + _FLOOR
    places, anchors = places[costs <= limit], anchors[costs <= limit]
    nearest = np.searchsorted((places[1:] + places[:-1]) / 2, np.arange(len(keys)))

    return _passes(solver, solver.data(keys), anchors[nearest], limit), usual


def _passes(solver: Solver, data: Array, fallbacks: Array, limit: float) -> Array:
    """The better of a forward and a backward pass, side by side. A good pose costs at most `limit`."""
    count, size = fallbacks.shape
    poses, costs, ways = np.empty((2, count, size)), np.empty((2, count)), np.arange(2)
    # Each pass tries its last good pose, its last pose and the fallback. It prefers them in this order,
    # which keeps it continuous wherever several fit equally well.
    starts = np.repeat(fallbacks[[0, -1], None], 3, axis=1)
    for places in np.column_stack([np.arange(count), np.arange(count)[::-1]]):
        starts[:, 2] = fallbacks[places]
        q, found = solver.lower(data[places.repeat(3)], starts.reshape(-1, size), _WARM)
        scores = _scores(solver, q, found).reshape(2, 3)
        rows = 3 * ways + (scores <= scores.min(axis=1, keepdims=True) * (1 + _MARGIN) + _NOISE).argmax(
            axis=1
        )
        starts[:, 1] = poses[ways, places] = q[rows]
        costs[ways, places] = found[rows]
        np.copyto(starts[:, 0], starts[:, 1], where=found[rows, None] <= limit)
    return _better(solver, (poses[0], costs[0]), (poses[1], costs[1]))[0]


def _search(solver: Solver, frames: np.ndarray) -> tuple[Array, Array]:
    """Each frame's pose without a guess: from several headings, and then with limbs drawn afresh."""
    freedoms, rng, count = solver.freedoms, np.random.default_rng(0), len(frames)
    data, size = np.repeat(solver.data(frames), _STARTS, axis=0), len(freedoms.default)

    def drawn() -> Array:
        return rng.uniform(freedoms.soft_low, freedoms.soft_high, (_STARTS, size))

    def best(starts: Array, effort: Effort) -> tuple[Array, Array]:
        q, costs = solver.lower(data, starts.reshape(-1, size), effort)
        rows = np.arange(count) * _STARTS + _scores(solver, q, costs).reshape(count, -1).argmin(axis=1)
        return freedoms.wrapped(q[rows], freedoms.middle), costs[rows]

    starts = np.where(freedoms.root, freedoms.default, drawn())
    starts[:4], starts[4:8] = freedoms.default, np.where(freedoms.root, freedoms.default, freedoms.middle)
    if freedoms.heading is not None:
        starts[:, freedoms.heading] += np.arange(_STARTS) * np.pi / 2
    starts = np.tile(starts, (count, 1))
    if freedoms.root.any():  # the whole body first, as if it were rigid
        starts = solver.lower(solver.holding(data, ~freedoms.root, starts), starts, _WARM._replace(rounds=1))[
            0
        ]
    q, costs = best(starts, _COLD)
    for _ in range(_REDRAWS):
        redrawn = freedoms.limbs[rng.integers(len(freedoms.limbs), size=(3, _STARTS))].any(axis=0)
        redrawn &= freedoms.is_angle & (~freedoms.root | (np.arange(_STARTS) < 2)[:, None])
        q, costs = _better(solver, (q, costs), best(np.where(redrawn, drawn(), q[:, None]), _COLD))
    return q, costs


def _scores(solver: Solver, q: Array, costs: Array) -> Array:
    """Costs, raised a little for angles outside their ranges, and much for a flipped limb."""
    excess = solver.freedoms.excess(q)
    slight, flipped = excess.sum(axis=-1), np.maximum(excess - _FLIPPED, 0.0) @ ~solver.freedoms.root
    return np.asarray(costs + (0.01 * costs + 2.5 * _NOISE) * slight + (0.5 * costs + _FLOOR) * flipped)


def _better(
    solver: Solver, preferred: tuple[Array, Array], other: tuple[Array, Array], ranges: bool = True
) -> tuple[Array, Array]:
    """Frame by frame, the preferred poses and costs unless the others are clearly better."""
    ours, theirs = (_scores(solver, *found) if ranges else found[1] for found in (preferred, other))
    loses = ours > theirs * (1 + _MARGIN) + _NOISE
    return np.where(loses[:, None], other[0], preferred[0]), np.where(loses, other[1], preferred[1])
