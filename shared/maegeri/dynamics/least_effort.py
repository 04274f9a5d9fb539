"""Static optimisation's quadratic programme, solved exactly for many frames at once.

    minimise Σ x²   so that   A·x = b   and   low ≤ x ≤ high

At the optimum x = clip(Aᵀλ), for the multipliers λ at which A·x = b. That equation is linear in pieces.
Newton's method with an exact line search reaches its piece in a few rounds, and then lands on the answer.
Every row of A needs an unbounded reserve, so that there always is one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array

_MOST_ROUNDS = 100  # gait takes about ten
_TOLERANCE = 1e-9  # of the largest term of the equations
_FAR = 1e30  # in place of an endless bound or step, which could not be multiplied by zero


def independent_blocks(entries: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows and columns of each part of A that can be solved alone. `entries` (n, 2) may not be zero."""
    blocks: list[tuple[set[int], set[int]]] = []
    for column in np.unique(entries[:, 1]).tolist():
        rows, columns = set(entries[entries[:, 1] == column, 0].tolist()), {column}
        for touched in [block for block in blocks if block[0] & rows]:
            blocks.remove(touched)
            rows, columns = rows | touched[0], columns | touched[1]
        blocks.append((rows, columns))
    for rows, columns in blocks:
        yield np.array(sorted(rows)), np.array(sorted(columns))


def least_effort(a: Array, b: Array, low: Array, high: Array) -> Array:
    """x (frames, n), from A (frames, m, n), b (frames, m) and the bounds (n,).

    It is NaN where any of those is.
    """
    answers = np.full((len(a), a.shape[2]), np.nan)
    frames = np.flatnonzero(np.isfinite(a).all(axis=(1, 2)) & np.isfinite(b).all(axis=1))
    a, b = a[frames], b[frames]
    low, high = np.maximum(low, -_FAR), np.minimum(high, _FAR)
    wanted = _newton_step(a, b, np.ones((len(a), a.shape[2]), bool)).of_x  # Aᵀλ, at first without bounds
    for _ in range(_MOST_ROUNDS):
        x = np.clip(wanted, low, high)
        terms = a * x[:, None, :]
        shortfall = b - terms.sum(axis=2)
        is_solved = np.abs(shortfall).max(axis=1) <= _TOLERANCE * (1 + np.abs(terms).max(axis=(1, 2)))
        answers[frames[is_solved]] = x[is_solved]
        if is_solved.all():
            break
        frames, a, b, wanted, shortfall = (each[~is_solved] for each in (frames, a, b, wanted, shortfall))
        step = _newton_step(a, shortfall, (wanted > low) & (wanted < high))
        wanted = wanted + _best_length(wanted, step, low, high)[:, None] * step.of_x
    return answers


class _Step(NamedTuple):
    of_x: Array  # (frames, n): Aᵀ·Δλ
    gain: Array  # (frames,): shortfall·Δλ, the slope of the dual function along it


def _newton_step(a: Array, shortfall: Array, is_free: np.ndarray) -> _Step:
    """Δλ makes up the `shortfall` with the x that are not at a bound."""
    hessian = (a * is_free[:, None, :]) @ a.transpose(0, 2, 1)
    change = np.linalg.solve(hessian, shortfall[..., None])
    return _Step((change.transpose(0, 2, 1) @ a)[:, 0], (shortfall * change[..., 0]).sum(axis=1))


def _best_length(wanted: Array, step: _Step, low: Array, high: Array) -> Array:
    """(frames,): where the dual function peaks along the step.

    Its slope starts at the step's gain, and falls by s² per unit of length for each x that is then between
    its bounds and moves by s. So it is followed from one such entry or exit to the next, until it reaches
    zero.
    """
    s = step.of_x
    with np.errstate(over="ignore"):
        crossings = np.array([low - wanted, high - wanted]) / np.where(s == 0, 1 / _FAR, s)
    lengths = np.hstack([crossings.min(axis=0), crossings.max(axis=0)]).clip(0, _FAR)
    order = lengths.argsort(axis=1)
    lengths = np.take_along_axis(lengths, order, axis=1)
    falls = np.take_along_axis(np.hstack([s * s, -s * s]), order, axis=1).cumsum(axis=1)[:, :-1]
    slopes = step.gain[:, None] - (falls * np.diff(lengths, axis=1)).cumsum(axis=1)  # after each stretch
    frames = np.arange(len(s))
    last = (slopes <= 0).argmax(axis=1)
    before = np.where(last > 0, slopes[frames, last - 1], step.gain)
    return np.asarray(lengths[frames, last] + before / np.maximum(falls[frames, last], 1 / _FAR**2))
