"""A recording of markers, whatever file it came from."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError, quoted

MAX_SAMPLES = 20_000_000  # frames times markers
METRES = {"mm": 1e-3, "cm": 1e-2, "dm": 0.1, "m": 1.0, "in": 0.0254}
_HUGE = 1e12  # in any unit, a coordinate this large stands for a gap
_SPELLINGS = {"millimet": "mm", "centimet": "cm", "decimet": "dm", "met": "m", "inch": "in"}


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """`positions` (frames, markers, 3) are in metres and the file's own axes, and NaN where missing.

    `unit` is the one that the file was read in, and `warnings` say what was odd about it.
    """

    labels: list[str]
    times: NDArray[np.float64]
    positions: NDArray[np.float64]
    unit: str = "m"
    warnings: list[str] = field(default_factory=list)
    name: str = "trial"
    computed: dict[str, str] = field(default_factory=dict)  # the kind of each point that is no marker

    def __post_init__(self) -> None:
        """A user may make one of their own lists and arrays."""
        try:
            times, positions = np.asarray(self.times, float), np.asarray(self.positions, float)
        except (TypeError, ValueError):
            raise InputError("A trial's times and positions should be arrays of numbers.") from None
        if times.ndim != 1 or positions.shape != (len(times), len(self.labels), 3):
            raise InputError(
                f"With {times.size} times and {len(self.labels)} labels, a trial's positions should be "
                f"of shape ({times.size}, {len(self.labels)}, 3), not {positions.shape}."
            )
        vars(self).update(labels=list(self.labels), times=times, positions=positions)

    def __repr__(self) -> str:
        frames = f"{len(self.times):,} frames at {self.rate:.4g} Hz"
        return f"<Trial {self.name!r}: {len(self.labels)} points, {frames}>"

    @property
    def kinds(self) -> list[str]:
        """For each label: `marker`, or else `angle`, `force`, `moment`, `power`, `scalar` or `reaction`."""
        return [self.computed.get(label, "marker") for label in self.labels]

    def markers_only(self) -> "Trial":
        if not self.computed:
            return self
        places = [place for place, label in enumerate(self.labels) if label not in self.computed]
        if not places:
            raise InputError(f"{self.name} holds no markers, only angles, forces and the like.")
        labels = [self.labels[place] for place in places]
        return replace(self, labels=labels, positions=self.positions[:, places], computed={})

    @property
    def rate(self) -> float:
        """Frames per second."""
        return (len(self.times) - 1) / float(self.times[-1] - self.times[0]) if len(self.times) > 1 else 1.0


def unit_named(text: str) -> str | None:
    """The key in `METRES`, or None if the text is empty."""
    word = text.strip().lower()
    unit = next((short for start, short in _SPELLINGS.items() if word.startswith(start)), word)
    if unit and unit not in METRES:
        raise InputError(f"Its unit {quoted(text)} is not a length. Give `units`: {', '.join(METRES)}.")
    return unit or None


def check_size(frames: int, markers: int) -> None:
    if not frames or not markers:
        raise InputError(f"It holds no marker data: {frames} frames of {markers} markers.")
    if frames * markers > MAX_SAMPLES:
        raise InputError(
            f"{frames:,} frames of {markers:,} markers pass the limit of {MAX_SAMPLES:,} samples."
        )


def in_metres(values: NDArray[np.float64], unit: str) -> NDArray[np.float64]:
    """Changes (frames, markers, 3) in place. Programs write a gap as NaN, as zeros or as a huge number."""
    x, y, z = np.abs(values).transpose(2, 0, 1)
    size = np.maximum(np.maximum(x, y), z)  # NaN if any is
    values[~((size > 0) & (size < _HUGE))] = np.nan
    if np.isnan(values).all():
        raise InputError("Every marker is missing in every frame.")
    values *= METRES[unit]
    return values
