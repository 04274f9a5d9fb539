"""A model's polynomials and splines as functions that can be traced."""

import itertools
from collections.abc import Callable

import numpy as np

from maegeri.compiler.functions import polynomial, where
from maegeri.compiler.trace import Array, Expr, Scalar
from maegeri.model.skeleton import Curve

Function = Callable[[Scalar], Scalar]


def curve_function(curve: Curve, input_factor: float, output_factor: float) -> Function:
    """The curve in SI units. The factors turn its input and output, as written, into those."""
    if curve.spline:
        knots, values = np.array(curve.spline).T
        return _piecewise(_pieces(knots * input_factor, values * output_factor, curve.interpolation))
    scaled = [c * output_factor / input_factor**k for k, c in enumerate(curve.polynomial or [0.0, 1.0])]
    return lambda x: polynomial(scaled, x)


def _pieces(x: Array, y: Array, interpolation: str) -> list[list[float]]:
    """Each piece's origin, then its coefficients from the constant up. A line continues each end."""
    h = np.diff(x)
    chords = np.diff(y) / h
    c = (
        np.zeros(len(x))
        if interpolation == "linear" or len(x) == 2
        else _half_curvatures(x, chords, interpolation)
    )
    b, d = chords - h * (c[1:] + 2 * c[:-1]) / 3, np.diff(c) / (3 * h)
    last_slope = chords[-1] + h[-1] * (c[-2] + 2 * c[-1]) / 3
    rows = [[x[0], y[0], b[0], 0, 0], *zip(x, y, b, c, d, strict=False), [x[-1], y[-1], last_slope, 0, 0]]
    pieces: list[list[float]] = np.array(rows).tolist()
    return pieces


def _half_curvatures(x: Array, chords: Array, interpolation: str) -> Array:
    """At the knots of the cubic spline. A natural one has none at its ends.

    At each end, SIMM's has the third derivative of the cubic through the nearest four points.
    """
    h, size = np.diff(x), len(x)
    matrix, right_side = np.eye(size), np.zeros(size)
    for k in range(1, size - 1):
        matrix[k, k - 1 : k + 2] = h[k - 1], 2 * (h[k - 1] + h[k]), h[k]
    right_side[1:-1] = 3 * np.diff(chords)
    if interpolation == "simm":
        second = np.diff(chords) / (x[2:] - x[:-2])  # divided differences
        third = np.diff(second) / (x[3:] - x[:-3]) if size > 3 else [0.0]
        matrix[0, 1] = matrix[-1, -2] = -1
        right_side[0], right_side[-1] = -3 * h[0] * third[0], 3 * h[-1] * third[-1]
    # Eliminated by hand, since the last bits of LAPACK's answer may depend on its number of threads.
    for above, row in itertools.pairwise(range(size)):
        factor = matrix[row, above] / matrix[above, above]
        matrix[row, row] -= factor * matrix[above, row]
        right_side[row] -= factor * right_side[above]
    c = right_side / matrix.diagonal()
    for row in reversed(range(size - 1)):
        c[row] -= matrix[row, row + 1] * c[row + 1] / matrix[row, row]
    return c


def _piecewise(pieces: list[list[float]]) -> Function:
    table = np.array(pieces)

    def evaluate(x: Scalar) -> Scalar:
        if not isinstance(x, Expr):
            origin, *coefficients = table[np.searchsorted(table[1:, 0], x, side="right")].T
            value = polynomial(coefficients, x - origin)
            return float(value) if isinstance(value, np.floating) else value
        # Lanes cannot branch, so each selects its piece's numbers and all share one polynomial.
        chosen: list[Scalar] = list(pieces[0])
        for piece in pieces[1:]:
            reached = x >= piece[0]
            chosen = [where(reached, new, old) for new, old in zip(piece, chosen, strict=True)]
        return polynomial(chosen[1:], x - chosen[0])

    return evaluate
