"""OpenSim's functions, as Maegeri's curves."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

from maegeri.documents.formula import Call, Formula, formula_text, names_in, rewritten, times
from maegeri.errors import InputError, unknown
from maegeri.formats.osim.components import Data, NotCovered
from maegeri.formats.osim.xml import Element
from maegeri.model.curves import MAX_FORMULA, MAX_FORMULA_COORDINATES, MAX_POINTS_IN_TIME, parsed

PER_RADIAN = 180 / math.pi
# OpenSim reads the natural cubic splines of old files as SimmSpline.
_INTERPOLATIONS = dict.fromkeys(("SimmSpline", "NaturalCubicSpline", "natCubicSpline"), "simm")
_INTERPOLATIONS |= {"PiecewiseLinearFunction": "linear", "PiecewiseConstantFunction": "hold"}
HALF_ORDERS = {1: "linear", 2: "natural", 3: "quintic", 4: "heptic"}
"""Of a GCVSpline."""
_SINE = "amplitude * sin(omega * x + phase) + offset"
_SINE_DEFAULTS = {"amplitude": 1, "omega": 1, "phase": 0, "offset": 0}
_STEP = """
    start_value + (end_value - start_value) * s^3 * (10 + s * (6 * s - 15));
    s = min(max((x - transition_start_time) / (transition_end_time - transition_start_time), 0), 1)
"""
_STEP_DEFAULTS = {
    "transition_start_time": 0.99,
    "transition_end_time": 1.01,
    "start_value": 0,
    "end_value": 1,
}
_MOST_TERMS = 500  # of a polynomial that becomes a formula


def function_in(holder: Element, tag: str) -> Element | None:
    """A function property: wrapped in its own tag or, in version 4, marked by its name."""
    if (wrapper := holder.child(tag)) is not None:
        return next(iter(wrapper.children), None)
    return next((child for child in holder.children if child.name == tag), None)


def functions_in(holder: Element, tag: str) -> list[Element]:
    """Those of a property that is a FunctionSet."""
    named = (child for child in holder.children if child.tag == "FunctionSet" and child.name == tag)
    if (functions := next(named, None) or holder.child(tag)) is None:
        return []
    return (functions.child("FunctionSet") or functions).members("objects")


def curve(
    function: Element,
    inputs: Sequence[str],
    units: Mapping[str, float],
    output_unit: float,
    scale: float = 1.0,
) -> Data:
    """Of the coordinates `inputs`, or of zero if there are none.

    The units are how many of ours make one of OpenSim's.
    """
    data = _function(function, inputs, units[inputs[0]] if inputs else 1.0, output_unit, scale)
    if data.get("interpolation") == "hold":
        raise NotCovered(f"{function.tag} of a coordinate")
    if "formula" in data or len(data.get("polynomial", ())) == 1:
        return data
    if not inputs:
        raise NotCovered(f"{function.tag} without a coordinate")
    return {"coordinate": inputs[0]} | ({} if data.get("polynomial") == [0, 1] else data)


def curve_of(variable: str, function: Element, output_unit: float = 1.0) -> Data:
    """A `TimeCurve` or a `LengthCurve`."""
    return _function(function, [variable], 1.0, output_unit, scale=1.0)


def inputs_of(data: Data) -> list[str]:
    """The coordinates of what `curve` gives."""
    if "formula" in data:
        return names_in(parsed(data["formula"]))
    return [data["coordinate"]] if "coordinate" in data else []


def is_zero(data: Data) -> bool:
    return data.get("polynomial") == [0]


def _function(
    function: Element, inputs: Sequence[str], input_unit: float, output_unit: float, scale: float
) -> Data:
    if function.tag == "MultiplierFunction":
        inner = function_in(function, "function") or function.refuse("It has no function to multiply.")
        return _function(inner, inputs, input_unit, output_unit, scale * function.number("scale", 1))
    if (formula := _formula(function, inputs)) is not None:
        text = formula_text(times(scale, formula))
        if len(text) > MAX_FORMULA.characters or len(names_in(formula)) > MAX_FORMULA_COORDINATES:
            raise NotCovered(f"{function.tag}, which is too long")
        return {"formula": text, "per": "radian"}
    factor = output_unit * scale
    if interpolation := _interpolation(function):
        return _spline(function, interpolation, input_unit, factor)
    scaled = [c * (factor / input_unit**k) for k, c in enumerate(_coefficients(function))]
    return {"polynomial": scaled if inputs and any(scaled[1:]) else scaled[:1]}


def _interpolation(function: Element) -> str | None:
    if function.tag != "GCVSpline":
        return _INTERPOLATIONS.get(function.tag)
    if function.number("error_variance", 0):
        raise NotCovered("GCVSpline that smooths")
    return HALF_ORDERS.get(int(function.number("half_order", 0)))


def _spline(function: Element, interpolation: str, input_unit: float, output_unit: float) -> Data:
    x, y = function.numbers("x"), function.numbers("y")
    if len(x) != len(y) or not x:
        function.refuse(f"It has {len(x)} values of x and {len(y)} of y.")
    if len(set(y)) == 1:
        return {"polynomial": [y[0] * output_unit]}
    if len(x) > MAX_POINTS_IN_TIME:
        raise NotCovered(f"{function.tag} of over {MAX_POINTS_IN_TIME:,} points")
    points = dict.fromkeys((a * input_unit, b * output_unit) for a, b in zip(x, y, strict=True))
    return {"spline": list(points), "interpolation": interpolation}


def _coefficients(function: Element) -> list[float]:
    """From the constant up."""
    if function.tag == "Constant":
        return [function.number("value", 0)]
    if function.tag in ("LinearFunction", "PolynomialFunction"):
        return (function.numbers("coefficients") or ([1, 0] if function.tag == "LinearFunction" else [1]))[
            ::-1
        ]
    if function.tag == "MultivariatePolynomialFunction":
        return function.numbers("coefficients") or function.refuse("It has no coefficients.")
    raise NotCovered(function.tag)


def _formula(function: Element, inputs: Sequence[str]) -> Formula | None:
    """In radians. None if it is a spline, or a polynomial of one variable."""
    match function.tag:
        case "Sine":
            return _filled(_SINE, _SINE_DEFAULTS, function, inputs)
        case "StepFunction":
            return _filled(_STEP, _STEP_DEFAULTS, function, inputs)
        case "ExpressionBasedFunction":
            return _expression(function, inputs)
        case "LinearFunction" if len(terms := function.numbers("coefficients")) > 2:
            return _polynomial(function, terms[::-1], _arguments(function, inputs, len(terms) - 1), order=1)
        case "MultivariatePolynomialFunction" if (count := int(function.number("dimension", 0))) > 1:
            order = int(function.number("order"))
            return _polynomial(
                function, function.numbers("coefficients"), _arguments(function, inputs, count), order
            )
    return None


def _arguments(function: Element, inputs: Sequence[str], count: int) -> Sequence[str]:
    if len(inputs) != count:
        function.refuse(f"It is a function of {count} variables, but is given {len(inputs)}.")
    return inputs


def _filled(
    template: str, defaults: Mapping[str, float], function: Element, inputs: Sequence[str]
) -> Formula:
    numbers: dict[str, Formula] = {tag: float(function.number(tag, usual)) for tag, usual in defaults.items()}
    return rewritten(parsed(template), numbers | {"x": inputs[0] if inputs else 0.0})


def _expression(function: Element, inputs: Sequence[str]) -> Formula:
    variables = function.word("variables").split()
    try:
        formula = parsed(function.word("expression"))
    except InputError as error:
        function.refuse(str(error))
    for name in set(names_in(formula)) - set(variables):
        function.refuse(unknown("variable", name, variables))
    return rewritten(formula, dict(zip(variables, _arguments(function, inputs, len(variables)), strict=True)))


def _polynomial(
    function: Element, coefficients: list[float], variables: Sequence[str], order: int
) -> Formula:
    """The last variable's power rises fastest."""
    if len(coefficients) > _MOST_TERMS or len(variables) > MAX_FORMULA_COORDINATES:
        raise NotCovered(f"{function.tag}, which is too long")
    if not 0 <= order < len(coefficients) or len(coefficients) != math.comb(len(variables) + order, order):
        function.refuse(f"Its {len(coefficients)} coefficients do not fit its order, {order}.")
    return polynomial_formula(iter(coefficients), variables, order)


def polynomial_formula(coefficients: Iterator[float], variables: Sequence[Formula], order: int) -> Formula:
    """By Horner's rule in the first variable, with polynomials in the rest as its coefficients."""
    if not variables:
        return float(next(coefficients))
    by_power = [polynomial_formula(coefficients, variables[1:], order - power) for power in range(order + 1)]

    def horner(higher: Formula, lower: Formula) -> Formula:
        if higher == 0:
            return lower
        product = Call("*", (higher, variables[0]))
        return product if lower == 0 else Call("+", (lower, product))

    return reduce(horner, reversed(by_power))
