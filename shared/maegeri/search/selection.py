"""Choosing parents. The population is sorted, so each method is a distribution over ranks."""

from collections.abc import Callable
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from maegeri.documents import Count, Number
from maegeri.search.operator import Operator
from maegeri.search.region import Objectives


class Selection(Operator):
    """How the genetic algorithm chooses parents. The name of a kind alone may stand for it."""

    SETTINGS: ClassVar = {
        "truncation": {"fraction": 0.5},
        "tournament": {"size": 2},
        "ranking": {"pressure": 2.0},
    }

    kind: Literal["truncation", "tournament", "roulette", "ranking"] = "tournament"
    """A parent is the best of a few that are drawn at random (`tournament`), or is drawn evenly from the best
    part (`truncation`), by its rank (`ranking`) or in proportion to its lead over the worst (`roulette`).
    """

    fraction: Annotated[Number, Field(gt=0, le=1)] | None = None
    """For `truncation`, the best share of the population from which parents come. The default is 0.5."""

    size: Annotated[Count, Field(ge=1, le=1000)] | None = None
    """For `tournament`, the number of members that compete to be a parent. The default is 2."""

    pressure: Annotated[Number, Field(ge=1, le=2)] | None = None
    """For `ranking`, the best member's chance as a multiple of the average. The default is 2."""

    def choose(self, objectives: Objectives, uniform: NDArray[np.float64]) -> NDArray[np.intp]:
        """The rank of a parent for each number in [0, 1)."""
        return _METHODS[self.kind](self, objectives, uniform).astype(np.intp)


def _truncation(
    selection: Selection, objectives: Objectives, uniform: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The best `fraction`, all equally likely."""
    return uniform * max(1, round(selection.setting("fraction") * len(objectives)))


def _tournament(
    selection: Selection, objectives: Objectives, uniform: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The best of `size` drawn at random: it lies behind the fraction x with probability (1 − x)^size."""
    return (1 - (1 - uniform) ** (1 / selection.setting("size"))) * len(objectives)


def _ranking(selection: Selection, objectives: Objectives, uniform: NDArray[np.float64]) -> NDArray[np.intp]:
    """Chances fall linearly from `pressure` times the average, for the best, to 2 − `pressure` times."""
    pressure, count = selection.setting("pressure"), len(objectives)
    return _spin(pressure - np.arange(count) * (2 * (pressure - 1) / (count - 1)), uniform)


def _roulette(selection: Selection, objectives: Objectives, uniform: NDArray[np.float64]) -> NDArray[np.intp]:
    """Chances in proportion to the lead over the worst candidate that did not fail."""
    scored = objectives[: max(1, objectives.searchsorted(np.inf))]
    return _spin(scored[-1] - scored if scored[0] < scored[-1] else np.ones(len(scored)), uniform)


def _spin(chances: NDArray[np.float64], uniform: NDArray[np.float64]) -> NDArray[np.intp]:
    wheel = chances.cumsum()
    return wheel.searchsorted(uniform * float(wheel[-1]))


_METHODS: dict[
    str, Callable[[Selection, Objectives, NDArray[np.float64]], NDArray[np.float64] | NDArray[np.intp]]
] = {
    "truncation": _truncation,
    "tournament": _tournament,
    "ranking": _ranking,
    "roulette": _roulette,
}
