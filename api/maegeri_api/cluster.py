"""Who is working, how fast, and what waits."""

from dataclasses import dataclass

from fastapi import APIRouter

from maegeri.store import jobs, processes, slices
from maegeri.store.processes import Process
from maegeri.version import engine
from maegeri_api.access import Called

router = APIRouter(prefix="/v1", tags=["Monitoring"])


@dataclass(frozen=True)
class Cluster:
    """A worker's `rate` is its evaluations per second of late. The slices are those of this `engine`."""

    engine: str
    processes: list[Process]
    slices_waiting: int
    slices_running: int
    jobs: dict[str, int]


@router.get("/cluster")
def get_cluster(caller: Called) -> Cluster:
    """The live workers and coordinators, the slices of work, and how many visible jobs are in each state."""
    with caller.database.read() as connection:
        return Cluster(
            engine(),
            processes.alive(connection),
            slices.count_waiting(connection, engine()),
            slices.count_leased(connection),
            {str(state): count for state, count in jobs.count_by_state(connection).items()},
        )
