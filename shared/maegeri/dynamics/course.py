"""A motion's speeds and accelerations, and the filter that the motion and its loads share."""

from typing import Any, NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.gait.feet import resampled
from maegeri.ik.smoothing import HIGHEST_CUTOFF, smoothed

# A quintic spline whose third and fourth derivatives vanish at its ends, as in OpenSim. That calms noise.
_DEGREE = 5
_NATURAL_END = (3, 4)
UNEVEN = 0.25  # of the mean interval; times that are only rounded stray less


class Course(NamedTuple):
    """Each is (rows, free), in radians and metres."""

    q: Array
    speeds: Array
    accelerations: Array


def course_of(times: Array, q: Array, lowpass: float | None, is_exact: bool = False) -> Course:
    """From the free coordinates `q` (rows, free). One row stands still, and two move evenly.

    The ends of a motion that `is_exact`, such as a simulated one, are followed as closely as its middle.
    """
    from scipy.interpolate import make_interp_spline  # slow to import, and seldom needed

    if len(times) < 3:
        speeds = np.gradient(q, times, axis=0) if len(times) == 2 else np.zeros_like(q)
        return Course(q, speeds, np.zeros_like(q))
    if lowpass and lowpass > HIGHEST_CUTOFF * rate_of(times):
        raise InputError(
            f"lowpass: It should be below half the motion's {rate_of(times):.4g} rows per second."
        )
    q = filtered(times, q, lowpass)
    if lowpass and _is_even(times):
        # Times that were rounded to a few digits would put noise back into the accelerations.
        times = evened(times)
    at_end: Any = [(order, np.zeros(q.shape[1])) for order in _NATURAL_END]
    ends = None if is_exact and len(times) > _DEGREE else (at_end, at_end)
    spline = make_interp_spline(times, q, k=_DEGREE, bc_type=ends)
    return Course(q, spline(times, 1), spline(times, 2))


def filtered(times: Array, values: Array, lowpass: float | None) -> Array:
    """`values` (rows, columns), without what is faster than `lowpass` Hz, if they hold any such."""
    if not lowpass or len(times) < 3 or lowpass > HIGHEST_CUTOFF * rate_of(times):
        return values
    every_row = np.ones(len(times), bool)
    if _is_even(times):
        return smoothed(values, every_row, lowpass / rate_of(times))

    from scipy.interpolate import CubicSpline

    even = evened(times)
    smooth = smoothed(resampled(times, values, even), every_row, lowpass / rate_of(times))
    return np.asarray(CubicSpline(even, smooth)(times))


def rate_of(times: Array) -> float:
    """Rows per second."""
    return (len(times) - 1) / float(times[-1] - times[0])


def evened(times: Array) -> Array:
    """As many, evenly spaced between the same ends."""
    return np.linspace(times[0], times[-1], len(times))


def unevenness(times: Array) -> float:
    """The most that any strays from its even place, in intervals."""
    return float(np.abs(times - evened(times)).max() * rate_of(times))


def _is_even(times: Array) -> bool:
    return unevenness(times) < UNEVEN
