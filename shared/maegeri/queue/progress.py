"""What is told of a job of any kind while it runs."""

from dataclasses import dataclass, field

from maegeri.settings.kinds import DEFAULT_KIND
from maegeri.store.jobs import ACTIVE, State


@dataclass(frozen=True)
class Summary:
    """A job as a list shows it."""

    id: str
    """The job's id, which the other routes take."""
    kind: str
    """The kind of job."""
    name: str
    """The name that its document gave it."""
    state: State
    """Whether it waits, runs or has ended."""
    created: str
    """When it was submitted, in ISO 8601."""
    evaluations: int
    """The candidates that it has scored, or that its rows have if it is a study."""
    best_objective: float | None
    """The lowest objective that the search has seen, at the search's own accuracy."""
    error: str | None
    """Why it failed, if it did."""
    waiting_for: str | None = None
    """Why nothing is working on a job that is queued or running."""
    owner: str | None = None
    """Whose key submitted it. It is null for the lab's."""
    shared: bool = False
    """Whether it can be looked at with any key."""
    parent: str | None = None
    """The id of the job that it is a part of, such as its study."""
    verified_objective: float | None = None
    """A finished search's objective in its replay at `fine` accuracy. It is null if that diverged."""
    outcome: str | None = None
    """How that replay ended: `completed`, `fell` or `diverged`."""


@dataclass(frozen=True)
class RunProgress:
    """How far one of a search's independent runs has come."""

    epoch: int
    """The epochs that it has completed. An epoch lasts from one migration to the next."""
    evaluations: int
    """The candidates that it has scored."""
    best_objective: float | None
    """The lowest objective that it has seen."""
    stopped_by: str | None
    """The stop rule that ended it, if one has."""
    regions: list[float | None]
    """Each region's best objective since the last restart."""


@dataclass(frozen=True)
class Progress:
    """How far a job has come."""

    id: str
    """The job's id."""
    state: State
    """Whether it waits, runs or has ended."""
    evaluations: int
    """The candidates that it has scored."""
    best_objective: float | None
    """The lowest objective that the search has seen, at the search's own accuracy."""
    seconds: float
    """How long it has run, pauses left out."""
    rate: float | None
    """Evaluations a second. It is null while the job is `waiting_for` something."""
    seconds_left: float | None
    """The most that the stop rules allow at the present rate, if they set a limit."""
    usable_workers: int
    """How many workers it could keep busy now."""
    runs: list[RunProgress]
    """Each independent run of a search."""
    warnings: list[str]
    """What was found to be doubtful when the job was accepted or resumed."""
    error: str | None
    """Why it failed, if it did."""
    trials: list[bool] = field(default_factory=list)
    """Whether each trial of a batch, or each row of a study, is done."""
    # Servers of the first release send none of these.
    kind: str = DEFAULT_KIND
    """The kind of job."""
    name: str = ""
    """The name that its document gave it."""
    engine: str = ""
    """The version of Maegeri whose workers may work on it."""
    waiting_for: str | None = None
    """Why nothing is working on a job that is queued or running."""
    compiling: bool = False
    """Whether a worker is compiling its model, which comes before the first evaluation."""

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


def least(*values: float | None) -> float | None:
    """Of those that are known."""
    return min((value for value in values if value is not None), default=None)
