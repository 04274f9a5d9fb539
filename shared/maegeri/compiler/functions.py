"""Elementary functions of numbers, arrays and traced values."""

import math
from collections.abc import Sequence

from maegeri.compiler.trace import Scalar, apply

_LN2 = math.log(2)
_ERF_SCALE = 0.3275911
_ERF_SERIES = (0.0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429)


def where(condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
    """`a` where the comparison holds, otherwise `b`. Both are always computed."""
    return apply("where", condition, a, b)


def minimum(a: Scalar, b: Scalar) -> Scalar:
    """The smaller value. Compiled, it passes on a NaN in `a` only."""
    return apply("min", a, b)


def maximum(a: Scalar, b: Scalar) -> Scalar:
    """The larger value. Compiled, it passes on a NaN in `a` only."""
    return apply("max", a, b)


def clamp(x: Scalar, low: Scalar, high: Scalar) -> Scalar:
    return minimum(maximum(x, low), high)


def smooth_step(x: Scalar) -> Scalar:
    """From 0 at x ≤ 0 to 1 at x ≥ 1, with no jump in its first two derivatives."""
    x = clamp(x, 0.0, 1.0)
    return x * x * x * (10.0 + x * (6.0 * x - 15.0))


def absolute(x: Scalar) -> Scalar:
    return apply("abs", x)


def sqrt(x: Scalar) -> Scalar:
    return apply("sqrt", x)


def exp(x: Scalar) -> Scalar:
    return apply("exp2", x / _LN2)


def log(x: Scalar) -> Scalar:
    """ln x for x > 0. Compiled, ln 0 is a large negative number and a negative x gives no error."""
    return _LN2 * apply("log2", x)


def power(x: Scalar, exponent: Scalar) -> Scalar:
    """x to a positive `exponent`, for x ≥ 0."""
    # The floor keeps the logarithm finite at zero in either precision.
    return apply("exp2", exponent * apply("log2", maximum(x, 1e-30)))


def raised(x: Scalar, exponent: float) -> Scalar:
    """x to a known power. A small whole power is a product, which is cheaper and allows a negative x."""
    if exponent not in range(-16, 17):
        return power(x, exponent)
    product: Scalar = math.prod([x] * abs(int(exponent)))
    return product if exponent >= 0 else apply("div", 1.0, product)


def softplus(x: Scalar) -> Scalar:
    """ln(1 + eˣ), without overflow."""
    return _LN2 * apply("softplus2", x / _LN2)


def sigmoid(x: Scalar) -> Scalar:
    """1 / (1 + e⁻ˣ), the slope of `softplus`, with which it shares its exponential."""
    small = apply("exp2", -absolute(x / _LN2))
    return where(x > 0.0, 1.0, small) / (1.0 + small)


def sin(x: Scalar) -> Scalar:
    return apply("sin", x)


def cos(x: Scalar) -> Scalar:
    return apply("cos", x)


def tanh(x: Scalar) -> Scalar:
    return 2.0 * sigmoid(2.0 * x) - 1.0


def asinh(x: Scalar) -> Scalar:
    outward = where(x < 0.0, -x, x)
    size = log(outward + sqrt(1.0 + x * x))
    return where(x < 0.0, -size, size)


def erf(x: Scalar) -> Scalar:
    """Within 1.5e-7, by formula 7.1.26 of Abramowitz and Stegun."""
    t = 1.0 / (1.0 + _ERF_SCALE * absolute(x))
    size = 1.0 - polynomial(_ERF_SERIES, t) * exp(-x * x)
    return where(x < 0.0, -size, size)


def atan2(sine: Scalar, cosine: Scalar) -> Scalar:
    """The angle from −π to π whose sine and cosine are in this proportion."""
    acute = _from_the_horizontal(sine, cosine)
    return where(cosine < 0.0, where(acute < 0.0, -math.pi, math.pi) - acute, acute)


def positive_atan2(sine: Scalar, cosine: Scalar) -> Scalar:
    """The same from 0 to 2π."""
    acute = _from_the_horizontal(sine, cosine)
    return where(cosine < 0.0, math.pi - acute, where(acute < 0.0, acute + 2 * math.pi, acute))


def _from_the_horizontal(sine: Scalar, cosine: Scalar) -> Scalar:
    size = sqrt(sine * sine + cosine * cosine)
    return 2.0 * apply("atan", sine / (size + absolute(cosine) + 1e-30))  # of a tangent within ±1


def flag(condition: Scalar) -> Scalar:
    """1 where the comparison holds, otherwise 0. Flags combine by arithmetic."""
    return where(condition, 1.0, 0.0)


def polynomial(coefficients: Sequence[Scalar], x: Scalar) -> Scalar:
    """c₀ + c₁x + c₂x² + …, by Horner's rule."""
    value: Scalar = 0.0
    for coefficient in reversed(coefficients):
        value = coefficient + x * value
    return value
