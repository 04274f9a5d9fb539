"""Symmetric positive definite systems whose entries may be traced, and of which many are known to be zero."""

import copy
from collections.abc import Callable, Sequence

from maegeri.compiler.budget import expect
from maegeri.compiler.functions import sqrt
from maegeri.compiler.trace import Scalar, equals


class Factors:
    """matrix = Lᵀ·D·L, from its lower triangle.

    Eliminating from the last row, the leaves of the tree, keeps the zeros between its branches.
    """

    def __init__(self, matrix: Sequence[Sequence[Scalar]]) -> None:
        rows = [list(row) for row in matrix]
        entries = [{i for i, entry in enumerate(row) if not equals(entry, 0)} for row in rows]
        expect(sum(length**2 for length in row_lengths(entries)))
        self._inverses: list[Scalar] = [0.0] * len(rows)  # of D
        self._lower: list[dict[int, Scalar]] = [{} for _ in rows]
        for k in reversed(range(len(rows))):
            self._inverses[k] = 1.0 / rows[k][k]
            linked = [i for i in range(k) if not equals(rows[k][i], 0)]
            for i in linked:
                factor = self._lower[k][i] = rows[k][i] * self._inverses[k]
                for j in (j for j in linked if j <= i):
                    rows[i][j] = rows[i][j] - factor * rows[k][j]

    def solve(self, right_side: Sequence[Scalar]) -> list[Scalar]:
        return self._outwards(
            [x * inverse for x, inverse in zip(self._inwards(right_side), self._inverses, strict=True)]
        )

    def spread(self, noise: Sequence[Scalar]) -> list[Scalar]:
        """From unit normal `noise`, a vector whose covariance is the matrix's inverse."""
        return self._outwards([x * sqrt(inverse) for x, inverse in zip(noise, self._inverses, strict=True)])

    def inverse_diagonal(self) -> list[Scalar]:
        size = len(self._inverses)
        columns = [self._inwards([float(i == j) for i in range(size)]) for j in range(size)]
        return [sum(x * x * inverse for x, inverse in zip(c, self._inverses, strict=True)) for c in columns]

    def mapped(self, function: Callable[[Scalar], Scalar]) -> "Factors":
        """With `function` applied to each entry, such as to carry it through a loop."""
        other = copy.copy(self)
        other._inverses = list(map(function, self._inverses))
        other._lower = [{i: function(factor) for i, factor in row.items()} for row in self._lower]
        return other

    def _inwards(self, vector: Sequence[Scalar]) -> list[Scalar]:
        x = list(vector)
        for k in reversed(range(len(x))):
            for i, factor in self._lower[k].items():
                x[i] = x[i] - factor * x[k]
        return x

    def _outwards(self, x: list[Scalar]) -> list[Scalar]:
        for k, row in enumerate(self._lower):
            for i, factor in row.items():
                x[k] = x[k] - factor * x[i]
        return x


def row_lengths(linked: Sequence[set[int]]) -> list[int]:
    """Of L, from the columns in which each row of the matrix has entries. A row costs its length squared."""
    before = [{i for i in columns if i < k} for k, columns in enumerate(linked)]
    for columns in reversed(before):
        if columns:  # eliminating a row links all its columns with each other
            before[max(columns)] |= columns - {max(columns)}
    return [len(columns) for columns in before]


def solve(matrix: Sequence[Sequence[Scalar]], right_side: Sequence[Scalar]) -> list[Scalar]:
    return Factors(matrix).solve(right_side)
