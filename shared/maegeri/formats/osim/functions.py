"""OpenSim's functions, as Maegeri's curves."""

import math

from maegeri.formats.osim.components import Data, NotCovered
from maegeri.formats.osim.xml import Element

PER_RADIAN = 180 / math.pi
# OpenSim reads the natural cubic splines of old files as SimmSpline.
_INTERPOLATIONS = dict.fromkeys(("SimmSpline", "NaturalCubicSpline", "natCubicSpline"), "simm")
_INTERPOLATIONS["PiecewiseLinearFunction"] = "linear"


def function_in(holder: Element, tag: str) -> Element | None:
    """A function property: wrapped in its own tag or, in version 4, marked by its name."""
    if (wrapper := holder.child(tag)) is not None:
        return next(iter(wrapper.children), None)
    return next((child for child in holder.children if child.name == tag), None)


def curve(function: Element, coordinate: str | None, input_unit: float, output_unit: float) -> Data:
    """The units are how many of ours make one of OpenSim's. Without a coordinate, the input is zero."""
    if function.tag == "MultiplierFunction":
        inner = function_in(function, "function") or function.refuse("It has no function to multiply.")
        return curve(inner, coordinate, input_unit, output_unit * function.number("scale", 1))
    interpolation = _INTERPOLATIONS.get(function.tag)
    if function.tag == "GCVSpline" and function.number("half_order", 0) == 2:
        interpolation = None if function.number("error_variance", 0) else "natural"
    if interpolation is None:
        return _polynomial(_coefficients(function), coordinate, input_unit, output_unit)
    x, y = function.numbers("x"), function.numbers("y")
    if len(x) != len(y) or not x:
        function.refuse(f"It has {len(x)} values of x and {len(y)} of y.")
    if len(set(y)) == 1:
        return _polynomial(y[:1], None, input_unit, output_unit)
    points = dict.fromkeys((a * input_unit, b * output_unit) for a, b in zip(x, y, strict=True))
    return {"coordinate": coordinate, "spline": list(points), "interpolation": interpolation}


def is_zero(data: Data) -> bool:
    return data.get("polynomial") == [0]


def _coefficients(function: Element) -> list[float]:
    """From the constant up."""
    if function.tag == "Constant":
        return [function.number("value", 0)]
    if function.tag in ("LinearFunction", "PolynomialFunction"):
        coefficients = function.numbers("coefficients") or (
            [1, 0] if function.tag == "LinearFunction" else [1]
        )
        if function.tag == "LinearFunction" and len(coefficients) > 2:
            raise NotCovered("LinearFunction of several coordinates")
        return coefficients[::-1]
    if function.tag == "MultivariatePolynomialFunction" and function.number("dimension", 0) == 1:
        return function.numbers("coefficients")
    raise NotCovered(function.tag)


def _polynomial(
    coefficients: list[float], coordinate: str | None, input_unit: float, output_unit: float
) -> Data:
    scaled = [c * (output_unit / input_unit**k) for k, c in enumerate(coefficients)]
    if coordinate is None or not any(scaled[1:]):
        return {"polynomial": scaled[:1]}
    return (
        {"coordinate": coordinate} if scaled == [0, 1] else {"coordinate": coordinate, "polynomial": scaled}
    )
