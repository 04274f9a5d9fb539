"""How a genome describes the muscles' excitations."""

import math
from abc import abstractmethod
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, TypeAdapter, field_validator

from maegeri.documents import Count, Document, Location, Number, reject, require_known
from maegeri.errors import listed, unknown
from maegeri.mechanics.muscles.motor_units import FULL_RECRUITMENT
from maegeri.model.model import Model
from maegeri.model.parts import Accuracy
from maegeri.model.values import Name
from maegeri.simulation.waveforms import Held, Interpolated, Spline, Triangles, Waveform

# A unit is recruited part of the way up a triangle, so a pulse needs many steps. With multiples of
# ten, a one-unit muscle's threshold of 0.8 falls on an edge.
_TRIANGLE_PIECES: dict[Accuracy, int] = {"fast": 20, "standard": 40, "fine": 160}


def _low_to_high(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"Bounds are [low, high], not {list(bounds)}.")
    return bounds


def _within(bounds: tuple[float, float], least: float, most: float) -> tuple[float, float]:
    return min(max(bounds[0], least), most), min(max(bounds[1], least), most)


Bounds = Annotated[tuple[Number, Number], AfterValidator(_low_to_high)]
Levels = Annotated[Count, Field(ge=2, le=256)]
Muscles = Annotated[list[Name], Field(min_length=1)]


class Encoding(Document):
    """Signals in time that a genome describes.

    A genome lists each signal's genes in time order, signal after signal in the model's order of muscles.
    Actuators follow the muscles, and are named like them.
    """

    kind: str
    muscles: Muscles | None = None
    """The muscles and actuators that get a signal of their own; by default all do. Those that are neither
    here nor in a group rest.
    """

    groups: list[Muscles] = Field(default=[])
    """Lists of muscles that share one signal, which stands in the place of their first in the model."""

    bounds: Bounds | dict[Name, Bounds] = (0, 1)
    """The [low, high] excitations that a signal's 0 and 1 stand for, for all muscles or by name. Only bounds
    by name apply to an actuator, which otherwise runs over its range but no further than ±1.
    """

    @field_validator("bounds", mode="before")
    @classmethod
    def _one_reading(cls, bounds: Any) -> Any:
        """Spares the user an error from each member of the union."""
        return TypeAdapter(dict[Name, Bounds] if isinstance(bounds, dict) else Bounds).validate_python(bounds)

    @property
    def gene_levels(self) -> int | None:
        """How many whole values a gene can take, or None if it is a real number from 0 to 1."""
        return None

    @abstractmethod
    def genes_per_signal(self, duration: float) -> int: ...

    @abstractmethod
    def waveform(self, duration: float, accuracy: Accuracy) -> Waveform: ...

    def genome_size(self, model: Model, duration: float) -> int:
        return len(set(self.signal_of_muscles(model).values())) * self.genes_per_signal(duration)

    def is_graded(self, model: Model, muscle: str) -> bool:
        """Whether the muscle's excitation can rest at values between off and fully recruited."""
        return self.gene_levels != 2 or any(
            0 < bound < FULL_RECRUITMENT for bound in self.bounds_of(model)[muscle]
        )

    def check(self, model: Model, location: Location) -> None:
        named: list[tuple[Location, str]] = [
            (("muscles", i), name) for i, name in enumerate(self.muscles or ())
        ]
        grouped = [
            (("groups", g, i), name) for g, group in enumerate(self.groups) for i, name in enumerate(group)
        ]
        for where, name in named + grouped:
            require_known((*location, *where), "muscle", name, model.inputs)
        seen: set[str] = set()
        for where, name in grouped:
            if name in seen:
                reject((*location, *where), f"'{name}' is in a group already.")
            seen.add(name)
        for name in self.bounds if isinstance(self.bounds, dict) else ():
            require_known((*location, "bounds", name), "driven muscle", name, self.signal_of_muscles(model))
        for (name, (low, high)), (least, most) in zip(
            self._asked_bounds(model).items(), model.inputs.values(), strict=True
        ):
            if low < least or high > most:
                at = (*location, "bounds", name) if isinstance(self.bounds, dict) else (*location, "bounds")
                reject(at, f"Bounds are [low, high] within {least:g} to {most:g}, not {[low, high]}.")

    def signal_of_muscles(self, model: Model) -> dict[str, int]:
        """The index of each driven muscle's signal, in the model's order."""
        leaders = {name: name for name in self.muscles or model.inputs}
        leaders |= {name: group[0] for group in self.groups for name in group}
        indices: dict[str, int] = {}
        return {
            name: indices.setdefault(leaders[name], len(indices)) for name in model.inputs if name in leaders
        }

    def bounds_of(self, model: Model) -> dict[str, tuple[float, float]]:
        """For each input. One that is not given bounds runs over its range, but no further than ±1."""
        ranges = model.control_ranges
        return {name: _within(bounds, *ranges[name]) for name, bounds in self._asked_bounds(model).items()}

    def input_warnings(self, model: Model) -> list[str]:
        """Of bounds that were given, and that a muscle's `control_range` narrows."""
        asked = self._asked_bounds(model)
        if self.bounds == (0, 1):  # the default, which asks for nothing
            return []
        given = self.bounds if isinstance(self.bounds, dict) else asked
        if narrowed := [
            name for name, used in self.bounds_of(model).items() if name in given and used != asked[name]
        ]:
            return [f"The bounds of {listed(narrowed)} are narrowed to their `control_range` in the model."]
        return []

    def _asked_bounds(self, model: Model) -> dict[str, tuple[float, float]]:
        usual = {
            name: (min(max(low, -1), high), max(min(high, 1), low))
            for name, (low, high) in model.inputs.items()
        }
        return usual | (
            self.bounds if isinstance(self.bounds, dict) else dict.fromkeys(model.muscle_names, self.bounds)
        )


class Pulses(Encoding):
    """Excitations as a train of pulses, with one gene for each muscle and slot of time."""

    kind: Literal["pulses"] = "pulses"
    """`pulses` selects this encoding. It may be left out of a job's `encoding`."""

    frequency: Annotated[Number, Field(ge=1e-3, le=10_000)]
    """The number of slots per second. The last slot is cut short if the duration is not a whole number of
    them.
    """

    levels: Levels | Literal["real"] = 2
    """How many values a gene can take: a whole gene k stands for k/(`levels` − 1), so 2 is off or on. With
    `real`, a gene is any number from 0 to 1.
    """

    shape: Literal["constant", "triangular"] = "constant"
    """A `constant` pulse holds the gene's value through its slot. A `triangular` one rises from zero to that
    value in the middle of the slot, and falls back.
    """

    @field_validator("levels", mode="before")
    @classmethod
    def _number_or_real(cls, levels: Any) -> Any:
        if isinstance(levels, str) and levels != "real" and not levels.isdigit():
            raise ValueError(unknown("levels", levels, ["real", "a number from 2 to 256"]))
        return levels if levels in (2, "real") else TypeAdapter(Levels).validate_python(levels)

    @property
    def gene_levels(self) -> int | None:
        return None if self.levels == "real" else self.levels

    def genes_per_signal(self, duration: float) -> int:
        """The last slot is cut short if the duration is not a whole number of them."""
        return max(1, math.ceil(duration * self.frequency - 1e-6))

    def waveform(self, duration: float, accuracy: Accuracy) -> Waveform:
        starts = np.arange(self.genes_per_signal(duration)) / self.frequency
        if self.shape == "triangular":
            return Triangles(starts, 1 / self.frequency, _TRIANGLE_PIECES[accuracy])
        return Held(starts)


class ControlPoints(Encoding):
    """Excitations as curves, whose genes are real control points at evenly spaced times."""

    kind: Literal["linear", "spline"]
    """`linear` joins the points by straight lines. `spline` takes their cubic B-spline, which is smooth and
    stays within their range.
    """

    points: Annotated[Count, Field(ge=2, le=10_000)]
    """The number of control points of each signal, from the start of the movement to its end."""

    def genes_per_signal(self, duration: float) -> int:
        return self.points

    def waveform(self, duration: float, accuracy: Accuracy) -> Waveform:
        times = np.linspace(0, duration, self.points)
        return Interpolated(times) if self.kind == "linear" else Spline(times)


class Decoder:
    """Turns genomes (n, genes) into the waveform's tables (n, rows, muscles)."""

    def __init__(self, encoding: Encoding, model: Model) -> None:
        signals, names, bounds = encoding.signal_of_muscles(model), model.inputs, encoding.bounds_of(model)
        self._count = max(signals.values()) + 1
        self._signals = [signals.get(name, 0) for name in names]
        self._low, high = np.array([bounds[name] if name in signals else (0, 0) for name in names]).T
        self._span, self._top = high - self._low, (encoding.gene_levels or 2) - 1
        self._is_identity = self._count == len(names) and self._top == 1 and set(bounds.values()) == {(0, 1)}

    def __call__(self, genomes: NDArray[Any]) -> NDArray[Any]:
        tables = genomes.reshape(len(genomes), self._count, genomes.shape[1] // self._count).transpose(
            0, 2, 1
        )
        return (
            tables if self._is_identity else self._low + self._span * (tables[..., self._signals] / self._top)
        )
