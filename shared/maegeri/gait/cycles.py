"""Curves over the gait cycle, which runs from 0% at a foot's strike to 100% at its next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.gait.events import Stride

CYCLE = np.linspace(0, 100, 101)


class Band(NamedTuple):
    """A curve's mean and standard deviation, at evenly spaced shares of the cycle."""

    mean: Array
    deviation: Array

    @property
    def percents(self) -> Array:
        return np.linspace(0, 100, len(self.mean))


def over_cycle(values: Array, strides: Sequence[Stride]) -> Band:
    """At each per cent, over the strides. `values` has one for each row of the walk."""
    each = in_each_cycle(values, strides)
    return Band(each.mean(axis=0), deviation_of(each))


def in_each_cycle(values: Array, strides: Sequence[Stride]) -> Array:
    """(strides, 101)."""
    rows = np.array([np.linspace(stride.strike, stride.next_strike, len(CYCLE)) for stride in strides])
    return np.asarray(np.interp(rows.reshape(-1, len(CYCLE)), np.arange(len(values)), values))


def band_with_gaps(each: Array) -> Band:
    """From `each` (strides, 101), which may have NaN. The band has it where no stride has a value."""
    is_known = ~np.isnan(each)
    counts = np.where(is_known.any(axis=0), is_known.sum(axis=0), np.nan)
    mean = np.nansum(each, axis=0) / counts
    squares = np.nansum((each - mean) ** 2, axis=0)
    return Band(mean, np.sqrt(squares / np.maximum(counts - 1, 1)))


def deviation_of(samples: Array) -> Array:
    """Along the first axis. One sample shows no spread."""
    return np.asarray(samples.std(axis=0, ddof=1 if len(samples) > 1 else 0))
