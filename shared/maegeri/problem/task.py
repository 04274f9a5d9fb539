"""The question that a job asks, apart from how it is searched."""

from typing import Self

from pydantic import Field, model_validator

from maegeri.documents import reject
from maegeri.problem.encodings import Encoding
from maegeri.problem.setup import Setup
from maegeri.problem.terms import AnyTerm

MAX_GENES = 100_000


class Task(Setup):
    encoding: Encoding
    objective: list[AnyTerm] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _fits_model(self) -> Self:
        if not self.model.muscles:
            reject(("model",), "The model has no muscles, so there is nothing to optimise.")
        if self.genome_size > MAX_GENES:
            reject(
                ("encoding",), f"A genome would have {self.genome_size:,} genes; the limit is {MAX_GENES:,}."
            )
        for index, term in enumerate(self.objective):
            term.check(self, ("objective", index))
        return self

    @property
    def genome_size(self) -> int:
        return len(self.model.muscles) * self.encoding.genes_per_muscle(self.duration)
