"""The movements of a few conditions, to be laid over each other and played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis
from maegeri.gait.walk import QUANTITIES
from maegeri.model.model import Model
from maegeri.optimization.replaying import gait_of
from maegeri.optimization.result import Result
from maegeri.optimization.view.scene import glimpse
from maegeri.report.plots import thinned
from maegeri.report.scene import Scene
from maegeri.study.rows import Row, grouped

MOST_SHOWN = 9  # conditions; more curves could not be told apart
_MOST_COORDINATES = 12
_MOST_POINTS = 400  # of a curve


@dataclass(frozen=True)
class Curve:
    """One quantity of a movement, against time or over the gait cycle."""

    title: str
    """What the quantity is called."""
    x_title: str
    """What `x` is, with its unit."""
    unit: str
    """The unit of `y`."""
    x: list[float]
    """The times, or the per cents of the cycle."""
    y: list[float]
    """The quantity at each `x`."""


@dataclass(frozen=True)
class Movement:
    """The movement of one row of a study."""

    place: int
    """The row's place in the table, counted from 0."""
    curves: dict[str, Curve]
    """By gait quantity for a walk or a run, and else by coordinate."""
    scene: Scene
    """Its last few seconds, for the viewer."""


class Recorded(NamedTuple):
    model: Model
    motion: Motion
    gait: GaitAnalysis | None
    scene: Scene

    @staticmethod
    def of(result: Result) -> "Recorded":
        job, motion = result.job, result.motion
        return Recorded(job.model, motion, gait_of(job, motion), glimpse(job, motion, result.best.measures))


def places_to_show(rows: Sequence[Row], axes: Sequence[str]) -> list[int]:
    """Of conditions from all along the table, the seed whose objective is the median."""
    places = {id(row): place for place, row in enumerate(rows)}
    medians = []
    for group in grouped([row for row in rows if row.outcome], axes):
        ranked = sorted(
            [row for row in group if row.counts] or group, key=lambda row: row.verified_objective or 0
        )
        medians.append(places[id(ranked[(len(ranked) - 1) // 2])])
    evenly = np.linspace(0, len(medians) - 1, min(MOST_SHOWN, len(medians))).round().astype(int)
    return [medians[index] for index in evenly]


def movement_of(place: int, recorded: Recorded) -> Movement:
    """A walk or a run is taken over the cycle of its first leg, and anything else against time."""
    curves = _over_the_cycle(recorded.gait) if recorded.gait else _over_time(recorded.model, recorded.motion)
    return Movement(place, curves, recorded.scene)


def _over_the_cycle(gait: GaitAnalysis) -> dict[str, Curve]:
    leg = next(iter(gait.legs.values()))
    return {
        name: Curve(
            QUANTITIES[name].title,
            "% of the cycle",
            QUANTITIES[name].unit,
            thinned(band.percents),
            thinned(band.mean),
        )
        for name, band in leg.cycles.items()
    }


def _over_time(model: Model, motion: Motion) -> dict[str, Curve]:
    """Of the coordinates that move."""
    angles = model.angles()
    moving = [name for name in motion.coordinates if np.ptp(motion[name]) > 0] or motion.coordinates
    rows = slice(None, None, len(motion["time"]) // _MOST_POINTS + 1)
    times = thinned(motion["time"][rows])
    return {
        name: Curve(
            name, "time (s)", "degrees" if name in angles else "metres", times, thinned(motion[name][rows])
        )
        for name in moving[:_MOST_COORDINATES]
    }
