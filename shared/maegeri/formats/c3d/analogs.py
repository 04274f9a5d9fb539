"""The analog channels of a C3D file, such as those of force plates and EMG."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError
from maegeri.formats.c3d.file import C3dFile

MAX_ANALOG_VALUES = 200_000_000  # samples times channels
_WORD = 65_536


@dataclass(frozen=True, eq=False, repr=False)
class Analogs:
    """`values` (samples, channels) are in the channels' `units`, and `times` (samples,) in seconds."""

    labels: list[str]
    units: list[str]
    times: NDArray[np.float64]
    values: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Analogs: {len(self.labels)} channels of {len(self.times):,} samples>"


def analogs_of(file: C3dFile) -> Analogs:
    """value = (word − offset) · scale · general scale."""
    count = _channel_count(file)
    if not count:
        return Analogs([], [], np.empty(0), np.empty((0, 0)))
    if file.layout.frames * file.analog_words_per_frame > MAX_ANALOG_VALUES:
        raise InputError(f"Its analog channels pass the limit of {MAX_ANALOG_VALUES:,} values.")
    is_unsigned = "UNSIGNED" in [word.upper() for word in file.names("ANALOG:FORMAT")]
    values = file.analog_words(is_unsigned).reshape(-1, count)

    offsets = _for_each(file, "ANALOG:OFFSET", count, 0.0)
    if not is_unsigned:
        offsets = np.where(offsets >= _WORD // 2, offsets - _WORD, offsets)
    [general_scale] = _for_each(file, "ANALOG:GEN_SCALE", 1, 1.0)
    with np.errstate(invalid="ignore"):
        values -= offsets
        values *= general_scale * _for_each(file, "ANALOG:SCALE", count, 1.0)

    per_frame = file.analog_words_per_frame // count
    times = (np.arange(len(values)) + file.frames_before * per_frame) / (file.rate * per_frame)
    labels = (file.names("ANALOG:LABELS") + [""] * count)[:count]
    labels = [label or f"channel{place + 1}" for place, label in enumerate(labels)]
    return Analogs(labels, (file.names("ANALOG:UNITS") + [""] * count)[:count], times, values)


def _channel_count(file: C3dFile) -> int:
    [count] = _for_each(file, "ANALOG:USED", 1, 0.0)
    if not count > 0 or not file.analog_words_per_frame:
        return 0
    if file.analog_words_per_frame % count:
        raise InputError(
            f"Its {count:g} analog channels do not fit the {file.analog_words_per_frame} values in a frame."
        )
    return int(count)


def _for_each(file: C3dFile, key: str, count: int, default: float) -> NDArray[np.float64]:
    """A parameter's first `count` numbers. Beyond 255 they go on under the same key with a 2."""
    return np.concatenate([file.numbers(key), file.numbers(f"{key}2"), np.full(count, default)])[:count]
