"""Pareto fronts: which solutions no other beats in every objective, and how to keep an even few of them.

All of it is comparisons and plain arithmetic, so it gives the same bits on every processor.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.search.algebra import lengths
from maegeri.search.folding import Array

Indices = NDArray[np.intp]
_AT_ONCE = 1024
_LEAST_RANGE = 1e-300  # of an objective in which all are alike


class Standings(NamedTuple):
    """How solutions fare in a trade-off. One that fails its task loses to any that fails it by less."""

    objectives: Array  # (n, objectives), lower is better
    violations: Array  # (n,): 0 if it does its task, and infinite if it diverged

    @staticmethod
    def of(table: Array) -> "Standings":
        """From (n, objectives + 1), the form in which they are scored, sent and stored."""
        return Standings(table[:, :-1], table[:, -1])

    def table(self) -> Array:
        return np.column_stack([self.objectives, self.violations])

    def at(self, indices: Indices) -> "Standings":
        return Standings(self.objectives[indices], self.violations[indices])

    @property
    def sums(self) -> Array:
        """(n,): one number for each, by which progress is told."""
        return np.asarray(self.objectives.sum(axis=1))


def unbeaten(standings: Standings) -> Indices:
    """The front of all the solutions, without copies. One of over a thousand points may be thinned."""
    # Piece by piece, since comparing every two at once would take memory by the square of their number.
    front = np.empty(0, np.intp)
    for first in range(0, len(standings.violations), _AT_ONCE):
        kept = front[spread_out(standings.objectives[front], _AT_ONCE)]
        rivals = np.concatenate([kept, np.arange(first, min(first + _AT_ONCE, len(standings.violations)))])
        front = rivals[next(_layers(standings.at(rivals)))]
    return front


def preferred(standings: Standings, count: int) -> tuple[Indices, Indices]:
    """The `count` best, front after front as in NSGA-II, and each one's front. The last is thinned to fit."""
    chosen: list[Indices] = []
    room = count
    for layer in _layers(standings):
        chosen.append(layer[spread_out(standings.objectives[layer], room)])
        room -= len(chosen[-1])
        if not room:
            break
    return np.concatenate(chosen), np.repeat(np.arange(len(chosen)), list(map(len, chosen)))


def spread_out(front: Array, count: int) -> Indices:
    """At most `count` points of a front (n, objectives), in their order. Its ends are the last to go."""
    if len(front) <= count:
        return np.arange(len(front))
    if not np.isfinite(front).all():
        return np.arange(count)
    points = normalized(front)
    return _by_area(points, count) if points.shape[1] == 2 else _by_distance(points, count)


def compromise(front: Array) -> int:
    """The point that is nearest to the best of every objective, each measured against its range."""
    return int(lengths(normalized(front)).argmin())


def normalized(front: Array) -> Array:
    """With each objective from 0 at its best to 1 at its worst."""
    best = front.min(axis=0)
    return np.asarray((front - best) / np.maximum(front.max(axis=0) - best, _LEAST_RANGE))


def _layers(standings: Standings) -> Iterator[Indices]:
    """The front, then the front of the rest, and so on. Copies come last, one by one."""
    _, firsts = np.unique(standings.table(), axis=0, return_index=True)
    left = np.sort(firsts)
    beats = _beats(standings.at(left))
    beaten_by = beats.sum(axis=0)
    while (is_next := beaten_by == 0).any():
        yield left[is_next]
        beaten_by = np.where(is_next, -1, beaten_by - beats[is_next].sum(axis=0))
    yield from np.setdiff1d(np.arange(len(standings.violations)), left)[:, None]


def _beats(standings: Standings) -> NDArray[np.bool_]:
    """(n, n): whether the row's solution beats the column's. No two are alike."""
    objectives, violations = standings
    is_no_worse = violations[:, None] == violations
    for values in objectives.T:
        is_no_worse &= values[:, None] <= values
    np.fill_diagonal(is_no_worse, False)
    return np.asarray(is_no_worse | (violations[:, None] < violations))


def _by_area(points: Array, count: int) -> Indices:
    """Drops, one at a time, the point that alone covers the least area, as SMS-EMOA does."""
    kept = points[:, 0].argsort(kind="stable")
    while len(kept) > max(count, 2):
        x, y = points[kept].T
        areas = (x[2:] - x[1:-1]) * (y[:-2] - y[1:-1])
        least = 1 + areas.argmin()
        kept = np.concatenate([kept[:least], kept[least + 1 :]])
    return np.sort(kept[:count])


def _by_distance(points: Array, count: int) -> Indices:
    """Drops, one at a time, the point that another comes nearest to beating.

    A gap counts only the objectives in which the other is worse (Li, Yang and Liu's shifted distance), so a
    point that lags behind the front goes before one that leads it.
    """
    gaps = np.zeros((len(points), len(points)))
    for values in points.T:
        gaps += np.square(np.maximum(values - values[:, None], 0))
    np.fill_diagonal(gaps, np.inf)
    gaps[np.unique(points.argmin(axis=0))[:count]] = np.inf
    is_kept = np.ones(len(points), bool)
    for _ in range(len(points) - count):
        dropped = gaps.min(axis=1).argmin()
        is_kept[dropped] = False
        gaps[dropped] = np.inf
        gaps[:, dropped] = np.inf
    return np.flatnonzero(is_kept)
