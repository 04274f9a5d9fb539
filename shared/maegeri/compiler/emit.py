"""Writes a program as an LLVM module: its subroutines, its chunks, and the loops that call them."""

import math
import struct

import numpy as np

from maegeri.compiler.chunks import Chunk, Layout
from maegeri.compiler.instructions import DECLARATIONS, FLUSH_DENORMALS, INSTRUCTIONS
from maegeri.compiler.program import Graph, Program, Routine

# Windows grows a stack one page at a time, so a large frame must touch each of its pages in turn. It also
# keeps no red zone below the stack pointer.
_STACK = 'noredzone "probe-stack"="inline-asm"'
_ATTRIBUTES = f'nounwind {_STACK} "min-legal-vector-width"="512" "prefer-vector-width"="512"'
# What a chunk reads and writes, each starting at its own step and lanes. States go from `old` to `new`.
_ARRAYS = ("parameters", "series", "rows", "inputs", "results", "records", "old", "new", "slots")

# Arrays of lanes have the lane last, and `stride` lanes in a row: a multiple of the vector's length.
# With `goes_on`, one vector of lanes continues from the state that an even number of steps left in `even`.
_KERNEL = """
define {convention} void @kernel(i64 %steps, ptr %parameters, ptr %all_series, ptr %all_rows, ptr %all_inputs,
    ptr %all_results, ptr %all_records, ptr %even, i64 %stride, i64 %goes_on) {attributes} {{
entry:
{flush}
%odd = getelementptr {V}, ptr %even, i64 {states}
%slots = getelementptr {V}, ptr %odd, i64 {states}
br label %block
block:
%lane = phi i64 [0, %entry], [%next_lane, %finish]
%inputs = getelementptr {T}, ptr %all_inputs, i64 %lane
%results = getelementptr {T}, ptr %all_results, i64 %lane
%first_records = getelementptr {T}, ptr %all_records, i64 %lane
%record_stride = mul i64 %stride, {records}
%has_started = icmp ne i64 %goes_on, 0
br i1 %has_started, label %started, label %start
start:
{start}
br label %started
started:
br label %body
body:
%step = phi i64 [0, %started], [%next_step, %body]
%old = phi ptr [%even, %started], [%new, %body]
%new = phi ptr [%odd, %started], [%old, %body]
%series = phi ptr [%all_series, %started], [%next_series, %body]
%rows = phi ptr [%all_rows, %started], [%next_rows, %body]
%records = phi ptr [%first_records, %started], [%next_records, %body]
{step}
%next_series = getelementptr {T}, ptr %series, i64 {series}
%next_rows = getelementptr i64, ptr %rows, i64 {rows}
%next_records = getelementptr {T}, ptr %records, i64 %record_stride
%next_step = add i64 %step, 1
%more_steps = icmp slt i64 %next_step, %steps
br i1 %more_steps, label %body, label %finish
finish:
{finish}
%next_lane = add i64 %lane, {lanes}
%more_lanes = icmp slt i64 %next_lane, %stride
br i1 %more_lanes, label %block, label %exit
exit:
{restore}
ret void
}}
"""
_AT_START = {
    "series": "all_series",
    "rows": "all_rows",
    "records": "first_records",
    "old": "odd",
    "new": "even",
}
_SKIP_UNLESS_NEEDED = """%needed = fcmp ogt {V} %a{0}, zeroinitializer
%bits = bitcast {M} %needed to i{lanes}
%none = icmp eq i{lanes} %bits, 0
br i1 %none, label %skip, label %work
skip:
ret {1} zeroinitializer
work:"""


def emit(program: Program, lanes: int, triple: str) -> tuple[str, int]:
    """The module that runs `program` on `lanes` candidates at a time, and the vectors of scratch it needs."""
    layout, writer = Layout(program), _Writer(program, lanes)
    functions = [writer.routine(number, routine) for number, routine in enumerate(program.routines)]
    calls = {}
    for phase, chunks in (("start", layout.start), ("step", layout.step), ("finish", layout.finish)):
        names = [f"@{phase}{place}" for place in range(len(chunks))]
        functions += [writer.chunk(n, chunk, layout) for n, chunk in zip(names, chunks, strict=True)]
        arrays = ", ".join(f"ptr %{_AT_START.get(a, a) if phase == 'start' else a}" for a in _ARRAYS)
        calls[phase] = "\n".join(f"call fastcc void {name}({arrays}, i64 %stride)" for name in names)
    declarations, flush, restore = FLUSH_DENORMALS.get(triple.split("-")[0], ("", "", ""))
    sizes = {name: len(getattr(program, name)) for name in ("records", "series", "rows")}
    convention = "win64cc" if triple.startswith("x86_64") and "windows" in triple else "ccc"
    entry = {"convention": convention, "flush": flush, "restore": restore}
    kernel = writer.line(_KERNEL, states=len(program.starts), **entry, **sizes, **calls)
    source = "\n".join([writer.line(DECLARATIONS), declarations, *functions, kernel])
    return source, 2 * len(program.starts) + layout.slot_count


class _Writer:
    """Spells functions for one precision and number of lanes."""

    def __init__(self, program: Program, lanes: int) -> None:
        self._program = program
        precision = program.precision
        one = 1 << precision.fraction_bits
        integers = {
            "fraction_bits": precision.fraction_bits,
            "bias": precision.bias,
            "exponent_field": (2 * precision.bias + 1) * one,
            "carry_at_root_two": round((2 - math.sqrt(2)) * one),
        }
        self._vector = f"<{lanes} x {precision.llvm}>"
        self._fields = {name: f"splat (i{precision.bits} {value})" for name, value in integers.items()} | {
            "parameter_count": f"splat (i32 {len(program.parameters)})",
            "all": "splat (i1 true)",
            "attributes": _ATTRIBUTES,
            "lanes": str(lanes),
            "T": precision.llvm,
            "V": self._vector,
            "I": f"<{lanes} x i{precision.bits}>",
            "J": f"<{lanes} x i32>",
            "M": f"<{lanes} x i1>",
            "S": f"v{lanes}f{precision.bits}",
            "P": f"v{lanes}p0",
        }
        self._templates = {
            op: self.line(template, "{0}", "{1}", "{2}", r="{r}") for op, template in INSTRUCTIONS.items()
        }
        self._names: dict[int, list[str]] = {}

    def line(self, template: str, *args: object, **fields: object) -> str:
        return template.format(*args, **self._fields, **fields)

    def routine(self, number: int, routine: Routine) -> str:
        graph, body, results = routine
        returned, names = self._returned(number), self._names_in(graph)
        arguments = "".join(f", {self._vector} %a{k}" for k in range(body.count + body.guarded))
        signature = f"@routine{number}(ptr %parameters, ptr %constants{arguments})"
        lines = [f"define internal fastcc {returned} {signature} {_ATTRIBUTES} {{"]
        lines += [self.line(_SKIP_UNLESS_NEEDED, body.count, returned)] * body.guarded
        lines += self._compute(graph, graph.needed(results))
        packed = "poison"
        for place, result in enumerate(results):
            lines.append(
                f"%r{place} = insertvalue {returned} {packed}, {self._vector} {names[result]}, {place}"
            )
            packed = f"%r{place}"
        return "\n".join([*lines, f"ret {returned} {packed}", "}"])

    def chunk(self, name: str, chunk: Chunk, layout: Layout) -> str:
        names = self._names_in(graph := self._program.graph)
        arrays = ", ".join(f"ptr noalias %{array}" for array in _ARRAYS)
        lines = [f"define internal fastcc void {name}({arrays}, i64 %stride) {_ATTRIBUTES} {{"]
        lines += [self._load(names[number], "slots", layout.slots[number]) for number in sorted(chunk.loads)]
        lines += self._compute(graph, chunk.operations)
        for array, row, number in [("slots", layout.slots[n], n) for n in chunk.saves] + chunk.outputs:
            address = f"%{array}{row}"
            lines.append(self._address(address, array, row))
            lines.append(f"store {self._vector} {names[number]}, ptr {address}, align 4")
        return "\n".join([*lines, "ret void", "}"])

    def _returned(self, routine: int) -> str:
        return "{" + ", ".join([self._vector] * len(self._program.routines[routine].results)) + "}"

    def _names_in(self, graph: Graph) -> list[str]:
        if id(graph) not in self._names:
            self._names[id(graph)] = [
                self._constant(data)
                if op == "constant"
                else f"%a{data}"
                if op == "argument"
                else f"%v{number}"
                for number, (op, _, data) in enumerate(graph.operations)
            ]
        return self._names[id(graph)]

    @np.errstate(over="ignore")
    def _constant(self, value: float) -> str:
        precision = self._program.precision
        return f"splat ({precision.llvm} 0x{struct.pack('>d', float(precision.dtype(value))).hex()})"

    def _compute(self, graph: Graph, numbers: set[int]) -> list[str]:
        names, lines = self._names_in(graph), []
        for number in graph.breadth_first(numbers):
            op, args, _ = graph.operations[number]
            if op in self._templates:
                lines.append(self._templates[op].format(*[names[arg] for arg in args], r=names[number]))
            elif op not in ("constant", "argument"):
                lines.append(self._read_or_call(graph, number))
        return lines

    def _read_or_call(self, graph: Graph, number: int) -> str:
        names = self._names_in(graph)
        result, (op, args, data) = names[number], graph.operations[number]
        if op == "state":
            return self._load(result, "old", data)
        if op == "input":
            template = """{r}.entry = getelementptr i64, ptr %rows, i64 {0}
                {r}.first = load i64, ptr {r}.entry
                {r}.row = add i64 {r}.first, {1}"""
            return self.line(template, *data, r=result) + "\n" + self._load(result, "inputs", f"{result}.row")
        if op == "result":
            returned = self._returned(graph.operations[args[0]][2][0])
            return f"{result} = extractvalue {returned} {names[args[0]]}, {data}"
        if op == "call":
            routine, row = data
            origin = "%constants, i64 0" if row is None else f"%parameters, i64 {row}"
            values = "".join(f", {self._vector} {names[arg]}" for arg in args)
            template = """{r}.at = getelementptr {T}, ptr {0}
                {r} = call fastcc {1} @routine{2}(ptr %parameters, ptr {r}.at{3})"""
            return self.line(template, origin, self._returned(routine), routine, values, r=result)
        template = """{r}.at = getelementptr {T}, ptr %{0}, i64 {1}
            {r}.a = load {T}, ptr {r}.at
            {r}.b = insertelement {V} poison, {T} {r}.a, i32 0
            {r} = shufflevector {V} {r}.b, {V} poison, {J} zeroinitializer"""
        array = {"parameter": "parameters", "series": "series", "member": "constants"}[op]
        return self.line(template, array, data, r=result)

    def _load(self, result: str, array: str, row: int | str) -> str:
        address = self._address(f"{result}.at", array, row)
        return f"{address}\n{result} = load {self._vector}, ptr {result}.at, align 4"

    def _address(self, name: str, array: str, row: int | str) -> str:
        if array in ("old", "new", "slots"):
            return f"{name} = getelementptr {self._vector}, ptr %{array}, i64 {row}"
        template = "{0}.start = mul i64 {1}, %stride\n{0} = getelementptr {T}, ptr %{2}, i64 {0}.start"
        return self.line(template, name, row, array)
