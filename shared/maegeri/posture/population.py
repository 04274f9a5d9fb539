"""One task over many people, and the share of a population who can reach it."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic import Field

from maegeri.documents import read_document
from maegeri.errors import Fault, InputError
from maegeri.model.figure import Sex
from maegeri.model.human import Build
from maegeri.names.files import FileSources
from maegeri.names.sources import Sources
from maegeri.posture.answer import Posture, Record
from maegeri.posture.poser import Poser
from maegeri.posture.predicting import PostureRequest, parse_as, poser_of, warn_of

MAX_PEOPLE = 100
_SEXES: tuple[Sex, ...] = get_args(Sex)
_USUAL_PEOPLE = [{"sex": sex, "percentile": p} for sex in ("female", "male") for p in (5, 50, 95)]
_SURVEYED = (1, 5, 50, 95, 99)  # percentiles; between two with the same outcome, all are taken to have it


class PopulationRequest(PostureRequest):
    """One posture task for several people, each of whom is the model `human` in another build.

    Points of the body are given for the request's own person, and scale to each of the others.
    """

    people: list[Build] = Field(
        default=_USUAL_PEOPLE, min_length=1, max_length=MAX_PEOPLE, validate_default=True
    )
    """The builds to pose, each by its `sex` with a `percentile` or with `stature` and `mass`. By default they
    are the 5th, 50th and 95th percentile of each sex.
    """


@dataclass(frozen=True)
class Person(Record):
    """One of the people of a request, with the posture that is predicted for them."""

    sex: str
    """The person's sex, `male` or `female`."""

    percentile: float | None
    """The percentile of that sex that was asked for, or null if the size was given otherwise."""

    stature: float
    """The person's height, in metres."""

    mass: float
    """The person's body mass, in kilograms."""

    posture: Posture
    """The posture in which this person does the task, or comes nearest to it."""


@dataclass(frozen=True)
class Population(Record):
    """Who can do a task: each of the listed people, and the share of all adults."""

    people: list[Person]
    """Each listed person with their posture, in the order of the request."""

    share_reached: float
    """The share of the listed people who reach, from 0 to 1."""

    percentiles: dict[str, list[tuple[int, int]]]
    """For each sex, the [low, high] ranges of percentiles that reach, whoever is listed."""

    shares: dict[str, float]
    """For each sex, the share of all adults who reach, from 0 to 1. `all` is for an even mix of both."""

    def to_dict(self) -> dict[str, Any]:
        """What `maegeri posture --json` prints."""
        return vars(self) | {
            "people": [vars(person) | {"posture": person.posture.to_dict()} for person in self.people],
            "percentiles": {sex: [list(ends) for ends in ranges] for sex, ranges in self.percentiles.items()},
        }


class Posed(NamedTuple):
    """A `population`, and for each of its people the poser that holds the posture."""

    population: Population
    posers: list[Poser]


def parse_population(data: Any, sources: Sources) -> PopulationRequest:
    model = data.get("model", "human") if isinstance(data, Mapping) else "human"
    if not isinstance(model, str) or model.lower() != "human":
        raise InputError([Fault("model", "Only the model `human` can be made into other people.")])
    return parse_as(PopulationRequest, data, sources)


def predict_population(request: str | os.PathLike[str] | Mapping[str, Any]) -> Population:
    """A posture for each of the request's `people`: by default the 5th, 50th and 95th percentile of each sex.

    hand = {"marker": "palm_r", "target": [0.3, 1.95, 0.2]}
    population = predict_population({"model": "human", "effectors": [hand]})
    population.shares["female"], [person.posture.reached for person in population.people]
    """
    data = request if isinstance(request, Mapping) else read_document(Path(request))
    population = pose_people(parse_population(data, FileSources(Path()))).population
    warn_of(warnings_of(population))
    return population


def warnings_of(population: Population) -> list[str]:
    """Each one once."""
    return list(dict.fromkeys(words for person in population.people for words in person.posture.warnings))


def pose_people(asked: PopulationRequest) -> Posed:
    own = asked.poser()
    own.attach(asked)

    def poser_for(build: Build) -> Poser:
        poser = poser_of(build)
        poser.take_over_points(own)
        return poser

    people = []
    posers = []
    known: dict[Build, bool] = {}
    for build in asked.people:
        poser = poser_for(build)
        posture = poser.find(asked)
        people.append(Person(build.sex, build.percentile, *build.size, posture))
        posers.append(poser)
        known[build] = posture.reached

    def reaches(sex: Sex, percentile: int) -> bool:
        build = Build(sex=sex, percentile=percentile)
        if build not in known:
            known[build] = poser_for(build).find(asked).reached
        return known[build]

    percentiles = {str(sex): _ranges_that_reach(partial(reaches, sex)) for sex in _SEXES}
    shares = {sex: sum(high - low for low, high in ranges) / 100 for sex, ranges in percentiles.items()}
    population = Population(
        people=people,
        share_reached=sum(person.posture.reached for person in people) / len(people),
        percentiles=percentiles,
        shares=shares | {"all": sum(shares.values()) / len(shares)},
    )
    return Posed(population, posers)


def _ranges_that_reach(reaches: Callable[[int], bool]) -> list[tuple[int, int]]:
    """In whole percentiles. Those below the 1st and above the 99th are taken to fare as those do."""
    ends = list(_changes(reaches))
    if reaches(_SURVEYED[0]):
        ends.insert(0, 0)
    if reaches(_SURVEYED[-1]):
        ends.append(100)
    return list(zip(ends[0::2], ends[1::2], strict=True))


def _changes(reaches: Callable[[int], bool]) -> Iterator[int]:
    """Wherever the outcome changes, the percentile on the side that reaches. Found by halving."""
    for low, high in itertools.pairwise(_SURVEYED):
        if reaches(low) == reaches(high):
            continue
        while high - low > 1:
            middle = (low + high) // 2
            if reaches(middle) == reaches(low):
                low = middle
            else:
                high = middle
        yield low if reaches(low) else high
