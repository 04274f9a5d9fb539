"""A job: a task, and a plan for searching it."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from maegeri.documents import Names, Text, optional, reject, rejecting
from maegeri.errors import InputError
from maegeri.names.resolving import parse_resolved
from maegeri.names.sources import Sources
from maegeri.optimization.task import Task
from maegeri.search.noisy import Noisy
from maegeri.search.plan import Plan
from maegeri.search.portfolio import patience_of_a_specialist
from maegeri.search.region import Space, Strategy
from maegeri.search.specialist import Specialist
from maegeri.search.stopping import Stop

MAX_BYTES_PER_RUN = 40_000_000
MAX_BYTES_PER_JOB = 400_000_000


class Job(Plan, Task):
    """A search for an optimal movement: a model, an encoding of its excitations, an objective, and how to
    search.

    Values are in metres, seconds, newtons and degrees, and y is up. The objective is minimised.
    """

    NAMES: ClassVar[Names] = {**Task.NAMES, "warm_start": "result"}

    kind: Literal["search"] = optional("search")
    """`search` selects this kind of job, and may be left out."""

    format: Literal[1] = 1
    """The version of the job file's format."""

    name: Text = "Untitled"
    """The job's name in lists and reports. A job that is read from a file takes the file's name by default.
    """

    warm_start: Text | None = None
    """An earlier search, by its id or its folder, with whose populations and best solution this one begins.
    Without it, the search begins from random solutions.
    """

    @classmethod
    def parse(cls, data: Any, **context: Any) -> Self:
        """From plain data that names no more than a built-in model. `maegeri.load_job` finds files too."""
        return parse_resolved(cls, data, Sources())

    @classmethod
    def _space_of(cls, fields: Mapping[str, Any]) -> Space:
        if not {"model", "duration", "encoding"} <= fields.keys():
            return super()._space_of(fields)  # the job will be refused anyway
        return Task.model_construct(**{key: fields[key] for key in Task.model_fields if key in fields}).space

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """All its keys, model included, would fill pages."""
        return [
            ("name", self.name),
            ("model", self.model.name),
            ("duration", self.duration),
            ("genes", self.genome_size),
        ]

    @property
    def strategies(self) -> Sequence[Strategy]:
        if not (self.draws or self.objectives):
            return self.regions
        space = self.space
        if self.objectives:
            patience = patience_of_a_specialist(space)
            return [
                Specialist(strategy, space.objectives.index(strategy.aim), patience)
                if strategy.aim
                else strategy
                for strategy in self.regions
            ]
        return [Noisy(strategy, space, self.migration.interval) for strategy in self.regions]

    @model_validator(mode="after")
    def _rules_suit_a_trade_off(self) -> Self:
        if self.objectives and self.restart.after:
            reject(
                ("restart",), "A trade-off does not restart, since its regions hold its front. Use `runs`."
            )
        with rejecting(("stop",)):
            self.check_stop_rules(self.stop)
        return self

    def check_stop_rules(self, stop: Stop) -> None:
        if self.objectives and (stop.goal is not None or stop.streak):
            raise InputError(
                "A trade-off has no single best for a `goal` or `streak`. Give `evaluations`, `generations` "
                "or `seconds`."
            )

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
