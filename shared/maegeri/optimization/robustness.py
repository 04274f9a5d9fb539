"""How a solution fares under small changes that played no part in finding or choosing it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.model.parts import Accuracy
from maegeri.optimization.conditions import Purpose, stream
from maegeri.optimization.judge import Judge, each_under_each
from maegeri.search.region import Space

_GENOMES, _STARTS, _DRAWS = 48, 24, 24
GENE_SPREAD = 0.01
_FRAGILE = 0.8  # of the nudged starts; a movement that fewer survive gets a warning


@dataclass(frozen=True)
class Robustness:
    """A solution's objectives after small random changes that played no part in finding it.

    An objective is null where the movement diverged.
    """

    unchanged: float | None
    """The objective with no change, at the search's accuracy."""

    genome: list[float | None]
    """The objectives of 48 nearby genomes, at the search's accuracy. In each, one whole gene has moved by a
    level, or every real gene by about 0.01.
    """

    start: list[float | None]
    """The objectives of 24 nudged starts. A nudge adds normal noise of 0.5° or 2 mm to every free coordinate.
    """

    draws: list[float | None] = field(default_factory=list)
    """The objectives under 24 new draws. It is empty if the job has no `draws`."""

    accuracy: str | None = None
    """The accuracy of `start` and `draws`: `fine` if the job has draws or can fall, and otherwise the
    search's. It is null in results of older releases.
    """

    starts_completed: int | None = None
    """How many of the nudged starts neither fell nor diverged. It is null in results of older releases."""

    draws_completed: int | None = None
    """How many of the new draws neither fell nor diverged. It is null without `draws`, and in results of
    older releases.
    """

    summary: str = ""
    """These figures in the words that the console and the report show."""

    def warnings(self) -> list[str]:
        if self.starts_completed is None or self.starts_completed >= _FRAGILE * len(self.start):
            return []
        advice = (
            "Search longer, or with larger `draws`" if self.draws else "Search with `draws: {start: true}`"
        )
        failed = len(self.start) - self.starts_completed
        return [
            f"The movement is fragile: it falls or diverges in {failed} of {len(self.start)} nudged starts. "
            f"{advice}."
        ]


def robustness_of(judge: Judge, genome: NDArray[Any], doing: str) -> Robustness:
    """`doing` is what a body does that keeps from falling, such as "walks"."""
    task = judge.task
    rng = np.random.default_rng(0)
    by_genome = judge.as_stated(nearby_genomes(genome, task.space, rng))
    conditions = judge.conditions.nudged_at_random(rng, _STARTS)
    if task.draws:
        conditions = np.vstack([conditions, judge.conditions.drawn(stream(0, Purpose.ROBUSTNESS), _DRAWS)])
    # Whether a body falls can turn on the accuracy, so that is judged at the finest.
    accuracy: Accuracy = "fine" if task.fall or task.draws else task.accuracy
    scorer = judge.at_fine if accuracy == "fine" else judge.as_searched
    [objectives], [completed], _ = each_under_each(scorer, genome[None], conditions)
    by_start, by_draw = np.split(objectives, [_STARTS])
    starts_completed, draws_completed = (int(part.sum()) for part in np.split(completed, [_STARTS]))

    if task.fall:
        summary = f"{doing} in {starts_completed} of {_STARTS} nudged starts"
        summary += f", and in {draws_completed} of {_DRAWS} new draws" if task.draws else ""
    else:
        summary = f"scores {_spread_in_words(by_start)} in {_STARTS} nudged starts"
        summary += f", and {_spread_in_words(by_draw)} in {_DRAWS} new draws" if task.draws else ""
    [unchanged] = _finite_or_none(judge.as_stated(genome[None]))
    return Robustness(
        unchanged=unchanged,
        genome=_finite_or_none(by_genome),
        start=_finite_or_none(by_start),
        draws=_finite_or_none(by_draw),
        accuracy=accuracy,
        starts_completed=starts_completed,
        draws_completed=draws_completed if task.draws else None,
        summary=summary,
    )


def nearby_genomes(genome: NDArray[Any], space: Space, rng: np.random.Generator) -> NDArray[Any]:
    """Real genes all get normal noise. Of whole ones, a single gene moves by one level."""
    if (levels := space.levels) is None:
        noisy: Array = np.clip(
            genome + rng.normal(0, GENE_SPREAD * space.scales, (_GENOMES, len(genome))), 0, 1
        )
        return noisy
    genomes, rows = np.tile(genome.astype(int), (_GENOMES, 1)), np.arange(_GENOMES)
    genes, steps = rng.integers(len(genome), size=_GENOMES), rng.choice([-1, 1], _GENOMES)
    moved = genomes[rows, genes] + steps
    genomes[rows, genes] = np.where((moved < 0) | (moved >= levels), moved - 2 * steps, moved)
    return genomes


def _spread_in_words(objectives: Array) -> str:
    return f"from {objectives.min():.4g} to {objectives.max():.4g}"


def _finite_or_none(objectives: Array) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in objectives.tolist()]
