"""The times at which a simulation is computed, and the coefficients of its steps."""

import itertools
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError

MAX_STEPS = 2_000_000
MAX_STEPS_A_SECOND = 10_000  # where that allows more: a gait takes 8,000 at `fine` accuracy
SAMPLE_INTERVAL = 1e-3
SAME_INSTANT = 1e-9
"""Seconds within which two times are the same; files and sums of fractions round differently."""
_BESIDE = 2 * SAME_INSTANT  # clear of any jump that counts as at a pass
_ROUNDING = 1e-6  # of a step. A span that is longer by no more than this needs no further step
_CLEARLY_SHORTER = 0.999  # so that rounding does not decide whether a doubled step is too short


class Side(NamedTuple):
    times: Array
    share: Array  # of the time around each pass


class Grid:
    """Times from 0 to `duration` that include every one of `edges` and lie at most `longest` apart.

    A kernel's loop makes one pass per time. Every array here has one entry per pass, in seconds.
    """

    def __init__(self, duration: float, edges: Array, longest: float) -> None:
        self.times = _times(duration, edges, longest)
        steps = np.diff(self.times)
        # The first pass takes the muscles through a step too short to change them.
        self.behind = np.concatenate([[SAME_INSTANT], steps])
        self.ahead = np.concatenate([steps, steps[-1:]])
        self.middle_behind = np.maximum(self.times - self.behind / 2, 0.0)
        self.half_behind, self.half_ahead = self.behind / 2, self.ahead / 2
        self.around = self.half_behind + self.half_ahead
        self.per_around = 1 / self.around
        self.first = 1.0 * (self.times == 0)

        # A quantity's last change, times `stretch`, predicts its change over the step behind.
        # The first real step has no change to go by, which makes it a backward Euler step.
        self.stretch = np.concatenate([[0.0, 0.0], steps[1:] / steps[:-1]])
        self.half_stretch = self.stretch / 2
        # The second-order backward difference formula: x′ = x + momentum·Δx + gain·dx′/dt.
        self.momentum = self.stretch**2 / (1 + 2 * self.stretch)
        self.gain = self.behind * (1 + self.stretch) / (1 + 2 * self.stretch)
        self.per_gain = 1 / self.gain
        self._decays: dict[float, Array] = {}
        self._weights: dict[tuple[float, float], Array] = {}

    @cached_property
    def sides(self) -> tuple["Side", "Side"]:
        """Just before each pass and just after it, between which a signal may jump."""
        after = self.times + _BESIDE
        before = np.where(self.first, after, self.times - _BESIDE)
        return Side(before, self.half_behind * self.per_around), Side(
            after, self.half_ahead * self.per_around
        )

    def decay(self, time_constant: float) -> Array:
        """What is left, after the step behind, of a difference that relaxes exponentially."""
        if time_constant not in self._decays:
            # NumPy's own exp has other last bits with AVX-512 than without.
            steps, places = np.unique(self.behind, return_inverse=True)
            decays = np.array([math.exp(-step / time_constant) for step in steps])
            self._decays[time_constant] = decays[places]
        return self._decays[time_constant]

    def integral_weights(self, start: float, end: float) -> Array:
        """w for which Σ w·f(times) integrates f from `start` to `end`.

        The integral is the sum over samples a millisecond apart, from `start` up to but not
        including `end`, so that it can be checked against the rows of a motion file.
        """
        if (start, end) not in self._weights:
            self._weights[start, end] = self._sample_weights(start, end)
        # Terms share the memory. As one array they would also share products, and so round differently.
        return self._weights[start, end].view()

    def _sample_weights(self, start: float, end: float) -> Array:
        count = max(1, math.ceil((end - start - SAME_INSTANT) / SAMPLE_INTERVAL))
        before, fraction = locate(self.times, np.linspace(start, end, count, endpoint=False))
        size = len(self.times)
        shares = np.bincount(before, 1 - fraction, size) + np.bincount(before + 1, fraction, size)
        return shares * ((end - start) / count)


def locate(passes: Array, times: Array) -> tuple[np.ndarray, Array]:
    """For each of `times`, the pass before it and the fraction of the step that has gone by."""
    before = np.clip(np.searchsorted(passes, times, side="right") - 1, 0, len(passes) - 2)
    return before, (times - passes[before]) / np.diff(passes)[before]


def _times(duration: float, edges: Array, longest: float) -> Array:
    inner = np.sort(edges[(edges > SAME_INSTANT) & (edges < duration - SAME_INSTANT)])
    inner = inner[np.diff(inner, prepend=0.0) > SAME_INSTANT]
    bounds = np.concatenate([[0.0], inner, [duration]])
    check_step_count(np.ceil(np.diff(bounds) / longest - _ROUNDING).sum(), duration)
    times = [0.0]
    step = longest
    for start, end in itertools.pairwise(bounds.tolist()):
        # The scheme extrapolates from the step before, so after a short step it lengthens gradually.
        while 2 * step < _CLEARLY_SHORTER * min(longest, end - start):
            step = min(2 * step, (end - start) / 2)
            start += step
            times.append(start)
        # Equal steps fill the rest.
        count = max(1, math.ceil((end - start) / longest - _ROUNDING))
        step = (end - start) / count
        times.extend(start + step * k for k in range(1, count))
        times.append(end)
        check_step_count(len(times) - 1, duration)
    return np.array(times)


def check_step_count(steps: float, duration: float) -> None:
    if steps > (limit := max(MAX_STEPS, round(MAX_STEPS_A_SECOND * duration))):
        raise InputError(
            f"The simulation would take more than the limit of {limit:,} steps. "
            "Shorten the duration, or use fewer pulses or a lower accuracy."
        )
