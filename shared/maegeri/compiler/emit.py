"""Writes a program as LLVM modules: its chunks, its subroutines, and the loops that call them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from maegeri.compiler.batches import Batches
from maegeri.compiler.calls import INSTANCES_AT_ONCE, calls_of, dispatcher
from maegeri.compiler.chunks import ChunkWriter
from maegeri.compiler.driver import Block, PhaseCalls, driver
from maegeri.compiler.graph import Graph
from maegeri.compiler.instructions import DECLARATIONS
from maegeri.compiler.memory import Memory, Phase, Placed
from maegeri.compiler.phases import phases_of
from maegeri.compiler.program import Program, Routine
from maegeri.compiler.schedule import Batch, Sizes, pieces_of
from maegeri.compiler.spelling import PIECE_ARGUMENTS, Spelling

# Operations in a chunk. A short one overlaps with its own next turn. A long one passes fewer values through
# memory and compiles faster, which counts for more in a large phase. That has enough to overlap as it is.
_CHUNK_OF_A_ROUTINE = 28
_SHORT_CHUNK = 80
_LONG_CHUNK = 150
_CHUNK_OF_ONE_LANE = 1000  # in a large phase; it has no next turn
_LARGE_PHASE = 4000  # operations
_BATCH = 8  # calls, or vectors of them; with more, what waits for their results would leave the cache
_MODULE = 3000  # operations that are compiled together
# A block has as many vectors of lanes as keep its values near the processor, within these bounds.
_BLOCK_BYTES = 80_000
_FEWEST_VECTORS = 2
_MOST_VECTORS = 8


class _Owner(NamedTuple):
    """The loop or a subroutine."""

    name: str
    spelling: Spelling
    graph: Graph
    memory: Memory
    given: int  # its lane parameters, or its arguments


class Emitter:
    """Of `program` for vectors of `width` lanes. Its kernel needs `scratch_bytes` of memory to work in."""

    def __init__(self, program: Program, width: int, triple: str, call_width: int = 1) -> None:
        """A program of one lane makes `call_width` calls side by side."""
        self._program = program
        self._in_loop = self._in_calls = Spelling(program, width)
        self._chunks: dict[str, ChunkWriter] = {}
        self._callers: list[str] = []  # the functions that call them
        self._routine_bytes: list[int] = []  # of scratch that each takes, with those that it calls
        if width == 1 < call_width and program.routines:
            self._in_calls = Spelling(program, call_width, is_packed=True)
        self._batches = Batches(program, self._in_calls)
        for number, routine in enumerate(program.routines):
            self._add_routine(number, routine)
        self.scratch_bytes = self._add_loop(triple)

    def modules(self) -> Iterator[str]:
        """One at a time, so that each can be compiled while the next is written. The last has `@kernel`."""
        intrinsics = self._in_loop.line(DECLARATIONS)
        if self._in_calls.is_packed:
            intrinsics += "\n" + self._in_calls.line(DECLARATIONS)
        elsewhere: list[str] = []
        functions: dict[str, str] = {}
        operations = 0
        for name, writer in self._chunks.items():
            functions[name] = writer.function(name)
            operations += writer.size
            if operations >= _MODULE:
                yield "\n".join([intrinsics, *functions.values()])
                elsewhere += [f"declare fastcc void {name}({PIECE_ARGUMENTS})" for name in functions]
                functions, operations = {}, 0
        yield "\n".join(
            [intrinsics, *elsewhere, *functions.values(), *self._batches.definitions, *self._callers]
        )

    def _add_routine(self, number: int, routine: Routine) -> None:
        graph, body, results = routine
        stores = [graph.add("store", [result], ("caller", place)) for place, result in enumerate(results)]
        pieces = pieces_of(graph, graph.computed(stores), Sizes(_CHUNK_OF_A_ROUTINE, _BATCH))
        memory = Memory(graph, [Phase(pieces)])
        owner = _Owner(f"@routine{number}", self._in_calls, graph, memory, body.count + body.guarded)
        [calls] = self._add_pieces(owner)
        instance_bytes = memory.size * self._in_calls.vector_bytes
        self._callers.append(dispatcher(self._in_calls, number, routine, instance_bytes, calls))
        self._routine_bytes.append(INSTANCES_AT_ONCE * instance_bytes + self._bytes_of_callees(memory))

    def _add_loop(self, triple: str) -> int:
        program, graph, spelling = self._program, self._program.graph, self._in_loop
        phases = phases_of(program)
        batch = _BATCH * self._in_calls.width // spelling.width
        long_chunk = _CHUNK_OF_ONE_LANE if spelling.width == 1 else _LONG_CHUNK
        if_large = Sizes(long_chunk, batch, is_overlapped=False)
        start, step, occasional, finish = (
            pieces_of(graph, phase, if_large if len(phase) > _LARGE_PHASE else Sizes(_SHORT_CHUNK, batch))
            for phase in (phases.start, phases.step, phases.occasional, phases.finish)
        )
        in_turn = [
            Phase(start),
            Phase(step, repeats=True),
            Phase(occasional),
            Phase(finish, in_state=phases.final_rows),
        ]
        memory = Memory(graph, in_turn, state_size=len(program.starts))
        instance_bytes = memory.size * spelling.vector_bytes
        vectors = min(max(_BLOCK_BYTES // instance_bytes, _FEWEST_VECTORS), _MOST_VECTORS)
        block = Block(1 if spelling.width == 1 else vectors, instance_bytes)
        owner = _Owner("@loop", spelling, graph, memory, len(program.lane_places))
        calls = PhaseCalls(*self._add_pieces(owner))
        self._callers.append(driver(spelling, program, block, calls, phases.occasion, triple))
        return block.bytes + self._batches.packed_bytes + self._bytes_of_callees(memory)

    def _add_pieces(self, owner: _Owner) -> list[str]:
        """Returns for each phase the lines that run its pieces."""
        phases = []
        for phase, pieces in enumerate(owner.memory.phases):
            names = (f"{owner.name}.{phase}.{place}" for place in range(len(pieces)))
            phases.append("\n".join(map(partial(self._add_piece, owner), names, pieces)))
        return phases

    def _add_piece(self, owner: _Owner, name: str, placed: Placed) -> str:
        if not isinstance(placed.piece, Batch):
            self._chunks[name] = ChunkWriter(owner.spelling, owner.graph, placed, owner.given)
            return f"call fastcc void {name}({PIECE_ARGUMENTS})"
        routine = placed.piece.routine
        calls = calls_of(placed, owner.graph, owner.memory, self._program.routines[routine])
        if owner.spelling is self._in_calls:
            return self._batches.of_vectors(name, routine, calls)
        return self._batches.of_numbers(name, routine, calls)

    def _bytes_of_callees(self, memory: Memory) -> int:
        pieces = [placed.piece for phase in memory.phases for placed in phase]
        return max((self._routine_bytes[p.routine] for p in pieces if isinstance(p, Batch)), default=0)
