"""The points of a C3D file."""

import numpy as np

from maegeri.errors import InputError
from maegeri.formats.c3d.file import C3dFile
from maegeri.formats.markers.trial import Trial, check_size, in_metres, unit_named

# Gait programs store what they compute as further points, and list those in POINT:ANGLES and so on.
_COMPUTED = ("angle", "force", "moment", "power", "scalar", "reaction")


def read_c3d(content: bytes, unit: str | None) -> Trial:
    return points_of(C3dFile(content), unit)


def points_of(file: C3dFile, unit: str | None) -> Trial:
    """`unit` overrules the file's."""
    count = file.layout.points
    if not count:
        raise InputError("It holds no points, perhaps only analog data.")
    check_size(file.layout.frames, count)
    words = file.point_words()
    values = np.where(words[..., 3:] < 0, np.nan, words[..., :3])  # a negative residual marks a gap

    warnings = list(file.warnings)
    unit = unit or stated_unit(file)
    if not unit:
        warnings.append("It states no unit; millimetres are assumed.")
    labels = (file.names("POINT:LABELS") + [""] * count)[:count]
    labels = [label or f"point{place + 1}" for place, label in enumerate(labels)]
    times = (np.arange(file.layout.frames) + file.frames_before) / file.rate
    kinds = {name.casefold(): kind for kind in _COMPUTED for name in file.names(f"POINT:{kind.upper()}S")}
    computed = {label: kinds[label.casefold()] for label in labels if label.casefold() in kinds}
    return Trial(labels, times, in_metres(values, unit or "mm"), unit or "mm", warnings, computed=computed)


def stated_unit(file: C3dFile) -> str | None:
    """Of its lengths, as a key of `METRES`."""
    return unit_named("".join(file.names("POINT:UNITS")[:1]))
