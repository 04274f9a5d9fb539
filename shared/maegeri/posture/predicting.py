"""Posture prediction, from a request to its answer."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from maegeri.documents import Names, Text, check_size, read_document, rejecting
from maegeri.errors import Fault, InputError, MaegeriWarning
from maegeri.model.human import Build
from maegeri.model.model import Model
from maegeri.names.files import FileSources
from maegeri.names.resolving import parse_resolved
from maegeri.names.sources import Sources
from maegeri.posture.answer import Posture
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.poser import Poser
from maegeri.posture.request import Goals, check_goals

MODEL_KEYS = frozenset({"model", "drop", *Build.model_fields})
R = TypeVar("R", bound="PostureRequest")
_ONE_PERSON = "This poses one person. For many, use `predict_population` or POST /v1/postures/people."


class PostureRequest(Goals, Build):
    """A task for which to predict a posture: a model, targets for its end-effectors, and what to respect.

    Positions are in metres, with x forward, y up and z to the right.
    """

    NAMES: ClassVar[Names] = {"model": "model"}

    model: Model
    """The model to pose: a built-in name such as `human`, a model file or `.osim` file, or the model itself.
    Over HTTP, a file is named by the id of its upload.
    """

    drop: list[Text] = Field(default=[], max_length=5000)
    """The names or types of components of an OpenSim model to go on without, such as those that Maegeri
    cannot compute.
    """

    @field_validator("model", mode="wrap", json_schema_input_type=str | Model)
    @classmethod
    def _checked_once(cls, model: Any, check: Any) -> Any:
        """Checking a whole body again would take as long as posing it."""
        return model if isinstance(model, Model) else check(model)

    @model_validator(mode="after")
    def _fits_model(self) -> Self:
        with rejecting(("model",)):
            self.model.require_support("pose")
            self.model.require_freedom()
        check_goals(self, self.model)
        return self

    def poser(self) -> Poser:
        return Poser(_mannequin(_Same(id(self.model), self.model)))


@dataclass(frozen=True)
class _Same:
    identity: int
    model: Model = field(compare=False)


@lru_cache(maxsize=8)
def _mannequin(same: _Same) -> Mannequin:
    return Mannequin(same.model)


@lru_cache(maxsize=8)
def _built(document: str) -> Model:
    return Model.parse(json.loads(document))


def poser_of(build: Build) -> Poser:
    """For `human` in that build."""
    model = _shaped_model({"model": "human", **build.to_dict()})
    return Poser(_mannequin(_Same(id(model), model)))


def parse_request(data: Any, sources: Sources) -> PostureRequest:
    if isinstance(data, Mapping) and "people" in data:
        raise InputError([Fault("people", _ONE_PERSON)])
    return parse_as(PostureRequest, data, sources)


def parse_as(document: type[R], data: Any, sources: Sources) -> R:
    check_size(data)
    if isinstance(data, Mapping) and "model" in data:
        data = {**data, "model": _shaped_model(data)}
    return parse_resolved(document, data, sources)


def _shaped_model(request: Mapping[str, Any]) -> Any:
    """`human` in the request's build. A body is kept once built, since a drag asks for it again."""
    model = request["model"]
    build = {key: request[key] for key in Build.model_fields if request.get(key) is not None}
    if build:
        if not isinstance(model, str) or model.lower() != "human":
            raise InputError([Fault(min(build), "This shapes only the model `human`.")])
        model = {"base": "human", **Build.parse(build).to_dict()}
    if not (isinstance(model, dict) and model.keys() <= {"base", *Build.model_fields}):
        return model
    try:
        return _built(json.dumps(model, default=str))
    except InputError as error:
        raise InputError([Fault("model", str(error))]) from None


def load_request(source: str | os.PathLike[str] | Mapping[str, Any]) -> PostureRequest:
    if isinstance(source, Mapping):
        return request_in(source, Path())
    return request_in(read_document(Path(source)), Path(source).parent)


def request_in(data: Any, folder: Path) -> PostureRequest:
    """With the names of files taken from that `folder`."""
    asked = parse_request(data, FileSources(folder))
    warn_of(asked.model.notes_on("pose"))
    return asked


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, MaegeriWarning, stacklevel=3)


def predict_posture(request: str | os.PathLike[str] | Mapping[str, Any]) -> Posture:
    """The posture that a request asks for, from a YAML or JSON file or the same document as a dict.

    hand = {"marker": "palm_r", "target": [0.5, 1.2, 0.2]}
    posture = predict_posture({"model": "human", "effectors": [hand]})
    posture.reached, posture.coordinates["elbow_flexion_r"]
    """
    asked = load_request(request)
    posture = asked.poser().find(asked)
    warn_of(posture.warnings)
    return posture
