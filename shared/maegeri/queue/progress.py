"""What is told of a job of any kind while it runs."""

from dataclasses import dataclass, field

from maegeri.settings.kinds import DEFAULT_KIND
from maegeri.store.jobs import ACTIVE, State


@dataclass(frozen=True)
class Summary:
    """`waiting_for` says why nothing is working on a job that is queued or running.

    A job without an `owner` is the lab's. One that is `shared` can be looked at with any key.
    """

    id: str
    kind: str
    name: str
    state: State
    created: str
    evaluations: int
    best_objective: float | None
    error: str | None
    waiting_for: str | None = None
    owner: str | None = None
    shared: bool = False
    parent: str | None = None  # the job that it is a part of


@dataclass(frozen=True)
class RunProgress:
    epoch: int
    evaluations: int
    best_objective: float | None
    stopped_by: str | None
    regions: list[float | None]  # each one's best since the last restart


@dataclass(frozen=True)
class Progress:
    """`seconds_left` is the most that the stop rules allow at the present `rate`, if they set a limit.

    `waiting_for` says why nothing is working on a job that is queued or running. It then has no `rate`.
    """

    id: str
    state: State
    evaluations: int
    best_objective: float | None
    seconds: float
    rate: float | None  # evaluations per second
    seconds_left: float | None
    usable_workers: int
    runs: list[RunProgress]
    warnings: list[str]
    error: str | None
    trials: list[bool] = field(default_factory=list)  # of a batch: whether each part is solved
    # Servers of the first release send none of these.
    kind: str = DEFAULT_KIND
    name: str = ""
    engine: str = ""
    waiting_for: str | None = None
    compiling: bool = False

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


def least(*values: float | None) -> float | None:
    """Of those that are known."""
    return min((value for value in values if value is not None), default=None)
