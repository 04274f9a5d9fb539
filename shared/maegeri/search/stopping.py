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
    """The rules that end a run. They are checked at the end of each epoch, and the first one met wins.

    Without any rule, a run stops after 200,000 evaluations.
    """

    goal: Number | None = None
    """Stops a run once its best objective is at or below this value."""

    evaluations: Budget | None = None
    """Stops a run once it has scored this many candidates."""

    generations: Budget | None = None
    """Stops a run once each region has had this many generations. The first, random one counts."""

    streak: Budget | None = None
    """Stops a run once this many epochs in a row have not improved its best solution."""

    seconds: Annotated[Number, Field(gt=0)] | None = None
    """Stops a run once the job has run for this many seconds, without its pauses. Only this rule makes a
    result depend on the machine.
    """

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
