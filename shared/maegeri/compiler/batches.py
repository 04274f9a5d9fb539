"""Writes the line that runs a batch of calls, and the tables that it reads."""

from maegeri.compiler.calls import Call, call_table
from maegeri.compiler.packing import packed, packing_functions, side_by_side
from maegeri.compiler.program import Program
from maegeri.compiler.spelling import Spelling


class Batches:
    """Of subroutines with this `spelling`. It gathers the `definitions` that their lines need."""

    def __init__(self, program: Program, spelling: Spelling) -> None:
        self._program = program
        self._spelling = spelling
        self.definitions = [packing_functions(spelling)] if spelling.is_packed else []
        self.packed_bytes = 0  # of scratch, for the largest batch that is packed

    def of_vectors(self, name: str, routine: int, calls: list[Call]) -> str:
        """For a caller whose vectors are as wide as the subroutine's."""
        if self._spelling.is_packed:
            calls = [self._with_constants_in_every_lane(routine, call) for call in calls]
        table = self._table(name, call_table(self._spelling, calls))
        callers = "ptr %first, ptr %end"
        return f"call fastcc void @routine{routine}(ptr %parameters, {callers}, {table}, ptr %work)"

    def of_numbers(self, name: str, routine: int, calls: list[Call]) -> str:
        """For a loop of one lane, whose calls go side by side."""
        batch = packed(self._spelling, calls, self._members(routine), self._program.parameters)
        self.packed_bytes = max(self.packed_bytes, batch.bytes)
        arguments = [
            f"ptr %parameters, ptr @routine{routine}",
            self._table(name, call_table(self._spelling, batch.calls)),
            self._table(f"{name}.in", batch.moves_in),
            self._table(f"{name}.out", batch.moves_out),
            f"ptr %scratch, ptr %work, i64 {batch.bytes}",
        ]
        return f"call fastcc void @side_by_side({', '.join(arguments)})"

    def _with_constants_in_every_lane(self, routine: int, call: Call) -> Call:
        lanes = [call] * self._spelling.width
        return call._replace(constants=side_by_side(lanes, self._members(routine), self._program.parameters))

    def _members(self, routine: int) -> int:
        return self._program.routines[routine].body.members

    def _table(self, name: str, entries: list[int]) -> str:
        """Defines it, and returns its start and its end as arguments."""
        listed = ", ".join(f"i64 {entry}" for entry in entries)
        self.definitions.append(f"{name} = internal constant [{len(entries)} x i64] [{listed}]")
        return f"ptr {name}, ptr getelementptr (i64, ptr {name}, i64 {len(entries)})"
