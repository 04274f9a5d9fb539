"""What every simulation needs: a model, how long, from where, and how accurately."""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Document, Names, Number, Text, optional, reject, rejecting, require_known
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.muscles.metabolism import Metabolism
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.system import Mechanics
from maegeri.model.changes import CHANGES, changed
from maegeri.model.model import Model
from maegeri.model.parts import Accuracy
from maegeri.model.skeleton import Coordinate
from maegeri.model.values import Bounded
from maegeri.names.resolving import Dropped
from maegeri.names.start import Start
from maegeri.simulation.disturbances import Disturbances
from maegeri.simulation.measured_loads import with_loads
from maegeri.simulation.on_floor import height_coordinate
from maegeri.simulation.plausibility import buried_start
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.schedules import clipped_controls
from maegeri.simulation.start_warnings import far_start, moved_start, nearly_redundant_loops, restarted_curves
from maegeri.simulation.starting import assembled_start
from maegeri.simulation.waveforms import Waveform
from maegeri.version import source_hash

MAX_DURATION = 300.0
_ROUNDING = 1e-6  # degrees or metres


class Setup(Document):
    """`initial` may be a predicted posture, and `start` a time of an earlier result."""

    NAMES: ClassVar[Names] = {
        "model": "model",
        "initial": "posture",
        "start": "state",
        "loads.file": "loads",
        "loads": "loads",
    }

    # They go into `model` and are not kept, or reading a document back would apply them twice.
    as_millard: bool | None = Field(default=None, exclude=True, repr=False)
    add: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    overrides: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    soft_limits: bool | dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    loads: str | list[str] | dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    drop: Dropped = Field(default=None, exclude=True, repr=False)
    model: Model
    duration: Annotated[Number, Field(ge=1e-3, le=MAX_DURATION)]
    initial: dict[Text, Bounded] = Field(default={})
    on_floor: bool = optional(False)
    disturbances: Disturbances | None = None
    metabolism: Metabolism | None = None
    start: Start | None = None
    accuracy: Accuracy = "standard"

    @model_validator(mode="before")
    @classmethod
    def _with_changes_applied(cls, data: Any) -> Any:
        if (
            not isinstance(data, Mapping)
            or "model" not in data
            or not any(map(data.get, [*CHANGES, "loads"]))
        ):
            return data
        model = changed(model_in(data), data)
        if data.get("loads"):
            with rejecting(("loads",)):
                model = with_loads(model, data["loads"], data.get("duration"))
        return {**data, "model": model, "loads": None, **dict.fromkeys(CHANGES)}

    @field_validator("model", mode="before", json_schema_input_type=str | Model)
    @classmethod
    def _may_be_a_name(cls, model: Any) -> Any:
        """Only says so in the JSON schema; the name has been looked up by now."""
        return model

    @field_validator("model")
    @classmethod
    def _can_be_simulated(cls, model: Model) -> Model:
        with rejecting(()):
            model.require_support("pose", "paths", "forces")
        return model

    @field_validator("initial", mode="before", json_schema_input_type=str | dict[str, Any])
    @classmethod
    def _from_posture(cls, initial: Any, info: ValidationInfo) -> Any:
        """A predicted posture lists every coordinate, also those that cannot be set."""
        initial = getattr(initial, "coordinates", initial)
        if not isinstance(initial, Mapping) or "model" not in info.data:
            return initial
        if isinstance(initial.get("coordinates"), Mapping):
            initial = initial["coordinates"]
        coordinates = info.data["model"].coordinates
        if initial.keys() == {c.name for c in coordinates}:
            return {c.name: initial[c.name] for c in coordinates if c.free and not c.prescribed}
        return initial

    @field_validator("start")
    @classmethod
    def _has_its_state(cls, start: Start | None) -> Start | None:
        if start and start.state is None:
            reject(("state",), "This is required, once the result has been looked up.")
        return start

    @model_validator(mode="after")
    def _initial_fits_model(self) -> Self:
        if self.initial and self.start:
            reject(("initial",), "`start` sets every coordinate, so give this or that.")
        if self.on_floor and self.start:
            reject(("on_floor",), "`start` sets every coordinate, so give this or that.")
        if self.on_floor:
            with rejecting(("on_floor",)):
                height_coordinate(Tree(self.model))
        if self.disturbances:
            self.disturbances.check(self.model, ("disturbances",))
        coordinates = {coordinate.name: coordinate for coordinate in self.model.coordinates}
        for key, value in self.initial.items():
            name = key.removesuffix("/speed")
            require_known(("initial", key), "coordinate", name, coordinates)
            if not coordinates[name].free:
                reject(
                    ("initial", name),
                    f"'{name}' is locked or follows another coordinate, so it cannot be set.",
                )
            if coordinates[name].prescribed:
                reject(("initial", name), f"'{name}' is prescribed, so it cannot be set.")
            if not key.endswith("/speed"):
                _check_start_value(coordinates[name], value)
        return self

    def signature(self, *more: object) -> str:
        """The same for two set-ups only if they trace to the same kernel, given the same `more`."""
        own = self.model_dump_json(
            include={
                *Setup.model_fields,
                "encoding",
                "objective",
                "objectives",
                "parameters",
                "fall",
                "draws",
            }
        )
        return hashlib.sha256(f"{source_hash()} {more} {own}".encode()).hexdigest()

    def scenario(self, waveform: Waveform, accuracy: Accuracy, duration: float | None = None) -> Scenario:
        return Scenario(
            self.model,
            waveform,
            duration or self.duration,
            accuracy,
            initial=self.starting_values,
            saved=self.saved,
            disturbances=self.disturbances or Disturbances(),
            on_floor=self.on_floor,
            metabolism=self.metabolic_model,
        )

    @property
    def starting_values(self) -> dict[str, float]:
        """Its `initial`, to which a job may add."""
        return self.initial

    @property
    def metabolic_model(self) -> Metabolism:
        """That of the muscles' `metabolic_rate` channels."""
        return self.metabolism or Metabolism()

    def start_warnings(self) -> list[str]:
        """What can be told to be wrong before anything is simulated."""
        clipped = clipped_controls(self.model, self.duration) if self.model.controllers else []
        return [*self._of_the_pose(), *clipped]

    def _of_the_pose(self) -> list[str]:
        """An earlier movement's state may lie deep in the floor, since it may well be that of an impact."""
        if self.saved:
            return restarted_curves(Tree(self.model), self.saved)
        if not (self.model.contacts or self.model.constraints):
            return []
        mechanics = Mechanics((self.disturbances or Disturbances()).with_floor(self.model))
        start = assembled_start(mechanics, self.starting_values)
        tree = mechanics.tree
        return [
            *([] if self.on_floor else buried_start(Pose(tree, start.q))),
            *moved_start(tree, self.starting_values, start),
            *far_start(tree, self.starting_values, start),
            *nearly_redundant_loops(Pose(tree, start.q)),
        ]

    def advice_on_divergence(self) -> str:
        usual = "Try a finer accuracy, and check the model's masses, stiffnesses and muscle paths."
        return " ".join(self.start_warnings()) or usual

    @property
    def saved(self) -> dict[str, float] | None:
        return self.start.state if self.start else None


def _check_start_value(coordinate: Coordinate, value: float) -> None:
    if coordinate.range is None:
        return
    low, high = coordinate.range
    if coordinate.clamped:
        margin = _ROUNDING
        fault = "outside the clamped"
    else:
        # A start somewhat beyond the range is a fair question, since stops are soft.
        margin = (high - low) / 2
        fault = "far outside the"
    if not low - margin <= value <= high + margin:
        name = coordinate.name
        reject(("initial", name), f"{value:g} is {fault} range of '{name}', {low:g} to {high:g}.")


def model_in(data: Mapping[str, Any]) -> Model:
    """A document's model, before its changes."""
    if isinstance(data["model"], Model):
        return data["model"]
    with rejecting(("model",)):
        return Model.parse(data["model"])
