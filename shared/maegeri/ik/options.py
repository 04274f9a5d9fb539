"""What a user can choose about inverse kinematics."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from maegeri.documents import Document, Number, Text
from maegeri.model.values import Bounded, NonNegative

Method = Literal["lm", "quasi-newton", "annealing", "6dof"]
_SPELLINGS = {
    "levenberg-marquardt": "lm",
    "bfgs": "quasi-newton",
    "qn": "quasi-newton",
    "anneal": "annealing",
    "simulated-annealing": "annealing",
    "sa": "annealing",
    "6-dof": "6dof",
}


def _any_spelling(word: Any) -> Any:
    if not isinstance(word, str):
        return word
    plain = word.lower().replace("_", "-").removeprefix("+")
    return _SPELLINGS.get(plain, plain)


Up = Annotated[Literal["x", "y", "z", "-x", "-y", "-z"], BeforeValidator(_any_spelling)]


class Pull(Document):
    """Draws a coordinate towards `value`, in degrees or metres, or else towards its default."""

    weight: NonNegative
    value: Bounded | None = None

    @model_validator(mode="before")
    @classmethod
    def _weight_alone(cls, data: Any) -> Any:
        return {"weight": data} if isinstance(data, int | float) else data


class Weights(Document):
    """A marker weighs its own entry, or else `default`, times the entry of its segment."""

    markers: dict[Text, NonNegative] = Field(default={})
    segments: dict[Text, NonNegative] = Field(default={})
    coordinates: dict[Text, Pull] = Field(default={})
    default: NonNegative = 1


class Options(Document):
    """See docs/inverse-kinematics.md."""

    method: Annotated[Method, BeforeValidator(_any_spelling)] = "lm"
    weights: Weights = Field(default_factory=Weights)
    up: Up = "y"
    subject: Text | None = None
    lowpass: Annotated[Number, Field(gt=0)] | None = None  # Hz
    correct_skin: bool = False
    reweight: bool = False
    allow_few_markers: bool = False
