"""Writes the function that Python calls. It loops over blocks of lanes and steps, and runs the pieces."""

import math
from typing import NamedTuple

from maegeri.compiler.instructions import FLUSH_DENORMALS
from maegeri.compiler.program import Program
from maegeri.compiler.spelling import INSTANCE, NOW, Spelling

CACHE_LINE = 64  # bytes
# `stride` is the number of lanes, in whole vectors. `all_inputs` has `input_bytes` for each vector in turn.
# With `goes_on`, one block continues from the state that the last call left in `scratch`.
_KERNEL = """{declarations}
define {convention} void @kernel(i64 %steps, ptr %parameters, ptr %all_series, ptr %all_rows, ptr %all_inputs,
    ptr %results, ptr %all_records, ptr %scratch, i64 %stride, i64 %input_bytes, i64 %goes_on) {attributes} {{
entry:
%first = alloca {instance}, i64 {vectors}
%now = alloca {now}
{flush}
%full = getelementptr {instance}, ptr %first, i64 {vectors}
%work = getelementptr i8, ptr %scratch, i64 {own_bytes}
%record_stride = mul i64 %stride, {records}
br label %block
block:
%first_lane = phi i64 [0, %entry], [%next_lane, %finish]
%first_inputs = phi ptr [%all_inputs, %entry], [%next_inputs, %finish]
br label %enlist
enlist:
%instance = phi ptr [%first, %block], [%end, %enlist]
%memory = phi ptr [%scratch, %block], [%next_memory, %enlist]
%lane = phi i64 [%first_lane, %block], [%next_lane, %enlist]
%inputs = phi ptr [%first_inputs, %block], [%next_inputs, %enlist]
{instance_fields}
%end = getelementptr {instance}, ptr %instance, i64 1
%next_memory = getelementptr i8, ptr %memory, i64 {instance_bytes}
%next_lane = add i64 %lane, {width}
%next_inputs = getelementptr i8, ptr %inputs, i64 %input_bytes
%more_lanes = icmp slt i64 %next_lane, %stride
%has_room = icmp ne ptr %end, %full
%takes_more = and i1 %more_lanes, %has_room
br i1 %takes_more, label %enlist, label %enlisted
enlisted:
br label %pass
pass:
%step = phi i64 [0, %enlisted], [%next_step, %stepped]
%series = phi ptr [%all_series, %enlisted], [%next_series, %stepped]
%rows = phi ptr [%all_rows, %enlisted], [%next_rows, %stepped]
%records = phi ptr [%all_records, %enlisted], [%next_records, %stepped]
{now_fields}
%progress = or i64 %step, %goes_on
%has_started = icmp ne i64 %progress, 0
br i1 %has_started, label %body, label %start
start:
{start}
br label %body
body:
{step}
{occasion}
br i1 %is_occasion, label %occasional, label %stepped
occasional:
{occasional}
br label %stepped
stepped:
%next_series = getelementptr {T}, ptr %series, i64 {series}
%next_rows = getelementptr i64, ptr %rows, i64 {rows}
%next_records = getelementptr {T}, ptr %records, i64 %record_stride
%next_step = add i64 %step, 1
%more_steps = icmp slt i64 %next_step, %steps
br i1 %more_steps, label %pass, label %finish
finish:
{finish}
br i1 %more_lanes, label %block, label %exit
exit:
{restore}
ret void
}}
"""
_OCCASION = """%flag.at = getelementptr {T}, ptr %series, i64 {0}
%flag = load {T}, ptr %flag.at
%is_occasion = fcmp ogt {T} %flag, 0.0"""
_NO_OCCASION = "%is_occasion = icmp ne i64 0, 0"


class Block(NamedTuple):
    """The lanes that go through the steps together."""

    vectors: int  # at most
    instance_bytes: int  # the memory of each

    @property
    def bytes(self) -> int:
        """In whole lines of the cache, so that the memory after it is aligned too."""
        return math.ceil(self.vectors * self.instance_bytes / CACHE_LINE) * CACHE_LINE


class PhaseCalls(NamedTuple):
    """The lines that run each phase's pieces."""

    start: str
    step: str
    occasional: str
    finish: str


def driver(
    spelling: Spelling, program: Program, block: Block, calls: PhaseCalls, occasion: int | None, triple: str
) -> str:
    """`@kernel`, for the system of that `triple`. The `occasion` is a column of the series."""
    declarations, flush, restore = FLUSH_DENORMALS.get(triple.split("-")[0], ("", "", ""))
    this_step = {name: f"%{name}" for name in ("series", "rows", "records", "results", "stride")}
    return spelling.line(
        _KERNEL,
        declarations=declarations,
        convention="win64cc" if triple.startswith("x86_64") and "windows" in triple else "ccc",
        flush=flush,
        restore=restore,
        vectors=block.vectors,
        own_bytes=block.bytes,
        instance_bytes=block.instance_bytes,
        instance_fields=INSTANCE.store("%instance", memory="%memory", outer="%inputs", offset="%lane"),
        now=NOW.type,
        now_fields=NOW.store("%now", **this_step),
        records=len(program.records),
        series=len(program.series),
        rows=len(program.rows),
        occasion=_NO_OCCASION if occasion is None else spelling.line(_OCCASION, occasion),
        **calls._asdict(),
    )
