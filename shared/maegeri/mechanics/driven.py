"""Quantities that are functions of the free coordinates, in SI units."""

from collections.abc import Sequence
from dataclasses import dataclass

from maegeri.compiler.differentiate import derivative, partial_derivative, second_derivative_along
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.curves import OfOne, OfSeveral


@dataclass(frozen=True)
class Driven:
    """A `function` of the free coordinates at these `indices`. With none, it is a constant."""

    indices: tuple[int, ...]
    function: OfSeveral

    @staticmethod
    def constant(value: Scalar) -> "Driven":
        return Driven((), lambda: value)

    @staticmethod
    def of(outer: OfSeveral, sources: Sequence["Driven"]) -> "Driven":
        """`outer`, with the value of each of the `sources` as an argument."""
        indices = tuple(dict.fromkeys(index for source in sources for index in source.indices))

        def function(*coordinates: Scalar) -> Scalar:
            q = dict(zip(indices, coordinates, strict=True))
            return outer(*(source.function(*(q[j] for j in source.indices)) for source in sources))

        return Driven(indices, function)

    def then(self, outer: OfOne) -> "Driven":
        return Driven.of(outer, [self])

    def value(self, q: Sequence[Scalar]) -> Scalar:
        return self.function(*self._own(q))

    def slope(self, q: Sequence[Scalar], index: int) -> Scalar:
        """By one of its `indices`."""
        return partial_derivative(self.function, self._own(q), self.indices.index(index))

    def slopes(self, q: Sequence[Scalar]) -> dict[int, Scalar]:
        return {index: self.slope(q, index) for index in self.indices}

    def rate(self, q: Sequence[Scalar], speeds: Sequence[Scalar]) -> Scalar:
        return sum((slope * speeds[index] for index, slope in self.slopes(q).items()), 0.0)

    def coasting_acceleration(self, q: Sequence[Scalar], speeds: Sequence[Scalar]) -> Scalar:
        """Its second derivative in time, while the coordinates keep their speeds."""
        if len(self.indices) != 1:
            return second_derivative_along(self.function, self._own(q), self._own(speeds))
        [j] = self.indices
        return derivative(derivative(self.function))(q[j]) * speeds[j] * speeds[j]

    def _own(self, values: Sequence[Scalar]) -> list[Scalar]:
        return [values[index] for index in self.indices]
