"""A job: a task, and a plan for searching it."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from maegeri.documents import Names, Text, optional, reject
from maegeri.names.resolving import parse_resolved
from maegeri.names.sources import Sources
from maegeri.optimization.task import Task
from maegeri.search.noisy import Noisy
from maegeri.search.plan import Plan
from maegeri.search.region import Space, Strategy

MAX_BYTES_PER_RUN = 40_000_000
MAX_BYTES_PER_JOB = 400_000_000


class Job(Plan, Task):
    """A checked job with every default filled in. See docs/job-file.md."""

    NAMES: ClassVar[Names] = {**Task.NAMES, "warm_start": "result"}

    kind: Literal["search"] = optional("search")
    format: Literal[1] = 1
    name: Text = "Untitled"
    warm_start: Text | None = None  # the result whose populations and strategy state it begins with

    @classmethod
    def parse(cls, data: Any, **context: Any) -> Self:
        """From plain data that names no more than a built-in model. `maegeri.load_job` finds files too."""
        return parse_resolved(cls, data, Sources())

    @classmethod
    def _space_of(cls, fields: Mapping[str, Any]) -> Space:
        if not {"model", "duration", "encoding"} <= fields.keys():
            return super()._space_of(fields)  # the job will be refused anyway
        return Task.model_construct(**{key: fields[key] for key in Task.model_fields if key in fields}).space

    @property
    def strategies(self) -> Sequence[Strategy]:
        if not self.draws:
            return self.regions
        space = self.space
        return [Noisy(strategy, space, self.migration.interval) for strategy in self.regions]

    @model_validator(mode="after")
    def _populations_fit(self) -> Self:
        self.check_strategies(self.space)
        # A whole gene takes a byte and a real one eight, and CMA-ES keeps two square matrices.
        matrices = sum(2 * self.genome_size for region in self.regions if region.strategy == "cma")
        stored = (self.population + matrices) * self.genome_size * (1 if self.space.levels else 8)
        if stored > MAX_BYTES_PER_RUN:
            reject(
                ("regions",), f"The regions would hold {stored:,} bytes; the limit is {MAX_BYTES_PER_RUN:,}."
            )
        if self.runs * stored > MAX_BYTES_PER_JOB:
            reject(
                ("runs",),
                f"The runs would hold {self.runs * stored:,} bytes; the limit is {MAX_BYTES_PER_JOB:,}.",
            )
        return self
