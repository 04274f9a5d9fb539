"""Posture prediction, from a request to its answer."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Text, read_document, reject, rejecting
from maegeri.errors import MaegeriWarning
from maegeri.model.human import Build
from maegeri.model.model import Model
from maegeri.names.files import FileSources
from maegeri.names.sources import sources_of
from maegeri.posture.answer import Posture
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.poser import Poser
from maegeri.posture.request import Goals, check_goals

MODEL_KEYS = frozenset({"model", "drop", *Build.model_fields})


class PostureRequest(Goals, Build):
    """`stature`, `mass` and `sex` shape the model `human`. See docs/posture.md."""

    model: Model
    drop: list[Text] = Field(default=[], max_length=5000)

    @model_validator(mode="before")
    @classmethod
    def _with_model(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, Mapping) or "model" not in data:
            return data
        model = data["model"]
        if build := {key: data[key] for key in Build.model_fields if data.get(key) is not None}:
            if not isinstance(model, str) or model.lower() != "human":
                reject((min(build),), "This shapes only the model `human`.")
            model = {"base": "human", **Build.model_validate(build).to_dict()}
        with rejecting(("model",)):
            if isinstance(model, str | os.PathLike):
                model = sources_of(info).model(os.fspath(model))
            elif isinstance(model, dict) and model.keys() <= {"base", *Build.model_fields}:
                model = _built(json.dumps(model, default=str))
        return {**data, "model": model}

    @field_validator("model", mode="wrap", json_schema_input_type=str | Model)
    @classmethod
    def _checked_once(cls, model: Any, check: Any) -> Any:
        """Checking a whole body again would take as long as posing it."""
        return model if isinstance(model, Model) else check(model)

    @model_validator(mode="after")
    def _fits_model(self) -> Self:
        with rejecting(("drop",)):
            kept = self.model.without(self.drop) if self.drop else self.model
        with rejecting(("model",)):
            kept.require_support("pose")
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


def load_request(source: str | os.PathLike[str] | Mapping[str, Any]) -> PostureRequest:
    if isinstance(source, Mapping):
        asked = PostureRequest.parse(source, sources=FileSources(Path()))
    else:
        asked = PostureRequest.parse(read_document(Path(source)), sources=FileSources(Path(source).parent))
    for note in asked.model.notes_on("pose"):
        warnings.warn(note, MaegeriWarning, stacklevel=3)
    return asked


def predict_posture(request: str | os.PathLike[str] | Mapping[str, Any]) -> Posture:
    """The posture that a request asks for, from a YAML or JSON file or the same document as a dict.

    hand = {"marker": "palm_r", "target": [0.5, 1.2, 0.2]}
    posture = predict_posture({"model": "human", "effectors": [hand]})
    posture.reached, posture.coordinates["elbow_flexion_r"]
    """
    asked = load_request(request)
    return asked.poser().find(asked)
