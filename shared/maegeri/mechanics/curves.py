"""A model's polynomials, splines and formulas as functions that can be traced."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from maegeri.compiler.formula import evaluate
from maegeri.compiler.functions import polynomial, where
from maegeri.compiler.trace import Expr, Scalar
from maegeri.mechanics.splines import Piece, spline_pieces
from maegeri.model.curves import Curve, Function, HasFormulas, LengthCurve, TimeCurve, parsed

OfOne = Callable[[Scalar], Scalar]
OfSeveral = Callable[..., Scalar]


def curve_function(curve: Curve, si_factors: Mapping[str, float], output_factor: float) -> OfSeveral:
    """The curve as a function of its `inputs`, all in SI units.

    The factors turn the coordinates and its own values, as they are written, into those.
    """
    if curve.formula:
        factors = {name: si_factors[name] for name in curve.inputs}
        return _formula_function(curve, curve.formula, factors, output_factor)
    if curve.coordinate:
        return _plain_function(curve, si_factors[curve.coordinate], output_factor)
    return lambda: _plain_function(curve, 1.0, output_factor)(0.0)


def function_of(curve: TimeCurve | LengthCurve, output_factor: float = 1.0) -> OfOne:
    """The same for a curve of its one variable."""
    if curve.formula:
        return _formula_function(curve, curve.formula, {curve.VARIABLE: 1.0}, output_factor)
    return _plain_function(curve, 1.0, output_factor)


def formula_value(owner: HasFormulas, text: str, variables: Mapping[str, Scalar]) -> Scalar:
    """Angles are in the unit that its `owner` states."""
    known = {"pi": math.pi, **owner.constants, **variables}
    return evaluate(parsed(text), known.__getitem__, owner.radians_per_unit)


def stated_factor(si_factor: float, per: str) -> float:
    """The radians or metres in one unit of a quantity, where angles are stated `per` degree or radian."""
    return si_factor if per == "degree" else 1.0


def _formula_function(
    owner: HasFormulas, text: str, input_factors: Mapping[str, float], output_factor: float
) -> OfSeveral:
    units = {name: stated_factor(factor, owner.per) for name, factor in input_factors.items()}

    def function(*inputs: Scalar) -> Scalar:
        variables = {name: x / unit for (name, unit), x in zip(units.items(), inputs, strict=True)}
        return stated_factor(output_factor, owner.per) * formula_value(owner, text, variables)

    return function


def _plain_function(curve: Function, input_factor: float, output_factor: float) -> OfOne:
    if curve.spline:
        knots = [x * input_factor for x, _ in curve.spline]
        values = [y * output_factor for _, y in curve.spline]
        return _piecewise(spline_pieces(knots, values, curve.interpolation))
    scaled = [c * output_factor / input_factor**k for k, c in enumerate(curve.polynomial or [0.0, 1.0])]
    return lambda x: polynomial(scaled, x)


def _piecewise(pieces: Sequence[Piece]) -> OfOne:
    rows = [[origin, *coefficients] for origin, coefficients in pieces]
    is_traced = any(isinstance(entry, Expr) for row in rows for entry in row)
    table = None if is_traced else np.array(rows)

    def function(x: Scalar) -> Scalar:
        if table is not None and not isinstance(x, Expr):
            origin, *coefficients = table[np.searchsorted(table[1:, 0], x, side="right")].T
            value = polynomial(coefficients, x - origin)
            return float(value) if isinstance(value, np.floating) else value
        # Lanes cannot branch, so each selects its piece's numbers and all share one polynomial.
        chosen = rows[0]
        for row in rows[1:]:
            reached = x >= row[0]
            chosen = [where(reached, new, old) for new, old in zip(row, chosen, strict=True)]
        return polynomial(chosen[1:], x - chosen[0])

    return function
