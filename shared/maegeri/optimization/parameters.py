"""Numbers of a job that are searched. Each is written `{mean, spread, bounds}` in a number's place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from maegeri.compiler.trace import Scalar
from maegeri.documents import Count, Document, Location, Number, Text, reject, rejecting
from maegeri.model.changes import changed
from maegeri.model.model import Model
from maegeri.model.values import Bounded, Positive, Range

T = TypeVar("T")
MAX_PARAMETERS, _MOST_OF_A_MODEL = 1000, 100
_SPREADS_TO_A_BOUND = 10
_LEFT_OUT_OF_NAMES = ("encoding", "controllers", "reflexes", "add", "overrides")


class Searched(Document):
    """A number that the search chooses, written `{mean, spread, bounds}` in the number's place."""

    mean: Bounded
    """The value at which the search starts, or about which draws fall, in the number's own unit."""

    spread: Positive
    """The standard deviation of the first search steps or of the draws, in the same unit."""

    bounds: Range | None = None
    """The [low, high] values between which the number stays. By default they lie ten spreads on either side
    of the mean.
    """

    @model_validator(mode="after")
    def _mean_within_bounds(self) -> Self:
        low, high = self.ends
        if not low <= self.mean <= high or high - low < 1e-12:
            reject(("bounds",), f"Bounds should differ, and hold the mean, {self.mean:g}.")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        reach = _SPREADS_TO_A_BOUND * self.spread
        return self.bounds or (self.mean - reach, self.mean + reach)


class Place(Document):
    """One number of the job that moves with a searched or drawn parameter."""

    path: list[Annotated[Count, Field(ge=0, strict=True)] | Text] = Field(min_length=2, max_length=12)
    """The keys and list indices that lead to the number in the job, such as `[model, bodies, 0, mass]`."""

    value: Number
    """The number's value when the parameter is at its mean."""

    slope: Number = 1
    """How much the number rises per unit of the parameter."""


class Parameter(Searched):
    """A searched or drawn number, as a stored job lists it.

    A searched one is a real gene, which runs from 0 at one bound to 1 at the other.
    """

    name: Text
    """The name under which results give its value, such as `geyer_herr.soleus_force.gain`."""

    places: list[Place] = Field(max_length=3000)
    """The numbers of the job that move with it. There are several where it stands for both sides or for all
    muscles.
    """

    @property
    def seed(self) -> tuple[float, float]:
        """The gene's mean and spread."""
        low, high = self.ends
        return (self.mean - low) / (high - low), min(self.spread / (high - low), 1.0)


def take_searched(data: Any, location: Location, found: dict[Location, Searched]) -> Any:
    """Plain `data` with each searched number replaced by its mean, and noted in `found`."""
    if isinstance(data, Mapping) and data.keys() & {"mean", "spread"}:
        with rejecting(location):
            found[location] = Searched.parse(data)
        return found[location].mean
    if isinstance(data, Mapping):
        return {key: take_searched(value, (*location, key), found) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [take_searched(value, (*location, index), found) for index, value in enumerate(data)]
    return data


def model_parameters(
    model: Model, changes: Mapping[str, Any], found: Mapping[Location, Searched]
) -> list[dict[str, Any]]:
    """Finds which of the model's numbers each searched one of the `changes` moves, by trying its bounds."""
    if len(found) > _MOST_OF_A_MODEL:
        reject(("overrides",), f"At most {_MOST_OF_A_MODEL} of a model's numbers can be searched.")
    parameters, taken = [], set[object]()
    at_means = changed(model, changes) if found else model
    for location in sorted(found, key=sorting_key):
        searched = found[location]
        low, high = (_every_number(_at_bound(model, changes, location, end)) for end in searched.ends)
        width = searched.ends[1] - searched.ends[0]
        places = [
            {"path": path, "value": _number_at(at_means, path[1:]), "slope": rise / width}
            for path, rise in _rises(low, high, ("model",))
        ]
        if taken & (paths := {place["path"] for place in places}):
            reject(location, "Another searched number changes the same property.")
        taken |= paths
        parameters.append(searched.to_dict() | {"name": name_at(changes, location), "places": places})
    return parameters


def _at_bound(model: Model, changes: Mapping[str, Any], location: Location, bound: float) -> Model:
    try:
        return changed(model, _changed(changes, location, partial(_instead, bound)))
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        advice = f"Give narrower `bounds`; without any, they lie {_SPREADS_TO_A_BOUND} spreads from the mean."
        reject(location, f"At its bound of {bound:g} the model is not valid. {cause} {advice}")


def name_at(data: Any, location: Location) -> str:
    """`geyer_herr.soleus_force.gain`: the path, with names in place of numbers where there are any."""
    words = []
    for key in location:
        data = data[key]
        words.append(data.get("name") or key if isinstance(key, int) and isinstance(data, Mapping) else key)
    return ".".join(str(word) for word in words if word not in _LEFT_OUT_OF_NAMES)[:190]


def _every_number(part: Any) -> Any:
    """As plain data, also with the keys that a document leaves out where they have their defaults."""
    if isinstance(part, BaseModel | Mapping):
        fields = vars(part) if isinstance(part, BaseModel) else part
        return {key: _every_number(value) for key, value in fields.items()}
    return list(map(_every_number, part)) if isinstance(part, list | tuple) else part


def _instead(new: T, old: object) -> T:
    return new


def _rises(low: Any, high: Any, path: Location) -> Iterator[tuple[Location, float]]:
    if isinstance(low, dict | list) and low != high:
        for key in low if isinstance(low, dict) else range(min(len(low), len(high))):
            yield from _rises(low[key], high[key], (*path, key))
    elif isinstance(low, str) and low != high:
        reject(path[1:], "Text cannot be searched. Give the formula `constants`, and search those.")
    elif low != high:
        yield path, high - low


def sorting_key(location: Location) -> list[str]:
    return [f"{key:06}" if isinstance(key, int) else str(key) for key in location]


def with_distinct_names(parameters: list[Any]) -> list[Any]:
    """The second of a name becomes `NAME#2`."""
    taken = set()
    distinct = []
    for parameter in parameters:
        if isinstance(parameter, Mapping) and "name" in parameter:
            name = first_choice = str(parameter["name"])
            count = 1
            while name in taken:
                count += 1
                name = f"{first_choice}#{count}"
            taken.add(name)
            parameter = {**parameter, "name": name} if count > 1 else parameter
        distinct.append(parameter)
    return distinct


def with_searched_in_place(job: dict[str, Any]) -> dict[str, Any]:
    """As the user wrote them, so that the job can be edited. Only the model's stay under `parameters`."""
    of_model = []
    for parameter in job["parameters"]:
        if len(places := parameter["places"]) == 1 and places[0]["path"][0] != "model":
            searched = {key: parameter[key] for key in Searched.model_fields if key in parameter}
            job = _changed(job, places[0]["path"], partial(_instead, searched))
        else:
            of_model.append(parameter)
    return job | {"parameters": of_model}


def check_places(document: Document, parameters: Sequence[Parameter], location: Location) -> None:
    """A stored job may have been edited since its parameters were gathered."""
    taken = set()
    for index, parameter in enumerate(parameters):
        for place in parameter.places:
            path = tuple(place.path)
            is_own = path[0] == "initial" or path[:2] == ("encoding", "controllers")
            is_plain = len(parameter.places) == 1 and (place.slope, place.value) == (1, parameter.mean)
            is_allowed = (is_own and is_plain) or path[0] == "model"
            if path in taken or not is_allowed or _number_at(document, path) != place.value:
                message = f"'{parameter.name}' is not at a number of this job. Remove it, or use `overrides`."
                reject((*location, index), message)
            taken.add(path)


def _number_at(part: Any, path: Sequence[Any]) -> float | None:
    try:
        for key in path:
            part = (vars(part) if isinstance(part, BaseModel) else part)[key]
    except (LookupError, TypeError):
        return None
    return part if type(part) in (int, float) else None


def substituted(document: T, parameters: Sequence[Parameter], values: Sequence[Scalar]) -> T:
    """The document with these values, which may be traced ones, in the parameters' places."""
    for parameter, value in zip(parameters, values, strict=True):
        for place in parameter.places:

            def moved(
                old: Scalar, slope: float = place.slope, change: Scalar = value - parameter.mean
            ) -> Scalar:
                return old + slope * change

            document = _changed(document, place.path, moved)
    return document


def _changed(part: Any, path: Sequence[Any], change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(part)
    key, rest = path[0], path[1:]
    if isinstance(part, BaseModel):
        return part.model_copy(update={key: _changed(vars(part)[key], rest, change)})
    copy: Any = dict(part) if isinstance(part, Mapping) else list(part)
    copy[key] = _changed(part[key], rest, change)
    return copy
