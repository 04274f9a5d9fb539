"""exp, log, sin, cos and atan as short polynomials, since processors have no vector instructions for them.

Each argument is reduced to a small interval, on which a Taylor series, economised to the fewest
terms that the precision needs, takes over. Every function passes NaN on.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from maegeri.compiler.functions import absolute, clamp, maximum, polynomial, sqrt
from maegeri.compiler.trace import Expr, Scalar

_LN2 = math.log(2)


@dataclass(frozen=True)
class Precision:
    """An IEEE 754 binary format."""

    dtype: type[np.floating[Any]]
    llvm: str
    bits: int
    fraction_bits: int
    bias: int

    @property
    def rounder(self) -> float:
        """Adding this rounds to a whole number, which then fills the sum's lowest bits."""
        return 1.5 * 2.0**self.fraction_bits


FLOAT32 = Precision(np.float32, "float", 32, 23, 127)
FLOAT64 = Precision(np.float64, "double", 64, 52, 1023)


@cache
def _economised(taylor: tuple[float, ...], low: float, high: float, precision: Precision) -> list[float]:
    """The shortest polynomial within about one rounding error of the series `taylor` on [low, high].

    Subtracting a multiple of the interval's Chebyshev polynomial cancels the highest power at the
    least possible error. Exact fractions give the same coefficients on every machine.
    """
    scale = 2 / (Fraction(high) - Fraction(low))
    shift = -1 - scale * Fraction(low)
    zero, chebyshev = Fraction(0), [[Fraction(1)], [shift, scale]]
    while len(chebyshev) < len(taylor):
        older, old = chebyshev[-2:]
        terms = zip([*old, zero], [zero, *old], [*older, zero, zero], strict=True)
        chebyshev.append([2 * (shift * same + scale * lower) - back for same, lower, back in terms])
    series = [Fraction(term) for term in taylor]
    allowed = abs(series[0]) * 2.0 ** (1 - precision.fraction_bits)
    while abs(error := series[-1] / chebyshev[len(series) - 1][-1]) < allowed:
        series = [a - error * b for a, b in zip(series[:-1], chebyshev[len(series) - 1], strict=False)]
    return [float(term) for term in series]


_EXP2 = tuple(_LN2 ** (k + 1) / math.factorial(k + 1) for k in range(13))  # (2ʳ − 1)/r in r
_LOG2 = tuple(2 / _LN2 / (2 * k + 1) for k in range(17))  # log₂((1 + s)/(1 − s))/s in s²
_SIN = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(12))  # sin(r)/r in r²
_COS = tuple((-1) ** k / math.factorial(2 * k + 2) for k in range(12))  # (1 − cos r)/r² in r²
_ATAN = tuple((-1) ** k / (2 * k + 1) for k in range(24))  # atan(r)/r in r²


def _in_pairs(coefficients: Sequence[Scalar], x: Scalar) -> Scalar:
    """A polynomial by Estrin's scheme, whose terms the processor can work on side by side."""
    if len(coefficients) <= 3:
        return polynomial(coefficients, x)
    pairs = [polynomial(coefficients[k : k + 2], x) for k in range(0, len(coefficients), 2)]
    return _in_pairs(pairs, x * x)


def _exp2(x: Scalar, precision: Precision) -> Scalar:
    """2ˣ = 2ⁿ·2ʳ with n whole and |r| ≤ ½. Reaches exactly 0 and infinity at the ends."""
    x = clamp(x, -precision.bias, precision.bias + 1)
    rounder = precision.rounder + precision.bias
    biased = x + rounder
    r = x - (biased - rounder)
    return Expr("to_exponent", biased) * _in_pairs([1.0, *_economised(_EXP2, -0.5, 0.5, precision)], r)


def _log2(x: Scalar, precision: Precision) -> Scalar:
    """log₂ x = n + log₂ m with n whole and √½ ≤ m < √2."""
    nearest = Expr("nearest_power", x)
    s = (x - nearest) / (x + nearest)  # (m − 1)/(m + 1)
    return Expr("from_exponent", nearest) + s * _in_pairs(_economised(_LOG2, 0, 0.0295, precision), s * s)


def _softplus2(x: Scalar, precision: Precision) -> Scalar:
    """log₂(1 + 2ˣ) = max(x, 0) + log₂(1 + 2^−|x|), which keeps its digits when it is tiny."""
    small = _exp2(-absolute(x), precision)
    s = small / (2.0 + small)
    return maximum(x, 0.0) + s * _in_pairs(_economised(_LOG2, 0, 1 / 9, precision), s * s)


def _half_turns(x: Scalar, precision: Precision) -> tuple[Scalar, Scalar]:
    """(−1)ⁿ and r for x = nπ + r with n whole and |r| ≤ π/2."""
    n = (x / math.pi + precision.rounder) - precision.rounder
    pairs = (0.5 * n + precision.rounder) - precision.rounder
    coarse_pi = 3.140625  # short enough that its product with n is exact
    return 1.0 - absolute(2.0 * n - 4.0 * pairs), (x - coarse_pi * n) - (math.pi - coarse_pi) * n


def _sin(x: Scalar, precision: Precision) -> Scalar:
    sign, r = _half_turns(x, precision)
    return sign * r * _in_pairs(_economised(_SIN, 0, 2.47, precision), r * r)


def _cos(x: Scalar, precision: Precision) -> Scalar:
    sign, r = _half_turns(x, precision)
    return sign * (1.0 - r * r * _in_pairs(_economised(_COS, 0, 2.47, precision), r * r))


def _atan(x: Scalar, precision: Precision) -> Scalar:
    """For |x| ≤ 1, by way of the tangent of half the angle."""
    r = x / (1.0 + sqrt(1.0 + x * x))
    return 2.0 * r * _in_pairs(_economised(_ATAN, 0, 0.172, precision), r * r)


EXPANSIONS: dict[str, Callable[[Scalar, Precision], Scalar]] = {
    "exp2": _exp2,
    "log2": _log2,
    "softplus2": _softplus2,
    "sin": _sin,
    "cos": _cos,
    "atan": _atan,
}
