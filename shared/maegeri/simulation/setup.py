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
    """A model with the changes to it, and how long, from where and how accurately it is simulated."""

    NAMES: ClassVar[Names] = {
        "model": "model",
        "initial": "posture",
        "start": "state",
        "loads.file": "loads",
        "loads": "loads",
    }

    # The first six go into `model` and are not kept, or reading a document back would apply them twice.
    as_millard: bool | None = Field(default=None, exclude=True, repr=False)
    """If true, an OpenSim model's muscles of old types, such as Schutte1993, are read as Millard muscles with
    the same forces, lengths and paths. Otherwise they are refused.
    """

    add: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """New parts for the model, under the lists of a model file, such as `bodies`, `actuators` or `forces`. A
    name that the model has already is refused.
    """

    overrides: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """Changes to the model's parts, by list and name, as in `{muscles: {vasti: {max_force: {times: 0.5}}}}`.
    `all` means every part of a list, and a name without its side means both sides.
    """

    soft_limits: bool | dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """If true, each coordinate with a range that nothing enforces gets a limit of 2 N m per degree, with a
    damping of 0.2 N m s per degree. `{stiffness, damping}` sets other values.
    """

    loads: str | list[str] | dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """Measured forces, in an OpenSim ExternalLoads file, which take the place of the floor under the bodies
    that they act on. `{file, from}` also gives their time in seconds at the movement's start, which is
    otherwise their first.
    """

    drop: Dropped = Field(default=None, exclude=True, repr=False)
    """The names or types of components of an OpenSim model to go on without, such as those that Maegeri
    cannot compute.
    """

    model: Model
    """The model to simulate: a built-in name such as `leg9`, a model file or `.osim` file, or the model
    itself. Over HTTP, a file is named by the id of its upload.
    """

    duration: Annotated[Number, Field(ge=1e-3, le=MAX_DURATION)]
    """How long to simulate, in seconds."""

    initial: dict[Text, Bounded] = Field(default={})
    """Starting values by coordinate in degrees or metres, and under `NAME/speed` their speeds; or a predicted
    posture or its file. A coordinate that is given starts at rest unless its speed is given too, and the
    others start at the model's defaults.
    """

    on_floor: bool = optional(False)
    """If true, the body is raised or lowered at the start until the floor bears just its weight, whatever
    `initial` says of its height.
    """

    disturbances: Disturbances | None = None
    """Pushes, a slope of the floor and motor noise. Without it, nothing upsets the movement."""

    metabolism: Metabolism | None = None
    """The model of the muscles' metabolic rates, by its name or with a `slow_share`. By default it is that of
    a job's first `cost_of_transport` term, or else `wang`.
    """

    start: Start | None = None
    """An earlier result, from whose state of body and muscles the movement goes on. It takes the place of
    `initial` and `on_floor`.
    """

    accuracy: Accuracy = "standard"
    """Sets the longest time step: 5 ms for `fast`, 2.5 ms for `standard` and 0.25 ms for `fine`. The first
    two are halved for a model with Hill-type muscles, contact, springs or loops, and a stiff model gets
    shorter steps still.
    """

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
