"""What a kind of job supplies. The queue, the routes, the command and the client know no more of any.

A job's work is cut into slices, which `plan` adds and `compute` does. What it has found comes in numbered
parts, such as the trials of a batch. A job that has just one answer has just the part 0.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from numpy.typing import NDArray
from sqlalchemy import Connection

from maegeri.documents import Document
from maegeri.errors import JobError
from maegeri.queue.progress import Progress
from maegeri.search.plan import Plan
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.database import Database
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow, State
from maegeri.store.slices import Claim

Job = TypeVar("Job", bound=Document)
Part = TypeVar("Part")
Data = dict[str, Any]
Files = Mapping[str, Callable[[], str]]
"""By a file's name, what makes its text."""

SLICE_SECONDS = 2.0
"""What a slice should take in a cluster. Shorter ones spend over a twentieth of their time in the queue."""


def _never() -> bool:
    return False


def _save_nothing(connection: Connection) -> None:
    pass


@dataclass(frozen=True)
class Assignment:
    """A claimed slice. It should end after `seconds`, and as soon as it can once `is_interrupted`."""

    database: Database
    claim: Claim
    threads: int
    seconds: float
    is_interrupted: Callable[[], bool] = _never


@dataclass(frozen=True)
class Computed:
    """What a slice leaves to be committed, if its claim still holds.

    It may come from another process, so `save` is a `partial` of a module's function, and no closure.
    """

    save: Callable[[Connection], None] = _save_nothing
    objectives: NDArray[Any] | None = None  # of the slice's candidates, which then stay for `plan` to collect
    cost: float | None = None  # one thread's seconds per evaluation
    evaluations: int = 0
    frames: int = 0  # of recordings that it has fitted


class JobResult(Protocol):
    """What a user gets of a whole job."""

    @property
    def state(self) -> str: ...

    @property
    def warnings(self) -> list[str]: ...

    def to_dict(self) -> Data:
        """The content of `result.json`."""

    def save(self, folder: str | os.PathLike[str]) -> None: ...


class Kind(ABC, Generic[Job, Part]):
    """Its `document` has the keys `kind` and `name`, and lists what it may name in `NAMES`."""

    name: ClassVar[str]
    document: type[Job]
    stored_as: ClassVar[Format] = Format("document")
    # For the description of the API: a job, and the types of what `findings` and `bundle` give.
    example: ClassVar[Data] = {}
    findings_type: ClassVar[Any] = Data
    bundle_type: ClassVar[Any] = Data

    # Accepting a job

    def check(self, job: Job) -> list[str]:
        """Raises `InputError` for a job that no worker could do. Returns what to warn its user of."""
        return []

    def prepare(self, connection: Connection, job_id: str, job: Job) -> None:
        """Stores whatever else a new job needs, in the transaction that stores its document."""

    def reopen(self, connection: Connection, row: JobRow, stop: Stop | None) -> bool:
        """Readies a locked job to be resumed, under any new stop rules. Returns whether it has work left."""
        if stop is not None:
            raise JobError(f"Job {row.id} is of the kind `{self.name}`, which has no stop rules.")
        return row.state != State.FINISHED

    # Working on it

    @abstractmethod
    def plan(self, connection: Connection, row: JobRow, workers: int) -> None:
        """Adds the slices that a locked job needs next, for so many workers, or ends the job."""

    @abstractmethod
    def compute(self, assignment: Assignment) -> Computed:
        """Does a slice. It reads first, computes outside any transaction, and leaves writing to `save`."""

    # Following it

    def stored_document(self, connection: Connection, row: JobRow) -> Data:
        return jobs.document(connection, row, self.stored_as, dict)

    @abstractmethod
    def progress(self, connection: Connection, row: JobRow, known: Progress) -> Progress:
        """What is `known` of any job, with this kind's own figures filled in."""

    def describe_progress(self, progress: Progress) -> str:
        """A few words for the console."""
        return str(progress.state)

    def search_plan(self, connection: Connection, row: JobRow) -> Plan:
        """For a kind that evolves regions, whose history and populations can then be looked at."""
        raise JobError(f"Job {row.id} is of the kind `{self.name}`, which has no populations.")

    # Showing what it has found

    @abstractmethod
    def part(self, database: Database, job_id: str, number: int) -> Part:
        """Raises `JobError` if that part has no answer yet."""

    @abstractmethod
    def findings(self, part: Part) -> Data:
        """The answer as plain data."""

    def files(self, part: Part) -> Files:
        """Those that can be downloaded beside the findings."""
        return {}

    def view(self, part: Part) -> str:
        """What a page should draw, as the JSON of a `View`."""
        raise JobError(f"A job of the kind `{self.name}` has nothing to draw.")

    def live_view(self, database: Database, job_id: str) -> str:
        """A `view` of what has been found so far, which may show less in order to be quick."""
        return self.view(self.part(database, job_id, 0))

    def part_names(self, connection: Connection, row: JobRow) -> list[str]:
        """By number, for a job that has a view of each of several parts."""
        return []

    @abstractmethod
    def bundle(self, part: Part) -> Data:
        """The whole part as plain data, for a client."""

    @abstractmethod
    def part_from(self, bundle: Data) -> Part: ...

    @abstractmethod
    def result(self, progress: Progress, part: Callable[[int], Part]) -> JobResult:
        """The whole job's, from its parts by number. They come from the database, or from a server."""

    def describe_result(self, result: Any, folder: Path) -> list[str]:
        """Lines for the console, of a result that has been saved in `folder`."""
        return [f"Result: {folder}"]


AnyKind = Kind[Any, Any]
