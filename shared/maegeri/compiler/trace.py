"""The tracer: arithmetic that records itself as an expression graph.

Equations are ordinary functions of `Scalar`s. Given numbers or arrays they compute numbers or
arrays. Given an `Expr` they return one, and whatever is already known is folded on the way, so
the zeros and ones of a planar model cost nothing in the compiled code.
"""

import contextlib
import itertools
import math
import operator
from collections.abc import Callable, Container, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.budget import count_operation

Array: TypeAlias = NDArray[np.float64]
Scalar: TypeAlias = "Expr | float | NDArray[Any]"
"""A traced value, a constant, or an array. An array that meets an `Expr` holds one value per step."""
_NUMBERS = (int, float)
_SERIALS = itertools.count()


class Expr:
    """One operation of a graph. A leaf has no `args` and keeps what it stands for in `data`."""

    __slots__ = ("args", "data", "op", "serial")
    __array_ufunc__ = None  # NumPy then leaves `array * expr` to the reflected methods below

    def __init__(self, op: str, *args: Scalar, data: Any = None) -> None:
        self.op, self.args, self.data, self.serial = op, args, data, next(_SERIALS)
        count_operation()

    def __bool__(self) -> bool:
        raise TypeError("A traced value is not known yet; choose with where() instead of `if`.")

    def __add__(self, other: Scalar) -> Scalar:
        return apply("add", self, other)

    def __sub__(self, other: Scalar) -> Scalar:
        return apply("sub", self, other)

    def __rsub__(self, other: Scalar) -> Scalar:
        return apply("sub", other, self)

    def __mul__(self, other: Scalar) -> Scalar:
        return apply("mul", self, other)

    def __truediv__(self, other: Scalar) -> Scalar:
        return apply("div", self, other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return apply("div", other, self)

    def __neg__(self) -> Scalar:
        return apply("neg", self)

    def __abs__(self) -> Scalar:
        return apply("abs", self)

    def __lt__(self, other: Scalar) -> Any:
        return apply("lt", self, other)

    def __gt__(self, other: Scalar) -> Any:
        return apply("lt", other, self)

    def __le__(self, other: Scalar) -> Any:
        return apply("le", self, other)

    def __ge__(self, other: Scalar) -> Any:
        return apply("le", other, self)

    __radd__, __rmul__ = __add__, __mul__


def _portable(of_number: Callable[[float], float], of_array: Callable[..., Any]) -> Callable[..., Any]:
    """A constant of a kernel comes from `math`, since NumPy's last bits differ with and without AVX-512."""

    def function(x: Any) -> Any:
        if isinstance(x, float):
            with contextlib.suppress(ValueError, OverflowError):  # where NumPy gives NaN or infinity
                return of_number(x)
        return of_array(x)

    return function


_NUMERIC: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "lt": np.less,
    "le": np.less_equal,
    "where": np.where,
    "sqrt": np.sqrt,
    "exp2": _portable(math.exp2, np.exp2),
    "log2": _portable(math.log2, np.log2),
    "softplus2": lambda x: np.logaddexp2(0.0, x),
    "sin": np.sin,
    "cos": np.cos,
    "atan": _portable(math.atan, np.arctan),
    "floor": np.floor,
}


def apply(op: str, *args: Scalar) -> Scalar:
    """The value of `op` if all its arguments are known, otherwise the simplest graph for it."""
    if Expr not in map(type, args):
        value = _NUMERIC[op](*args)
        known: Scalar = value if np.ndim(value) else float(value)
        return known
    simpler = _SIMPLIFIERS[op](*args) if op in _SIMPLIFIERS else None
    return Expr(op, *args) if simpler is None else simpler


def equals(value: Scalar, number: float) -> bool:
    """Whether `value` is known now to be exactly `number`."""
    return isinstance(value, _NUMBERS) and value == number


def _negated(value: Scalar) -> "Scalar | None":
    """x, if `value` is −x."""
    return value.args[0] if isinstance(value, Expr) and value.op == "neg" else None


def _simplify_sum(a: Scalar, b: Scalar) -> "Scalar | None":
    for this, other in ((a, b), (b, a)):
        if isinstance(this, Expr):
            if this.op == "neg":
                return other - this.args[0]
        elif equals(this, 0):
            return other
    return None


def _simplify_difference(a: Scalar, b: Scalar) -> "Scalar | None":
    if a is b:
        return 0.0
    if equals(a, 0):
        return -b
    if equals(b, 0):
        return a
    return None if (positive := _negated(b)) is None else a + positive


def _simplify_product(a: Scalar, b: Scalar) -> "Scalar | None":
    if isinstance(b, _NUMBERS):
        a, b = b, a
    if isinstance(a, _NUMBERS):
        if a in (0, 1, -1):
            return 0.0 if a == 0 else b if a == 1 else -b
        if isinstance(b, Expr) and b.op == "mul" and isinstance(factor := b.args[0], _NUMBERS):
            return (a * factor) * b.args[1]
    for this, other in ((a, b), (b, a)):
        if isinstance(this, Expr) and this.op == "neg":
            return -(this.args[0] * other)
    return Expr("mul", a, b)  # with a constant factor first, where the rule above looks for it


def _simplify_quotient(a: Scalar, b: Scalar) -> "Scalar | None":
    if equals(a, 0):
        return 0.0
    return None if isinstance(b, Expr) else a * apply("div", 1.0, b)


def _simplify_choice(condition: Scalar, a: Scalar, b: Scalar) -> "Scalar | None":
    if isinstance(condition, _NUMBERS):
        return a if condition else b
    if a is b or (isinstance(b, _NUMBERS) and equals(a, b)):
        return a
    return Expr("where", Expr("lt", 0.0, condition), a, b) if isinstance(condition, np.ndarray) else None


_SIMPLIFIERS: dict[str, Callable[..., "Scalar | None"]] = {
    "add": _simplify_sum,
    "sub": _simplify_difference,
    "mul": _simplify_product,
    "div": _simplify_quotient,
    "neg": _negated,
    "where": _simplify_choice,
}


def in_order(outputs: Sequence[Scalar], known: Container[Expr] = ()) -> list[Expr]:
    """Every node that `outputs` need beyond the `known` ones, in the order in which they were traced."""
    needed: set[Expr] = set()
    pending = list(outputs)
    while pending:
        node = pending.pop()
        if isinstance(node, Expr) and node not in needed and node not in known:
            needed.add(node)
            pending += node.args
    return sorted(needed, key=operator.attrgetter("serial"))
