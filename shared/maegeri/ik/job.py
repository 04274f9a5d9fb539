"""The document of a job of inverse kinematics."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, PlainSerializer, PlainValidator, field_validator

from maegeri.documents import Names, Text
from maegeri.errors import quoted
from maegeri.ik.options import Options, Weights
from maegeri.model.model import Model
from maegeri.names.resolving import MAX_TRIALS, Dropped
from maegeri.names.sources import NamedTrial


def _named_trial(given: Any) -> NamedTrial:
    if not isinstance(given, str | NamedTrial):
        raise ValueError(f"Input should be the name of a recording, not {quoted(given)}.")
    return NamedTrial(given) if isinstance(given, str) else given


Recording = Annotated[
    NamedTrial,
    PlainValidator(_named_trial, json_schema_input_type=str),
    PlainSerializer(lambda recording: recording.name, return_type=str),
]


class IkJob(Options):
    """`trial` names a recording, or a list of them. `model` and `weights` may be names too."""

    NAMES: ClassVar[Names] = {"model": "model", "weights": "weights", "trial": "trials"}

    kind: Literal["ik"] = "ik"
    format: Literal[1] = 1
    name: Text = "Inverse kinematics"
    drop: Dropped = Field(default=None, exclude=True, repr=False)
    model: Model
    trial: Annotated[list[Recording], Field(min_length=1, max_length=MAX_TRIALS)]
    units: Literal["mm", "cm", "dm", "m", "in"] | None = None

    @field_validator("model", mode="before", json_schema_input_type=str | Model)
    @classmethod
    def _model_may_be_a_name(cls, model: Any) -> Any:
        """Only says so in the JSON schema; the name has been looked up by now."""
        return model

    @field_validator("weights", mode="before", json_schema_input_type=str | Weights)
    @classmethod
    def _weights_may_be_a_name(cls, weights: Any) -> Any:
        return weights

    @field_validator("trial", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _one_or_several(cls, trial: Any) -> Any:
        if isinstance(trial, str):
            return [trial]
        if not isinstance(trial, list | tuple):  # pydantic would take a set, which has no order
            raise ValueError(f"Input should be the name of a recording, or a list, not {quoted(trial)}.")
        return trial
