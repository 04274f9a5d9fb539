"""The question that a job asks, apart from how it is searched."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import reject
from maegeri.physics.motor_unit import one_unit_warning
from maegeri.problem.encodings import AnyEncoding
from maegeri.problem.setup import Setup
from maegeri.problem.sources import sources_of
from maegeri.problem.terms import AnyTerm
from maegeri.problem.terms.term import Setting, Term

MAX_GENES = 100_000


class Task(Setup):
    encoding: AnyEncoding
    objective: list[AnyTerm] = Field(min_length=1, max_length=100)

    @field_validator("encoding", mode="before")
    @classmethod
    def _pulses_by_default(cls, encoding: Any) -> Any:
        return {"kind": "pulses", **encoding} if isinstance(encoding, Mapping) else encoding

    @field_validator("objective")
    @classmethod
    def _terms_fit(cls, terms: list[Term], info: ValidationInfo) -> list[Term]:
        if not {"model", "duration"} <= info.data.keys():
            return terms  # their own errors will be reported
        model, duration = info.data["model"], info.data["duration"]
        return [
            term.fitted(Setting(model, duration, sources_of(info), (index,)))
            for index, term in enumerate(terms)
        ]

    @model_validator(mode="after")
    def _encoding_fits(self) -> Self:
        if not self.model.inputs:
            reject(("model",), "The model has no muscles or actuators, so there is nothing to optimise.")
        self.encoding.check(self.model, ("encoding",))
        if self.genome_size > MAX_GENES:
            reject(
                ("encoding",), f"A genome would have {self.genome_size:,} genes; the limit is {MAX_GENES:,}."
            )
        return self

    @property
    def genome_size(self) -> int:
        return self.encoding.genome_size(self.model, self.duration)

    def cautions(self) -> list[str]:
        """What the user should hear before the search."""
        driven = self.encoding.signal_of_muscles(self.model)
        return one_unit_warning(
            [
                m
                for m in self.model.muscles
                if m.name in driven and self.encoding.is_graded(self.model, m.name)
            ]
        )
