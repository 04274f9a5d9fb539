"""Submitting, listing and steering jobs."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple

import pydantic_core
from fastapi import APIRouter, Header, Query, Response

from maegeri.documents import Document
from maegeri.names.resolving import parse_resolved
from maegeri.names.uploads import UploadedSources
from maegeri.queue import lifecycle
from maegeri.queue.progress import Progress, Summary
from maegeri.queue.registry import kind_name_in, kind_named
from maegeri.queue.status import list_jobs, progress_for_a_user, summary_of
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.database import Database
from maegeri.store.jobs import Receipt, State
from maegeri_api.access import Called
from maegeri_api.bodies import Body, Sent, described
from maegeri_api.context import Caller, JobId
from maegeri_api.desks import Sort
from maegeri_api.errors import failures
from maegeri_api.paging import Before, Limit, Page, Search, page_of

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
    """A job with its document."""

    job: dict[str, Any]
    """The document with its model, that model's changes and every default filled in."""
    asked: dict[str, Any] | None
    """The document as it was posted. It is null for a study's row, and for a job that came by another way."""
    parts: list[str]
    """The names of its trials, if each has a result of its own. `?trial=` counts them from 0."""


class Resumption(Document):
    """How a job is to go on."""

    stop: Stop | None = None
    """Rules that replace all the job's stop rules. They count from the job's start."""


class _Submission(NamedTuple):
    accepted: lifecycle.Checked
    receipt: Receipt | None


@router.post("", status_code=201, responses=failures(409, 413, 415, 429))
async def submit_job(
    caller: Called, body: Sent, response: Response, idempotency_key: IdempotencyKey = None
) -> Summary:
    """Stores a job of any `kind`. Once this is answered, the job will be done even if the broker is down now.

    `model` is a built-in name, an uploaded file's id, or the model itself.
    """
    return await accept_job(caller, response, body, idempotency_key)


@router.get("", responses=failures(404))
def list_all_jobs(
    caller: Called,
    limit: Limit = 50,
    before: Before = None,
    state: Annotated[State | None, Query(description="Only jobs in this state.")] = None,
    parent: Annotated[
        str | None, Query(min_length=1, description="The jobs that are part of this one, such as a study's.")
    ] = None,
    search: Search = None,
) -> Page[Summary]:
    """The caller's own jobs and the shared ones, newest first. The lab's keys see all."""
    with caller.database.read() as connection:
        return page_of(list_jobs(connection, limit + 1, before, state, parent, search), limit)


@router.get("/{job_id}", responses=failures(404))
def get_job(job_id: JobId, caller: Called) -> JobDetails:
    """A job's state and its document."""
    with caller.database.read() as connection:
        row = jobs.get(connection, job_id)
        kind = kind_named(row.kind)
        return JobDetails(
            **vars(summary_of(connection, job_id)),
            job=kind.stored_document(connection, row),
            asked=jobs.as_asked(connection, row),
            parts=kind.part_names(connection, row),
        )


@router.delete("/{job_id}", status_code=204, responses=failures(404, 409))
async def delete_job(job_id: JobId, caller: Called) -> None:
    """Removes a job and all that it has found, even while it runs or the disk is full."""
    await caller.service.write(partial(lifecycle.delete, caller.database, job_id))


@router.get("/{job_id}/progress", responses=failures(404))
def get_progress(job_id: JobId, caller: Called) -> Progress:
    """How far a job has come, what it waits for, and how many workers it can use."""
    return progress_for_a_user(caller.database, job_id)


@router.post("/{job_id}/cancel", responses=failures(404))
async def cancel_job(job_id: JobId, caller: Called) -> Summary:
    """Stops a job, which keeps what it has found. A job that has ended stays as it is."""
    return await _changed(caller, job_id, lifecycle.cancel)


@router.post(
    "/{job_id}/resume",
    responses=failures(404, 409, 413, 415, 429),
    openapi_extra=described(Resumption, {"stop": {"evaluations": 500_000}}, required=False),
)
async def resume_job(job_id: JobId, caller: Called, body: Sent) -> Summary:
    """Continues or extends a job. It ends with the result of an unbroken run."""
    stop = await caller.compute(Sort.SUBMISSIONS, partial(_new_stop_rules, body))
    return await _changed(caller, job_id, partial(lifecycle.resume, stop=stop, quotas=caller.service.quotas))


@router.post("/{job_id}/share", responses=failures(404, 409))
async def share_job(job_id: JobId, caller: Called) -> Summary:
    """Lets every holder of a key look at a job, and start from its result. It stays its owner's to change."""
    return await _changed(caller, job_id, partial(lifecycle.share, shared=True))


@router.post("/{job_id}/unshare", responses=failures(404, 409))
async def unshare_job(job_id: JobId, caller: Called) -> Summary:
    """Makes a job private again."""
    return await _changed(caller, job_id, partial(lifecycle.share, shared=False))


async def accept_job(
    caller: Caller, response: Response, body: Body, idempotency_key: str | None, only_kind: str | None = None
) -> Summary:
    check = partial(_submission, body, caller.database, idempotency_key, only_kind)
    accepted, receipt = await caller.compute(Sort.SUBMISSIONS, check)

    def enqueue() -> Summary:
        job_id = lifecycle.enqueue(caller.database, accepted, receipt, caller.service.quotas)
        return _announced(caller, job_id)

    summary = await caller.service.write(enqueue)
    response.headers["Location"] = f"{router.prefix}/{summary.id}"
    return summary


def _submission(
    body: Body, database: Database, idempotency_key: str | None, only_kind: str | None
) -> _Submission:
    document = body.document()
    kind = kind_named(only_kind or kind_name_in(document))
    accepted = lifecycle.checked(parse_resolved(kind.document, document, UploadedSources(database)))
    # YAML can say more than JSON can, and the database takes only JSON.
    accepted = accepted._replace(asked=json.loads(pydantic_core.to_json(document, inf_nan_mode="null")))
    if not idempotency_key:
        return _Submission(accepted, None)
    digest = hashlib.sha256(_canonical(document).encode()).hexdigest()
    return _Submission(accepted, Receipt(idempotency_key, digest))


def _new_stop_rules(body: Body) -> Stop | None:
    return Resumption.parse(body.document()).stop


def _canonical(document: Any) -> str:
    try:
        return json.dumps(document, sort_keys=True)
    except TypeError:  # YAML has dates, and keys that are not text
        return repr(document)


async def _changed(caller: Caller, job_id: str, change: Callable[[Database, str], None]) -> Summary:
    def apply() -> Summary:
        change(caller.database, job_id)
        return _announced(caller, job_id)

    return await caller.service.write(apply)


def _announced(caller: Caller, job_id: str) -> Summary:
    caller.service.wake()
    with caller.database.read() as connection:
        return summary_of(connection, job_id)
