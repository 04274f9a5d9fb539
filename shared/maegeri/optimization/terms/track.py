"""Follow a recorded motion, its markers and its ground forces."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, InstanceOf, TypeAdapter, field_validator

from maegeri.compiler.functions import sqrt
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Array, Scalar
from maegeri.documents import Location, Names, Text, optional, reject, rejecting, require_known
from maegeri.errors import listed
from maegeri.formats.coordinates import coordinates_from
from maegeri.formats.excitations import table_of_columns
from maegeri.formats.ground_forces import force_channel, ground_forces_from
from maegeri.formats.markers.trial import Trial
from maegeri.formats.table import Table
from maegeri.mechanics.whole_body import floor_contacts, weight_of
from maegeri.model.model import Model
from maegeri.model.sides import SIDE_WORDS, SideWord, without_side
from maegeri.model.values import Bounded, Name, NonNegative
from maegeri.optimization.terms.recordings import markers_of, needed_rows, recorded_start
from maegeri.optimization.terms.term import DEGREES_PER_METRE, MISS_METRES, Achieved, Score, Setting, Term
from maegeri.simulation.movement import Movement

Columns = dict[str, list[Bounded]]
WithGaps = dict[str, list[Bounded | None]]
_DEGREES_PER_BODY_WEIGHT = 40  # a fortieth of the weight counts as much as a degree
_MISS_BODY_WEIGHTS = 0.15
_PLAUSIBLE_LOAD = (0.2, 10)  # body weights, between which the greatest vertical force should lie


class Tracked(NamedTuple):
    """One channel, and what the recording has for it."""

    channel: str
    group: Literal["coordinates", "markers", "forces"]
    name: str  # by which it is weighted: a coordinate, a marker, or a force's channel
    times: Array  # of the whole recording, on the movement's clock
    values: Array  # NaN in a gap

    def at(self, times: Array) -> tuple[Array, Array]:
        """Its values, and 1 or 0 for whether each was recorded."""
        present = ~np.isnan(self.values)
        if not present.any():
            return np.zeros(len(times)), np.zeros(len(times))
        is_recorded = np.interp(times, self.times, present.astype(float)) == 1
        return np.interp(times, self.times[present], self.values[present]), is_recorded.astype(float)


class Track(Term):
    """A term that follows recorded coordinates, markers or ground forces.

    Its value is √∫Σ weight·(simulated − recorded)² dt, in degrees. A centimetre counts as a degree, and so
    does a fortieth of the body's weight. With a `motion` alone and no `weights`, a whole metre does.
    """

    NAMES: ClassVar[Names] = {"motion": "table", "markers": "markers", "forces": "forces"}

    kind: Literal["track"] = "track"
    """`track` selects this term."""

    # Each of the three recordings is what was read from its file, until the term is `fitted`.
    motion: Columns | InstanceOf[Table] | None = None
    """The recorded coordinates: a `.mot`, `.sto` or `.csv` file, or its columns by name with `time`, in
    degrees and metres. At least one of `motion`, `markers` and `forces` is needed.
    """

    markers: WithGaps | InstanceOf[Trial] | None = None
    """The recorded markers: a `.c3d`, `.trc` or `.csv` file whose labels are matched to the model's markers,
    or its columns. Gaps are left out.
    """

    forces: Columns | InstanceOf[Table] | None = None
    """The recorded forces of the ground on the feet, in newtons and the model's axes: a table's file or its
    columns, with headings such as `ground_force_r_vy`.
    """

    coordinates: Annotated[list[Name], Field(min_length=1)] | None = None
    """The names of the coordinates of `motion` to follow. By default all that it has are followed."""

    start: Bounded = 0
    """The recordings' time at which the movement begins, in seconds."""

    weights: dict[Text, NonNegative] | None = None
    """Factors of the squared errors, by coordinate, marker or force, with or without its side; what is not
    listed has 1. The keys `coordinates`, `markers` and `forces` multiply those of a whole group.
    """

    up: Literal["x", "y", "z", "-x", "-y", "-z"] = optional("y")
    """The axis that points up in the recording of the `markers`."""

    feet: dict[SideWord, Text] = optional({})
    """How each foot's headings in `forces` start, if they name no side, as in `{right: ground_force, left:
    1_ground_force}`.
    """

    start_as_recorded: bool = optional(False)
    """If true, the movement begins with the pose and the speeds that `motion` has at `start`. The job's own
    `initial` overrules any of them.
    """

    recorded_start: dict[Text, Bounded] = Field(default={}, exclude=True)
    """The starting values that `start_as_recorded` gives. Maegeri works them out whenever it reads the job,
    so leave this out.
    """

    warnings: list[str] = optional([])
    """What was doubtful in the recordings' files. Maegeri fills this in when it reads them, so leave it out.
    """

    @field_validator("motion", "forces", mode="before", json_schema_input_type=str | Columns | None)
    @classmethod
    def _one_reading(cls, table: Any) -> Any:
        """Spares the user an error from each member of the union."""
        return table if isinstance(table, Table | None) else TypeAdapter(Columns).validate_python(table)

    @field_validator("markers", mode="before", json_schema_input_type=str | WithGaps | None)
    @classmethod
    def _one_reading_of_markers(cls, trial: Any) -> Any:
        return trial if isinstance(trial, Trial | None) else TypeAdapter(WithGaps).validate_python(trial)

    def fitted(self, setting: Setting) -> Self:
        super().fitted(setting)
        if self.motion is None and (
            self.coordinates or self.start_as_recorded or (self.markers, self.forces) == (None, None)
        ):
            reject((*setting.location, "motion"), "This is required.")
        span = [self.start + time for time in self.window or (0, setting.duration)]
        term = self
        for key, fit in (
            ("motion", Track._with_motion),
            ("markers", Track._with_markers),
            ("forces", Track._with_forces),
        ):
            if getattr(self, key) is not None:
                term = fit(term, setting.model, (*setting.location, key), *span)
        term._check_weights(setting.location)
        return term

    def _with_motion(self, model: Model, where: Location, first: float, last: float) -> Self:
        for index, name in enumerate(self.coordinates or ()):
            require_known((*where[:-1], "coordinates", index), "coordinate", name, model.coordinate_names)
        columns, warnings = self.motion, self.warnings
        if isinstance(columns, Table):
            with rejecting(where):
                columns, warnings = coordinates_from(columns, model)
        assert columns is not None
        for name in columns:
            require_known((*where, name), "coordinate", name, ["time", *model.coordinate_names])
        recorded = sorted(columns.keys() - {"time"})
        for name in self.coordinates or ():
            require_known(where, "recorded coordinate", name, recorded)
        with rejecting(where):
            if self.start_as_recorded:  # which needs every coordinate, and rows beside the start for speeds
                needed = needed_rows(columns, self.start, last, margin=2)
                start = recorded_start(needed, self.start, model)
            else:
                tracked = {name: columns.get(name, []) for name in ("time", *(self.coordinates or recorded))}
                needed = needed_rows(tracked, first, last)
                start = {}
        return self.model_copy(update={"motion": needed, "recorded_start": start, "warnings": warnings})

    def _with_markers(self, model: Model, where: Location, first: float, last: float) -> Self:
        assert self.markers is not None
        with rejecting(where):
            columns, warnings = markers_of(self.markers, model, self.up)
            needed = needed_rows(columns, first, last)
        return self.model_copy(
            update={"markers": needed, "up": "y", "warnings": self._warnings_with(warnings)}
        )

    def _with_forces(self, model: Model, where: Location, first: float, last: float) -> Self:
        assert self.forces is not None
        with rejecting(where):
            table = self.forces if isinstance(self.forces, Table) else table_of_columns(self.forces, "forces")
            needed = needed_rows(ground_forces_from(table, self.feet), first, last)
        warnings = list(table.warnings)
        for side, word in SIDE_WORDS.items():
            if any(force_channel(side, axis) in needed for axis in "xyz") and not floor_contacts(model, side):
                reject(where, f"The model has no contact between its {word} foot and the floor.")
        vertical = [value for name, values in needed.items() if name.endswith("/y") for value in values]
        if (
            vertical
            and not _PLAUSIBLE_LOAD[0] < (load := max(vertical) / weight_of(model)) < _PLAUSIBLE_LOAD[1]
        ):
            warnings.append(
                f"The greatest vertical force in the recording is {load:.3g} body weights. Forces should "
                "be those on the subject, in newtons, with y up."
            )
        return self.model_copy(
            update={"forces": needed, "feet": {}, "warnings": self._warnings_with(warnings)}
        )

    def _warnings_with(self, more: list[str]) -> list[str]:
        return list(dict.fromkeys([*self.warnings, *more]))

    def _check_weights(self, location: Location) -> None:
        names = [name for own in self.tracked() for name in (own.group, without_side(own.name), own.name)]
        for name in self.weights or ():
            require_known((*location, "weights", name), "name of what is tracked", name, dict.fromkeys(names))
        if not any(map(self._weight, self.tracked())):
            reject((*location, "weights"), "Every weight is 0, so nothing is tracked.")

    def input_warnings(self, model: Model) -> list[str]:
        angles = model.angles()
        distances = [name for name in self.curves if name not in angles]
        if self._is_weighted or len(distances) in (0, len(self.curves)):
            return self.warnings
        mixed = (
            f"`track` adds degrees to metres, so 10 cm in {listed(distances)} count as only 0.1°. With "
            "`weights: {}`, a centimetre counts as a degree."
        )
        return [*self.warnings, mixed]

    @property
    def initial(self) -> dict[str, float]:
        return self.recorded_start

    @property
    def curves(self) -> dict[str, tuple[Array, Array]]:
        """Each tracked coordinate's times, on the movement's clock, and values."""
        return {own.name: (own.times, own.values) for own in self.tracked() if own.group == "coordinates"}

    def tracked(self) -> Iterator[Tracked]:
        for name, times, values in self._columns(self.motion):
            if name in (self.coordinates or [name]):
                yield Tracked(name, "coordinates", name, times, values)
        for name, times, values in self._columns(self.markers):
            yield Tracked(f"marker/{name}", "markers", name.rpartition("/")[0], times, values)
        for name, times, values in self._columns(self.forces):
            yield Tracked(name, "forces", name, times, values)

    def _columns(self, recording: Any) -> Iterator[tuple[str, Array, Array]]:
        if isinstance(recording, Table | Trial):
            raise TypeError("The term has not been fitted to a job yet.")
        for name in sorted(recording.keys() - {"time"}) if recording else ():
            yield name, np.array(recording["time"]) - self.start, np.array(recording[name], float)

    @property
    def _is_weighted(self) -> bool:
        return (self.weights, self.markers, self.forces) != (None, None, None)

    def _weight(self, own: Tracked) -> float:
        """That of its group, times that of its name with its side or else without."""
        weights = self.weights or {}
        return weights.get(own.group, 1) * weights.get(own.name, weights.get(without_side(own.name), 1))

    def trace(self, movement: Movement) -> Score:
        return self._weighted(movement) if self._is_weighted else self._unweighted(movement)

    def _unweighted(self, movement: Movement) -> Score:
        errors = [
            movement.channel(name) - np.interp(movement.grid.times, *curve)
            for name, curve in self.curves.items()
        ]
        squared: Scalar = self.integral(movement, sum(error * error for error in errors))
        start, end = self.span(movement)
        return Score(
            sqrt(squared), {"rms_error": sqrt(squared * parameter(1 / (len(errors) * (end - start))))}
        )

    def _weighted(self, movement: Movement) -> Score:
        seconds = movement.grid.integral_weights(*self.span(movement))
        total: Scalar = 0.0
        total_seconds = 0.0
        squares: dict[str, Scalar] = defaultdict(float)  # by measure, in its own unit
        durations: dict[str, float] = defaultdict(float)
        for own in filter(self._weight, self.tracked()):
            recorded, is_recorded = own.at(movement.grid.times)
            error = movement.channel(own.channel) - recorded
            if own.group == "forces":
                error = error / weight_of(movement.model)
            square = is_recorded * error * error
            measures, in_degrees = _measures_of(own, movement.model)
            total = total + parameter(self._weight(own) * in_degrees**2) * square
            duration = float(np.sum(seconds * is_recorded))
            total_seconds += self._weight(own) * duration
            for measure in measures:
                squares[measure] = squares[measure] + square
                # A marker's error is a distance, which its three axes make up together.
                durations[measure] += duration / 3 if own.group == "markers" else duration

        def rms(integral: Scalar, duration: float) -> Scalar:
            return sqrt(integral * parameter(1 / duration if duration else np.nan))

        squared = self.integral(movement, total)
        errors = {name: rms(self.integral(movement, squares[name]), durations[name]) for name in squares}
        return Score(sqrt(squared), {"rms_error": rms(squared, total_seconds)} | errors)

    def shortfall(self, achieved: Achieved) -> str | None:
        rows, off = self.rows_inside(achieved.motion), []
        for name, curve in self.curves.items():
            errors = (achieved.motion[name] - np.interp(achieved.motion["time"], *curve))[rows]
            is_asked = any(own.name == name and self._weight(own) for own in self.tracked())
            if is_asked and (error := achieved.noticeable(name, float(np.sqrt(np.mean(errors**2))))):
                off.append(f"{error} in {name}")
        if (metres := achieved.measures.get("marker_error", 0)) > MISS_METRES:
            off.append(f"{100 * metres:.1f} cm in the markers")
        if (load := achieved.measures.get("vertical_force_error", 0)) > _MISS_BODY_WEIGHTS:
            off.append(f"{load:.2f} body weights in the vertical force")
        return f"its RMS error against the recording is {listed(off)}" if off else None


def _measures_of(own: Tracked, model: Model) -> tuple[list[str], float]:
    """The measures that its error goes into, and the degrees that one of their units counts as."""
    if own.group == "forces":
        return [
            "force_error",
            *["vertical_force_error"] * own.channel.endswith("/y"),
        ], _DEGREES_PER_BODY_WEIGHT
    if own.group == "markers":
        return ["marker_error"], DEGREES_PER_METRE
    return (["angle_error"], 1) if own.name in model.angles() else (["distance_error"], DEGREES_PER_METRE)
