"""A compiled loop, called with NumPy arrays."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler import machine
from maegeri.compiler.emit import emit
from maegeri.compiler.loop import Loop
from maegeri.compiler.program import Program
from maegeri.compiler.series import FLOAT64, Precision
from maegeri.compiler.trace import Expr, Scalar


class Kernel:
    """Runs a traced loop for each lane of a batch. Several threads may call one kernel at once.

    `results` are taken after the last step and `records` at every step. Each lane's input is a
    table of `input_shape` (rows, channels), which `lane_input` reads.
    """

    def __init__(
        self,
        loop: Loop,
        results: Sequence[Scalar],
        records: Sequence[Scalar] = (),
        *,
        input_shape: tuple[int, int],
        precision: Precision = FLOAT64,
        lanes: int = 1,
        cache_folder: Path | None = None,
        target: machine.Target | None = None,
    ) -> None:
        program = Program(loop, results, records, precision)
        _check_bounds(program, loop.steps, input_shape)
        self.lanes = lanes
        self._dtype = precision.dtype
        self._input_shape = input_shape
        self._steps, self._results, self._records = loop.steps, len(results), len(records)
        with np.errstate(over="ignore"):
            self._tables = (
                np.array([node.data for node in program.parameters], self._dtype),
                np.array(program.series, self._dtype).T.copy(),
                np.array(program.rows, np.int64).T.copy() * input_shape[1],
            )
        self._parameter_places = {node: place for place, node in enumerate(program.parameters)}
        self._table_addresses = [table.ctypes.data for table in self._tables]
        target = target or machine.host()
        self._function = machine.load(emit(program, lanes, target.triple), target, cache_folder)

    def __call__(
        self, inputs: NDArray[Any], nudges: Mapping[Expr, float] | None = None
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """(n, rows, channels) -> results (results, n) and records (steps, records, n).

        `nudges` are added to some of the parameters, for this call.
        """
        if inputs.shape[1:] != self._input_shape:
            raise ValueError(f"Each lane needs inputs of shape {self._input_shape}, not {inputs.shape[1:]}.")
        count = len(inputs)
        stride = -(-count // self.lanes) * self.lanes
        by_lane = np.zeros((*self._input_shape, stride), self._dtype)
        by_lane[..., :count] = inputs.transpose(1, 2, 0)
        results = np.empty((self._results, stride), self._dtype)
        records = np.empty((self._steps, self._records, stride), self._dtype)
        tables = self._table_addresses
        if nudges:
            parameters = self._tables[0].copy()
            for node, nudge in nudges.items():
                parameters[self._parameter_places[node]] += nudge
            tables = [parameters.ctypes.data, *tables[1:]]
        if count:
            addresses = by_lane.ctypes.data, results.ctypes.data, records.ctypes.data
            self._function.call(self._steps, *tables, *addresses, stride)
        return results[:, :count], records[..., :count]


def _check_bounds(program: Program, steps: int, input_shape: tuple[int, int]) -> None:
    """Machine code checks no index, so everything that it will read is checked here."""
    if steps < 1 or any(column.shape != (steps,) for column in program.series + program.rows):
        raise ValueError(f"Every array in a loop of {steps} steps needs one value per step.")
    channels = [operation.data[1] for operation in program.operations if operation.op == "input"]
    rows_fit = all(rows.min() >= 0 and rows.max() < input_shape[0] for rows in program.rows)
    if not rows_fit or not all(0 <= channel < input_shape[1] for channel in channels):
        raise ValueError(f"The loop reads outside its inputs of shape {input_shape}.")
