"""A list of distinct machine-level operations, and what each depends on."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

_FUSED = {"add": ("multiply_add",) * 2, "sub": ("multiply_subtract", "subtract_product")}
GIVEN = {"zero", "parameter", "member", "series", "input", "lane_parameter", "argument", "state"}
"""Values that are only read."""
FLEETING = {"lt", "le", "lookup"}
"""These give no plain vector of numbers, so they are never stored. Whatever needs one works it out."""


class Operation(NamedTuple):
    name: str
    args: tuple[int, ...]  # the numbers of other operations
    data: Any  # where a given value is read or an output is stored, or which subroutine is called


class Graph:
    """Numbered operations, in the order in which they were traced, and none twice."""

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self._numbers: dict[Operation, int] = {}
        self._sources: dict[int, list[int]] = {}

    def add(self, name: str, args: Sequence[int] = (), data: Any = None) -> int:
        """The operation's number, whether it is new or not."""
        operation = Operation(name, tuple(args), data)
        number = self._numbers.setdefault(operation, len(self.operations))
        if number == len(self.operations):
            self.operations.append(operation)
        return number

    def name(self, number: int) -> str:
        return self.operations[number].name

    def read_through_copy(self, number: int) -> int:
        """Turns a given value into a copy of itself, which all its users then read. Returns that copy."""
        self.operations.append(self.operations[number])
        self.operations[number] = Operation("copy", (len(self.operations) - 1,), None)
        return number

    def sources(self, number: int) -> list[int]:
        """The values that an operation reads, itself or through its fleeting arguments."""
        if (sources := self._sources.get(number)) is None:
            sources = self._sources[number] = []
            for arg in self.operations[number].args:
                if self.operations[arg].name in FLEETING:
                    sources += self.operations[arg].args
                else:
                    sources.append(arg)
        return sources

    def computed(self, outputs: Iterable[int], known: Container[int] = ()) -> set[int]:
        """The operations that have to run for the `outputs`, where the `known` values are at hand."""
        computed: set[int] = set()
        pending = list(outputs)
        while pending:
            if (value := pending.pop()) in computed or value in known:
                continue
            name, args, _ = self.operations[value]
            if name == "result":  # which its call leaves in memory
                pending += args
            elif name not in GIVEN:
                computed.add(value)
                pending += self.sources(value)
        return computed

    def fuse_multiply_adds(self, outputs: list[int]) -> None:
        """Merges each product into the one sum that uses it.

        Left to LLVM, the choice could depend on the vector width, and so would the last bits.
        """
        uses = Counter(outputs + [arg for _, args, _ in self.operations for arg in args])
        for number, (name, args, _) in enumerate(self.operations):
            for side in (1, 0) if name in _FUSED else ():
                inner, factors, _ = self.operations[args[side]]
                if inner == "mul" and uses[args[side]] == 1:
                    self.operations[number] = Operation(_FUSED[name][side], (*factors, args[1 - side]), None)
                    break
