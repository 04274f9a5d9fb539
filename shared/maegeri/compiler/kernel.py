"""A compiled loop, called with NumPy arrays."""

import io
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler import cache, machine
from maegeri.compiler.activity import compiling
from maegeri.compiler.driver import CACHE_LINE
from maegeri.compiler.emit import Emitter
from maegeri.compiler.loop import Loop
from maegeri.compiler.program import Program
from maegeri.compiler.series import FLOAT64, Precision
from maegeri.compiler.steps import Columns
from maegeri.compiler.trace import Scalar

_WORTH_REMEMBERING = 2000  # operations; fewer are traced again in no time
_MOST_REMEMBERED_BYTES = 50_000_000  # the tables of a very long loop would push all else out of the cache
_MOST_BYTES_IN_MEMORY = 3_000_000  # a larger one runs for much longer than it takes to load
_WINDOW = 4096  # steps


class Kernel:
    """Runs a traced loop for each lane of a batch. Several threads may call one kernel at once.

    `results` are taken after the last step and `records` at every step. Each lane's input is a
    table of `input_shape` (rows, channels), which `lane_input` reads, and a value for each of the
    `lane_parameters`. `notes` are plain data that stay with the kernel. A vector has as many `lanes` as
    the processor's registers hold, or fewer if that is asked for. Its width changes no bit.
    """

    @compiling()
    def __init__(
        self,
        loop: Loop,
        results: Sequence[Scalar],
        records: Sequence[Scalar] = (),
        *,
        input_shape: tuple[int, int],
        lane_parameters: Sequence[str] = (),
        precision: Precision = FLOAT64,
        lanes: int = 1,
        notes: Mapping[str, Any] | None = None,
        cache_folder: Path | None = None,
        target: machine.Target | None = None,
    ) -> None:
        if len(set(lane_parameters)) < len(lane_parameters):
            raise ValueError("Each lane parameter needs a name of its own.")
        program = Program(loop, results, records, precision, lane_parameters)
        _check_bounds(program, loop.steps, input_shape)
        target = target or machine.host()
        number_bytes = np.dtype(precision.dtype).itemsize
        widest = target.vector_bytes // number_bytes
        width = min(lanes, widest)
        emitter = Emitter(program, width, target.triple, call_width=widest)
        objects = machine.all_compiled(emitter.modules(), target, cache_folder)
        series = Columns(program.series, loop.steps, precision.dtype)
        is_long_recording = records and series.nbytes > _MOST_REMEMBERED_BYTES
        with np.errstate(over="ignore"):
            arrays: dict[str, Any] = {
                "parameters": np.array([*program.parameters, 0.0], precision.dtype),
                "series": series if is_long_recording else series[:],
                "rows": Columns(program.rows, loop.steps, np.int64)[:],
                "code": np.frombuffer(b"".join(objects), np.uint8),
                "object_ends": np.cumsum([len(code) for code in objects]),
            }
        arrays["rows"] *= input_shape[1] * width * number_bytes  # a row of the inputs, in bytes
        sizes = {"steps": loop.steps, "results": len(results), "records": len(records)}
        facts = {"lanes": width, "input_shape": input_shape, "notes": notes or {}}
        sizes |= {"lane_parameters": len(lane_parameters), "scratch": emitter.scratch_bytes}
        self._load(arrays, sizes | facts | {"operations": len(program.graph.operations)}, target)

    @classmethod
    def remembered(
        cls, folder: Path | None, description: str, build: Callable[[], "Kernel"], always: bool = False
    ) -> "Kernel":
        """What `build` gives, without even tracing it if it was built before for the same `description`."""
        key = machine.fingerprint(machine.host(), f"{np.__version__} {description}")
        in_memory = _place_in_memory(folder, key)
        if in_memory:
            return in_memory[0]
        if (content := cache.fetch(folder, key)) is not None:
            kernel = cls._restored(content)
        else:
            with compiling():
                kernel = build()
            if kernel._bytes <= _MOST_REMEMBERED_BYTES and (always or kernel.is_costly):
                cache.store(folder, key, kernel._saved())
        if kernel._bytes <= _MOST_BYTES_IN_MEMORY:
            in_memory[:] = [kernel]
        return kernel

    @property
    def is_costly(self) -> bool:
        """Whether tracing it again would take longer than reading it from a file."""
        return bool(self._facts["operations"] >= _WORTH_REMEMBERING)

    @property
    def _bytes(self) -> int:
        return sum(array.nbytes for array in self._arrays.values())

    def _saved(self) -> bytes:
        arrays: dict[str, Any] = self._arrays | {"facts": json.dumps(self._facts)}
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def _restored(cls, content: bytes) -> "Kernel":
        arrays, kernel = dict(np.load(io.BytesIO(content))), cls.__new__(cls)
        kernel._load(arrays, json.loads(str(arrays.pop("facts"))), machine.host())
        return kernel

    def _load(self, arrays: dict[str, Any], facts: dict[str, Any], target: machine.Target) -> None:
        self._arrays, self._facts = arrays, facts
        self.lanes: int = facts["lanes"]
        self.steps: int = facts["steps"]
        self.notes: Mapping[str, Any] = facts["notes"]
        self.input_shape: tuple[int, ...] = tuple(facts["input_shape"])
        self.parameter_count: int = facts["lane_parameters"]
        self.dtype = arrays["parameters"].dtype
        objects = np.split(arrays["code"], arrays["object_ends"][:-1])
        self._function = machine.load([code.tobytes() for code in objects], target)

    def __call__(
        self,
        inputs: NDArray[Any],
        steps: range | None = None,
        parameters: NDArray[Any] | None = None,
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """(n, rows, channels) -> results (results, n) and records (steps, records, n).

        `parameters` (n, lane parameters) are in the order of their names. It runs all `steps` by default.
        """
        steps = range(self.steps) if steps is None else steps
        if not 0 <= steps.start < steps.stop <= self.steps:
            raise ValueError(f"The steps {steps} are not among the loop's {self.steps}.")
        results, records = self._run(steps, self._lane_data(inputs, parameters), self._scratch())
        return results[:, : len(inputs)], records[..., : len(inputs)]

    def in_windows(
        self, inputs: NDArray[Any], parameters: NDArray[Any] | None = None
    ) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """One lane, some steps at a time, since all its records may not fit in memory.

        (rows, channels) -> for each window, the results so far (results,) and the records (steps, records).
        """
        by_lane = self._lane_data(inputs[None], None if parameters is None else parameters[None])
        scratch = self._scratch()
        for first in range(0, self.steps, _WINDOW):
            steps = range(first, min(first + _WINDOW, self.steps))
            results, records = self._run(steps, by_lane, scratch, goes_on=first > 0)
            yield results[:, 0], records[:, :, 0]

    def _run(
        self,
        steps: range,
        by_lane: NDArray[Any],
        scratch: NDArray[Any],
        goes_on: bool = False,
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        stride = len(by_lane) * self.lanes
        results = np.empty((self._facts["results"], stride), self.dtype)
        records = np.empty((len(steps), self._facts["records"], stride), self.dtype)
        if stride:
            series, rows = (self._arrays[name][steps.start : steps.stop] for name in ("series", "rows"))
            arrays = (self._arrays["parameters"], series, rows, by_lane, results, records, scratch)
            *addresses, spare = (array.ctypes.data for array in arrays)
            aligned = spare + -spare % CACHE_LINE
            self._function.call(len(steps), *addresses, aligned, stride, by_lane[0].nbytes, goes_on)
        return results, records

    def _scratch(self) -> NDArray[Any]:
        return np.empty(self._facts["scratch"] + CACHE_LINE, np.uint8)

    def _lane_data(self, inputs: NDArray[Any], parameters: NDArray[Any] | None) -> NDArray[Any]:
        """(vectors, values, lanes): each lane's parameters, and then its table row by row."""
        count = len(inputs)
        if inputs.shape[1:] != self.input_shape:
            raise ValueError(f"Each lane needs inputs of shape {self.input_shape}, not {inputs.shape[1:]}.")
        if (0 if parameters is None else parameters.shape[1]) != self.parameter_count:
            raise ValueError(f"Each lane needs {self.parameter_count} parameters.")
        table_size = math.prod(self.input_shape)
        shape = math.ceil(count / self.lanes), self.parameter_count + table_size, self.lanes
        by_lane = np.empty(shape, self.dtype)
        _deal(inputs.reshape(count, table_size), by_lane[:, self.parameter_count :])
        if parameters is not None:
            _deal(parameters, by_lane[:, : self.parameter_count])
        return by_lane


def _deal(values: NDArray[Any], vectors: NDArray[Any]) -> None:
    """(n, values) into (vectors, values, lanes).

    Spare lanes repeat the last, so that they ask for no call that could otherwise be skipped.
    """
    _, size, lanes = vectors.shape
    whole, left_over = divmod(len(values), lanes)
    by_vector = vectors.transpose(0, 2, 1)
    by_vector[:whole] = values[: whole * lanes].reshape(whole, lanes, size)
    if left_over:
        by_vector[whole, :left_over] = values[whole * lanes :]
        by_vector[whole, left_over:] = values[-1]


@lru_cache(maxsize=16)
def _place_in_memory(folder: Path | None, key: str) -> list[Kernel]:
    """Empty at first. Only the places that were last asked for are kept."""
    return []


def _check_bounds(program: Program, steps: int, input_shape: tuple[int, int]) -> None:
    """Machine code checks no index, so everything that it will read is checked here."""
    if steps < 1 or any(column.shape != (steps,) for column in program.series + program.rows):
        raise ValueError(f"Every array in a loop of {steps} steps needs one value per step.")
    rows, channels = input_shape
    size = rows * channels
    spans = [(column.min(), column.max()) for column in program.rows]
    for op, _, data in program.graph.operations:
        if op == "input":
            column, place = data
            first_row, last_row = spans[column]
            if min(first_row, place) < 0 or last_row * channels + place >= size:
                raise ValueError(f"The loop reads outside its inputs of shape {input_shape}.")
