"""Which operations of a set have to run before which."""

from collections import defaultdict

from maegeri.compiler.graph import Graph


class Dependencies:
    """An operation waits for its arguments. A store into the state also waits for all that read that row."""

    def __init__(self, graph: Graph, numbers: set[int]) -> None:
        self.successors: dict[int, list[int]] = {number: [] for number in numbers}
        self._awaited = dict.fromkeys(numbers, 0)
        readers = defaultdict(list)
        for number in numbers:
            for source in graph.sources(number):
                name, args, row = graph.operations[source]
                if name == "state":
                    readers["state", row].append(number)
                elif (producer := args[0] if name == "result" else source) in numbers:
                    self._add(producer, number)
        for number in numbers:
            name, _, destination = graph.operations[number]
            for reader in readers[destination] if name == "store" else ():
                self._add(reader, number)

    def free(self) -> list[int]:
        """Those that wait for none."""
        return [number for number, count in self._awaited.items() if not count]

    def freed_by(self, done: int) -> list[int]:
        """Notes that an operation has run, and returns those that waited for it last."""
        freed = []
        for successor in self.successors[done]:
            self._awaited[successor] -= 1
            if not self._awaited[successor]:
                freed.append(successor)
        return freed

    def _add(self, earlier: int, later: int) -> None:
        self.successors[earlier].append(later)
        self._awaited[later] += 1
