"""Numbers of a job that are searched. Each is written `{mean, spread, bounds}` in a number's place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from maegeri.compiler.trace import Scalar
from maegeri.documents import Count, Document, Location, Number, Text, reject, rejecting
from maegeri.model.model import Model
from maegeri.model.overrides import overridden
from maegeri.model.values import Bounded, Positive, Range

T = TypeVar("T")
MAX_PARAMETERS, _MOST_OF_A_MODEL = 1000, 100
_SPREADS_TO_A_BOUND = 10


class Searched(Document):
    """The search starts at `mean` with the standard deviation `spread`, and stays within `bounds`."""

    mean: Bounded
    spread: Positive
    bounds: Range | None = None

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
    """The number at `path` in the job changes by `slope` per unit of its parameter."""

    path: list[Annotated[Count, Field(ge=0, strict=True)] | Text] = Field(min_length=2, max_length=12)
    slope: Number = 1


class Parameter(Searched):
    """A gene from 0 to 1 runs from one bound to the other. Its `places` in the job hold its mean."""

    name: Text
    places: list[Place] = Field(max_length=3000)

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
    model: Model, overrides: Any, found: Mapping[Location, Searched]
) -> list[dict[str, Any]]:
    """Finds which of the model's numbers each searched one of the `overrides` moves, by trying its bounds."""
    if len(found) > _MOST_OF_A_MODEL:
        reject(("overrides",), f"At most {_MOST_OF_A_MODEL} of a model's numbers can be searched.")
    parameters, taken = [], set[object]()
    for location, searched in found.items():
        at_ends = [_changed(overrides, location[1:], partial(_instead, end)) for end in searched.ends]
        low, high = (overridden(model, changes, ("overrides",)).to_dict() for changes in at_ends)
        width = searched.ends[1] - searched.ends[0]
        places = [{"path": path, "slope": rise / width} for path, rise in _rises(low, high, ("model",))]
        if taken & (paths := {place["path"] for place in places}):
            reject(location, "Another searched number changes the same property.")
        taken |= paths
        parameters.append(searched.to_dict() | {"name": ".".join(map(str, location[1:])), "places": places})
    return parameters


def _instead(new: float, old: float) -> float:
    return new


def _rises(low: Any, high: Any, path: Location) -> Iterator[tuple[Location, float]]:
    if isinstance(low, dict | list) and low != high:
        for key in low if isinstance(low, dict) else range(min(len(low), len(high))):
            yield from _rises(low[key], high[key], (*path, key))
    elif low != high:
        yield path, high - low


def check_places(document: Document, parameters: Sequence[Parameter]) -> None:
    for index, parameter in enumerate(parameters):
        for path in (place.path for place in parameter.places):
            is_allowed = path[0] in ("model", "initial") or path[:2] == ["encoding", "controllers"]
            if not (is_allowed and _holds_a_number(document, path)):
                reject(("parameters", index), f"'{parameter.name}' is not at a number that can be searched.")


def _holds_a_number(part: Any, path: Sequence[Any]) -> bool:
    try:
        for key in path:
            part = (vars(part) if isinstance(part, BaseModel) else part)[key]
    except (LookupError, TypeError):
        return False
    return type(part) in (int, float)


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
