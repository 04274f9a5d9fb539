"""What a kernel reads anew at each step, such as the step's length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Columns:
    """Stands in for a table (steps, columns), and lays out only the steps that are asked for.

    The whole table of a long recording would take as much memory again as its columns do.
    """

    def __init__(self, columns: Sequence[NDArray[Any]], steps: int, dtype: DTypeLike) -> None:
        self._columns = columns
        self._steps = steps
        self._dtype = np.dtype(dtype)
        self.nbytes = steps * len(columns) * self._dtype.itemsize

    @np.errstate(over="ignore")
    def __getitem__(self, steps: slice) -> NDArray[Any]:
        table = np.empty((len(range(self._steps)[steps]), len(self._columns)), self._dtype)
        for place, column in enumerate(self._columns):
            table[:, place] = column[steps]
        return table
