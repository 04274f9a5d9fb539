"""Interleaves chains of operations, so that the processor has other work while each waits for its argument.

It reorders instructions itself, but sees only some dozens ahead.
"""

import bisect

from maegeri.compiler.dependencies import Dependencies
from maegeri.compiler.graph import Graph

# Cycles until a result is ready, roughly as on recent x86-64 processors. They decide the order, and no bit.
_LATENCIES = {"copy": 0, "min": 1, "max": 1, "neg": 1, "abs": 1, "where": 2, "add": 3, "sub": 3, "div": 11}
_LATENCIES |= {"sqrt": 14, "level": 16, "rise": 16}
_USUAL_LATENCY = 4
_CYCLES_EACH = 0.7  # between the starts of two operations
_REACH = 150  # operations that one may overtake. With more, too few values would stay in registers


def overlapped(graph: Graph, run: list[int]) -> list[int]:
    """At each turn, the first operation of the `run` that need not wait, or else that which waits least."""
    dependencies = Dependencies(graph, set(run))
    places = {number: place for place, number in enumerate(run)}
    earliest = [0.0] * len(run)  # the cycle at which the operation in each place can start
    ready = sorted(places[number] for number in dependencies.free())
    order = []
    now = 0.0
    while ready:
        place = _least_delayed(ready, earliest, now)
        ready.remove(place)
        number = run[place]
        order.append(number)
        now = max(now, earliest[place])
        finished = now + _LATENCIES.get(graph.name(number), _USUAL_LATENCY)
        for successor in dependencies.successors[number]:
            if graph.name(successor) != "store":  # which frees a register, and holds nothing up
                earliest[places[successor]] = max(earliest[places[successor]], finished)
        for successor in dependencies.freed_by(number):
            bisect.insort(ready, places[successor])
        now += _CYCLES_EACH
    return order


def _least_delayed(ready: list[int], earliest: list[float], now: float) -> int:
    best = first = ready[0]
    for place in ready:
        if place > first + _REACH:
            break
        if earliest[place] <= now:
            return place
        if earliest[place] < earliest[best]:
            best = place
    return best
