"""The tracer: arithmetic that records itself as an expression graph.

Equations are ordinary functions of `Scalar`s. Given numbers or arrays they compute numbers or
arrays. Given an `Expr` they return one, and whatever is already known is folded on the way, so
the zeros and ones of a planar model cost nothing in the compiled code.
"""

from collections.abc import Callable, Container, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Scalar: TypeAlias = "Expr | float | NDArray[Any]"
"""A traced value, a constant, or an array. An array that meets an `Expr` holds one value per step."""


class Expr:
    """One operation of a graph. A leaf has no `args` and keeps what it stands for in `data`."""

    __slots__ = ("args", "data", "op")
    __array_ufunc__ = None  # NumPy then leaves `array * expr` to the reflected methods below

    def __init__(self, op: str, *args: Scalar, data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data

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
    "exp2": np.exp2,
    "log2": np.log2,
    "softplus2": lambda x: np.logaddexp2(0.0, x),
    "sin": np.sin,
    "cos": np.cos,
}


def apply(op: str, *args: Scalar) -> Scalar:
    """The value of `op` if all its arguments are known, otherwise the simplest graph for it."""
    if not any(isinstance(arg, Expr) for arg in args):
        value = _NUMERIC[op](*args)
        known: Scalar = value if np.ndim(value) else float(value)
        return known
    simpler = _SIMPLIFIERS[op](*args) if op in _SIMPLIFIERS else None
    return Expr(op, *args) if simpler is None else simpler


def equals(value: Scalar, number: float) -> bool:
    """Whether `value` is known now to be exactly `number`."""
    return isinstance(value, int | float) and value == number


def _negated(value: Scalar) -> "Scalar | None":
    """x, if `value` is −x."""
    return value.args[0] if isinstance(value, Expr) and value.op == "neg" else None


def _simplify_sum(a: Scalar, b: Scalar) -> "Scalar | None":
    for this, other in ((a, b), (b, a)):
        if equals(this, 0):
            return other
        if (positive := _negated(this)) is not None:
            return other - positive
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
    if isinstance(b, int | float):
        a, b = b, a
    if equals(a, 0):
        return 0.0
    if equals(a, 1):
        return b
    if equals(a, -1):
        return -b
    for this, other in ((a, b), (b, a)):
        if (positive := _negated(this)) is not None:
            return -(positive * other)
    if isinstance(a, int | float) and isinstance(b, Expr) and b.op == "mul":
        factor, rest = b.args
        if isinstance(factor, int | float):
            return (a * factor) * rest
    return Expr("mul", a, b)  # with a constant factor first, where the rule above looks for it


def _simplify_quotient(a: Scalar, b: Scalar) -> "Scalar | None":
    if equals(a, 0):
        return 0.0
    return None if isinstance(b, Expr) else a * apply("div", 1.0, b)


def _simplify_choice(condition: Scalar, a: Scalar, b: Scalar) -> "Scalar | None":
    if isinstance(condition, int | float):
        return a if condition else b
    if a is b or (isinstance(b, int | float) and equals(a, b)):
        return a
    return (
        Expr("where", Expr("lt", 0.0, 1.0 * condition), a, b) if isinstance(condition, np.ndarray) else None
    )


_SIMPLIFIERS: dict[str, Callable[..., "Scalar | None"]] = {
    "add": _simplify_sum,
    "sub": _simplify_difference,
    "mul": _simplify_product,
    "div": _simplify_quotient,
    "neg": _negated,
    "where": _simplify_choice,
}


def in_order(outputs: Sequence[Scalar], known: Container[Expr] = ()) -> list[Expr]:
    """Every node that `outputs` need beyond the `known` ones, each after its arguments."""
    ordered: dict[Expr, None] = {}

    def missing(values: Sequence[Scalar]) -> list[Expr]:
        return [v for v in reversed(values) if isinstance(v, Expr) and v not in ordered and v not in known]

    # A stack, since the graph of a whole body is deeper than Python's recursion limit.
    pending = missing(outputs)
    while pending:
        if arguments := missing(pending[-1].args):
            pending.extend(arguments)
        else:
            ordered[pending.pop()] = None
    return list(ordered)
