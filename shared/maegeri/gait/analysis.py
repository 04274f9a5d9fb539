"""All that a gait report says of a walk."""

import csv
import io
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.gait.cycles import CYCLE, Band, over_cycle
from maegeri.gait.events import Stride, stances, strides
from maegeri.gait.normal import COMPARED, Likeness, likeness_by_quantity
from maegeri.gait.stride_measures import StrideMeasures, measured
from maegeri.gait.walk import Walk

_RUNNING = 0.02  # of the time, with both feet in the air


@dataclass(frozen=True)
class LegAnalysis:
    strides: list[Stride]
    measures: list[StrideMeasures]  # of each stride
    cycles: dict[str, Band]  # by quantity

    def values(self, measure: str) -> Array:
        """Of those strides that have it."""
        values = np.array([getattr(stride, measure) for stride in self.measures])
        return np.asarray(values[np.isfinite(values)])


@dataclass(frozen=True)
class GaitAnalysis:
    legs: Mapping[str, LegAnalysis]  # by side, of those that took a stride
    course: float  # degrees to the left of x, from the start to the end
    is_planar: bool

    @property
    def is_a_run(self) -> bool:
        return self.mean("flight_share") > _RUNNING

    def mean(self, measure: str) -> float:
        """Over both legs' strides. It is NaN if none has the measure."""
        values = np.concatenate([leg.values(measure) for leg in self.legs.values()])
        return float(values.mean()) if len(values) else math.nan

    def likeness(self) -> dict[str, Likeness]:
        """By quantity. Each leg is compared alone, so that a limp is not averaged away. A run has none."""
        if self.is_a_run:
            return {}
        by_leg = [likeness_by_quantity(leg.cycles) for leg in self.legs.values()]
        shared = [name for name in by_leg[0] if all(name in leg for leg in by_leg)]
        return {name: Likeness(*np.mean([leg[name] for leg in by_leg], axis=0).tolist()) for name in shared}

    def summary(self) -> dict[str, float]:
        """The measures of a result, in metres, degrees, steps a minute and shares of a stride."""
        measures = {"stride_length": self.mean("stride_length"), "cadence": 120 / self.mean("stride_time")}
        measures |= {
            name: self.mean(name) for name in ("stance_share", "double_support_share", "flight_share")
        }
        if not self.is_planar:
            measures |= {"step_width": self.mean("step_width"), "course": self.course}
        likeness = self.likeness()
        if likeness.keys() >= set(COMPARED):
            r2, error = np.mean([likeness[name] for name in COMPARED], axis=0).tolist()
            measures |= {"likeness_r2": r2, "likeness_error": error}
        return {name: value for name, value in measures.items() if math.isfinite(value)}

    def csv_text(self) -> str:
        """A row for each per cent of the cycle, with each curve's mean and standard deviation."""
        columns = {"percent": CYCLE}
        for side, leg in self.legs.items():
            for name, band in leg.cycles.items():
                columns |= {f"{name}{side}": band.mean, f"{name}{side}/sd": band.deviation}
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(
            [f"{value + 0.0:.6g}".replace("nan", "") for value in row]
            for row in zip(*columns.values(), strict=True)
        )
        return text.getvalue()


def analyzed(walk: Walk, start_up: int = 0) -> GaitAnalysis | None:
    """None if no leg takes a whole stride. A leg's first `start_up` strides are left out, if it has more."""
    on_the_ground = {
        side: stances(walk.times, leg.curves["vertical_force"]) for side, leg in walk.legs.items()
    }
    legs = {}
    for side, leg in walk.legs.items():
        every = strides(walk.times, on_the_ground[side])
        if own := every[start_up:] or every:
            legs[side] = LegAnalysis(
                strides=own,
                measures=[measured(walk, side, stride, on_the_ground) for stride in own],
                cycles={name: over_cycle(values, own) for name, values in leg.curves.items()},
            )
    if not legs:
        return None
    ahead, _, aside = walk.centre[-1] - walk.centre[0]
    is_planar = bool(np.ptp(walk.centre[:, 2]) < 1e-3)
    return GaitAnalysis(legs, math.degrees(math.atan2(-aside, ahead)), is_planar)
