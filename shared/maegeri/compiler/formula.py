"""The value of a parsed formula, for numbers, arrays and traced values alike."""

import math
import operator
from collections.abc import Callable

import numpy as np

from maegeri.compiler import functions as f
from maegeri.compiler.trace import Scalar, apply
from maegeri.documents.formula import GIVING_AN_ANGLE, OF_AN_ANGLE, Call, Formula

_WHOLE_POWERS = range(-16, 17)  # each is a product, which a negative base may have too


@np.errstate(all="ignore")  # as in compiled code, what is undefined is NaN
def evaluate(
    formula: Formula,
    value_of: Callable[[str], Scalar],
    radians_per_unit: float,
    number: Callable[[float], Scalar] = float,
) -> Scalar:
    """`value_of` gives each name, and `number` each number. The unit is that of `sin`, `asin` and so on."""

    def value(part: Formula) -> Scalar:
        match part:
            case str():
                return value_of(part)
            case Call("^", (base, float() as exponent)) if exponent in _WHOLE_POWERS:
                return f.raised(value(base), exponent)
            case Call(function, (angle,)) if function in OF_AN_ANGLE:
                return _OF_ONE[function](value(angle) * radians_per_unit)
            case Call(function, (ratio,)) if function in GIVING_AN_ANGLE:
                return _OF_ONE[function](value(ratio)) / radians_per_unit
            case Call(function, (argument,)):
                return _OF_ONE[function](value(argument))
            case Call(function, arguments):
                return _OF_TWO[function](*map(value, arguments))
        return number(part)

    return value(formula)


def _defined(a: Scalar, b: Scalar, value: Scalar) -> Scalar:
    """`value`, or NaN if `a` or `b` is. Comparisons and choices would otherwise hide an undefined operand."""
    return f.where(a <= a, f.where(b <= b, value, math.nan), math.nan)


def _any_power(base: Scalar, exponent: Scalar) -> Scalar:
    if isinstance(exponent, float) and exponent in _WHOLE_POWERS:
        return f.raised(base, exponent)
    return f.where(base >= 0.0, f.power(base, exponent), math.nan)


def _comparison(compare: Callable[[Scalar, Scalar], Scalar]) -> Callable[[Scalar, Scalar], Scalar]:
    return lambda a, b: _defined(a, b, f.flag(compare(a, b)))


def _quotient(a: Scalar, b: Scalar) -> Scalar:
    return apply("div", a, b)


_OF_TWO: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "^": _any_power,
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "min": lambda a, b: _defined(a, b, f.minimum(a, b)),
    "max": lambda a, b: _defined(a, b, f.maximum(a, b)),
}
_OF_ONE: dict[str, Callable[[Scalar], Scalar]] = {
    "-": lambda x: -x,
    "abs": f.absolute,
    "sqrt": f.sqrt,
    "exp": f.exp,
    "log": lambda x: f.where(x > 0.0, f.log(x), math.nan),
    "sin": f.sin,
    "cos": f.cos,
    "tan": lambda x: _quotient(f.sin(x), f.cos(x)),
    "sec": lambda x: _quotient(1.0, f.cos(x)),
    "csc": lambda x: _quotient(1.0, f.sin(x)),
    "cot": lambda x: _quotient(f.cos(x), f.sin(x)),
    "asin": lambda x: f.atan2(x, f.sqrt(1.0 - x * x)),
    "acos": lambda x: f.atan2(f.sqrt(1.0 - x * x), x),
    "atan": lambda x: f.atan2(x, 1.0),
    "sinh": lambda x: 0.5 * (f.exp(x) - f.exp(-x)),
    "cosh": lambda x: 0.5 * (f.exp(x) + f.exp(-x)),
    "tanh": f.tanh,
    "erf": f.erf,
    "erfc": lambda x: 1.0 - f.erf(x),
    "step": lambda x: _OF_TWO[">="](x, 0.0),
    "delta": lambda x: _OF_TWO["<="](f.absolute(x), 0.0),
    "square": lambda x: x * x,
    "cube": lambda x: x * x * x,
    "recip": lambda x: _quotient(1.0, x),
}
