"""Splines through points, as polynomial pieces. The points may be traced, where they are searched.

All is worked out number by number, since the last bits of LAPACK's answers depend on the machine.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Scalar
from maegeri.model.curves import SPLINE_DEGREES

Row = dict[int, Scalar]
"""A matrix's entries in one row, by column."""


class Piece(NamedTuple):
    """A polynomial in x − `origin`, with its coefficients from the constant up."""

    origin: Scalar
    coefficients: list[Scalar]


def spline_pieces(x: Sequence[Scalar], y: Sequence[Scalar], interpolation: str) -> list[Piece]:
    """The piece before the first point, and then the one that starts at each. All have one degree."""
    if interpolation == "hold":
        return [Piece(x[0], [y[0]]), *(Piece(knot, [value]) for knot, value in zip(x, y, strict=True))]
    if interpolation in SPLINE_DEGREES:
        return _natural_pieces(x, y, SPLINE_DEGREES[interpolation])
    return _cubic_pieces(x, y, interpolation)


def _differences(values: Sequence[Scalar]) -> list[Scalar]:
    return [after - before for before, after in itertools.pairwise(values)]


def _divided(values: Sequence[Scalar], x: Sequence[Scalar], order: int) -> list[Scalar]:
    """The divided differences of this order, from the `values` of those one order lower."""
    return [rise / (x[k + order] - x[k]) for k, rise in enumerate(_differences(values))]


def _cubic_pieces(x: Sequence[Scalar], y: Sequence[Scalar], interpolation: str) -> list[Piece]:
    """A line continues each end."""
    h = _differences(x)
    chords = _divided(y, x, order=1)
    is_straight = interpolation == "linear" or len(x) == 2
    c: list[Scalar] = [0.0] * len(x) if is_straight else _half_curvatures(x, chords, interpolation)
    pieces = []
    for k, chord in enumerate(chords):
        slope = chord - h[k] * (c[k + 1] + 2 * c[k]) / 3
        pieces.append(Piece(x[k], [y[k], slope, c[k], (c[k + 1] - c[k]) / (3 * h[k])]))
    first_slope = pieces[0].coefficients[1]
    last_slope = chords[-1] + h[-1] * (c[-2] + 2 * c[-1]) / 3
    return [Piece(x[0], [y[0], first_slope, 0.0, 0.0]), *pieces, Piece(x[-1], [y[-1], last_slope, 0.0, 0.0])]


def _half_curvatures(x: Sequence[Scalar], chords: list[Scalar], interpolation: str) -> list[Scalar]:
    """At the knots of the cubic spline. A natural one has none at its ends.

    At each end, SIMM's has the third derivative of the cubic through the nearest four points.
    """
    h = _differences(x)
    last = len(x) - 1
    inner: list[Row] = [{k - 1: h[k - 1], k: 2 * (h[k - 1] + h[k]), k + 1: h[k]} for k in range(1, last)]
    rows: list[Row] = [{0: 1.0}, *inner, {last: 1.0}]
    right_side: list[Scalar] = [0.0, *(3 * bend for bend in _differences(chords)), 0.0]
    if interpolation == "simm":
        third = _divided(_divided(chords, x, order=2), x, order=3) or [0.0]
        rows[0][1] = rows[last][last - 1] = -1.0
        right_side[0] = -3 * h[0] * third[0]
        right_side[last] = 3 * h[-1] * third[-1]
    return _solve_banded(rows, right_side, bandwidth=1)


def _natural_pieces(x: Sequence[Scalar], y: Sequence[Scalar], degree: int) -> list[Piece]:
    """Of degree 2m − 1: the curve through the points whose m-th derivative has the least square integral.

    A piece follows from the first m Taylor coefficients at both its ends. Those also continue each end.
    """
    m = (degree + 1) // 2
    taylor = _taylor_coefficients(x, y, m)
    to_powers = _hermite_matrix(m)
    pieces = [Piece(x[0], [*taylor[0], *[0.0] * m])]
    for k, h in enumerate(_differences(x)):
        powers = _powers(h, 2 * m)
        on_unit_interval = [end[order] * powers[order] for end in taylor[k : k + 2] for order in range(m)]
        coefficients = [
            sum(entry * value for entry, value in zip(row, on_unit_interval, strict=True)) / power
            for row, power in zip(to_powers, powers, strict=True)
        ]
        pieces.append(Piece(x[k], coefficients))
    return [*pieces, Piece(x[-1], [*taylor[-1], *[0.0] * m])]


def _taylor_coefficients(x: Sequence[Scalar], y: Sequence[Scalar], m: int) -> list[list[Scalar]]:
    """(knots, m): f, f′, f″/2 and so on, at which the integral is least."""
    unknowns = m - 1  # at each knot
    rows: list[Row] = [{} for _ in range(len(x) * unknowns)]
    right_side: list[Scalar] = [0.0] * len(rows)
    ends = [(end, order) for end in (0, 1) for order in range(m)]
    for k, h in enumerate(_differences(x)):
        powers = _powers(h, 2 * m)
        for (end, order), roughness in zip(ends, _roughness_matrix(m), strict=True):
            if order == 0:
                continue
            i = (k + end) * unknowns + order - 1
            weight = powers[order] / powers[2 * m - 1]
            # The two values enter by their difference alone, which also keeps their digits.
            right_side[i] = right_side[i] - weight * roughness[m] * (y[k + 1] - y[k])
            for (other_end, other_order), entry in zip(ends, roughness, strict=True):
                if other_order > 0:
                    j = (k + other_end) * unknowns + other_order - 1
                    rows[i][j] = rows[i].get(j, 0.0) + weight * entry * powers[other_order]
    solved = _solve_banded(rows, right_side, bandwidth=2 * unknowns)
    return [[value, *solved[k * unknowns : (k + 1) * unknowns]] for k, value in enumerate(y)]


def _powers(h: Scalar, count: int) -> list[Scalar]:
    return [math.prod([h] * power) for power in range(count)]


@cache
def _hermite_matrix(m: int) -> list[list[float]]:
    """From the m Taylor coefficients at 0 and the m at 1, to the polynomial's own. All entries are whole."""
    at_zero = np.eye(m, 2 * m)
    at_one = [[math.comb(power, order) for power in range(2 * m)] for order in range(m)]
    matrix: list[list[float]] = np.rint(np.linalg.inv(np.vstack([at_zero, at_one]))).tolist()
    return matrix


@cache
def _roughness_matrix(m: int) -> list[list[float]]:
    """∫(f⁽ᵐ⁾)² from 0 to 1, as a quadratic form in those Taylor coefficients. All entries are whole."""
    high = range(m, 2 * m)
    integrals = [[math.perm(a, m) * math.perm(b, m) / (a + b - 2 * m + 1) for b in high] for a in high]
    to_high_powers = np.array(_hermite_matrix(m)[m:])
    matrix: list[list[float]] = np.rint(to_high_powers.T @ integrals @ to_high_powers).tolist()
    return matrix


def _solve_banded(rows: list[Row], right_side: list[Scalar], bandwidth: int) -> list[Scalar]:
    """By elimination, which uses up both arguments."""
    for k, pivots in enumerate(rows):
        for i in range(k + 1, min(k + 1 + bandwidth, len(rows))):
            if k in rows[i]:
                factor = rows[i].pop(k) / pivots[k]
                right_side[i] = right_side[i] - factor * right_side[k]
                for j in pivots.keys() - {k}:
                    rows[i][j] = rows[i].get(j, 0.0) - factor * pivots[j]
    x = [value / row[k] for k, (value, row) in enumerate(zip(right_side, rows, strict=True))]
    for k in reversed(range(len(rows))):
        for j in sorted(rows[k].keys() - {k}):
            x[k] = x[k] - rows[k][j] * x[j] / rows[k][k]
    return x
