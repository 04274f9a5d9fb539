"""Follow a recorded motion."""

import itertools
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, InstanceOf, TypeAdapter, field_validator

from maegeri.compiler.functions import sqrt
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.documents import Location, Names, optional, reject, rejecting, require_known
from maegeri.errors import listed
from maegeri.formats.coordinates import coordinates_from
from maegeri.formats.table import Table
from maegeri.model.values import Bounded, Name
from maegeri.optimization.terms.term import Achieved, Score, Setting, Term
from maegeri.simulation.movement import Movement

MAX_TRACKED_VALUES = 90_000  # so that the job, with these copied in, still fits in a document
Columns = dict[str, list[Bounded]]


class Track(Term):
    """√∫Σ(coordinate − recorded)² dt, with angles in degrees.

    `motion` is a file, or its columns: `time` and coordinates. Its time `start` is the movement's zero.
    """

    NAMES: ClassVar[Names] = {"motion": "table"}

    kind: Literal["track"] = "track"
    motion: Columns | InstanceOf[Table]  # a file's table, until the term is `fitted`
    coordinates: Annotated[list[Name], Field(min_length=1)] | None = None
    start: Bounded = 0
    warnings: list[str] = optional([])  # of the file, from when it was read

    @field_validator("motion", mode="before", json_schema_input_type=str | Columns)
    @classmethod
    def _one_reading(cls, motion: Any) -> Any:
        """Spares the user an error from each member of the union."""
        return motion if isinstance(motion, Table) else TypeAdapter(Columns).validate_python(motion)

    def fitted(self, setting: Setting) -> Self:
        super().fitted(setting)
        where = (*setting.location, "motion")
        for index, name in enumerate(self.coordinates or ()):
            require_known(
                (*setting.location, "coordinates", index), "coordinate", name, setting.model.coordinate_names
            )
        if isinstance(self.motion, Table):
            with rejecting(where):
                columns, warnings = coordinates_from(self.motion, setting.model)
        else:
            columns, warnings = self.motion, self.warnings
            for name in columns:
                require_known((*where, name), "coordinate", name, ["time", *setting.model.coordinate_names])
        needed = self._needed_part(columns, setting.duration, where)
        return self.model_copy(update={"motion": needed, "warnings": warnings})

    def input_warnings(self) -> list[str]:
        return self.warnings

    def _needed_part(self, columns: Columns, duration: float, where: Location) -> Columns:
        times, recorded = columns.get("time", []), sorted(columns.keys() - {"time"})
        if not recorded or any(len(column) != len(times) for column in columns.values()):
            reject(where, "Give `time`, and as many values for one or more of the model's coordinates.")
        if any(later <= earlier for earlier, later in itertools.pairwise(times)):
            reject(where, "The times should increase.")
        for name in self.coordinates or ():
            require_known(where, "recorded coordinate", name, recorded)
        first, last = (self.start + time for time in self.window or (0, duration))
        if not times or times[0] > first + 1e-6 or times[-1] < last - 1e-6:
            covered = f"covers {times[0]:g} to {times[-1]:g} s" if times else "is empty"
            reject(where, f"It {covered}, but {first:g} to {last:g} s is needed. Set `start` or a `window`.")
        rows = slice(
            max(0, int(np.searchsorted(times, first, "right")) - 1), int(np.searchsorted(times, last)) + 1
        )
        needed = {name: columns[name][rows] for name in ("time", *(self.coordinates or recorded))}
        if sum(map(len, needed.values())) > MAX_TRACKED_VALUES:
            reject(where, f"At most {MAX_TRACKED_VALUES:,} values can be tracked. Save it with fewer rows.")
        return needed

    @property
    def curves(self) -> dict[str, tuple[list[float], list[float]]]:
        """Each tracked coordinate's times, on the movement's clock, and values."""
        if isinstance(self.motion, Table):
            raise TypeError("The term has not been fitted to a job yet.")
        times = [time - self.start for time in self.motion["time"]]
        return {name: (times, self.motion[name]) for name in sorted(self.motion.keys() - {"time"})}

    def trace(self, movement: Movement) -> Score:
        errors = [
            movement.channel(name) - np.interp(movement.grid.times, *curve)
            for name, curve in self.curves.items()
        ]
        squared: Scalar = self.integral(movement, sum(error * error for error in errors))
        start, end = self.span(movement)
        return Score(
            sqrt(squared), {"rms_error": sqrt(squared * parameter(1 / (len(errors) * (end - start))))}
        )

    def shortfall(self, achieved: Achieved) -> str | None:
        rows, off = self.rows_inside(achieved.motion), []
        for name, curve in self.curves.items():
            errors = (achieved.motion[name] - np.interp(achieved.motion["time"], *curve))[rows]
            if error := achieved.noticeable(name, float(np.sqrt(np.mean(errors**2)))):
                off.append(f"{error} in {name}")
        return f"its RMS error against the recording is {listed(off)}" if off else None
