"""Cuts a program into functions of moderate size, since LLVM's time grows faster than their length."""

from dataclasses import dataclass, field

from maegeri.compiler.program import Program

_WHOLE, _CHUNK = 4000, 500  # operations that stay in one function; and those in each, if there are more
# Cheaper to make again in each function than to pass through memory.
_REPEATED = {"constant", "parameter", "series", "input", "state", "lt", "le"}


@dataclass
class Chunk:
    """Reads `loads` from their slots, runs `operations`, then writes `saves` to theirs, and `outputs`."""

    operations: set[int]
    loads: set[int] = field(default_factory=set)
    saves: list[int] = field(default_factory=list)
    outputs: list[tuple[str, int, int]] = field(default_factory=list)  # array, row, operation


class Layout:
    """The chunks that run before the loop, in each step and after the last, and the slots between them."""

    def __init__(self, program: Program) -> None:
        self._graph = program.graph
        self._homes: dict[int, Chunk] = {}
        self.start = self._phase({"new": program.starts})
        self.step = self._phase({"new": program.updates, "records": program.records})
        self.finish = self._phase({"results": program.results})
        self.slots: dict[int, int] = {}
        self.slot_count = 0
        self._assign_slots()

    def _phase(self, outputs: dict[str, list[int]]) -> list[Chunk]:
        operations = self._graph.operations
        needed = self._graph.needed(number for numbers in outputs.values() for number in numbers)
        # In the order of tracing, what belongs together lies together.
        own = [n for n in sorted(needed) if n not in self._homes and operations[n][0] not in _REPEATED]
        chunks, room = [Chunk(set())], _WHOLE if len(own) <= _WHOLE else _CHUNK
        homes: dict[int, Chunk] = {}
        for number in own:
            op, args, _ = operations[number]
            if len(chunks[-1].operations) >= room and op != "result":
                chunks.append(Chunk(set()))
            homes[number] = homes[args[0]] if op == "result" and args[0] in homes else chunks[-1]
            homes[number].operations.add(number)
        for number in own:
            if operations[number][0] == "result" and (call := operations[number][1][0]) not in homes:
                homes.pop(number).operations.remove(number)  # an earlier phase made the call
                self._homes[number] = self._homes[call]
                self._homes[call].operations.add(number)
        self._homes |= homes
        for array, numbers in outputs.items():
            for row, number in enumerate(numbers):
                homes.get(number, chunks[-1]).outputs.append((array, row, number))
        for chunk in chunks:
            self._complete(chunk)
        return chunks

    def _complete(self, chunk: Chunk) -> None:
        operations = self._graph.operations
        pending = [arg for n in chunk.operations for arg in operations[n][1]] + [o[2] for o in chunk.outputs]
        while pending:
            if (number := pending.pop()) in chunk.operations:
                continue
            if operations[number][0] in _REPEATED:
                chunk.operations.add(number)
                pending += operations[number][1]
            else:
                chunk.loads.add(number)

    def _assign_slots(self) -> None:
        """A slot is used again once its value is dead, which keeps them all in the processor's cache."""
        chunks = self.start + self.step + self.finish
        last_use = {number: place for place, chunk in enumerate(chunks) for number in chunk.loads}
        from_start = {number for chunk in self.start for number in chunk.operations}
        free: list[int] = []
        for place, chunk in enumerate(chunks):
            chunk.saves = sorted(chunk.operations & last_use.keys())
            for number in chunk.saves:
                self.slots[number] = free.pop() if free else self.slot_count
                self.slot_count = max(self.slot_count, self.slots[number] + 1)
            free += [self.slots[n] for n in sorted(chunk.loads - from_start) if last_use[n] == place]
