"""What every simulation needs: a model, how long, from where, and how accurately."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Document, Number, Text, reject, rejecting, require_known
from maegeri.model.model import Model
from maegeri.model.overrides import overridden
from maegeri.model.parts import Accuracy
from maegeri.model.values import Bounded
from maegeri.names.sources import sources_of
from maegeri.simulation.disturbances import Disturbances
from maegeri.simulation.plausibility import buried_start
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.waveforms import Waveform
from maegeri.version import source_hash

MAX_DURATION = 300.0


class Start(Document):
    """The body's and muscles' whole state in an earlier `result` at `time`, by default its end."""

    result: Text
    time: Annotated[Number, Field(ge=0)] | None = None
    state: dict[Text, Bounded] | None = None  # copied from the result when the document is read

    @model_validator(mode="before")
    @classmethod
    def _result_alone(cls, data: Any) -> Any:
        return {"result": data} if isinstance(data, str) else data


class Setup(Document):
    """What is named rather than given is looked up in the `sources` passed to `parse`."""

    # They go into `model` and are not kept, or reading a document back would apply them twice.
    overrides: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    drop: list[Text] | None = Field(default=None, exclude=True, repr=False)
    model: Model
    duration: Annotated[Number, Field(ge=1e-3, le=MAX_DURATION)]
    initial: dict[Text, Bounded] = Field(default={})
    disturbances: Disturbances | None = None
    start: Start | None = None
    accuracy: Accuracy = "standard"

    @model_validator(mode="before")
    @classmethod
    def _with_final_model(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, Mapping) or "model" not in data:
            return data
        model = named_model(data, info)
        if data.get("overrides"):
            model = overridden(model, data["overrides"], ("overrides",))
        return {**data, "model": model, "overrides": None, "drop": None}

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
        if isinstance(initial, str):
            with rejecting(()):
                initial = sources_of(info).posture(initial)
        initial = getattr(initial, "coordinates", initial)
        if not isinstance(initial, Mapping) or "model" not in info.data:
            return initial
        if isinstance(initial.get("coordinates"), Mapping):
            initial = initial["coordinates"]
        coordinates = info.data["model"].coordinates
        if initial.keys() == {c.name for c in coordinates}:
            return {c.name: initial[c.name] for c in coordinates if c.free}
        return initial

    @field_validator("start")
    @classmethod
    def _copy_state(cls, start: Start | None, info: ValidationInfo) -> Start | None:
        if start is None or start.state is not None:
            return start
        with rejecting(()):
            job_id = sources_of(info).job_id(start.result)
            return Start(result=job_id, time=start.time, state=sources_of(info).state(job_id, start.time))

    @model_validator(mode="after")
    def _initial_fits_model(self) -> Self:
        if self.initial and self.start:
            reject(("initial",), "`start` sets every coordinate, so give this or that.")
        coordinates = {coordinate.name: coordinate for coordinate in self.model.coordinates}
        if self.disturbances:
            self.disturbances.check(self.model, ("disturbances",))
        for key, value in self.initial.items():
            require_known(("initial", key), "coordinate", name := key.removesuffix("/speed"), coordinates)
            if not coordinates[name].free:
                reject(
                    ("initial", name),
                    f"'{name}' is locked or follows another coordinate, so it cannot be set.",
                )
            if key != name:
                continue
            # A start somewhat beyond the range is a fair question, since stops are soft.
            low, high = coordinates[name].range or (value, value)
            margin = 1e-6 if coordinates[name].clamped else (high - low) / 2
            if not low - margin <= value <= high + margin:
                where = "outside the clamped" if coordinates[name].clamped else "far outside the"
                reject(("initial", name), f"{value:g} is {where} range of '{name}', {low:g} to {high:g}.")
        return self

    def signature(self, *more: object) -> str:
        """The same for two set-ups only if they trace to the same kernel, given the same `more`."""
        own = self.model_dump_json(
            include={*Setup.model_fields, "encoding", "objective", "parameters", "fall"}
        )
        return f"{source_hash()} {more} {own}"

    def scenario(self, waveform: Waveform, accuracy: Accuracy) -> Scenario:
        disturbances = self.disturbances or Disturbances()
        return Scenario(self.model, waveform, self.duration, accuracy, self.initial, self.saved, disturbances)

    def start_warnings(self) -> list[str]:
        """An earlier movement's state is taken as it is, since it may well be that of an impact."""
        if self.start:
            return []
        return buried_start((self.disturbances or Disturbances()).with_floor(self.model), self.initial)

    def advice_on_divergence(self) -> str:
        usual = "Try a finer accuracy, and check the model's masses, stiffnesses and muscle paths."
        return " ".join(self.start_warnings()) or usual

    @property
    def saved(self) -> dict[str, float] | None:
        return self.start.state if self.start else None


def named_model(data: Mapping[str, Any], info: ValidationInfo) -> Any:
    """A document's model, before its overrides. One that needs no change may still be plain data."""
    model = data["model"]
    with rejecting(("model",)):
        if isinstance(model, str):
            model = sources_of(info).model(model)
        elif (data.get("overrides") or data.get("drop")) and not isinstance(model, Model):
            model = Model.parse(model)
    if dropped := data.get("drop"):
        with rejecting(("drop",)):
            model = model.without(map(str, dropped) if isinstance(dropped, list | tuple) else [str(dropped)])
    return model
