"""The question that a job asks, apart from how it is searched."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Location, Names, Number, optional, reject
from maegeri.mechanics.muscles.metabolism import Metabolism
from maegeri.mechanics.muscles.motor_units import one_unit_warning
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.parts import Accuracy
from maegeri.model.values import Name
from maegeri.optimization.biped.fitting import Biped
from maegeri.optimization.draws import Draws
from maegeri.optimization.encodings import ControlPoints, Encoding, Pulses
from maegeri.optimization.gathering import gathered
from maegeri.optimization.parameters import (
    MAX_PARAMETERS,
    Parameter,
    check_places,
    substituted,
    with_searched_in_place,
)
from maegeri.optimization.reflexes.controller import Reflexes
from maegeri.optimization.terms import AnyTerm
from maegeri.optimization.terms.metabolism import CostOfTransport
from maegeri.optimization.terms.term import Setting, Term
from maegeri.optimization.terms.track import Track
from maegeri.search.region import Space
from maegeri.simulation.setup import Setup
from maegeri.simulation.waveforms import Held, Waveform

T = TypeVar("T")
MAX_GENES = 100_000
MAX_TERMS = 100  # of one objective
MAX_OBJECTIVES = 4
Terms = Annotated[list[AnyTerm], Field(min_length=1, max_length=MAX_TERMS)]


class Task(Setup):
    NAMES: ClassVar[Names] = {
        **Setup.NAMES,
        **{
            f"{terms}.[track].{key}": what
            for terms in ("objective", "objectives.*")
            for key, what in Track.NAMES.items()
        },
    }

    encoding: Annotated[Pulses | ControlPoints | Reflexes, Field(discriminator="kind")]
    """How a genome describes the muscles' excitations: as `pulses`, as `linear` or `spline` curves, or as
    `reflexes`.
    """

    objective: Annotated[list[AnyTerm], Field(max_length=MAX_TERMS)] = optional([])
    """The terms whose weighted sum is minimised. A job needs either this or `objectives`."""

    objectives: Annotated[dict[Name, Terms], Field(max_length=MAX_OBJECTIVES)] = optional({})
    """For a trade-off, two to four named lists of terms in the place of `objective`. The search then finds
    the movements that no other beats in every one.
    """

    fall: Annotated[Number, Field(ge=0, lt=1)] = 0
    """A candidate has fallen, and its movement ends, when its centre of mass sinks below this share of its
    first height above the floor; 0 turns that off. With a `gait` or `balance` term the default is 0.85.
    """

    draws: Draws | None = None
    """What is drawn anew in every generation, so that the answer survives small changes. Without it, all
    candidates meet one fixed simulation.
    """

    biped: bool | Biped | None = Field(default=None, exclude=True, repr=False)
    """Fits a gait job to any two-legged model, whatever its names, joints and muscles; `true` takes the
    defaults. The fit is made when the job is read, so a stored job does not have this key.
    """

    parameters: list[Parameter] = Field(default=[], max_length=MAX_PARAMETERS)
    """The searched numbers. Maegeri gathers them from each `{mean, spread, bounds}` when it reads the job, so
    leave this out.
    """

    @model_validator(mode="before")
    @classmethod
    def _gather_parameters(cls, data: Any) -> Any:
        return gathered(data) if isinstance(data, Mapping) and "model" in data else data

    @field_validator("encoding", mode="before")
    @classmethod
    def _pulses_by_default(cls, encoding: Any) -> Any:
        return {"kind": "pulses", **encoding} if isinstance(encoding, Mapping) else encoding

    @field_validator("objective")
    @classmethod
    def _terms_fit(cls, terms: list[Term], info: ValidationInfo) -> list[Term]:
        return _fitted(terms, info.data, ())

    @field_validator("objectives")
    @classmethod
    def _each_objective_fits(
        cls, named: dict[str, list[Term]], info: ValidationInfo
    ) -> dict[str, list[Term]]:
        return {name: _fitted(terms, info.data, (name,)) for name, terms in named.items()}

    @model_validator(mode="after")
    def _asks_one_question(self) -> Self:
        if not self.terms:
            is_empty = "objective" in self.model_fields_set
            reject(("objective",), "Input should have at least 1 item." if is_empty else "This is required.")
        if self.objective and self.objectives:
            reject(
                ("objectives",), "Give `objective` for one best answer, or this for a trade-off, not both."
            )
        if len(self.objectives) == 1:
            reject(("objectives",), f"A trade-off has 2 to {MAX_OBJECTIVES}. For one, use `objective`.")
        if self.start and any(term.initial for term in self.terms):
            reject(("start",), "This sets every coordinate, so give it or `start_as_recorded`.")
        if self.objectives and self.draws:
            reject(("draws",), "A trade-off between `objectives` cannot be searched under draws.")
        return self

    @model_validator(mode="after")
    def _encoding_fits(self) -> Self:
        if not self.model.inputs:
            reject(("model",), "The model has no muscles or actuators, so there is nothing to optimise.")
        self.encoding.check(self.model, ("encoding",))
        if self.draws:
            self.draws.check(self, self.parameters, ("draws",))
            check_places(self, self.draws.parameters, ("draws", "parameters"))
        check_places(self, self.parameters, ("parameters",))
        self.at_upper_bounds().encoding.check(self.model, ("encoding",))
        if self.fall and not floor_contacts(self.model):
            reject(("fall",), "Only a model with contact against the floor can fall.")
        if self.parameters and self.signals and self.signals.gene_levels:
            reject(
                ("encoding",), "Searched numbers need real genes throughout, so give pulses `levels: real`."
            )
        if not self.genome_size:
            reject(("encoding",), "Nothing is searched. Write a number as `{mean: 1, spread: 0.1}`.")
        if self.genome_size > MAX_GENES:
            reject(
                ("encoding",), f"A genome would have {self.genome_size:,} genes; the limit is {MAX_GENES:,}."
            )
        return self

    @property
    def terms(self) -> list[Term]:
        """Of its objective or, one after the other, of all its `objectives`."""
        return [*self.objective, *(term for terms in self.objectives.values() for term in terms)]

    @property
    def starting_values(self) -> dict[str, float]:
        return {key: value for term in self.terms for key, value in term.initial.items()} | self.initial

    @property
    def signals(self) -> Encoding | None:
        """The part of the encoding that does not depend on the body."""
        return self.encoding.feed_forward if isinstance(self.encoding, Reflexes) else self.encoding

    @property
    def space(self) -> Space:
        signals, seeds = self.signals, tuple(parameter.seed for parameter in self.parameters)
        size = signals.genome_size(self.model, self.duration) if signals else 0
        levels = signals.gene_levels if signals else None
        return Space(size + len(seeds), levels, seeds, tuple(self.objectives))

    @property
    def parameter_names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def parameter_labels(self) -> dict[str, str]:
        """In words, for the searched numbers of reflexes that have no name."""
        labels = {}
        for parameter in self.parameters:
            match parameter.places[0].path if parameter.places else ():
                case ["encoding", "controllers", int(controller), "reflexes", int(place), *keys]:
                    assert isinstance(self.encoding, Reflexes)
                    reflex = self.encoding.controllers[controller].reflexes[place]
                    if not reflex.name:
                        labels[parameter.name] = f"{reflex.in_words}: {'.'.join(map(str, keys))}"
        return labels

    @property
    def term_names(self) -> list[str]:
        return [term.name or term.in_words for term in self.terms]

    @property
    def metabolic_model(self) -> Metabolism:
        """Unless the job says otherwise, its channels add up to its first cost of transport."""
        costs = [term for term in self.terms if isinstance(term, CostOfTransport)]
        return costs[0].metabolism if costs and not self.metabolism else super().metabolic_model

    @property
    def genome_size(self) -> int:
        return self.space.size

    def by_objective(self, values: Sequence[T]) -> dict[str, list[T]]:
        """Of a trade-off: `values`, one for each of the `terms`, under their objectives' names."""
        remaining = iter(values)
        return {name: [next(remaining) for _ in terms] for name, terms in self.objectives.items()}

    def at_upper_bounds(self) -> Self:
        return substituted(self, self.parameters, [parameter.ends[1] for parameter in self.parameters])

    def to_dict(self) -> dict[str, Any]:
        return with_searched_in_place(super().to_dict())

    def waveform(self, accuracy: Accuracy) -> Waveform:
        return self.signals.waveform(self.duration, accuracy) if self.signals else Held(np.zeros(1))

    def input_warnings(self) -> list[str]:
        """What the user should hear before the search."""
        model, signals = self.model, self.signals
        graded = self.encoding.targets(model) if isinstance(self.encoding, Reflexes) else set()
        if signals:
            graded |= {name for name in signals.signal_of_muscles(model) if signals.is_graded(model, name)}
        paths = (place.path for parameter in self.parameters for place in parameter.places)
        start_is_searched = any(path[0] != "encoding" for path in paths)
        return [
            *([] if start_is_searched else self.start_warnings()),
            *(warning for term in self.terms for warning in term.input_warnings(model)),
            *model.notes_on("pose", "paths", "forces"),
            *(signals.input_warnings(model) if signals else []),
            *(self.encoding.input_warnings(model) if isinstance(self.encoding, Reflexes) else []),
            *one_unit_warning([muscle for muscle in model.muscles if muscle.name in graded]),
        ]


def _fitted(terms: list[Term], fields: Mapping[str, Any], location: Location) -> list[Term]:
    """To the job's other `fields`, so far as those are valid."""
    if not {"model", "duration"} <= fields.keys():
        return terms  # their own errors will be reported
    if metabolism := fields.get("metabolism"):
        terms = [term.following(metabolism) if isinstance(term, CostOfTransport) else term for term in terms]
    return [
        term.fitted(Setting(fields["model"], fields["duration"], (*location, index)))
        for index, term in enumerate(terms)
    ]
