"""What a document can take from a stored job. A kind of job offers it by having the method."""

import re
from typing import Protocol, runtime_checkable

from maegeri.errors import InputError, JobError, NotFoundError
from maegeri.formats.motion import Motion
from maegeri.formats.table import Table
from maegeri.queue.kind import AnyKind
from maegeri.queue.registry import kind_named
from maegeri.store import jobs
from maegeri.store.database import Database


@runtime_checkable
class HasMotions(Protocol):
    def motion(self, database: Database, job_id: str, number: int) -> Motion:
        """That of a part, to be tracked or analysed."""


@runtime_checkable
class HasStates(Protocol):
    def state(self, database: Database, job_id: str, time: float | None) -> dict[str, float]:
        """The whole state of the best movement so far, at a time or else at its end."""


def stored_table(database: Database, named: re.Match[str]) -> Table:
    """The coordinates of the part of a job that a match of `JOB_PART` names."""
    kind = _kind_of(database, named["job"])
    if not isinstance(kind, HasMotions):
        raise InputError(
            f"Job {named['job']} is of the kind `{kind.name}`, which offers no motion by its id."
        )
    try:
        motion = kind.motion(database, named["job"], int(named["number"] or 0))
    except JobError as error:
        raise InputError(str(error)) from None
    return Table(named[0], motion["time"], {name: motion[name] for name in motion.coordinates})


def stored_state(database: Database, job_id: str, time: float | None) -> dict[str, float]:
    kind = _kind_of(database, job_id)
    if not isinstance(kind, HasStates):
        raise InputError(f"Job {job_id} is of the kind `{kind.name}`, which has no state to start from.")
    return kind.state(database, job_id, time)


def _kind_of(database: Database, job_id: str) -> AnyKind:
    try:
        with database.read() as connection:
            return kind_named(jobs.get(connection, job_id).kind)
    except NotFoundError as error:
        raise InputError(f"{error} Give a stored job's id or, in a job file, its results' folder.") from None
