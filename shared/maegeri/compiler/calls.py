"""Writes the functions through which a batch of calls reaches a subroutine's pieces.

A muscle's step is one long chain in which each operation waits for the last. So the calls take turns in each
short piece, and the processor works on several of them at once.
"""

from typing import NamedTuple

from maegeri.compiler.graph import Graph
from maegeri.compiler.memory import Memory, Placed
from maegeri.compiler.program import Routine
from maegeri.compiler.schedule import Batch
from maegeri.compiler.spelling import INSTANCE, Spelling

INSTANCES_AT_ONCE = 16
_OF_THE_CALLER = -1  # in place of the offset of a call's constants

# A call's row in a table: the offset of its constants, and the places of its arguments and of its results.
_DISPATCH = """define internal fastcc void @routine{number}(ptr %parameters, ptr %callers, ptr %callers_end,
    ptr %table, ptr %table_end, ptr %own_memory) {attributes} {{
entry:
%first = alloca {instance}, i64 {at_once}
%full = getelementptr {instance}, ptr %first, i64 {at_once}
%work = getelementptr i8, ptr %own_memory, i64 {own_bytes}
br label %each_caller
each_caller:
%caller = phi ptr [%callers, %entry], [%next_caller, %caller_done]
%count.0 = phi i64 [0, %entry], [%count.3, %caller_done]
{caller_fields}
br label %each_call
each_call:
%row = phi ptr [%table, %each_caller], [%next_row, %call_done]
%count.1 = phi i64 [%count.0, %each_caller], [%count.3, %call_done]
%places = getelementptr i64, ptr %row, i64 1
{guard}
enlist:
%stated = load i64, ptr %row
%hands_on = icmp slt i64 %stated, 0
%offset = select i1 %hands_on, i64 %callers_offset, i64 %stated
%start = mul i64 %count.1, {instance_bytes}
%memory = getelementptr i8, ptr %own_memory, i64 %start
%instance = getelementptr {instance}, ptr %first, i64 %count.1
{instance_fields}
%count.2 = add i64 %count.1, 1
%is_full = icmp eq i64 %count.2, {at_once}
br i1 %is_full, label %run_full, label %call_done
run_full:
call fastcc void @routine{number}.pieces(ptr %parameters, ptr %first, ptr %full, ptr %work)
br label %call_done
call_done:
%count.3 = phi i64 [%count.2, %enlist], [0, %run_full]{skipped}
%next_row = getelementptr i64, ptr %row, i64 {row_length}
%more_calls = icmp ne ptr %next_row, %table_end
br i1 %more_calls, label %each_call, label %caller_done
caller_done:
%next_caller = getelementptr {instance}, ptr %caller, i64 1
%more_callers = icmp ne ptr %next_caller, %callers_end
br i1 %more_callers, label %each_caller, label %rest
rest:
%any_left = icmp ne i64 %count.3, 0
br i1 %any_left, label %run_rest, label %exit
run_rest:
%end = getelementptr {instance}, ptr %first, i64 %count.3
call fastcc void @routine{number}.pieces(ptr %parameters, ptr %first, ptr %end, ptr %work)
br label %exit
exit:
ret void
}}
define internal fastcc void @routine{number}.pieces(ptr %parameters, ptr %first, ptr %end, ptr %work)
    {attributes} {{
%now = getelementptr i8, ptr null, i64 0
{pieces}
ret void
}}"""
_PLACE = """%place{0}.at = getelementptr i64, ptr %places, i64 {0}
%place{0}.bytes = load i64, ptr %place{0}.at
%place{0} = getelementptr i8, ptr %outer, i64 %place{0}.bytes"""
_SKIP_UNLESS_NEEDED = """%flag = load {V}, ptr %place{0}, align 4
%needed = fcmp ogt {V} %flag, zeroinitializer
%bits = bitcast {M} %needed to i{width}
%none = icmp eq i{width} %bits, 0
br i1 %none, label %skip, label %enlist
skip:"""
_ZERO = "store {V} zeroinitializer, ptr %place{0}, align 4"


class Call(NamedTuple):
    constants: int | None  # where they start in the parameters; None if the caller hands on its own
    arguments: list[int]  # slots of the caller's memory
    results: list[int]


def dispatcher(spelling: Spelling, number: int, routine: Routine, instance_bytes: int, pieces: str) -> str:
    """`@routine<number>`, which runs the `pieces` for each call in a table, and each of the callers."""
    arguments = routine.body.count + routine.body.guarded
    caller_fields = [
        INSTANCE.load("%caller", "memory", "%outer"),
        INSTANCE.load("%caller", "offset", "%callers_offset"),
    ]
    return spelling.line(
        _DISPATCH,
        number=number,
        at_once=INSTANCES_AT_ONCE,
        instance_bytes=instance_bytes,
        own_bytes=INSTANCES_AT_ONCE * instance_bytes,
        row_length=1 + arguments + len(routine.results),
        caller_fields="\n".join(caller_fields),
        instance_fields=INSTANCE.store(
            "%instance", memory="%memory", outer="%outer", places="%places", offset="%offset"
        ),
        guard=_guard(spelling, routine) if routine.body.guarded else "br label %enlist",
        skipped=", [%count.1, %skip]" if routine.body.guarded else "",
        pieces=pieces,
    )


def _guard(spelling: Spelling, routine: Routine) -> str:
    """The flag follows the arguments. A call that no lane needs gives zeros."""
    flag = routine.body.count
    lines = [spelling.line(_PLACE, flag), spelling.line(_SKIP_UNLESS_NEEDED, flag)]
    for place in range(flag + 1, flag + 1 + len(routine.results)):
        lines += [spelling.line(_PLACE, place), spelling.line(_ZERO, place)]
    return "\n".join([*lines, "br label %call_done"])


def calls_of(placed: Placed, graph: Graph, memory: Memory, routine: Routine) -> list[Call]:
    """Those of a batch. `graph` and `memory` are the caller's."""
    assert isinstance(placed.piece, Batch)
    calls = []
    for number in placed.piece.calls:
        _, args, (_, constants) = graph.operations[number]
        # What is in no slot is a state, and in its own row.
        arguments = [placed.reads.get(arg, graph.operations[arg].data) for arg in args]
        results = [memory.unwanted] * len(routine.results)
        for result in memory.results_of(number):
            results[graph.operations[result].data] = placed.writes.get(result, memory.unwanted)
        calls.append(Call(constants, arguments, results))
    return calls


def call_table(spelling: Spelling, calls: list[Call]) -> list[int]:
    table = []
    for constants, arguments, results in calls:
        table.append(_OF_THE_CALLER if constants is None else constants)
        table += [slot * spelling.vector_bytes for slot in arguments + results]
    return table
