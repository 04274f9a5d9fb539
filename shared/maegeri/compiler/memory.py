"""Which values pass from one piece to another, and the slots of memory in which they wait."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from maegeri.compiler.graph import GIVEN, Graph
from maegeri.compiler.schedule import Chunk, Piece


class Placed(NamedTuple):
    """A piece, with the slot of each value that it reads, and of each that it leaves for later ones."""

    piece: Piece
    reads: dict[int, int]
    writes: dict[int, int]


class Phase(NamedTuple):
    pieces: list[Piece]
    repeats: bool = False
    in_state: Mapping[int, int] = {}  # values that it finds in the state, with their rows there


class Memory:
    """The state's rows, a slot for results that nobody wants, and then the slots of intermediate values.

    A slot is used again once its value is dead, which keeps them all in the processor's cache.
    """

    def __init__(self, graph: Graph, phases: Sequence[Phase], state_size: int = 0) -> None:
        self._graph = graph
        self._results = defaultdict(list)
        for number, (name, args, _) in enumerate(graph.operations):
            if name == "result":
                self._results[args[0]].append(number)
        self.unwanted = state_size
        self.size = state_size + 1
        self._slots: dict[int, int] = {}
        self._free: list[int] = []
        self.phases = [[self._placed(life, phase) for life in lives] for phase, lives in self._lives(phases)]

    def results_of(self, call: int) -> list[int]:
        """Those that anything uses."""
        return self._results[call]

    def _lives(self, phases: Sequence[Phase]) -> list[tuple[Phase, list["_Lives"]]]:
        """Found backwards: a value is alive from where it is made to where it is last read."""
        found = []
        alive: set[int] = set()
        for phase in reversed(phases):
            lives = []
            for piece in reversed(phase.pieces):
                made, read = self._made_and_read(piece)
                from_slots = {value for value in read if value not in phase.in_state}
                lives.append(_Lives(piece, read, kept=made & alive, ending=from_slots - alive))
                alive -= made
                alive |= from_slots
            found.append((phase, lives[::-1]))
            if phase.repeats:  # what was made before the loop has to outlast all its steps
                for _, later in found:
                    for life in later:
                        life.ending.difference_update(alive)
        return found[::-1]

    def _made_and_read(self, piece: Piece) -> tuple[set[int], set[int]]:
        operations = self._graph.operations
        if isinstance(piece, Chunk):
            numbers = piece.operations
            made = set(numbers)
        else:
            numbers = piece.calls
            made = {result for call in numbers for result in self._results[call]}
        sources = {source for number in numbers for source in self._graph.sources(number)}
        return made, {source for source in sources - made if operations[source].name not in GIVEN}

    def _placed(self, life: "_Lives", phase: Phase) -> Placed:
        reads = {v: phase.in_state[v] if v in phase.in_state else self._slots[v] for v in life.read}
        writes = {value: self._new_slot() for value in sorted(life.kept)}
        self._free += [self._slots.pop(value) for value in sorted(life.ending, reverse=True)]
        self._slots |= writes
        return Placed(life.piece, reads, writes)

    def _new_slot(self) -> int:
        if self._free:
            return self._free.pop()
        self.size += 1
        return self.size - 1


class _Lives(NamedTuple):
    """Of the values that one piece has to do with."""

    piece: Piece
    read: set[int]
    kept: set[int]  # it makes them, and a later piece reads them
    ending: set[int]  # it is the last to read them
