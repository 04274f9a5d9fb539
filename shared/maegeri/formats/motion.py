"""A movement as named channels, and the files that it is saved as."""

import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.errors import InputError, unknown
from maegeri.formats.saving import save_together
from maegeri.model.model import Model

Channel = NDArray[np.float64]


class Motion(Mapping[str, Channel]):
    """The columns of a motion file by name, each of shape (rows,): `motion["hip"]`, `motion["time"]`.

    `outcome` is `completed`, `diverged` if the simulation broke down, or `fell`; the rows then end there.
    """

    def __init__(
        self,
        channels: Mapping[str, ArrayLike],
        coordinates: Sequence[str],
        outcome: str,
        radians_in_mot: Sequence[str] = (),
    ) -> None:
        self._channels = {name: np.asarray(values, float) for name, values in channels.items()}
        self.coordinates = list(coordinates)
        self.outcome = outcome
        self.radians_in_mot = list(radians_in_mot)

    @staticmethod
    def of(model: Model, channels: Mapping[str, ArrayLike], outcome: str = "completed") -> "Motion":
        coupled = [coordinate.name for coordinate in model.coordinates if coordinate.radians_in_mot]
        return Motion(channels, model.coordinate_names, outcome, coupled)

    def __getitem__(self, name: str) -> Channel:
        if name not in self._channels:
            raise KeyError(unknown("channel", name, self._channels))
        return self._channels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._channels)

    def __len__(self) -> int:
        return len(self._channels)

    def __repr__(self) -> str:
        return f"<Motion: {len(self)} channels, {self['time'][-1]:g} s, {self.outcome}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes every channel to a `.csv` or `.sto` file, or the coordinates to a `.mot` file."""
        save_together({Path(path): writer_for(Path(path))(self)})


@dataclass(frozen=True)
class MotionDocument:
    """`channels` are the columns of a motion file. `outcome` is `completed`, or `diverged` where they end."""

    channels: dict[str, list[float | None]]
    coordinates: list[str]
    outcome: str
    radians_in_mot: list[str]  # angles that OpenSim's files hold in radians


def json_document(motion: Motion) -> dict[str, Any]:
    """A `MotionDocument` as plain data. Those are `Motion`'s own arguments."""
    channels = {name: values.tolist() for name, values in motion.items()}
    return {"channels": channels} | facts_of(motion)


def facts_of(motion: Motion) -> dict[str, Any]:
    """Its arguments other than the channels."""
    return {key: getattr(motion, key) for key in ("coordinates", "outcome", "radians_in_mot")}


def csv_text(motion: Motion) -> str:
    return _table(motion, list(motion), ",")


def mot_text(motion: Motion) -> str:
    return _opensim_table(
        "Coordinates", motion, ["time", *motion.coordinates] if motion.coordinates else list(motion)
    )


def sto_text(motion: Motion) -> str:
    return _opensim_table("Motion", motion, list(motion))


_WRITERS = {".csv": csv_text, ".mot": mot_text, ".sto": sto_text}


def writer_for(path: Path) -> Callable[[Motion], str]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, _WRITERS)}")
    return _WRITERS[path.suffix.lower()]


def _opensim_table(title: str, motion: Motion, names: list[str]) -> str:
    header = (
        f"{title}\nversion=1\nnRows={len(motion['time'])}\nnColumns={len(names)}\ninDegrees=yes\nendheader\n"
    )
    in_radians = {f"{name}{suffix}" for name in motion.radians_in_mot for suffix in ("", "/speed")}
    columns = {name: np.radians(motion[name]) if name in in_radians else motion[name] for name in names}
    return header + _table(columns, names, "\t")


def _table(motion: Mapping[str, Channel], names: list[str], separator: str) -> str:
    text = io.StringIO()
    rows = np.column_stack([motion[name] for name in names]) + 0.0  # the sum turns −0 into 0
    np.savetxt(text, rows, fmt="%.10g", delimiter=separator, header=separator.join(names), comments="")
    return text.getvalue()
