"""What a job of any kind has found so far."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any

import pydantic_core
from fastapi import APIRouter, Path, Query, Response

from maegeri.errors import NotFoundError, unknown
from maegeri.queue.kind import AnyKind
from maegeri.queue.registry import kind_named
from maegeri.queue.status import progress_for_a_user
from maegeri.report.view import View
from maegeri.store import jobs
from maegeri.store.database import Database
from maegeri_api.access import Called
from maegeri_api.context import Caller, JobId
from maegeri_api.desks import Sort
from maegeri_api.errors import failures

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"], responses=failures(404, 409, 429))
PartNumber = Annotated[int, Query(ge=0, description="Which trial, of a job that has several.")]
Responder = Callable[[AnyKind, Any], Response]
"""What makes the answer from a part of a job."""
_JSON = "application/json"
_ZIP = "application/zip"
_MEDIA_TYPES = {".csv": "text/csv", ".html": "text/html"}
# A report holds users' names. Should one get past the escaping, it could reach neither API nor network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def _text(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}} for media_type in media_types}}}


@router.get("/result")
async def get_result(job_id: JobId, caller: Called, trial: PartNumber = 0) -> Response:
    """The findings. While a search runs, its best so far is replayed for this request."""
    return await _answer(caller, job_id, trial, _findings)


@router.get("/motion.csv", response_class=Response, responses=_text("text/csv"))
async def get_motion_csv(job_id: JobId, caller: Called, trial: PartNumber = 0) -> Response:
    """Every channel of the movement."""
    return await get_result_file(job_id, "motion.csv", caller, trial)


@router.get("/motion.mot", response_class=Response, responses=_text("text/plain"))
async def get_motion_mot(job_id: JobId, caller: Called, trial: PartNumber = 0) -> Response:
    """The coordinates of the movement, for OpenSim."""
    return await get_result_file(job_id, "motion.mot", caller, trial)


@router.get("/report.html", response_class=Response, responses=_text("text/html"))
async def get_report(job_id: JobId, caller: Called, trial: PartNumber = 0) -> Response:
    """One page that needs no network."""
    return await get_result_file(job_id, "report.html", caller, trial)


@router.get("/files/{name}", response_class=Response, responses=_text("text/plain", *_MEDIA_TYPES.values()))
async def get_result_file(
    job_id: JobId,
    name: Annotated[str, Path(description="As in the result's folder.", examples=["motion.csv"])],
    caller: Called,
    trial: PartNumber = 0,
) -> Response:
    """Any of the files that the job's kind writes beside its findings."""
    return await _answer(caller, job_id, trial, partial(_named_file, name))


@router.get("/view", response_model=View)
async def get_view(job_id: JobId, caller: Called, trial: PartNumber = 0) -> Response:
    """What the report shows, as data for a page to draw."""
    return await _answer(caller, job_id, trial, _view)


@router.get("/live", response_model=View)
async def get_live_view(job_id: JobId, caller: Called) -> Response:
    """The best movement so far with its figures, without plots. It is quick enough to follow a search."""
    return await caller.compute(Sort.RESULTS, partial(_live_view, caller.database, job_id))


@router.get("/archive.zip", response_class=Response, responses={200: {"content": {_ZIP: {}}}})
async def get_archive(job_id: JobId, caller: Called) -> Response:
    """The folder that `maegeri run` would write, with every trial's files."""
    return await caller.compute(Sort.RESULTS, partial(_archive, caller.database, job_id))


@router.get("/bundle")
async def get_bundle(job_id: JobId, caller: Called, trial: PartNumber = 0) -> Response:
    """All that a client needs to write the result files itself."""
    return await _answer(caller, job_id, trial, _bundle)


def json_response(data: Any) -> Response:
    return Response(pydantic_core.to_json(data, inf_nan_mode="null"), media_type=_JSON)


async def _answer(caller: Caller, job_id: str, number: int, respond: Responder) -> Response:
    return await caller.compute(Sort.RESULTS, partial(_respond, caller.database, job_id, number, respond))


def _respond(database: Database, job_id: str, number: int, respond: Responder) -> Response:
    kind = _kind_of(database, job_id)
    return respond(kind, kind.part(database, job_id, number))


def _kind_of(database: Database, job_id: str) -> AnyKind:
    with database.read() as connection:
        return kind_named(jobs.get(connection, job_id).kind)


def _live_view(database: Database, job_id: str) -> Response:
    return Response(_kind_of(database, job_id).live_view(database, job_id), media_type=_JSON)


def _archive(database: Database, job_id: str) -> Response:
    progress = progress_for_a_user(database, job_id)
    kind = kind_named(progress.kind)
    result = kind.result(progress, partial(kind.part, database, job_id))
    with tempfile.TemporaryDirectory() as scratch:
        result.save(folder := f"{scratch}/result")
        with open(shutil.make_archive(folder, "zip", folder), "rb") as archive:
            content = archive.read()
    return Response(
        content, media_type=_ZIP, headers={"Content-Disposition": f'attachment; filename="{job_id}.zip"'}
    )


def _findings(kind: AnyKind, part: Any) -> Response:
    return json_response(kind.findings(part))


def _view(kind: AnyKind, part: Any) -> Response:
    return Response(kind.view(part), media_type=_JSON)


def _bundle(kind: AnyKind, part: Any) -> Response:
    return json_response(kind.bundle(part))


def _named_file(name: str, kind: AnyKind, part: Any) -> Response:
    files = kind.files(part)
    if name not in files:
        raise NotFoundError(unknown("file", name, files))
    return _file(name, files[name]())


def _file(name: str, text: str) -> Response:
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "text/plain")
    if media_type == "text/html":
        return Response(text, media_type=media_type, headers={"Content-Security-Policy": _REPORT_POLICY})
    return Response(
        text, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
