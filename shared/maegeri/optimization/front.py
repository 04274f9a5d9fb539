"""The answer of a trade-off: the solutions that no other beats in every objective, verified at `fine`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from maegeri.formats.spreadsheets import spreadsheet_text
from maegeri.optimization.judge import Judge
from maegeri.optimization.problem import measures_of
from maegeri.search.fronts import Standings, compromise, spread_out, unbeaten
from maegeri.search.region import Genomes

MOST_POINTS = 100
_MOST_GENES = 1_000_000  # of all points together, since a result lists them
_MANY_LOST = 0.5  # of the points, at which the search's accuracy cannot be trusted


@dataclass(frozen=True, repr=False)
class FrontPoint:
    """One movement on the front of a trade-off: no other that was found beats it in every objective."""

    objectives: dict[str, float]
    """The value of each objective by its name, from a replay at `fine` accuracy."""

    genome: list[int | float]
    """The genes of this movement, in the order of the job's encoding."""

    measures: dict[str, float]
    """What the terms measured in that replay, by name, such as `contact_speed` or `effort`."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __repr__(self) -> str:
        return f"<FrontPoint: {', '.join(f'{name} {value:.4g}' for name, value in self.objectives.items())}>"


class Verified(NamedTuple):
    points: list[FrontPoint]  # in the order of their first objective; none if no solution does its task
    chosen: int  # the place, among the solutions, of the front's compromise, or else of the nearest attempt
    warnings: list[str]


def verified_front(judge: Judge, genomes: Genomes, as_searched: Standings) -> Verified:
    """Of the solutions `genomes` (n, genes), which fared so in the search."""
    task = judge.task
    candidates = unbeaten(as_searched)
    most = max(len(task.objectives), min(MOST_POINTS, _MOST_GENES // task.genome_size))
    candidates = candidates[spread_out(as_searched.objectives[candidates], most)]

    table, measures = [], []
    for genome in genomes[candidates]:
        recorded = judge.recorder(genome)
        table.append(recorded.standing)
        measures.append(measures_of(task, recorded))
    at_fine = Standings.of(np.array(table))
    front = unbeaten(at_fine)
    if at_fine.violations[front[0]] > 0:
        empty = (
            "The front is empty: no solution does its task at `fine` accuracy. This is the nearest attempt."
        )
        return Verified([], int(candidates[front[0]]), [empty])

    front = front[at_fine.objectives[front, 0].argsort(kind="stable")]
    points = [
        FrontPoint(
            objectives=dict(zip(task.objectives, at_fine.objectives[k].tolist(), strict=True)),
            genome=genomes[candidates[k]].tolist(),
            measures=measures[k],
        )
        for k in front
    ]
    chosen = int(candidates[front[compromise_of(points)]])
    return Verified(points, chosen, _doubts(judge, len(points), len(candidates)))


def compromise_of(points: list[FrontPoint]) -> int:
    """The place of the point that a result gives as its `best`."""
    return compromise(np.array([list(point.objectives.values()) for point in points]))


def front_rows(points: list[FrontPoint]) -> list[dict[str, Any]]:
    """A measure that has an objective's name goes by `measure NAME`."""
    return [
        {"point": number}
        | point.objectives
        | {f"measure {name}" if name in point.objectives else name: x for name, x in point.measures.items()}
        for number, point in enumerate(points)
    ]


def front_text(points: list[FrontPoint]) -> str:
    return spreadsheet_text(front_rows(points))


def _doubts(judge: Judge, verified: int, searched: int) -> list[str]:
    if verified <= (1 - _MANY_LOST) * searched:
        return [
            f"Only {verified} of the {searched} points that the search found at `{judge.task.accuracy}` "
            "accuracy are still on the front at `fine`. A search at a finer accuracy may find a better one."
        ]
    if verified == 1:
        return ["The front has one point, which is the best in every objective. They may not conflict."]
    return []
