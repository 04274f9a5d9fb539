"""Paths whose length is a formula of the coordinates."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Self

from maegeri.compiler.differentiate import partial_derivative
from maegeri.compiler.functions import polynomial
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.curves import curve_function
from maegeri.mechanics.pose import Pose, Slopes, add_slopes, rate_of
from maegeri.model.paths import FunctionPath, PathFunction, Polynomial, PolynomialPath


class _Coefficients(tuple[Scalar, ...]):
    def __new__(cls, *values: Scalar) -> Self:
        return super().__new__(cls, values)


def polynomial_path(pose: Pose, path: PolynomialPath) -> tuple[Scalar, Slopes]:
    length: Scalar = path.length
    slopes: Slopes = {}
    for name in sorted(path.terms):  # JSON may reorder keys, and the order of a sum shows in its last bits
        factor = pose.tree.si_factors[name] if path.per == "degree" else 1.0
        scaled = [b / factor**k for k, b in enumerate([0.0, *path.terms[name]])]
        term = pose.tree.coordinates[name].then(partial(polynomial, scaled))
        length = length + term.value(pose.q)
        add_slopes(slopes, term.slopes(pose.q))
    return length, slopes


def function_path(pose: Pose, path: FunctionPath) -> tuple[Scalar, Slopes]:
    length, partials = _length_and_partials(pose, path)
    slopes: Slopes = {}
    for name, partial_slope in zip(path.coordinates, partials, strict=True):
        add_slopes(slopes, pose.tree.force_slopes(name, pose.q), partial_slope)
    return length, slopes


def function_path_speed(pose: Pose, path: FunctionPath, speeds: Sequence[Scalar]) -> Scalar:
    """As in OpenSim, a function of speed takes a ball joint's angular velocity, and moment arms its rates."""
    tree, q = pose.tree, pose.q
    if path.speed is None:
        rates = [tree.coordinates[name].rate(q, speeds) for name in path.coordinates]
        partials = _length_and_partials(pose, path)[1]
        return sum(partial_slope * rate for partial_slope, rate in zip(partials, rates, strict=True))
    values = tree.values_of(path.coordinates, q)
    rates = [rate_of(tree.force_slopes(name, q), speeds) for name in path.coordinates]
    routine = _polynomial_routine(2 * len(values), path.speed.order, with_slopes=False)
    return routine(_Coefficients(*path.speed.coefficients), *values, *rates)[0]


def _length_and_partials(pose: Pose, path: FunctionPath) -> tuple[Scalar, list[Scalar]]:
    """The second is minus the moment arm about each of the path's coordinates."""
    length, *partials = _evaluate(pose, path, path.length, with_slopes=not path.moment_arms)
    arms = [_evaluate(pose, path, arm, with_slopes=False)[0] for arm in path.moment_arms or ()]
    return length, partials or [-arm for arm in arms]


def _evaluate(pose: Pose, path: FunctionPath, function: PathFunction, with_slopes: bool) -> list[Scalar]:
    """The function's value and, if wanted, its derivative by each of the path's coordinates."""
    tree = pose.tree
    if isinstance(function, Polynomial):
        routine = _polynomial_routine(len(path.coordinates), function.order, with_slopes)
        return routine(_Coefficients(*function.coefficients), *tree.values_of(path.coordinates, pose.q))
    curve = curve_function(function, tree.si_factors, 1.0)
    inputs = tree.values_of(function.inputs, pose.q)
    wanted = function.inputs if with_slopes else []
    slopes = {name: partial_derivative(curve, inputs, place) for place, name in enumerate(wanted)}
    return [curve(*inputs), *(slopes.get(name, 0.0) for name in path.coordinates if with_slopes)]


@cache
def _polynomial_routine(count: int, order: int, with_slopes: bool) -> Subroutine:
    def evaluate(coefficients: Sequence[Scalar], *x: Scalar) -> list[Scalar]:
        def function(*point: Scalar) -> Scalar:
            return _nested(iter(coefficients), point, order)

        slopes = [partial_derivative(function, x, axis) for axis in range(count) if with_slopes]
        return [function(*x), *slopes]

    return Subroutine(evaluate)


def _nested(coefficients: Iterator[Scalar], x: Sequence[Scalar], order: int) -> Scalar:
    """A polynomial in the first of `x`, whose coefficients are polynomials in the rest."""
    if not x:
        return next(coefficients)
    return polynomial([_nested(coefficients, x[1:], order - power) for power in range(order + 1)], x[0])
