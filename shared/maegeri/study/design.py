"""A study's rows: every combination of a value from each axis, with every seed."""

import json
import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

CONDITION = "condition"
"""The axis of the conditions that have names."""
_LONGEST_VALUE = 200  # characters
Changes = Mapping[str, Any]
"""New values of a job, by their paths."""


class Level(NamedTuple):
    value: Any  # of a varied path, or a condition's name
    changes: Changes


class Axis(NamedTuple):
    name: str  # a varied path, or `CONDITION`
    levels: list[Level]
    usual: Any = None  # the job's own value

    @property
    def is_numeric(self) -> bool:
        return all(is_number(level.value) for level in self.levels)

    def neighbours(self) -> list[list[int]]:
        """Of each level: the next smaller and larger number, or else those listed beside it."""
        order = list(range(len(self.levels)))
        if self.is_numeric:
            order.sort(key=lambda index: self.levels[index].value)
        found: list[list[int]] = [[] for _ in order]
        for one, other in pairwise(order):
            found[one].append(other)
            found[other].append(one)
        return found

    def nearest_to_usual(self) -> int:
        """The level that the job was written for, where a chain begins. Failing that, it is the first."""
        values = [level.value for level in self.levels]
        if self.is_numeric and is_number(self.usual):
            return min(range(len(values)), key=lambda index: abs(values[index] - self.usual))
        return values.index(self.usual) if self.usual in values else 0


@dataclass(frozen=True)
class Design:
    """Rows are numbered with the seed changing fastest, then the last axis. A row's number is its *place*."""

    axes: list[Axis]
    seeds: list[int]

    @property
    def conditions(self) -> int:
        return math.prod(len(axis.levels) for axis in self.axes)

    @property
    def size(self) -> int:
        return self.conditions * len(self.seeds)

    def seed(self, place: int) -> int:
        return self.seeds[place % len(self.seeds)]

    def values(self, place: int) -> dict[str, Any]:
        """By axis."""
        return {axis.name: level.value for axis, level in zip(self.axes, self._levels(place), strict=True)}

    def changes(self, place: int) -> list[tuple[str, Any]]:
        """In the order in which they are made."""
        return [change for level in self._levels(place) for change in level.changes.items()]

    def chain(self, finished: Collection[int]) -> dict[int, int | None]:
        """For each row that is not `finished` from the start, the neighbour that it starts from, if any.

        Each seed has a chain of its own. It spreads a step at a time from that seed's finished rows, or else
        from the condition that is nearest to the job as it was written.
        """
        neighbours = [axis.neighbours() for axis in self.axes]
        first = self._place([*(axis.nearest_to_usual() for axis in self.axes), 0])
        seeds_begun = {place % len(self.seeds) for place in finished}
        starts: dict[int, int | None] = {
            first + k: None for k in range(len(self.seeds)) if k not in seeds_begun
        }
        reached = deque(sorted([*finished, *starts]))
        while reached:
            place = reached.popleft()
            for other in self._beside(place, neighbours):
                if other not in starts and other not in finished:
                    starts[other] = place
                    reached.append(other)
        return starts

    def _beside(self, place: int, neighbours: list[list[list[int]]]) -> Iterator[int]:
        indices = self._indices(place)
        for axis, of_each_level in enumerate(neighbours):
            for index in of_each_level[indices[axis]]:
                yield self._place([*indices[:axis], index, *indices[axis + 1 :]])

    def _levels(self, place: int) -> list[Level]:
        return [axis.levels[index] for axis, index in zip(self.axes, self._indices(place), strict=False)]

    @property
    def _shape(self) -> list[int]:
        return [*(len(axis.levels) for axis in self.axes), len(self.seeds)]

    def _indices(self, place: int) -> list[int]:
        return list(map(int, np.unravel_index(place, self._shape)))

    def _place(self, indices: list[int]) -> int:
        return int(np.ravel_multi_index(indices, self._shape))


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def in_words(values: Mapping[str, Any]) -> str:
    """Such as `weak, objective.0.speed 0.8`."""
    words = [
        shown(value) if name == CONDITION else f"{name} {shown(value)}" for name, value in values.items()
    ]
    return ", ".join(words)


def labelled(value: Any, number: int) -> Any:
    """A varied value as rows have it. One that is too long, such as a model, goes by its `number`."""
    if len(json.dumps(value)) <= _LONGEST_VALUE:
        return value
    return f"{shown(value.get('name', 'value')) if isinstance(value, Mapping) else 'value'} #{number}"


def shown(value: Any) -> str:
    """A varied value, on one short line."""
    text = f"{value:.10g}" if is_number(value) else value if isinstance(value, str) else json.dumps(value)
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= 80 else f"{text[:77]}..."
