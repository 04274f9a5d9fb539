"""Lowers a traced loop to a list of distinct machine-level operations and the data that they read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.loop import Loop
from maegeri.compiler.series import EXPANSIONS, Precision
from maegeri.compiler.trace import Expr, Scalar, in_order


class Operation(NamedTuple):
    """`args` index `Program.operations`. `data` is a constant's value, or where a leaf is stored."""

    op: str
    args: tuple[int, ...] = ()
    data: tuple[Any, ...] = ()


class Program:
    """A loop as numbered operations, each after its arguments and none twice."""

    def __init__(
        self, loop: Loop, results: Sequence[Scalar], records: Sequence[Scalar], precision: Precision
    ) -> None:
        self.precision = precision
        self.operations: list[Operation] = []
        self.parameters: list[Expr] = []
        self.series: list[NDArray[Any]] = []  # each (steps,), shared by all lanes
        self.rows: list[NDArray[Any]] = []  # each (steps,), into the lanes' inputs
        self._numbers: dict[Operation, int] = {}
        self._lowered: dict[Expr, int] = {}
        self._columns: dict[int, int] = {}
        self._state_numbers = {state: index for index, state in enumerate(loop.starts)}

        self.results = self._lower(results)
        self.records = self._lower(records)
        self.states = self._lower(loop.starts)
        self.starts = self._lower(loop.starts.values())
        self.updates = self._lower(loop.updates.values())
        self._fuse_multiply_adds()

    def schedule(self, outputs: Iterable[int], known: Iterable[int] = ()) -> list[int]:
        """The operations that `outputs` need beyond the `known` ones, in an order to run them in.

        Breadth first: neighbours are then independent, and the processor overlaps them.
        """
        needed, skipped = set(outputs), set(known)
        for number in reversed(range(len(self.operations))):
            if number in needed and number not in skipped:
                needed.update(self.operations[number].args)
        depth = dict.fromkeys(skipped, 0)
        for number in sorted(needed - skipped):
            depth[number] = 1 + max((depth[arg] for arg in self.operations[number].args), default=0)
        return sorted(needed - skipped, key=lambda number: (depth[number], number))

    def _lower(self, values: Iterable[Scalar]) -> list[int]:
        values = list(values)
        for node in in_order(values, known=self._lowered):
            self._lowered[node] = self._lower_node(node)
        return [self._number_of(value) for value in values]

    def _lower_node(self, node: Expr) -> int:
        if node.op in EXPANSIONS:
            return self._lower([EXPANSIONS[node.op](node.args[0], self.precision)])[0]
        if node.op == "state":
            return self._add(Operation("state", data=(self._state_numbers[node],)))
        if node.op == "parameter":
            self.parameters.append(node)
            return self._add(Operation("parameter", data=(len(self.parameters) - 1,)))
        if node.op == "input":
            rows, channel = node.data
            return self._add(Operation("input", data=(self._column(self.rows, rows), channel)))
        args = [self._number_of(arg) for arg in node.args]
        return self._add(Operation(node.op, tuple(sorted(args) if node.op in ("add", "mul") else args)))

    def _number_of(self, value: Scalar) -> int:
        if isinstance(value, Expr):
            return self._lowered[value]
        if np.ndim(value):
            return self._add(Operation("series", data=(self._column(self.series, np.asarray(value)),)))
        return self._add(Operation("constant", data=(float(value),)))

    def _column(self, table: list[NDArray[Any]], array: NDArray[Any]) -> int:
        if id(array) not in self._columns:
            self._columns[id(array)] = len(table)
            table.append(array)
        return self._columns[id(array)]

    def _add(self, operation: Operation) -> int:
        if operation not in self._numbers:
            self._numbers[operation] = len(self.operations)
            self.operations.append(operation)
        return self._numbers[operation]

    def _fuse_multiply_adds(self) -> None:
        """Merges each product into the one sum that uses it.

        Left to LLVM, the choice could depend on the vector width, and so would the last bits.
        """
        outputs = [*self.results, *self.records, *self.starts, *self.updates]
        uses = Counter(outputs + [arg for operation in self.operations for arg in operation.args])
        fused_names = {"add": ("multiply_add",) * 2, "sub": ("multiply_subtract", "subtract_product")}
        for number, (op, args, _) in enumerate(self.operations):
            for side in (1, 0) if op in fused_names else ():
                product = self.operations[args[side]]
                if product.op == "mul" and uses[args[side]] == 1:
                    self.operations[number] = Operation(
                        fused_names[op][side], (*product.args, args[1 - side])
                    )
                    break
