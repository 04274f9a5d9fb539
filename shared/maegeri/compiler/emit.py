"""Writes a program as LLVM's text form, with one lane of a vector per candidate.

Only the switch that flushes denormal numbers is particular to a processor. No fast-math flag is
set, so a lane's result depends neither on its place nor on the width of the vectors.
"""

import math
import struct

import numpy as np

from maegeri.compiler.program import Operation, Program

# Fields: r is the result, 0-2 are arguments, V is the vector type, I the integer vector of the same
# size, M the mask, and S the suffix of V's intrinsics. The others are constants of the precision.
_INSTRUCTIONS = {
    "add": "{r} = fadd {V} {0}, {1}",
    "sub": "{r} = fsub {V} {0}, {1}",
    "mul": "{r} = fmul {V} {0}, {1}",
    "div": "{r} = fdiv {V} {0}, {1}",
    "neg": "{r} = fneg {V} {0}",
    "abs": "{r} = call {V} @llvm.fabs.{S}({V} {0})",
    "sqrt": "{r} = call {V} @llvm.sqrt.{S}({V} {0})",
    "lt": "{r} = fcmp olt {V} {0}, {1}",
    "le": "{r} = fcmp ole {V} {0}, {1}",
    "where": "{r} = select {M} {0}, {V} {1}, {V} {2}",
    "min": "{r}.a = fcmp olt {V} {1}, {0}\n{r} = select {M} {r}.a, {V} {1}, {V} {0}",
    "max": "{r}.a = fcmp ogt {V} {1}, {0}\n{r} = select {M} {r}.a, {V} {1}, {V} {0}",
    "multiply_add": "{r} = call {V} @llvm.fmuladd.{S}({V} {0}, {V} {1}, {V} {2})",
    "multiply_subtract": """{r}.a = fneg {V} {2}
        {r} = call {V} @llvm.fmuladd.{S}({V} {0}, {V} {1}, {V} {r}.a)""",
    "subtract_product": """{r}.a = fneg {V} {0}
        {r} = call {V} @llvm.fmuladd.{S}({V} {r}.a, {V} {1}, {V} {2})""",
    # The number whose exponent field is the argument's lowest bits.
    "to_exponent": """{r}.a = bitcast {V} {0} to {I}
        {r}.b = shl {I} {r}.a, {fraction_bits}
        {r} = bitcast {I} {r}.b to {V}""",
    # The power of two within a factor √2 of the argument.
    "nearest_power": """{r}.a = bitcast {V} {0} to {I}
        {r}.b = add {I} {r}.a, {carry_at_root_two}
        {r}.c = and {I} {r}.b, {exponent_field}
        {r} = bitcast {I} {r}.c to {V}""",
    # n, from 2ⁿ.
    "from_exponent": """{r}.a = bitcast {V} {0} to {I}
        {r}.b = lshr {I} {r}.a, {fraction_bits}
        {r}.c = sub {I} {r}.b, {bias}
        {r} = sitofp {I} {r}.c to {V}""",
}

# Decaying states pass through denormal numbers, on which arithmetic can be a hundred times slower.
# Per architecture: declarations, code that flushes them to zero, code that restores the caller's mode.
_FLUSH_DENORMALS = {
    "x86_64": (
        "declare void @llvm.x86.sse.stmxcsr(ptr)\ndeclare void @llvm.x86.sse.ldmxcsr(ptr)",
        """%mode = alloca i32
        call void @llvm.x86.sse.stmxcsr(ptr %mode)
        %callers = load i32, ptr %mode
        %flushing = or i32 %callers, 32832
        store i32 %flushing, ptr %mode
        call void @llvm.x86.sse.ldmxcsr(ptr %mode)""",
        "store i32 %callers, ptr %mode\ncall void @llvm.x86.sse.ldmxcsr(ptr %mode)",
    ),
    "aarch64": (
        "declare i64 @llvm.aarch64.get.fpcr()\ndeclare void @llvm.aarch64.set.fpcr(i64)",
        """%callers = call i64 @llvm.aarch64.get.fpcr()
        %flushing = or i64 %callers, 16777216
        call void @llvm.aarch64.set.fpcr(i64 %flushing)""",
        "call void @llvm.aarch64.set.fpcr(i64 %callers)",
    ),
}
_FLUSH_DENORMALS["arm64"] = _FLUSH_DENORMALS["aarch64"]  # Apple's name for it

# Arrays of lanes have the lane last, and `stride` lanes in a row: a multiple of the vector's length.
_MODULE = """
declare {V} @llvm.fabs.{S}({V})
declare {V} @llvm.sqrt.{S}({V})
declare {V} @llvm.fmuladd.{S}({V}, {V}, {V})
{declarations}

define void @kernel(i64 %steps, ptr noalias %parameters, ptr noalias %series, ptr noalias %rows,
    ptr noalias %inputs, ptr noalias %results, ptr noalias %records, i64 %stride)
    nounwind "no-stack-arg-probe" "min-legal-vector-width"="512" "prefer-vector-width"="512" {{
entry:
{flush}
br label %block
block:
%lane = phi i64 [0, %entry], [%next_lane, %finish]
{start}
br label %body
body:
%step = phi i64 [0, %block], [%next_step, %body]
{body}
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


def emit(program: Program, lanes: int, triple: str) -> str:
    """The LLVM module that runs `program` on `lanes` candidates at a time, for the target `triple`."""
    writer = _Writer(program, lanes)
    start = program.schedule(program.starts)
    body = program.schedule(program.updates + program.records, known=start + program.states)
    finish = program.schedule(program.results, known=start + program.states + body)
    carried = [
        writer.line("{0} = phi {V} [{1}, %block], [{2}, %body]", *map(writer.name, numbers))
        for numbers in zip(program.states, program.starts, program.updates, strict=True)
    ]
    first_record = f"%record = mul i64 %step, {len(program.records)}"
    records = [first_record, *writer.store("records", "%record", program.records)]
    declarations, flush, restore = _FLUSH_DENORMALS.get(triple.split("-")[0], ("", "", ""))
    return writer.line(
        _MODULE,
        declarations=declarations,
        flush=flush,
        restore=restore,
        start="\n".join(writer.compute(start, step="0")),
        body="\n".join(carried + writer.compute(body, step="%step") + records),
        finish="\n".join(
            writer.compute(finish, step="%step") + writer.store("results", "0", program.results)
        ),
    )


class _Writer:
    """Spells operations, loads and stores for one precision and number of lanes."""

    def __init__(self, program: Program, lanes: int) -> None:
        self.program = program
        precision = program.precision
        one = 1 << precision.fraction_bits
        integers = {
            "fraction_bits": precision.fraction_bits,
            "bias": precision.bias,
            "exponent_field": (2 * precision.bias + 1) * one,
            "carry_at_root_two": round((2 - math.sqrt(2)) * one),
        }
        self.fields = {name: f"splat (i{precision.bits} {value})" for name, value in integers.items()} | {
            "lanes": str(lanes),
            "T": precision.llvm,
            "V": f"<{lanes} x {precision.llvm}>",
            "I": f"<{lanes} x i{precision.bits}>",
            "M": f"<{lanes} x i1>",
            "S": f"v{lanes}f{precision.bits}",
        }

    def line(self, template: str, *args: object, **fields: str) -> str:
        return template.format(*args, **self.fields, **fields)

    def name(self, number: int) -> str:
        operation = self.program.operations[number]
        if operation.op != "constant":
            return f"%v{number}"
        with np.errstate(over="ignore"):
            rounded = float(self.program.precision.dtype(operation.data[0]))
        return f"splat ({self.fields['T']} 0x{struct.pack('>d', rounded).hex()})"

    def compute(self, numbers: list[int], step: str) -> list[str]:
        operations = self.program.operations
        return [
            self._define(self.name(n), operations[n], step) for n in numbers if operations[n].op != "constant"
        ]

    def store(self, array: str, first_row: str, numbers: list[int]) -> list[str]:
        return [
            self._address(f"%{array}{row}", array, first_row, row)
            + self.line("store {V} {0}, ptr %{1}{2}.at, align 4", self.name(number), array, row)
            for row, number in enumerate(numbers)
        ]

    def _define(self, result: str, operation: Operation, step: str) -> str:
        if operation.op == "parameter":
            return self._broadcast(result, "parameters", str(operation.data[0]))
        if operation.op == "series":
            cell = self._cell(result, step, len(self.program.series), operation.data[0])
            return cell + self._broadcast(result, "series", f"{result}.cell")
        if operation.op == "input":
            column, channel = operation.data
            return (
                self._cell(result, step, len(self.program.rows), column)
                + f"{result}.entry = getelementptr i64, ptr %rows, i64 {result}.cell\n"
                + f"{result}.first = load i64, ptr {result}.entry\n"
                + self._address(result, "inputs", f"{result}.first", channel)
                + self.line("{0} = load {V}, ptr {0}.at, align 4", result)
            )
        return self.line(_INSTRUCTIONS[operation.op], *map(self.name, operation.args), r=result)

    def _cell(self, name: str, step: str, width: int, column: int) -> str:
        """Defines `name`.cell, the index of [step, column] in a table of `width` columns."""
        return f"{name}.line = mul i64 {step}, {width}\n{name}.cell = add i64 {name}.line, {column}\n"

    def _address(self, name: str, array: str, first_row: str, offset: int) -> str:
        """Defines `name`.at, the address of array[first_row + offset, lane]."""
        return f"""{name}.row = add i64 {first_row}, {offset}
            {name}.start = mul i64 {name}.row, %stride
            {name}.index = add i64 {name}.start, %lane
            {name}.at = getelementptr {self.fields["T"]}, ptr %{array}, i64 {name}.index\n"""

    def _broadcast(self, result: str, array: str, index: str) -> str:
        template = """{r}.at = getelementptr {T}, ptr %{0}, i64 {1}
            {r}.a = load {T}, ptr {r}.at
            {r}.b = insertelement {V} poison, {T} {r}.a, i32 0
            {r} = shufflevector {V} {r}.b, {V} poison, <{lanes} x i32> zeroinitializer"""
        return self.line(template, array, index, r=result)
