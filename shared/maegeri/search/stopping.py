"""When a run ends."""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import Field, model_validator

from maegeri.documents import Count, Document, Number

DEFAULT_EVALUATIONS = 200_000
_HOPELESS = 100_000  # evaluations, if every one has diverged
Budget = Annotated[Count, Field(ge=1, le=10**15)]


class Tally(NamedTuple):
    """How far a run has come, in the terms of the stop rules."""

    best: float
    evaluations: int
    generations: int
    streak: int
    seconds: float


class Stop(Document):
    """Checked at each migration; the first rule met ends the run."""

    goal: Number | None = None
    evaluations: Budget | None = None
    generations: Budget | None = None
    streak: Budget | None = None  # migrations in a row without a better best solution
    seconds: Annotated[Number, Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _at_least_one_rule(cls, data: Any) -> Any:
        if isinstance(data, dict) and all(value is None for value in data.values()):
            return data | {"evaluations": DEFAULT_EVALUATIONS}
        return data

    def rule_met(self, tally: Tally) -> str | None:
        if self.goal is not None and tally.best <= self.goal:
            return "goal"
        for rule in ("evaluations", "generations", "streak", "seconds"):
            if (limit := getattr(self, rule)) is not None and getattr(tally, rule) >= limit:
                return rule
        return "divergence" if tally.best == math.inf and tally.evaluations >= _HOPELESS else None
