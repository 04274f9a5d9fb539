"""A low-pass filter without lag, for the coordinates of a fitted trial."""

import numpy as np

from maegeri.compiler.trace import Array

HIGHEST_CUTOFF = 0.499  # cycles per frame; the filter cannot be designed at the Nyquist frequency itself
_ORDER = 2  # of the Butterworth filter in each direction, as is usual in gait analysis
_PADDING_PERIODS = 3  # of the cutoff frequency at each end, in which the filter's start dies away


def smoothed(q: Array, good: np.ndarray, cutoff: float) -> Array:
    """`q` (frames, free) filtered both ways, so as to be 3 dB down at `cutoff` cycles per frame.

    The frames that are not `good` are first bridged by straight lines.
    """
    from scipy.signal import butter, sosfiltfilt  # slow to import, and seldom needed

    frames = np.arange(len(q))
    bridged = np.column_stack([np.interp(frames, frames[good], column[good]) for column in q.T])
    sections = butter(_ORDER, 2 * _cutoff_each_way(cutoff), output="sos")  # 1 is half a cycle per frame
    padding = min(len(q) - 1, round(_PADDING_PERIODS / cutoff))
    return np.asarray(sosfiltfilt(sections, bridged, axis=0, padlen=padding))


def _cutoff_each_way(cutoff: float) -> float:
    """The higher cutoff c that makes up for filtering twice.

    Both ways together have the gain 1 / (1 + (tan πf / tan πc)^(2·order)), which is to be 1/√2 at f = cutoff.
    """
    tangent_ratio = (np.sqrt(2) - 1) ** (1 / (2 * _ORDER))
    return float(np.arctan(np.tan(np.pi * cutoff) / tangent_ratio) / np.pi)
