"""Who is working, on what, how fast, and what waits."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from sqlalchemy import Row

from maegeri.store import jobs, processes, slices
from maegeri.store.processes import Process
from maegeri.version import engine
from maegeri_api.access import Called

router = APIRouter(prefix="/v1", tags=["Monitoring"])


@dataclass(frozen=True)
class Work:
    """A slice of a job that a worker is computing now."""

    worker: str
    """The name of the worker's process."""
    seconds: float
    """How long it has been at this slice."""
    compiling: bool
    """Whether it is compiling the job's model."""
    job: str | None
    """The job's id. This and the job's name and owner are null if the caller may not see the job."""
    name: str | None
    """The job's name."""
    owner: str | None
    """Whose job it is. It is null for the lab's too."""


@dataclass(frozen=True)
class Cluster:
    """The processes that serve this database, and their work."""

    engine: str
    """The server's version of Maegeri."""
    processes: list[Process]
    """The live workers and coordinators."""
    slices_waiting: int
    """How many slices of this engine's jobs wait for a worker."""
    slices_running: int
    """How many slices workers hold."""
    jobs: dict[str, int]
    """How many of the jobs that the caller may see are in each state."""
    work: list[Work]
    """What each worker is computing."""


@router.get("/cluster")
def get_cluster(caller: Called) -> Cluster:
    """The live workers and coordinators, the slices of work, and how many visible jobs are in each state."""
    with caller.database.read() as connection:
        return Cluster(
            engine=engine(),
            processes=processes.alive(connection),
            slices_waiting=slices.count_waiting(connection, engine()),
            slices_running=slices.count_leased(connection),
            jobs={str(state): count for state, count in jobs.count_by_state(connection).items()},
            work=list(map(_work, slices.under_way(connection))),
        )


def _work(leased: Row[Any]) -> Work:
    if not leased.is_visible:
        return Work(leased.worker, leased.seconds, leased.compiling, job=None, name=None, owner=None)
    return Work(leased.worker, leased.seconds, leased.compiling, leased.id, leased.name, leased.owner or None)
