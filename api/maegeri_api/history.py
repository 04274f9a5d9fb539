"""How a job's regions have evolved, as documents and as a stream."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Header, Query, Response
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection

from maegeri.errors import DatabaseError, Fault, InputError, NotFoundError
from maegeri.queue.progress import Progress
from maegeri.queue.registry import kind_named
from maegeri.queue.status import progress_for_a_user
from maegeri.search.plan import Plan
from maegeri.store import history, jobs, runs
from maegeri.store.database import Database
from maegeri.store.history import Epoch, Migrant
from maegeri.store.values import finite_or_none
from maegeri_api.access import Called, is_still_admitted
from maegeri_api.context import Caller, JobId
from maegeri_api.desks import Sort
from maegeri_api.errors import failures
from maegeri_api.results import json_response

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["History"], responses=failures(404))
_POLL_SECONDS = 0.5
_MOST_GENES_SHOWN = 2_000_000
LastEventId = Annotated[
    str | None,
    Header(pattern=r"^([0-9]{1,18}(,[0-9]{1,18})*)?$", description="The `id` of the last event received."),
]


@dataclass(frozen=True)
class History:
    """How a search's regions have improved."""

    items: list[Epoch]
    """The epochs of each run, in order."""


@dataclass(frozen=True)
class Migrations:
    """The solutions that regions have lately sent to each other."""

    items: list[Migrant]
    """The migrants of each run, in order."""


@dataclass(frozen=True)
class Population:
    """A region's members, best first."""

    region: int
    """The region's place in the job, counted from 0."""
    generation: int
    """How many generations it has had."""
    size: int
    """How many members it has, which may be more than are listed."""
    objectives: list[float | None]
    """Each listed member's objective. It is null if the candidate diverged."""
    genomes: list[list[int | float]]
    """Each listed member's genes."""


@dataclass(frozen=True)
class Populations:
    """The regions of one run."""

    run: int
    """The run's number, counted from 0."""
    items: list[Population]
    """Each region's members."""


def _plan_of(connection: Connection, job_id: str) -> Plan:
    row = jobs.get(connection, job_id)
    return kind_named(row.kind).search_plan(connection, row)


@router.get("/history", responses=failures(409))
def get_history(job_id: JobId, caller: Called) -> History:
    """Each region's best at each migration. A long run keeps its latest and up to 512 evenly spaced ones."""
    with caller.database.read() as connection:
        return History(history.epochs(connection, job_id, _plan_of(connection, job_id)))


@router.get("/migrations")
def get_migrations(job_id: JobId, caller: Called) -> Migrations:
    """Each run's latest 1,000 migrants, and whether they were accepted."""
    with caller.database.read() as connection:
        return Migrations(history.migrants(connection, jobs.get(connection, job_id).id))


@router.get("/population", response_model=Populations, responses=failures(409, 429))
async def get_population(
    job_id: JobId,
    caller: Called,
    run: Annotated[int, Query(ge=0, description="Which of the job's runs.")] = 0,
    limit: Annotated[int | None, Query(ge=1, description="The most members of each region.")] = None,
) -> Response:
    """The latest members of each region of a run, as many of the best as fit in 2,000,000 genes."""
    return await caller.compute(Sort.RESULTS, partial(_populations, caller.database, job_id, run, limit))


def _populations(database: Database, job_id: str, run: int, limit: int | None) -> Response:
    with database.read() as connection:
        plan = _plan_of(connection, job_id)
        if run >= plan.runs:
            raise InputError([Fault("run", f"The job's runs are numbered from 0 to {plan.runs - 1}.")])
        regions = runs.load_regions(connection, job_id, plan, run)
    genome_size = max(1, *(region.genomes.shape[-1] for region in regions.values()))
    room = max(1, _MOST_GENES_SHOWN // (len(regions) * genome_size))
    shown = min(room, limit or room)
    items = [
        Population(
            region=place,
            generation=region.generation,
            size=len(region.objectives),
            objectives=list(map(finite_or_none, region.objectives[:shown].tolist())),
            genomes=region.genomes[:shown].tolist(),
        )
        for place, region in regions.items()
    ]
    return json_response(Populations(run, items))


@router.get("/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def get_events(job_id: JobId, caller: Called, last_event_id: LastEventId = None) -> Response:
    """Server-sent events: `epoch` for each item of the history, `progress` twice a second, then `end`."""
    seen = dict(enumerate(map(int, last_event_id.split(",")))) if last_event_id else {}
    # Now, while a failure can still set the status.
    first = await anyio.to_thread.run_sync(_news, caller.database, job_id, seen)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_events(caller, first, seen), media_type="text/event-stream", headers=headers)


def _news(database: Database, job_id: str, seen: dict[int, int]) -> tuple[Progress, list[Epoch]]:
    if not (progress := progress_for_a_user(database, job_id)).runs:
        return progress, []
    with database.read() as connection:
        plan = _plan_of(connection, job_id)
        moved = [number for number, run in enumerate(progress.runs) if run.epoch > seen.get(number, 0)]
        return progress, [
            e for n in moved for e in history.epochs(connection, job_id, plan, n, seen.get(n, 0))
        ]


async def _events(
    caller: Caller, news: tuple[Progress, list[Epoch]], seen: dict[int, int]
) -> AsyncIterator[str]:
    progress, epochs = news
    while True:
        for epoch in epochs:
            seen[epoch.run] = epoch.epoch
            position = ",".join(str(seen.get(run, 0)) for run in range(len(progress.runs)))
            yield f"id: {position}\n{_event('epoch', epoch)}"
        yield _event("progress" if progress.active else "end", progress)
        if not progress.active or caller.service.closing:
            return
        await anyio.sleep(_POLL_SECONDS)
        if not await is_still_admitted(caller.key, caller.service):
            return
        try:
            progress, epochs = await anyio.to_thread.run_sync(_news, caller.database, progress.id, seen)
        except NotFoundError:
            return
        except DatabaseError:
            epochs = []


def _event(name: str, data: Any) -> str:
    return f"event: {name}\ndata: {json.dumps(asdict(data))}\n\n"
