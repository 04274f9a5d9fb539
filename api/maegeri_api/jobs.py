"""Submitting, listing and steering jobs."""

import hashlib
import json
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response

from maegeri.documents import Document, check_size
from maegeri.names.resolving import parse_resolved
from maegeri.names.uploads import UploadedSources
from maegeri.queue import lifecycle
from maegeri.queue.progress import Progress, Summary
from maegeri.queue.registry import kind_name_in, kind_named
from maegeri.queue.status import list_jobs, progress_of, summary_of
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.jobs import State
from maegeri_api.bodies import JsonBody, described
from maegeri_api.context import JobId, Served, Service
from maegeri_api.errors import failures
from maegeri_api.paging import Before, Limit, Page, page_of

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])
IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=255,
        pattern=r"^[ -~]*$",
        description="Repeating a request with its key gives the same job.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class JobDetails(Summary):
    """`job` is the document with its model and every default filled in."""

    job: dict[str, Any]


class Resumption(Document):
    """`stop` replaces all the job's stop rules, which count from the job's start."""

    stop: Stop | None = None


@router.post("", status_code=201, responses=failures(409, 413, 415, 429))
async def submit_job(
    document: JsonBody, service: Served, response: Response, idempotency_key: IdempotencyKey = None
) -> Summary:
    """Stores a job of any `kind`. Once this is answered, the job will be done even if the broker is down now.

    `model` is a built-in name, an uploaded file's id, or the model itself.
    """
    return await accept_job(service, response, document, idempotency_key)


@router.get("")
def list_all_jobs(
    service: Served,
    limit: Limit = 50,
    before: Before = None,
    state: Annotated[State | None, Query(description="Only jobs in this state.")] = None,
) -> Page[Summary]:
    """Jobs, newest first."""
    with service.database.read() as connection:
        return page_of(list_jobs(connection, limit + 1, before, state), limit)


@router.get("/{job_id}", responses=failures(404))
def get_job(job_id: JobId, service: Served) -> JobDetails:
    """A job's state and its document."""
    with service.database.read() as connection:
        row = jobs.get(connection, job_id)
        job = kind_named(row.kind).stored_document(connection, row)
        return JobDetails(**vars(summary_of(connection, job_id)), job=job)


@router.delete("/{job_id}", status_code=204, responses=failures(404))
def delete_job(job_id: JobId, service: Served) -> None:
    """Removes a job and all that it has found, even while it runs."""
    lifecycle.delete(service.database, job_id)


@router.get("/{job_id}/progress", responses=failures(404))
def get_progress(job_id: JobId, service: Served) -> Progress:
    """How far a job has come, what it waits for, and how many workers it can use."""
    with service.database.read() as connection:
        return progress_of(connection, job_id)


@router.post("/{job_id}/cancel", responses=failures(404))
def cancel_job(job_id: JobId, service: Served) -> Summary:
    """Stops a job, which keeps what it has found. A job that has ended stays as it is."""
    lifecycle.cancel(service.database, job_id)
    return announced(service, job_id)


@router.post(
    "/{job_id}/resume",
    responses=failures(404, 409, 413, 415, 429),
    openapi_extra=described(Resumption, {"stop": {"evaluations": 500_000}}, required=False),
)
def resume_job(job_id: JobId, document: JsonBody, service: Served) -> Summary:
    """Continues or extends a job. It ends with the result of an unbroken run."""
    lifecycle.resume(
        service.database, job_id, Resumption.parse(document).stop, service.settings.max_active_jobs
    )
    return announced(service, job_id)


async def accept_job(
    service: Service,
    response: Response,
    document: Any,
    idempotency_key: str | None,
    only_kind: str | None = None,
) -> Summary:
    def submit() -> Summary:
        receipt = _receipt_for(document, idempotency_key)
        kind = kind_named(only_kind or kind_name_in(document))
        job = parse_resolved(kind.document, document, UploadedSources(service.database))
        job_id = lifecycle.submit(service.database, job, receipt, service.settings.max_active_jobs)
        return announced(service, job_id)

    summary = await service.compute(submit)
    response.headers["Location"] = f"{router.prefix}/{summary.id}"
    return summary


def _receipt_for(document: Any, idempotency_key: str | None) -> lifecycle.Receipt | None:
    check_size(document)
    digest = hashlib.sha256(_canonical(document).encode()).hexdigest()
    return lifecycle.Receipt(idempotency_key, digest) if idempotency_key else None


def _canonical(document: Any) -> str:
    try:
        return json.dumps(document, sort_keys=True)
    except TypeError:  # YAML has dates, and keys that are not text
        return repr(document)


def announced(service: Service, job_id: str) -> Summary:
    service.wake()
    with service.database.read() as connection:
        return summary_of(connection, job_id)
