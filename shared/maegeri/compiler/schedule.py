"""Puts a phase's operations in order, and cuts them into pieces that each run as a loop of their own."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from maegeri.compiler.dependencies import Dependencies
from maegeri.compiler.graph import Graph
from maegeri.compiler.overlapping import overlapped


class Sizes(NamedTuple):
    chunk: int  # operations
    batch: int  # calls
    is_overlapped: bool = True


class Chunk(NamedTuple):
    """Arithmetic without a call."""

    operations: list[int]


class Batch(NamedTuple):
    """Calls of one subroutine, none of which depends on another."""

    routine: int
    calls: list[int]


Piece = Chunk | Batch


def pieces_of(graph: Graph, phase: set[int], sizes: Sizes) -> list[Piece]:
    pieces: list[Piece] = []
    run: list[int] = []
    for item in _in_order(graph, phase, sizes.batch):
        if isinstance(item, Batch):
            pieces += [*_chunks(graph, run, sizes), item]
            run = []
        else:
            run.append(item)
    return [*pieces, *_chunks(graph, run, sizes)]


def _in_order(graph: Graph, phase: set[int], batch_size: int) -> Iterator[int | Batch]:
    """As they were traced, since what belongs together then lies together and stays in registers.

    But a call waits until it has company, and so does all that depends on it. A store runs as soon as it can.
    """
    dependencies = Dependencies(graph, phase)
    ready: list[tuple[bool, int]] = []
    open_batches: dict[int, list[int]] = {}  # by routine, the oldest first

    def make_ready(numbers: list[int]) -> None:
        for number in numbers:
            heapq.heappush(ready, (graph.name(number) != "store", number))

    def closed(routine: int) -> Batch:
        batch = Batch(routine, open_batches.pop(routine))
        for call in batch.calls:
            make_ready(dependencies.freed_by(call))
        return batch

    make_ready(dependencies.free())
    while ready or open_batches:
        if not ready:
            yield closed(next(iter(open_batches)))
            continue
        _, number = heapq.heappop(ready)
        name, _, data = graph.operations[number]
        if name != "call":
            make_ready(dependencies.freed_by(number))
            yield number
            continue
        routine, _ = data
        open_batches.setdefault(routine, []).append(number)
        if len(open_batches[routine]) == batch_size:
            yield closed(routine)


def _chunks(graph: Graph, run: list[int], sizes: Sizes) -> Iterator[Chunk]:
    """Of about equal length. Neither a store nor the second half of a lookup is parted from its value."""
    if not run:
        return
    if sizes.is_overlapped:
        run = overlapped(graph, run)
    length = len(run) / math.ceil(len(run) / sizes.chunk)
    first = 0
    for place, number in enumerate(run):
        if place - first >= length and graph.name(number) not in ("store", "rise"):
            yield Chunk(run[first:place])
            first = place
    yield Chunk(run[first:])
