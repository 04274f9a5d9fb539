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
    """A job of inverse kinematics, which finds the joint angles of one or more marker recordings."""

    NAMES: ClassVar[Names] = {"model": "model", "weights": "weights", "trial": "trials"}

    kind: Literal["ik"] = "ik"
    """`ik` selects this kind of job."""

    format: Literal[1] = 1
    """The version of the job file's format."""

    name: Text = "Inverse kinematics"
    """The job's name in lists and reports. A job that is read from a file takes the file's name by default.
    """

    drop: Dropped = Field(default=None, exclude=True, repr=False)
    """The names or types of components of an OpenSim model to go on without, such as those that Maegeri
    cannot compute.
    """

    model: Model
    """The subject's scaled model with its markers: a built-in name, a model file or `.osim` file, or the
    model itself. Over HTTP, a file is named by the id of its upload.
    """

    trial: Annotated[list[Recording], Field(min_length=1, max_length=MAX_TRIALS)]
    """The recording to fit, which is a `.c3d`, `.trc` or `.csv` file, or a list of up to 200. Over HTTP, each
    is named by the id of its upload.
    """

    units: Literal["mm", "cm", "dm", "m", "in"] | None = None
    """The unit of length in the recordings, in place of what their files say."""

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
