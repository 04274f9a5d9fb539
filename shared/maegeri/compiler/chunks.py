"""Writes a chunk of arithmetic as a function that loops over instances."""

from maegeri.compiler.graph import FLEETING, Graph
from maegeri.compiler.lookups import lookup
from maegeri.compiler.memory import Placed
from maegeri.compiler.schedule import Chunk
from maegeri.compiler.spelling import INSTANCE, NOW, Spelling

# Operations for which a value that is in memory anyway is left in its register. Kept any longer, it would be
# spilled to the stack.
_PATIENCE = 16
_PLACE_BYTES = 8
_FUNCTION = """define fastcc void {name}({piece_arguments}) {attributes} {{
entry:
{before}
br label %loop
loop:
%instance = phi ptr [%first, %entry], [%next, %loop]
{body}
%next = getelementptr {instance}, ptr %instance, i64 1
%more = icmp ne ptr %next, %end
br i1 %more, label %loop, label %exit
exit:
ret void
}}"""


class ChunkWriter:
    """Every access to memory is volatile, so that LLVM leaves it where it is put: next to its use."""

    def __init__(self, spelling: Spelling, graph: Graph, placed: Placed, given: int) -> None:
        """`given` counts the arguments of a subroutine, or the lane parameters of the loop."""
        assert isinstance(placed.piece, Chunk)
        self.size = len(placed.piece.operations)
        self._numbers = placed.piece.operations
        self._spelling = spelling
        self._operations = graph.operations
        self._given = given
        self._writes = placed.writes
        self._slots = dict(placed.reads)  # of the values that are in memory so far
        self._before: dict[str, str] = {}  # the lines before the loop, by the name that they define
        self._lines: list[str] = []
        self._defined: set[str] = set()
        self._names: dict[int, str] = {}
        self._last_used: dict[int, int] = {}
        self._clock = 0

    def function(self, name: str) -> str:
        for number in self._numbers:
            self._run(number)
            self._clock += 1
        before, body = "\n".join(self._before.values()), "\n".join(self._lines)
        return self._spelling.line(_FUNCTION, name=name, before=before, body=body)

    def _run(self, number: int) -> None:
        name, args, destination = self._operations[number]
        if name == "store":
            self._store(self._value(args[0]), self._output_address(*destination))
            return
        value = self._names[number] = self._computed(number)
        self._last_used[number] = self._clock
        if number in self._writes:
            slot = self._slots[number] = self._writes[number]
            self._store(value, self._slot_address(slot))

    def _computed(self, number: int) -> str:
        name, args, _ = self._operations[number]
        values = [self._value(arg) for arg in args]
        if name == "copy":
            return values[0]
        if name in ("level", "rise"):
            return f"{values[0]}.{name}"
        result = f"%v{number}"
        if name == "lookup":
            self._lines.append(lookup(self._spelling, result, *values))
        else:
            self._lines.append(self._spelling.instructions[name].format(*values, r=result))
        return result

    def _value(self, number: int) -> str:
        name, args, _ = self._operations[number]
        if name == "zero":
            return "zeroinitializer"
        if number not in self._names:
            self._names[number] = self._computed(number) if name in FLEETING else self._read(number)
        elif self._clock - self._last_used[number] > _PATIENCE and (not args or number in self._slots):
            self._names[number] = self._read(number)
        self._last_used[number] = self._clock
        return self._names[number]

    def _read(self, number: int) -> str:
        if number in self._slots:
            return self._load(self._slot_address(self._slots[number]))
        name, _, data = self._operations[number]
        vector_bytes, scalar_bytes = self._spelling.vector_bytes, self._spelling.scalar_bytes
        match name:
            case "parameter":
                return self._in_every_lane(self._address("%parameters", data * scalar_bytes))
            case "series":
                return self._in_every_lane(self._address(self._now("series"), data * scalar_bytes))
            case "member" if self._spelling.is_packed:
                return self._load(self._address(self._at_offset("%parameters"), data * vector_bytes))
            case "member":
                return self._in_every_lane(self._address(self._at_offset("%parameters"), data * scalar_bytes))
            case "state":
                return self._load(self._slot_address(data))
            case "argument":
                return self._load(self._in_caller(data))
            case "lane_parameter":
                return self._load(self._address(self._own("outer"), data * vector_bytes))
        column, channel = data
        row = self._address(self._own("outer"), self._bytes_to_row(column))
        return self._load(self._address(row, (self._given + channel) * vector_bytes))

    def _output_address(self, array: str, row: int) -> str:
        if array == "state":
            return self._slot_address(row)
        if array == "caller":
            return self._in_caller(self._given + row)
        own_lanes = self._at_offset(self._now(array))
        start = self._emitted(f"mul i64 {self._now('stride')}, {row * self._spelling.scalar_bytes}")
        return self._address(own_lanes, start)

    def _slot_address(self, slot: int) -> str:
        return self._address(self._own("memory"), slot * self._spelling.vector_bytes)

    def _in_caller(self, place: int) -> str:
        entry = self._address(self._own("places"), place * _PLACE_BYTES)
        return self._address(self._own("outer"), self._emitted(f"load volatile i64, ptr {entry}"))

    def _at_offset(self, array: str) -> str:
        """This instance's part of an array of numbers."""
        if (name := f"{array}.own") not in self._defined:
            self._defined.add(name)
            offset = self._own("offset")
            self._lines.append(f"{name} = getelementptr {self._spelling.scalar}, ptr {array}, i64 {offset}")
        return name

    def _bytes_to_row(self, column: int) -> str:
        """Of the lanes' inputs, at this step."""
        name = f"%row{column}"
        entry = f"{name}.at = getelementptr i64, ptr {self._now('rows')}, i64 {column}"
        self._before[name] = f"{entry}\n{name} = load i64, ptr {name}.at"
        return name

    def _own(self, field: str) -> str:
        if (name := f"%{field}") not in self._defined:
            self._defined.add(name)
            self._lines.append(INSTANCE.load("%instance", field))
        return name

    def _now(self, field: str) -> str:
        if (name := f"%{field}") not in self._before:
            self._before[name] = NOW.load("%now", field)
        return name

    def _address(self, base: str, offset: int | str) -> str:
        return self._emitted(f"getelementptr i8, ptr {base}, i64 {offset}")

    def _load(self, address: str) -> str:
        return self._emitted(f"load volatile {self._spelling.vector}, ptr {address}, align 4")

    def _store(self, value: str, address: str) -> None:
        self._lines.append(f"store volatile {self._spelling.vector} {value}, ptr {address}, align 4")

    def _in_every_lane(self, address: str) -> str:
        vector, scalar, width = self._spelling.vector, self._spelling.scalar, self._spelling.width
        number = self._emitted(f"load volatile {scalar}, ptr {address}")
        if width == 1:
            return number
        first = self._emitted(f"insertelement {vector} poison, {scalar} {number}, i32 0")
        return self._emitted(
            f"shufflevector {vector} {first}, {vector} poison, <{width} x i32> zeroinitializer"
        )

    def _emitted(self, instruction: str) -> str:
        """Its name is a mere number, which LLVM reads fastest."""
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name
