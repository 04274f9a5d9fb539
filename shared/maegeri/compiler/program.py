"""Lowers a traced loop to graphs of machine-level operations and the data that they read."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.graph import GIVEN, Graph
from maegeri.compiler.loop import Loop
from maegeri.compiler.series import EXPANSIONS, Precision
from maegeri.compiler.subroutine import Body, Table
from maegeri.compiler.trace import Expr, Scalar, in_order


class Routine(NamedTuple):
    graph: Graph
    body: Body
    results: list[int]


class Program:
    """A loop's graph, those of the subroutines that it calls, and all their data.

    Every number but zero is data, so loops that differ only in their numbers have the same machine code,
    unless two numbers are equal in just one of them.
    """

    def __init__(
        self,
        loop: Loop,
        results: Sequence[Scalar],
        records: Sequence[Scalar],
        precision: Precision,
        lane_parameters: Sequence[str] = (),
    ) -> None:
        self.precision = precision
        self.lane_places = {name: place for place, name in enumerate(lane_parameters)}
        self.parameters: list[float] = []  # with all constants and tables
        self.places: dict[Expr | Table, int] = {}  # in `parameters`
        self.series: list[NDArray[Any]] = []  # each (steps,), shared by all lanes
        self.rows: list[NDArray[Any]] = []  # each (steps,), into the lanes' inputs
        self.routines: list[Routine] = []  # each after those that it calls
        self.state_numbers = {state: index for index, state in enumerate(loop.starts)}
        self._columns: dict[int, int] = {}
        self._routine_numbers: dict[Body, int] = {}
        self._constant_rows: dict[int, int] = {}

        self.graph = Graph()
        outputs = [list(results), list(records), list(loop.starts.values()), list(loop.updates.values())]
        self.results, self.records, self.starts, self.updates = _Lowering(self, self.graph).of_all(outputs)

    def column(self, table: list[NDArray[Any]], array: NDArray[Any]) -> int:
        if id(array) not in self._columns:
            self._columns[id(array)] = len(table)
            table.append(array)
        return self._columns[id(array)]

    def place(self, item: Expr | Table) -> int:
        if item not in self.places:
            self.places[item] = len(self.parameters)
            self.parameters += item.pairs.tolist() if isinstance(item, Table) else [item.data]
        return self.places[item]

    def routine(self, body: Body) -> int:
        if body not in self._routine_numbers:
            graph = Graph()
            [results] = _Lowering(self, graph).of_all([body.results])
            self._routine_numbers[body] = len(self.routines)
            self.routines.append(Routine(graph, body, results))
        return self._routine_numbers[body]

    def row(self, constants: Iterable[Any]) -> int | None:
        """Where a call's constants start in `parameters`; None if the caller hands on its own."""
        if all(isinstance(value, Expr) for value in constants):
            return None
        if id(constants) not in self._constant_rows:
            values = [self.place(value) if isinstance(value, Table) else value for value in constants]
            self._constant_rows[id(constants)] = len(self.parameters)
            self.parameters += values
        return self._constant_rows[id(constants)]


class _Lowering:
    """Fills one of a program's graphs."""

    def __init__(self, program: Program, graph: Graph) -> None:
        self._program = program
        self._graph = graph
        self._lowered: dict[Expr, int] = {}
        self._expanded: dict[tuple[str, int], int] = {}
        self._constants: dict[float, int] = {}

    def of_all(self, groups: list[list[Scalar]]) -> list[list[int]]:
        """The operation that gives each of the graph's outputs."""
        outputs = self._lower([value for group in groups for value in group])
        self._graph.fuse_multiply_adds(outputs)
        numbers = iter(outputs)
        return [[next(numbers) for _ in group] for group in groups]

    def _lower(self, values: list[Scalar]) -> list[int]:
        for node in in_order(values, known=self._lowered):
            self._lowered[node] = self._lower_node(node)
        return [self._number_of(value) for value in values]

    def _lower_node(self, node: Expr) -> int:
        op, data, program = node.op, node.data, self._program
        if op in EXPANSIONS:
            return self._expand(node)
        args = [self._number_of(arg) for arg in node.args]
        if op in ("add", "mul"):
            args.sort()
        elif op == "state":
            data = program.state_numbers[node]
        elif op == "parameter":
            data = program.place(node)
        elif op == "input":
            rows, channel = data
            data = program.column(program.rows, rows), channel
        elif op == "lane_parameter":
            data = program.lane_places[data]
        elif op == "call":
            args = [self._in_own_memory(arg) for arg in args]
            data = program.routine(data[0]), program.row(data[1])
        return self._graph.add(op, args, data)

    def _in_own_memory(self, number: int) -> int:
        """A subroutine finds its arguments among its caller's state and intermediate values."""
        name = self._graph.name(number)
        return self._graph.add("copy", [number]) if name in GIVEN and name != "state" else number

    def _expand(self, node: Expr) -> int:
        [argument] = node.args
        if (key := (node.op, self._number_of(argument))) not in self._expanded:
            [self._expanded[key]] = self._lower([EXPANSIONS[node.op](argument, self._program.precision)])
        return self._expanded[key]

    def _number_of(self, value: Scalar) -> int:
        if isinstance(value, Expr):
            return self._lowered[value]
        if isinstance(value, np.ndarray) and value.ndim:
            return self._graph.add("series", data=self._program.column(self._program.series, value))
        return self._constant(float(value))

    def _constant(self, value: float) -> int:
        if value == 0:
            return self._graph.add("zero")
        if value not in self._constants:
            self._constants[value] = self._graph.add("parameter", data=len(self._program.parameters))
            self._program.parameters.append(value)
        return self._constants[value]
