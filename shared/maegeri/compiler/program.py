"""Lowers a traced loop to lists of distinct machine-level operations and the data that they read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.loop import Loop
from maegeri.compiler.series import EXPANSIONS, Precision
from maegeri.compiler.subroutine import Body, Table
from maegeri.compiler.trace import Expr, Scalar, in_order

Operation = tuple[str, tuple[int, ...], Any]
"""Its name, the numbers of its arguments, and a constant's value or where a leaf is stored."""
_FUSED = {"add": ("multiply_add",) * 2, "sub": ("multiply_subtract", "subtract_product")}


class Routine(NamedTuple):
    graph: "Graph"
    body: Body
    results: list[int]


class Program:
    """A loop's graph, those of the subroutines that it calls, and all their data."""

    def __init__(
        self,
        loop: Loop,
        results: Sequence[Scalar],
        records: Sequence[Scalar],
        precision: Precision,
        lane_parameters: Sequence[str] = (),
        input_rows: int = 0,
    ) -> None:
        """A lane's parameters follow its inputs as one more row, so any `input_rows` gives the same code."""
        self.precision = precision
        self.lane_places = {name: place for place, name in enumerate(lane_parameters)}
        self.parameters: list[float] = []  # with the subroutines' constants and tables
        self.places: dict[Expr | Table, int] = {}  # in `parameters`
        self.series: list[NDArray[Any]] = []  # each (steps,), shared by all lanes
        self.rows: list[NDArray[Any]] = []  # each (steps,), into the lanes' inputs
        self.parameter_row = np.full(loop.steps, input_rows)
        self.routines: list[Routine] = []
        self.state_numbers = {state: index for index, state in enumerate(loop.starts)}
        self._columns: dict[int, int] = {}
        self._routine_numbers: dict[Body, int] = {}
        self._constant_rows: dict[int, int] = {}

        self.graph = Graph(self)
        outputs = [list(results), list(records), list(loop.starts.values()), list(loop.updates.values())]
        self.results, self.records, self.starts, self.updates = self.graph.lower_all(outputs)

    def move_constants_to_parameters(self) -> None:
        """Those of subroutines stay, since they belong to the equations and not to a model."""
        operations = self.graph.operations
        for number, (op, _, value) in enumerate(operations):
            if op == "constant" and value != 0:
                operations[number] = "parameter", (), len(self.parameters)
                self.parameters.append(value)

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
            [results] = (graph := Graph(self)).lower_all([body.results])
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


class Graph:
    """Numbered operations, each after its arguments and none twice."""

    def __init__(self, program: Program) -> None:
        self.operations: list[Operation] = []
        self._program = program
        self._numbers: dict[Operation, int] = {}
        self._lowered: dict[Expr, int] = {}

    def lower_all(self, groups: list[list[Scalar]]) -> list[list[int]]:
        """The operation that gives each of the graph's outputs."""
        outputs = self._lower([value for group in groups for value in group])
        self._fuse_multiply_adds(outputs)
        numbers = iter(outputs)
        return [[next(numbers) for _ in group] for group in groups]

    def needed(self, outputs: Iterable[int]) -> set[int]:
        needed = set(outputs)
        for number in reversed(range(len(self.operations))):
            if number in needed:
                needed.update(self.operations[number][1])
        return needed

    def breadth_first(self, numbers: Iterable[int]) -> list[int]:
        """An order to run them in, in which neighbours are independent and the processor overlaps them."""
        depth: dict[int, int] = {}
        for number in sorted(numbers):
            op, args, _ = self.operations[number]
            depth[number] = max([depth.get(arg, 0) for arg in args], default=0) + (op != "result")
        return sorted(depth, key=depth.__getitem__)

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
            op = "input"
            data = program.column(program.rows, program.parameter_row), program.lane_places[data]
        elif op == "call":
            data = program.routine(data[0]), program.row(data[1])
        return self._add((op, tuple(args), data))

    def _expand(self, node: Expr) -> int:
        key = (node.op, (self._number_of(node.args[0]),), None)
        if key not in self._numbers:
            [self._numbers[key]] = self._lower([EXPANSIONS[node.op](node.args[0], self._program.precision)])
        return self._numbers[key]

    def _number_of(self, value: Scalar) -> int:
        if isinstance(value, Expr):
            return self._lowered[value]
        if isinstance(value, np.ndarray) and value.ndim:
            return self._add(("series", (), self._program.column(self._program.series, value)))
        return self._add(("constant", (), float(value)))

    def _add(self, operation: Operation) -> int:
        if (number := self._numbers.setdefault(operation, len(self.operations))) == len(self.operations):
            self.operations.append(operation)
        return number

    def _fuse_multiply_adds(self, outputs: list[int]) -> None:
        """Merges each product into the one sum that uses it.

        Left to LLVM, the choice could depend on the vector width, and so would the last bits.
        """
        uses = Counter(outputs + [arg for _, args, _ in self.operations for arg in args])
        for number, (op, args, _) in enumerate(self.operations):
            for side in (1, 0) if op in _FUSED else ():
                inner, factors, _ = self.operations[args[side]]
                if inner == "mul" and uses[args[side]] == 1:
                    self.operations[number] = _FUSED[op][side], (*factors, args[1 - side]), None
                    break
