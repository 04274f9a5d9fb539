"""Writes a program as LLVM modules: its chunks, its subroutines, and the loops that call them."""

from collections.abc import Iterator

from maegeri.compiler.calls import INSTANCES_AT_ONCE, call_table, dispatcher
from maegeri.compiler.chunks import ChunkWriter
from maegeri.compiler.driver import Block, PhaseCalls, driver
from maegeri.compiler.graph import Graph
from maegeri.compiler.instructions import DECLARATIONS
from maegeri.compiler.memory import Memory, Phase, Placed
from maegeri.compiler.phases import phases_of
from maegeri.compiler.program import Program, Routine
from maegeri.compiler.schedule import Batch, Chunk, pieces_of
from maegeri.compiler.spelling import PIECE_ARGUMENTS, Spelling

# Operations in a chunk. A short one overlaps with its own next turn. A long one passes fewer values through
# memory and compiles faster, which counts for more in a large phase.
_CHUNK_OF_A_ROUTINE, _SHORT_CHUNK, _LONG_CHUNK = 32, 80, 300
_LARGE_PHASE = 4000
_MODULE = 3000  # operations that are compiled together
# A block has as many vectors of lanes as keep its values near the processor, within these bounds.
_BLOCK_BYTES = 80_000
_FEWEST_VECTORS, _MOST_VECTORS = 2, 8


class Emitter:
    """Of `program` for vectors of `width` lanes. Its kernel needs `scratch_bytes` of memory to work in."""

    def __init__(self, program: Program, width: int, triple: str) -> None:
        self._program = program
        self._spelling = Spelling(program, width)
        self._chunks: dict[str, ChunkWriter] = {}
        self._callers: list[str] = []  # all other definitions
        self._routine_bytes: list[int] = []  # of scratch that each takes, with those that it calls
        for number, routine in enumerate(program.routines):
            self._add_routine(number, routine)
        self.scratch_bytes = self._add_loop(triple)

    def modules(self) -> Iterator[str]:
        """One at a time, so that each can be compiled while the next is written. The last has `@kernel`."""
        intrinsics = self._spelling.line(DECLARATIONS)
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
        yield "\n".join([intrinsics, *elsewhere, *functions.values(), *self._callers])

    def _add_routine(self, number: int, routine: Routine) -> None:
        graph, body, results = routine
        stores = [graph.add("store", [result], ("caller", place)) for place, result in enumerate(results)]
        memory = Memory(graph, [Phase(pieces_of(graph, graph.computed(stores), _CHUNK_OF_A_ROUTINE))])
        [calls] = self._add_pieces(f"@routine{number}", graph, memory, body.count + body.guarded)
        instance_bytes = memory.size * self._spelling.vector_bytes
        self._callers.append(dispatcher(self._spelling, number, routine, instance_bytes, calls))
        self._routine_bytes.append(INSTANCES_AT_ONCE * instance_bytes + self._bytes_of_callees(memory))

    def _add_loop(self, triple: str) -> int:
        program, graph = self._program, self._program.graph
        phases = phases_of(program)
        start, step, occasional, finish = (
            pieces_of(graph, phase, _LONG_CHUNK if len(phase) > _LARGE_PHASE else _SHORT_CHUNK)
            for phase in (phases.start, phases.step, phases.occasional, phases.finish)
        )
        in_turn = [
            Phase(start),
            Phase(step, repeats=True),
            Phase(occasional),
            Phase(finish, in_state=phases.final_rows),
        ]
        memory = Memory(graph, in_turn, state_size=len(program.starts))
        instance_bytes = memory.size * self._spelling.vector_bytes
        vectors = min(max(_BLOCK_BYTES // instance_bytes, _FEWEST_VECTORS), _MOST_VECTORS)
        block = Block(vectors, instance_bytes)
        calls = PhaseCalls(*self._add_pieces("@loop", graph, memory, len(program.lane_places)))
        self._callers.append(driver(self._spelling, program, block, calls, phases.occasion, triple))
        return block.bytes + self._bytes_of_callees(memory)

    def _add_pieces(self, owner: str, graph: Graph, memory: Memory, given: int) -> list[str]:
        """Returns for each phase the lines that run its pieces."""

        def added(name: str, placed: Placed) -> str:
            if isinstance(placed.piece, Chunk):
                self._chunks[name] = ChunkWriter(self._spelling, graph, placed, given)
                return f"call fastcc void {name}({PIECE_ARGUMENTS})"
            number = placed.piece.routine
            table = call_table(self._spelling, self._program.routines[number], graph, memory, placed)
            entries = ", ".join(f"i64 {entry}" for entry in table)
            self._callers.append(f"{name} = internal constant [{len(table)} x i64] [{entries}]")
            table_end = f"getelementptr (i64, ptr {name}, i64 {len(table)})"
            arguments = f"ptr %parameters, ptr %first, ptr %end, ptr {name}, ptr {table_end}, ptr %work"
            return f"call fastcc void @routine{number}({arguments})"

        return [
            "\n".join(added(f"{owner}.{phase}.{place}", placed) for place, placed in enumerate(pieces))
            for phase, pieces in enumerate(memory.phases)
        ]

    def _bytes_of_callees(self, memory: Memory) -> int:
        pieces = [placed.piece for phase in memory.phases for placed in phase]
        return max((self._routine_bytes[p.routine] for p in pieces if isinstance(p, Batch)), default=0)
