"""A kernel of one lane leaves the others idle. It gives them to its calls, so that each muscle takes a lane.

The arguments of a batch are copied side by side into vectors, and the results are copied back.
"""

from itertools import count
from typing import NamedTuple

from maegeri.compiler.calls import Call
from maegeri.compiler.spelling import INSTANCE, Spelling

# A move is a pair of offsets in bytes: from where, and to where. They come in whole vectors.
_FUNCTIONS = """define internal fastcc void @move(ptr %from, ptr %to, ptr %first, ptr %end) {attributes} {{
entry:
br label %loop
loop:
%moves = phi ptr [%first, %entry], [%next, %loop]
{moves}
%next = getelementptr [2 x i64], ptr %moves, i64 {width}
%more = icmp ne ptr %next, %end
br i1 %more, label %loop, label %exit
exit:
ret void
}}
define internal fastcc void @side_by_side(ptr %parameters, ptr %routine, ptr %table, ptr %table_end,
    ptr %moves_in, ptr %moves_in_end, ptr %moves_out, ptr %moves_out_end, ptr %memory, ptr %packed,
    i64 %bytes) {attributes} {{
%caller = alloca {instance}
{caller_fields}
%callers_end = getelementptr {instance}, ptr %caller, i64 1
%work = getelementptr i8, ptr %packed, i64 %bytes
call fastcc void @move(ptr %memory, ptr %packed, ptr %moves_in, ptr %moves_in_end)
call fastcc void %routine(ptr %parameters, ptr %caller, ptr %callers_end, ptr %table, ptr %table_end,
    ptr %work)
call fastcc void @move(ptr %packed, ptr %memory, ptr %moves_out, ptr %moves_out_end)
ret void
}}"""
_MOVE = """{r}.a = getelementptr [2 x i64], ptr %moves, i64 {0}, i64 0
{r}.b = getelementptr [2 x i64], ptr %moves, i64 {0}, i64 1
{r}.c = load i64, ptr {r}.a
{r}.d = load i64, ptr {r}.b
{r}.from = getelementptr i8, ptr %from, i64 {r}.c
{r}.to = getelementptr i8, ptr %to, i64 {r}.d
{r} = load {T}, ptr {r}.from
store {T} {r}, ptr {r}.to"""


class Packed(NamedTuple):
    """`calls` of whole vectors, whose slots are in a memory of `bytes` of their own."""

    calls: list[Call]
    moves_in: list[int]
    moves_out: list[int]
    bytes: int


def packing_functions(spelling: Spelling) -> str:
    """`@side_by_side`, for the `spelling` of the subroutines."""
    moves = [spelling.line(_MOVE, lane, r=f"%lane{lane}") for lane in range(spelling.width)]
    caller_fields = INSTANCE.store("%caller", memory="%packed", offset="0")
    return spelling.line(_FUNCTIONS, moves="\n".join(moves), caller_fields=caller_fields)


def packed(spelling: Spelling, calls: list[Call], members: int, parameters: list[float]) -> Packed:
    """Of `calls` whose slots hold single numbers. Their constants join the `parameters` as vectors."""
    width, number_bytes = spelling.width, spelling.scalar_bytes
    filled = calls + calls[-1:] * (-len(calls) % width)  # spare lanes repeat the last call
    free_slots = count()
    vector_calls = []
    moves_in: list[int] = []
    moves_out: list[int] = []
    vectors: dict[tuple[int, ...], int] = {}  # the slot of each, by those of its lanes

    def packed_argument(lanes: tuple[int, ...]) -> int:
        """One that all calls share, such as the length of the step, is copied only once."""
        if lanes not in vectors:
            vectors[lanes] = next(free_slots)
            for lane, own in enumerate(lanes):
                moves_in.extend([own * number_bytes, (vectors[lanes] * width + lane) * number_bytes])
        return vectors[lanes]

    for first in range(0, len(filled), width):
        group = filled[first : first + width]
        arguments = [packed_argument(lanes) for lanes in zip(*(c.arguments for c in group), strict=True)]
        results = [next(free_slots) for _ in group[0].results]
        vector_calls.append(Call(side_by_side(group, members, parameters), arguments, results))
        for lane, call in enumerate(group):
            for own, shared in zip(call.results, results, strict=True):
                moves_out += [(shared * width + lane) * number_bytes, own * number_bytes]
    return Packed(vector_calls, moves_in, moves_out, next(free_slots) * spelling.vector_bytes)


def side_by_side(calls: list[Call], members: int, parameters: list[float]) -> int | None:
    """Adds a vector for each of the calls' constants to the `parameters`, and returns where those start."""
    offsets = [call.constants for call in calls if call.constants is not None]
    if not offsets:
        return None
    start = len(parameters)
    parameters += [parameters[offset + member] for member in range(members) for offset in offsets]
    return start
