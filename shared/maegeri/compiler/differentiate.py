"""Exact derivatives of traced functions, in forward mode."""

import math
from collections.abc import Callable, Sequence

from maegeri.compiler.functions import cos, sigmoid, sin, where
from maegeri.compiler.trace import Expr, Scalar, apply, equals, in_order

_LN2 = math.log(2)
_OF_TABLES = ("lookup", "level", "rise")  # only compiled code has these


def _over(a: Scalar, b: Scalar) -> Scalar:
    """As in compiled code, a zero divisor gives infinity or NaN, also between plain numbers."""
    return apply("div", a, b)


# For y = op(x₀, x₁, …): dy from y, the arguments x and their differentials dx.
_RULES: dict[str, Callable[[Scalar, Sequence[Scalar], Sequence[Scalar]], Scalar]] = {
    "add": lambda y, x, dx: dx[0] + dx[1],
    "sub": lambda y, x, dx: dx[0] - dx[1],
    "mul": lambda y, x, dx: dx[0] * x[1] + x[0] * dx[1],
    "div": lambda y, x, dx: _over(dx[0] - y * dx[1], x[1]),
    "neg": lambda y, x, dx: -dx[0],
    "abs": lambda y, x, dx: where(x[0] < 0.0, -dx[0], dx[0]),
    "min": lambda y, x, dx: where(x[1] < x[0], dx[1], dx[0]),
    "max": lambda y, x, dx: where(x[0] < x[1], dx[1], dx[0]),
    "lt": lambda y, x, dx: 0.0,
    "le": lambda y, x, dx: 0.0,
    "where": lambda y, x, dx: where(x[0], dx[1], dx[2]),
    "sqrt": lambda y, x, dx: _over(0.5 * dx[0], y),
    "exp2": lambda y, x, dx: _LN2 * y * dx[0],
    "log2": lambda y, x, dx: _over(dx[0], _LN2 * x[0]),
    "softplus2": lambda y, x, dx: sigmoid(_LN2 * x[0]) * dx[0],
    "sin": lambda y, x, dx: cos(x[0]) * dx[0],
    "cos": lambda y, x, dx: -sin(x[0]) * dx[0],
    "atan": lambda y, x, dx: dx[0] / (1.0 + x[0] * x[0]),
    "floor": lambda y, x, dx: 0.0,
    **dict.fromkeys(_OF_TABLES, lambda y, x, dx: 0.0),
}


def with_slope(function: Callable[[Scalar], Scalar], point: Scalar) -> tuple[Scalar, Scalar]:
    """`function` and its derivative at `point`: a number, an array or a traced value."""
    variable = Expr("variable")
    output = function(variable)
    # Each node that depends on the variable, at `point`, with its differential.
    duals: dict[Expr, tuple[Scalar, Scalar]] = {variable: (point, 1.0)}

    def dual(value: Scalar) -> tuple[Scalar, Scalar]:
        return duals[value] if isinstance(value, Expr) and value in duals else (value, 0.0)

    for node in in_order([output], known=_Before(variable)):
        traced = [arg for arg in node.args if isinstance(arg, Expr)]
        # A comparison of arrays is traced only because a choice that depends on the variable needs it.
        if any(arg in duals for arg in traced) or (node.op == "lt" and not traced):
            x, dx = zip(*map(dual, node.args), strict=True)
            y = Expr(node.op, *x) if node.op in _OF_TABLES else apply(node.op, *x)
            duals[node] = y, (0.0 if all(equals(d, 0) for d in dx) else _RULES[node.op](y, x, dx))
    return dual(output)


def derivative(function: Callable[[Scalar], Scalar]) -> Callable[[Scalar], Scalar]:
    """The function x ↦ d`function`/dx."""
    return lambda point: with_slope(function, point)[1]


def partial_derivative(function: Callable[..., Scalar], point: Sequence[Scalar], place: int) -> Scalar:
    """Of `function(*point)`, by its argument at `place`."""
    return derivative(lambda x: function(*point[:place], x, *point[place + 1 :]))(point[place])


def second_derivative_along(
    function: Callable[..., Scalar], point: Sequence[Scalar], direction: Sequence[Scalar]
) -> Scalar:
    """d²/dt² of `function(*(point + t·direction))`, at t = 0."""

    def on_line(t: Scalar) -> Scalar:
        return function(*(x + t * rate for x, rate in zip(point, direction, strict=True)))

    return derivative(derivative(on_line))(0.0)


class _Before:
    """The nodes that were traced before `node`, and so cannot depend on it."""

    def __init__(self, node: Expr) -> None:
        self._serial = node.serial

    def __contains__(self, other: object) -> bool:
        return isinstance(other, Expr) and other.serial < self._serial
