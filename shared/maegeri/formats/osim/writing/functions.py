"""Maegeri's curves and formulas as OpenSim's functions and expressions, which are in radians."""

import math
from collections.abc import Mapping, Sequence

from maegeri.compiler.differentiate import partial_derivative
from maegeri.compiler.formula import evaluate
from maegeri.compiler.trace import Expr, Scalar
from maegeri.documents.formula import (
    COMPARISONS,
    GIVING_AN_ANGLE,
    OF_AN_ANGLE,
    Call,
    Formula,
    formula_text,
    names_in,
    rewritten,
    times,
)
from maegeri.formats.osim.functions import HALF_ORDERS
from maegeri.formats.osim.writing.nodes import Inexpressible, node
from maegeri.formats.osim.xml import Element
from maegeri.model.curves import Curve, Function, HasFormulas, LengthCurve, TimeCurve

_SPLINES = {"simm": "SimmSpline", "linear": "PiecewiseLinearFunction", "hold": "PiecewiseConstantFunction"}


def curve_element(
    curve: Curve, units: Mapping[str, float], output_unit: float, inputs: Sequence[str] | None = None
) -> Element:
    """A function of the curve's own coordinates, or of these `inputs`, among which those are.

    The units are how many of ours make one of OpenSim's.
    """
    inputs = curve.inputs if inputs is None else inputs
    if curve.formula:
        return _of_formula(curve, curve.formula, {name: units[name] for name in inputs}, output_unit)
    if len(inputs) > 1:
        raise Inexpressible("a curve of just one of several coordinates has to be a formula")
    return _plain(curve, units[inputs[0]] if inputs else 1.0, output_unit)


def element_of(curve: TimeCurve | LengthCurve, output_unit: float = 1.0) -> Element:
    if curve.formula:
        return _of_formula(curve, curve.formula, {curve.VARIABLE: 1.0}, output_unit)
    return _plain(curve, 1.0, output_unit)


def expression(owner: HasFormulas, text: str, units: Mapping[str, float]) -> str:
    """The text of a force's formula, whose variables have these `units`."""
    return formula_text(_in_radians(owner, text, {name: name for name in units}, units))


def _plain(curve: Function, input_unit: float, output_unit: float) -> Element:
    if curve.spline:
        x = [knot / input_unit for knot, _ in curve.spline]
        return _spline(curve.interpolation, x, [value / output_unit for _, value in curve.spline])
    terms = [c * input_unit**k / output_unit for k, c in enumerate(curve.polynomial or (0.0, 1.0))]
    if len(terms) == 1:
        return node("Constant", value=terms[0])
    return node("LinearFunction" if len(terms) == 2 else "PolynomialFunction", coefficients=terms[::-1])


def _spline(interpolation: str, x: list[float], y: list[float]) -> Element:
    if interpolation in _SPLINES:
        return node(_SPLINES[interpolation], x=x, y=y)
    half_order = next(order for order, name in HALF_ORDERS.items() if name == interpolation)
    if len(x) < 2 * half_order:
        raise Inexpressible(f"OpenSim's {interpolation} splines need at least {2 * half_order} points")
    # OpenSim fits the coefficients anew.
    return node(
        "GCVSpline", half_order=half_order, error_variance=0, x=x, y=y, weights=[1] * len(x), coefficients=y
    )


def _of_formula(owner: HasFormulas, text: str, units: Mapping[str, float], output_unit: float) -> Element:
    variables = {name: f"x{place}" for place, name in enumerate(units)}
    formula = times(
        1 / output_unit if owner.per == "degree" else 1.0, _in_radians(owner, text, variables, units)
    )
    names = list(variables.values())
    # OpenSim moves a joint rightly by a LinearFunction or a Sine, and not by the same thing as an expression.
    if sine := _as_sine(formula, names):
        return sine
    if coefficients := _linear_coefficients(formula, names):
        return (
            node("LinearFunction", coefficients=coefficients)
            if names
            else node("Constant", value=coefficients)
        )
    return node("ExpressionBasedFunction", expression=formula_text(formula), variables=names)


def _in_radians(
    owner: HasFormulas, text: str, variables: Mapping[str, str], units: Mapping[str, float]
) -> Formula:
    def in_opensim_terms(call: Call) -> Formula:
        if call.function in OF_AN_ANGLE:
            return Call(call.function, (times(owner.radians_per_unit, call.arguments[0]),))
        if call.function in GIVING_AN_ANGLE:
            return times(1 / owner.radians_per_unit, call)
        return _as_a_step(call) if call.function in COMPARISONS else call

    stated = {
        name: times(units[name] if owner.per == "degree" else 1.0, new) for name, new in variables.items()
    }
    return rewritten(owner.with_constants(text), stated, in_opensim_terms)


def _as_a_step(comparison: Call) -> Formula:
    """step(x) is 1 where x ≥ 0."""
    a, b = comparison.arguments
    step = Call("step", (Call("-", (a, b) if comparison.function in (">=", "<") else (b, a)),))
    return step if comparison.function in (">=", "<=") else Call("-", (1.0, step))


def _as_sine(formula: Formula, variables: Sequence[str]) -> Element | None:
    """If it is amplitude·sin(omega·x + phase) + offset, or the same with a cosine."""
    waves: list[Call] = []

    def taken_out(call: Call) -> Formula:
        if call.function not in ("sin", "cos"):
            return call
        waves.append(call)
        return "wave"

    outer = rewritten(formula, {}, taken_out)
    if len(variables) != 1 or len(waves) != 1 or names_in(outer) != ["wave"]:
        return None
    [wave] = waves
    of_wave, of_x = _linear_coefficients(outer, ["wave"]), _linear_coefficients(wave.arguments[0], variables)
    if not (of_wave and of_x):
        return None
    phase = of_x[1] + (math.pi / 2 if wave.function == "cos" else 0)
    return node("Sine", amplitude=of_wave[0], omega=of_x[0], phase=phase, offset=of_wave[1])


def _linear_coefficients(formula: Formula, variables: Sequence[str]) -> list[Scalar] | None:
    """Each variable's, and then the constant. None unless the formula is linear."""

    def value(*point: Scalar) -> Scalar:
        return evaluate(formula, dict(zip(variables, point, strict=True)).__getitem__, radians_per_unit=1.0)

    anywhere = [Expr("variable") for _ in variables]
    slopes = [partial_derivative(value, anywhere, place) for place in range(len(variables))]
    # A step has no slope either, but is not linear.
    jumps = any(function in formula_text(formula) for function in ("step", "delta"))
    if jumps or any(isinstance(slope, Expr) for slope in slopes):
        return None
    return [*slopes, value(*[0.0] * len(variables))]
