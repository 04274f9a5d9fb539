"""How rows of excitation values become signals in time."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.simulation.grid import SAME_INSTANT, check_step_count

Rows = NDArray[np.integer[Any]]


class Waveform(Protocol):
    """A signal that is a weighted sum of a few rows, and smooth between its edges."""

    @property
    def row_count(self) -> int: ...

    @property
    def edges(self) -> Array:
        """The times, in seconds, that no step may cross."""

    def rows(self, within: Array) -> list[Rows]:
        """The rows that make the smooth piece around each of the times `within`."""

    def weights(self, times: Array, rows: list[Rows]) -> list[Array | float]:
        """The weight of each of those rows at `times`, which may lie on the piece's edges."""


def sample(waveform: Waveform, values: Array, times: Array) -> Array:
    """(rows, muscles) -> (times, muscles). On an edge, the piece that starts there counts."""
    rows = waveform.rows(times + SAME_INSTANT)
    total = np.zeros((len(times), values.shape[1]))
    for row, weight in zip(rows, waveform.weights(times, rows), strict=True):
        total += values[row] * np.reshape(weight, (-1, 1))
    # The weights' rounding must not carry an excitation past its cap.
    return total.clip(values.min(axis=0, initial=0), values.max(axis=0, initial=0), out=total)


@dataclass(frozen=True)
class Held:
    """Each row holds from its start until the next row's."""

    starts: Array

    @property
    def row_count(self) -> int:
        return len(self.starts)

    @property
    def edges(self) -> Array:
        return self.starts

    def rows(self, within: Array) -> list[Rows]:
        return [np.maximum(np.searchsorted(self.starts, within, side="right") - 1, 0)]

    def weights(self, times: Array, rows: list[Rows]) -> list[Array | float]:
        return [1.0]


@dataclass(frozen=True)
class Interpolated(Held):
    """Straight lines join the rows; the first and the last hold beyond the ends."""

    def rows(self, within: Array) -> list[Rows]:
        [before] = super().rows(within)
        return [before, np.minimum(before + 1, self.row_count - 1)]

    def weights(self, times: Array, rows: list[Rows]) -> list[Array | float]:
        start, end = self.starts[rows[0]], self.starts[rows[1]]
        fraction = np.clip((times - start) / np.maximum(end - start, SAME_INSTANT), 0.0, 1.0)
        return [1 - fraction, fraction]


@dataclass(frozen=True)
class Triangles(Held):
    """Each row rises from zero to its value in the middle of its slot, and falls back to zero."""

    width: float
    pieces: int  # of each slot; an even number, so that the peak is an edge

    @property
    def edges(self) -> Array:
        check_step_count(self.row_count * self.pieces, self.row_count * self.width)
        return (self.starts[:, None] + np.arange(self.pieces) * (self.width / self.pieces)).ravel()

    def weights(self, times: Array, rows: list[Rows]) -> list[Array | float]:
        phase = (times - self.starts[rows[0]]) / self.width
        return [np.clip(1 - np.abs(2 * phase - 1), 0.0, 1.0)]


@dataclass(frozen=True)
class Spline(Held):
    """The cubic B-spline of evenly spaced rows. It is smooth, and never leaves the range of their values."""

    def rows(self, within: Array) -> list[Rows]:
        piece = np.minimum(super().rows(within)[0], self.row_count - 2)
        return [np.clip(piece + shift, 0, self.row_count - 1) for shift in (-1, 0, 1, 2)]

    def weights(self, times: Array, rows: list[Rows]) -> list[Array | float]:
        x = np.clip((times - self.starts[rows[1]]) / (self.starts[1] - self.starts[0]), 0.0, 1.0)
        y = 1 - x
        # NumPy's cubes have other last bits with AVX-512 than without, so these are products.
        x_cubed, y_cubed = x * x * x, y * y * y
        return [y_cubed / 6, 2 / 3 - x * x + x_cubed / 2, 2 / 3 - y * y + y_cubed / 2, x_cubed / 6]
