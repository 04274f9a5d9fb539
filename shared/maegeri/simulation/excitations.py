"""Each force's excitation as a pass of the loop sees it: the waveform, and what is added to that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from maegeri.compiler.functions import clamp
from maegeri.compiler.loop import lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.curves import function_of
from maegeri.model.curves import TimeCurve
from maegeri.simulation.disturbances import Noise
from maegeri.simulation.grid import SAME_INSTANT, Grid
from maegeri.simulation.waveforms import Rows, Waveform


class Ramp(NamedTuple):
    """A quantity at both ends of the step behind. If it is known to be level, they are one object."""

    start: Scalar
    end: Scalar


class Excitation(Protocol):
    def over_step(self) -> Ramp: ...

    def behind(self) -> Scalar:
        """In the middle of the step behind."""

    def around(self) -> Scalar:
        """At the pass itself; on an edge, the mean of both sides."""


@dataclass(frozen=True)
class Given:
    """An excitation that is the same however it is looked at."""

    value: Scalar

    def over_step(self) -> Ramp:
        return Ramp(self.value, self.value)

    def behind(self) -> Scalar:
        return self.value

    def around(self) -> Scalar:
        return self.value


class _WeightedRow(NamedTuple):
    """For each pass, a row of the waveform's table and its weight."""

    rows: Rows
    weights: Array | float


class Sampling:
    """Which rows of a waveform's table make its value at the times that steppers ask for."""

    def __init__(self, waveform: Waveform, grid: Grid) -> None:
        def weighted(rows: list[Rows], times: Array, share: Array | float = 1.0) -> list[_WeightedRow]:
            weights = waveform.weights(times, rows)
            return [_WeightedRow(row, share * weight) for row, weight in zip(rows, weights, strict=True)]

        behind = waveform.rows(grid.middle_behind)
        ahead = waveform.rows(grid.times + grid.half_ahead)
        self.start = weighted(behind, grid.times - grid.behind)
        self.middle = weighted(behind, grid.middle_behind)
        self.end = weighted(behind, grid.times)
        self.around = [
            *weighted(behind, grid.times, grid.half_behind * grid.per_around),
            *weighted(ahead, grid.times, grid.half_ahead * grid.per_around),
        ]


class Scheduled:
    """The sum of what the model's own controllers give one input."""

    def __init__(self, curves: Sequence[TimeCurve], grid: Grid) -> None:
        self._functions = [function_of(curve) for curve in curves]
        self._grid = grid

    def over_step(self) -> Ramp:
        before, _ = self._grid.sides
        start = self._grid.times - self._grid.behind + 2 * SAME_INSTANT
        return Ramp(self._at(start), self._at(before.times))

    def behind(self) -> Scalar:
        return self._at(self._grid.middle_behind)

    def around(self) -> Scalar:
        return sum(side.share * self._at(side.times) for side in self._grid.sides)

    @np.errstate(all="ignore")
    def _at(self, times: Array) -> Scalar:
        return sum(function(times) for function in self._functions)


@dataclass(frozen=True)
class Sum:
    """Two excitations together, within `range`."""

    first: Excitation
    second: Excitation
    range: tuple[float, float] | None

    def over_step(self) -> Ramp:
        return Ramp(*map(self._together, self.first.over_step(), self.second.over_step()))

    def behind(self) -> Scalar:
        return self._together(self.first.behind(), self.second.behind())

    def around(self) -> Scalar:
        return self._together(self.first.around(), self.second.around())

    def _together(self, a: Scalar, b: Scalar) -> Scalar:
        return clamp(a + b, *self.range) if self.range else a + b


class Feedback(NamedTuple):
    """What controllers add to a signal, and the range that the sum is kept in."""

    value: Scalar
    range: tuple[float, float]


class NoiseDraws(NamedTuple):
    noise: Noise
    draws: Scalar  # of unit variance, one for each pass


@dataclass(frozen=True)
class Signal:
    """One `column` of each lane's table of the waveform."""

    sampling: Sampling
    column: int
    feedback: Feedback | None
    noise: NoiseDraws | None

    def over_step(self) -> Ramp:
        # Both ends are made of the same values, so that those of a level waveform come out as one object.
        values = [lane_input(part.rows, self.column) for part in self.sampling.middle]
        start = sum(value * part.weights for value, part in zip(values, self.sampling.start, strict=True))
        end = sum(value * part.weights for value, part in zip(values, self.sampling.end, strict=True))
        whole_start = self._with_additions(start)
        return Ramp(whole_start, whole_start if start is end else self._with_additions(end))

    def behind(self) -> Scalar:
        return self._sampled(self.sampling.middle)

    def around(self) -> Scalar:
        return self._sampled(self.sampling.around)

    def _sampled(self, parts: list[_WeightedRow]) -> Scalar:
        return self._with_additions(sum(lane_input(part.rows, self.column) * part.weights for part in parts))

    def _with_additions(self, signal: Scalar) -> Scalar:
        if self.feedback:
            signal = clamp(signal + self.feedback.value, *self.feedback.range)
        if self.noise:
            noise, draws = self.noise
            signal = clamp(signal + (noise.base + noise.proportional * signal) * draws, 0.0, 1.0)
        return signal
