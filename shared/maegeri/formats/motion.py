"""A movement as named channels, and the files that it is saved as."""

import html
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.errors import InputError, unknown
from maegeri.formats.number_text import rows_text
from maegeri.formats.plotting import plotly_figure
from maegeri.formats.saving import save_together
from maegeri.formats.spreadsheets import data_frame
from maegeri.model.model import Model

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Channel = NDArray[np.float64]
_MOST_PLOTTED = 10  # channels, of a motion without coordinates


class Motion(dict[str, Channel]):
    """The columns of a motion file by name, each of shape (rows,): `motion["hip"]`, `motion["time"]`.

    `outcome` is `completed`, `diverged` if the simulation broke down, or `fell`; the rows then end there.
    It is a dict, since that is the only mapping that `pandas.DataFrame` takes for columns.
    """

    def __init__(
        self,
        channels: Mapping[str, ArrayLike],
        coordinates: Sequence[str] = (),
        outcome: str = "completed",
        radians_in_mot: Sequence[str] = (),
    ) -> None:
        super().__init__({name: np.asarray(values, float) for name, values in dict(channels).items()})
        self.coordinates = list(coordinates)
        self.outcome = outcome
        self.radians_in_mot = list(radians_in_mot)
        self.model: Model | None = None  # that moves so, if it is known

    @staticmethod
    def of(model: Model, channels: Mapping[str, ArrayLike], outcome: str = "completed") -> "Motion":
        coupled = [coordinate.name for coordinate in model.coordinates if coordinate.radians_in_mot]
        motion = Motion(channels, model.coordinate_names, outcome, coupled)
        motion.model = model
        return motion

    def __missing__(self, name: str) -> Channel:
        raise KeyError(unknown("channel", name, self))

    def __repr__(self) -> str:
        return f"<Motion: {len(self)} channels, {self['time'][-1]:g} s, {self.outcome}>"

    def to_pandas(self) -> "pd.DataFrame":
        """With a column for each channel."""
        return data_frame(self)

    def plot(self, *channels: str) -> "go.Figure":
        """The `channels` against time. By default they are the joint angles."""
        angles = self.model.angles() if self.model else set()
        usual = [name for name in self.coordinates if name in angles] or self.coordinates
        names = channels or usual or list(self)[1:_MOST_PLOTTED]
        curves = [
            {"type": "scatter", "name": html.escape(name), "x": self["time"], "y": self[name]}
            for name in names
        ]
        unit = "degrees" if angles.issuperset(names) else ""
        layout = {"xaxis": {"title": "time (s)"}, "yaxis": {"title": unit}, "showlegend": True}
        return plotly_figure({"title": "", "data": curves, "layout": layout})

    def play(self) -> Any:
        """The moving body, for a notebook to show."""
        # Pictures are built on motions, so they are found only when one is needed.
        return import_module("maegeri.report.player").player_of(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes every channel to a `.csv` or `.sto` file, or the coordinates to a `.mot` file."""
        save_together({Path(path): writer_for(Path(path))(self)})


@dataclass(frozen=True)
class MotionDocument:
    """A movement as a table: the columns of a motion file, with what is needed to write one."""

    channels: dict[str, list[float | None]]
    """The columns by name, such as `time`, `knee` or `vasti/activation`, in seconds, degrees, metres and
    newtons. An unknown value is null.
    """

    coordinates: list[str]
    """The names of the channels that are the model's coordinates."""

    outcome: str
    """How the movement ended: `completed`, or `fell` or `diverged`, in which case the rows end there."""

    radians_in_mot: list[str]
    """The angles that OpenSim's `.mot` and `.sto` files hold in radians. Here they are in degrees like the
    rest.
    """


def columns_held(source: Any) -> Any:
    """The motion of a result or a fit, or the columns of a data frame. Anything else is returned as it is."""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        frame = source.reset_index() if source.index.name == "time" else source
        return frame.to_dict("list")
    return getattr(source, "motion", source)


def json_document(motion: Motion) -> dict[str, Any]:
    """A `MotionDocument` as plain data. Those are `Motion`'s own arguments."""
    channels = {name: values.tolist() for name, values in motion.items()}
    return {"channels": channels} | facts_of(motion)


def facts_of(motion: Motion) -> dict[str, Any]:
    """Its arguments other than the channels."""
    return {key: getattr(motion, key) for key in ("coordinates", "outcome", "radians_in_mot")}


def csv_text(motion: Motion) -> str:
    """A value that is unknown leaves its cell blank."""
    rows = _rows(motion, ",")
    if any(np.isnan(values).any() for values in motion.values()):  # far quicker than searching the text
        rows = rows.replace("nan", "")
    return f"{','.join(motion)}\n{rows}"


def mot_text(motion: Motion) -> str:
    names = ["time", *motion.coordinates] if motion.coordinates else list(motion)
    return opensim_table("Coordinates", _in_opensims_units(motion, names))


def sto_text(motion: Motion) -> str:
    return opensim_table("Motion", _in_opensims_units(motion, list(motion)))


_WRITERS = {".csv": csv_text, ".mot": mot_text, ".sto": sto_text}


def writer_for(path: Path) -> Callable[[Motion], str]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, _WRITERS)}")
    return _WRITERS[path.suffix.lower()]


def opensim_table(title: str, columns: Mapping[str, Channel]) -> str:
    sizes = f"nRows={len(columns['time'])}\nnColumns={len(columns)}"
    heading = "\t".join(columns)
    rows = _rows(columns, "\t")
    return f"{title}\nversion=1\n{sizes}\ninDegrees=yes\nendheader\n{heading}\n{rows}"


def _in_opensims_units(motion: Motion, names: list[str]) -> dict[str, Channel]:
    in_radians = {f"{name}{suffix}" for name in motion.radians_in_mot for suffix in ("", "/speed")}
    return {name: np.radians(motion[name]) if name in in_radians else motion[name] for name in names}


def _rows(columns: Mapping[str, Channel], separator: str) -> str:
    values = np.array(list(columns.values()), float)
    values += 0.0  # which turns −0 into 0
    return rows_text(values.T, separator)
