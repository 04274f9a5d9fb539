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
    rows = np.array([np.linspace(stride.strike, stride.next_strike, len(CYCLE)) for stride in strides])
    each = np.interp(rows, np.arange(len(values)), values)
    return Band(each.mean(axis=0), deviation_of(each))


def deviation_of(samples: Array) -> Array:
    """Along the first axis. One sample shows no spread."""
    return np.asarray(samples.std(axis=0, ddof=1 if len(samples) > 1 else 0))
