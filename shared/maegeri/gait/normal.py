"""Normal gait, and how like it a walk is."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from maegeri.documents import read_document
from maegeri.gait.cycles import Band

SOURCE = "typically developing children at their own speed (Schwartz, Rozumalski and Trost, 2008)"
COMPARED = ("hip_flexion", "knee_flexion", "ankle_dorsiflexion", "vertical_force")


class Likeness(NamedTuple):
    r2: float  # the squared correlation
    error: float  # the RMS difference, in the normal curve's mean standard deviation


@cache
def normal_bands() -> dict[str, Band]:
    """By quantity, at every second per cent of the cycle."""
    stored = read_document(Path(__file__).with_name("normal.yaml"))
    return {name: Band(np.array(band["mean"]), np.array(band["deviation"])) for name, band in stored.items()}


def likeness(own: Band, normal: Band) -> Likeness:
    """Of one mean curve. A flat one correlates with nothing."""
    values = np.interp(normal.percents, own.percents, own.mean)
    is_known = ~np.isnan(values)
    values, normal = values[is_known], Band(normal.mean[is_known], normal.deviation[is_known])
    x = values - values.mean()
    y = normal.mean - normal.mean.mean()
    variances = (x * x).sum() * (y * y).sum()
    r2 = (x * y).sum() ** 2 / variances if variances > 0 else 0.0
    error = np.sqrt(np.square(values - normal.mean).mean()) / normal.deviation.mean()
    return Likeness(float(r2), float(error))


def likeness_by_quantity(cycles: Mapping[str, Band]) -> dict[str, Likeness]:
    """Of one leg's curves, as far as normal ones are known."""
    return {
        name: likeness(band, normal_bands()[name]) for name, band in cycles.items() if name in normal_bands()
    }
