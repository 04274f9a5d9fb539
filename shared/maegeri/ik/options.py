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
    """Draws a coordinate towards a value during the fit. A bare number stands for its weight."""

    weight: NonNegative
    """The factor of the squared difference in radians or metres, against the weighted mean of the squared
    marker errors in m².
    """

    value: Bounded | None = None
    """The value to draw it towards, in degrees or metres. By default it is the coordinate's default."""

    @model_validator(mode="before")
    @classmethod
    def _weight_alone(cls, data: Any) -> Any:
        return {"weight": data} if isinstance(data, int | float) else data


class Weights(Document):
    """How much each marker counts in inverse kinematics, and which coordinates are drawn to a value."""

    markers: dict[Text, NonNegative] = Field(default={})
    """The weight of each marker's squared error, by its name. A marker with 0 is not used."""

    segments: dict[Text, NonNegative] = Field(default={})
    """By body, a factor on the weights of all its markers."""

    coordinates: dict[Text, Pull] = Field(default={})
    """The coordinates that are drawn towards a value, each with its weight."""

    default: NonNegative = 1
    """The weight of a marker that has no entry under `markers`."""


class Options(Document):
    """How the recordings are read and fitted."""

    method: Annotated[Method, BeforeValidator(_any_spelling)] = "lm"
    """The solver: Levenberg-Marquardt (`lm`), BFGS (`quasi-newton`) or simulated `annealing`. `6dof` fits
    each segment by itself, from three or more markers.
    """

    weights: Weights = Field(default_factory=Weights)
    """The weights of markers and coordinates, or a file of them, such as OpenSim's setup or task file. By
    default all markers count alike.
    """

    up: Up = "y"
    """The axis that points up in the recordings."""

    subject: Text | None = None
    """The prefix of the subject's labels, if a recording has several subjects."""

    lowpass: Annotated[Number, Field(gt=0)] | None = None
    """The cutoff in hertz of a Butterworth filter without lag, which smooths the coordinates. Without it,
    nothing is filtered.
    """

    correct_skin: bool = False
    """If true, each marker's mean residual and the part that is linear in nearby angles are subtracted, and
    the trial is fitted again.
    """

    reweight: bool = False
    """If true, the trial is fitted again, with less weight on the markers that fitted badly."""

    allow_few_markers: bool = False
    """If true, a recording in which few markers match the model's is fitted with a warning, and not refused.
    """
