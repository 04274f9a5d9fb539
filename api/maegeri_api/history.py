"""How a search went, as documents and as a stream."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse

from maegeri.errors import DatabaseError, NotFoundError
from maegeri.optimization.work.stored import job_of
from maegeri.queue.progress import Progress, progress_of
from maegeri.store import history, jobs
from maegeri.store.history import Epoch, Migrant
from maegeri_api.context import JobId, Served, Service
from maegeri_api.errors import failures

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["History"], responses=failures(404))
_POLL_SECONDS = 0.5
LastEventId = Annotated[
    str | None,
    Header(pattern=r"^([0-9]{1,18}(,[0-9]{1,18})*)?$", description="The `id` of the last event received."),
]


@dataclass(frozen=True)
class History:
    items: list[Epoch]


@dataclass(frozen=True)
class Migrations:
    items: list[Migrant]


@router.get("/history", responses=failures(409))
def get_history(job_id: JobId, service: Served) -> History:
    """Each region's best at each migration. A long run keeps its latest and up to 512 evenly spaced ones."""
    with service.database.read() as connection:
        return History(history.epochs(connection, job_id, job_of(connection, jobs.get(connection, job_id))))


@router.get("/migrations")
def get_migrations(job_id: JobId, service: Served) -> Migrations:
    """Each run's latest 1,000 migrants, and whether they were accepted."""
    with service.database.read() as connection:
        return Migrations(history.migrants(connection, jobs.get(connection, job_id).id))


@router.get("/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def get_events(job_id: JobId, service: Served, last_event_id: LastEventId = None) -> Response:
    """Server-sent events: `epoch` for each item of the history, `progress` twice a second, then `end`."""
    seen = dict(enumerate(map(int, last_event_id.split(",")))) if last_event_id else {}
    first = await anyio.to_thread.run_sync(
        _news, service, job_id, seen
    )  # while a failure can still set the status
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_events(service, first, seen), media_type="text/event-stream", headers=headers)


def _news(service: Service, job_id: str, seen: dict[int, int]) -> tuple[Progress, list[Epoch]]:
    with service.database.read() as connection:
        if not (progress := progress_of(connection, job_id)).runs:
            return progress, []
        job = job_of(connection, jobs.get(connection, job_id))
        moved = [number for number, run in enumerate(progress.runs) if run.epoch > seen.get(number, 0)]
        return progress, [
            e for n in moved for e in history.epochs(connection, job_id, job, n, seen.get(n, 0))
        ]


async def _events(
    service: Service, news: tuple[Progress, list[Epoch]], seen: dict[int, int]
) -> AsyncIterator[str]:
    progress, epochs = news
    while True:
        for epoch in epochs:
            seen[epoch.run] = epoch.epoch
            position = ",".join(str(seen.get(run, 0)) for run in range(len(progress.runs)))
            yield f"id: {position}\n{_event('epoch', epoch)}"
        yield _event("progress" if progress.active else "end", progress)
        if not progress.active or service.closing:
            return
        await anyio.sleep(_POLL_SECONDS)
        try:
            progress, epochs = await anyio.to_thread.run_sync(_news, service, progress.id, seen)
        except NotFoundError:
            return
        except DatabaseError:
            epochs = []


def _event(name: str, data: Any) -> str:
    return f"event: {name}\ndata: {json.dumps(asdict(data))}\n\n"
