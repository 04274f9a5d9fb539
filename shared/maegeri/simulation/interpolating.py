"""From a kernel's records at its passes to values at the rows of a motion file."""

from collections.abc import Iterator

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.simulation.grid import locate

_COLUMNS_AT_ONCE = 24  # so many stay in the processor's cache


class Interpolator:
    """From values at the `passes`, up to the one numbered `last`, to values at `times`."""

    def __init__(self, passes: Array, times: Array, last: int) -> None:
        self._before, fraction = locate(passes, times)
        self._after = np.minimum(self._before + 1, last)
        self._fraction = fraction[:, None]
        self._step = np.diff(passes)[self._before, None]

    def linear(self, table: Array) -> Iterator[Array]:
        """(passes, columns) -> each column (times,), in memory of its own so that it can be kept alone."""
        for first in range(0, table.shape[1], _COLUMNS_AT_ONCE):
            values = np.ascontiguousarray(table[:, first : first + _COLUMNS_AT_ONCE])
            start = values.take(self._before, axis=0)
            between = values.take(self._after, axis=0)
            between -= start
            between *= self._fraction
            between += start
            yield from (column.copy() for column in between.T)

    def cubic(self, values: Array, rates: Array) -> Array:
        """(passes, columns) -> (times, columns), by Hermite's cubic, which also matches the `rates`."""
        x = self._fraction
        start = values[self._before]
        rise = values[self._after] - start
        start_excess = self._step * rates[self._before] - rise
        end_excess = self._step * rates[self._after] - rise
        return np.asarray(start + x * rise + x * (1 - x) * ((1 - x) * start_excess - x * end_excess))
