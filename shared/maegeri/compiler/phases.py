"""When each operation of a loop has to run: once at its start, at every step, at some steps, or at its end.

The state is overwritten in place. A value of it that is still wanted afterwards is copied first.
"""

from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

from maegeri.compiler.graph import Graph
from maegeri.compiler.program import Program

Updates = dict[int, int]
"""For rows of the state, the operation that gives their next value."""


class Phases(NamedTuple):
    """Each phase is the set of operations that it computes. It reads what else it needs from memory."""

    start: set[int]
    step: set[int]
    occasional: set[int]  # follows those steps at which the `occasion` is above zero
    finish: set[int]
    occasion: int | None  # a column of the series
    final_rows: dict[int, int]  # of the state, in which `finish` finds each update


def phases_of(program: Program) -> Phases:
    """Adds the operations that store the program's outputs, and the copies that those make necessary."""
    graph = program.graph
    updates = {row: number for row, number in enumerate(program.updates) if not _is_state(graph, number, row)}
    final_rows = {number: row for row, number in updates.items()}
    occasion, occasional_updates = _occasional_updates(graph, updates, program.records)
    regular_updates = {row: number for row, number in updates.items() if row not in occasional_updates}

    def stores(array: str, rows: Iterable[tuple[int, int]]) -> list[int]:
        return [graph.add("store", [number], (array, row)) for row, number in rows]

    state_stores = stores("state", regular_updates.items())
    occasional_stores = stores("state", occasional_updates.items())
    step = graph.computed(state_stores + stores("records", enumerate(program.records)))
    occasional = graph.computed(occasional_stores, known=step)
    constant = _same_at_every_step(graph) & (step | occasional)
    start = graph.computed([*stores("state", enumerate(program.starts)), *constant])
    at_hand = step | constant | final_rows.keys()
    finish = graph.computed(stores("results", enumerate(program.results)), known=at_hand)

    read_too_late = {
        *_states_read(graph, state_stores + occasional_stores, updates),
        *_states_read(graph, occasional, regular_updates),
        *_states_read(graph, finish, updates),
    }
    step |= {graph.read_through_copy(state) for state in sorted(read_too_late)}
    return Phases(start, step - constant, occasional - constant, finish, occasion, final_rows)


def _is_state(graph: Graph, number: int, row: int) -> bool:
    return graph.operations[number] == ("state", (), row)


def _states_read(graph: Graph, readers: Iterable[int], rows: Container[int]) -> list[int]:
    sources = (source for reader in readers for source in graph.sources(reader))
    return [s for s in sources if graph.name(s) == "state" and graph.operations[s].data in rows]


def _occasional_updates(graph: Graph, updates: Updates, records: list[int]) -> tuple[int | None, Updates]:
    """The flag among the series that most updates wait for, and those of them that nothing else needs.

    A reflex controller, for one, acts only at every few steps, and keeps its state in between.
    """
    flags = {row: _awaited_flag(graph, number, row) for row, number in updates.items()}
    waiting = Counter(flag for flag in flags.values() if flag is not None)
    if not waiting:
        return None, {}
    [(occasion, _)] = waiting.most_common(1)
    others = [number for row, number in updates.items() if flags[row] != occasion]
    at_every_step = graph.computed([*records, *others])
    return occasion, {
        row: number
        for row, number in updates.items()
        if flags[row] == occasion and number not in at_every_step
    }


def _awaited_flag(graph: Graph, update: int, row: int) -> int | None:
    """The column of `flag`, if the update is `where(0 < flag, anything, the state as it was)`."""
    if graph.name(update) != "where":
        return None
    condition, _, otherwise = graph.operations[update].args
    if graph.name(condition) != "lt" or not _is_state(graph, otherwise, row):
        return None
    low, flag = (graph.operations[number] for number in graph.operations[condition].args)
    return flag.data if (low.name, flag.name) == ("zero", "series") else None


def _same_at_every_step(graph: Graph) -> set[int]:
    same: set[int] = set()
    for number, (name, args, _) in enumerate(graph.operations):
        if name not in ("state", "series", "input", "store") and same.issuperset(args):
            same.add(number)
    return same
