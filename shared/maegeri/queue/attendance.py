"""Who attends to a job: what it waits for if nobody does, and when a later engine may take it over."""

from functools import cached_property

from sqlalchemy import Connection

from maegeri.store import processes, slices
from maegeri.store.database import now
from maegeri.store.jobs import JobRow
from maegeri.store.processes import SILENCE_SECONDS, Process
from maegeri.version import Engine, engine


class Attendance:
    """Of all jobs, or of the job `only`, within one transaction. It asks the database only what it needs."""

    def __init__(self, connection: Connection, only: str | None = None) -> None:
        self._connection = connection
        self._only = only

    def is_abandoned(self, row: JobRow) -> bool:
        """Whether an earlier engine has left the job unfinished, and no process of that engine is left."""
        is_unattended = not (self.has_processes(row.engine) or self._is_worked_on(row))
        return row.active and is_earlier(row.engine) and is_unattended

    def has_processes(self, of_engine: str, role: str | None = None) -> bool:
        return any(p.engine == of_engine and role in (None, p.role) for p in self._alive)

    def waiting_for(self, row: JobRow) -> str | None:
        """The words that follow "The job waits for", unless it has ended or is being worked on."""
        if not row.active or self._is_worked_on(row):
            return None
        if row.engine != engine():
            return self._other_engine(row.engine)
        if not self.has_processes(row.engine, "worker"):
            return (
                f"a worker, and none of Maegeri {row.engine} is running. Start `maegeri serve` or a "
                f"cluster, or continue with `maegeri resume {row.id}`"
            )
        if row.needs_planning:
            return "a coordinator to plan its work"
        # A lone server is its own coordinator, but has a heartbeat only as a worker.
        if self.has_processes(row.engine, "coordinator") or self._is_any_worker_busy:
            return "a free worker"
        return "a coordinator to wake the workers"

    def _other_engine(self, own: str) -> str:
        if self.has_processes(own):
            return f"the processes of Maegeri {own}. Once they stop, a later version takes over"
        if is_earlier(own):
            return f"a coordinator or `maegeri serve` to take it over from Maegeri {own}, which has stopped"
        return f"Maegeri {own}, which accepted it, or a later version. This one, {engine()}, is earlier"

    def _is_worked_on(self, row: JobRow) -> bool:
        """`maegeri run` has no heartbeat, so its leases and commits are all that shows of it."""
        has_just_committed = row.clock_at is not None and self._time - row.clock_at < SILENCE_SECONDS
        return has_just_committed or row.id in self._leased

    @cached_property
    def _time(self) -> float:
        return now(self._connection)

    @cached_property
    def _alive(self) -> list[Process]:
        return processes.alive(self._connection)

    @cached_property
    def _leased(self) -> set[str]:
        return slices.jobs_under_lease(self._connection, self._only)

    @cached_property
    def _is_any_worker_busy(self) -> bool:
        return bool(slices.jobs_under_lease(self._connection, None))


def is_earlier(other_engine: str) -> bool:
    return Engine.named(other_engine) < Engine.named(engine())
