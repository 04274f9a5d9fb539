"""What a job of any kind has found so far."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Annotated, Any

import pydantic_core
from fastapi import APIRouter, Path, Query, Response

from maegeri.errors import NotFoundError, unknown
from maegeri.queue.kind import AnyKind
from maegeri.queue.registry import kind_named
from maegeri.report.page import View
from maegeri.store import jobs
from maegeri_api.context import JobId, Served, Service
from maegeri_api.errors import failures

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"], responses=failures(404, 409, 429))
PartNumber = Annotated[int, Query(ge=0, description="Which trial, of a job that has several.")]
_JSON = "application/json"
_MEDIA_TYPES = {".csv": "text/csv", ".html": "text/html"}
# A report holds users' names. Should one get past the escaping, it could reach neither API nor network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def _text(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}} for media_type in media_types}}}


@router.get("/result")
async def get_result(job_id: JobId, service: Served, trial: PartNumber = 0) -> Response:
    """The findings. While a search runs, its best so far is replayed for this request."""
    return await _answer(service, job_id, trial, lambda kind, part: _json(kind.findings(part)))


@router.get("/motion.csv", response_class=Response, responses=_text("text/csv"))
async def get_motion_csv(job_id: JobId, service: Served, trial: PartNumber = 0) -> Response:
    """Every channel of the movement."""
    return await get_result_file(job_id, "motion.csv", service, trial)


@router.get("/motion.mot", response_class=Response, responses=_text("text/plain"))
async def get_motion_mot(job_id: JobId, service: Served, trial: PartNumber = 0) -> Response:
    """The coordinates of the movement, for OpenSim."""
    return await get_result_file(job_id, "motion.mot", service, trial)


@router.get("/report.html", response_class=Response, responses=_text("text/html"))
async def get_report(job_id: JobId, service: Served, trial: PartNumber = 0) -> Response:
    """One page that needs no network."""
    return await get_result_file(job_id, "report.html", service, trial)


@router.get("/files/{name}", response_class=Response, responses=_text("text/plain", *_MEDIA_TYPES.values()))
async def get_result_file(
    job_id: JobId,
    name: Annotated[str, Path(description="As in the result's folder.", examples=["motion.csv"])],
    service: Served,
    trial: PartNumber = 0,
) -> Response:
    """Any of the files that the job's kind writes beside its findings."""

    def file(kind: AnyKind, part: Any) -> Response:
        files = kind.files(part)
        if name not in files:
            raise NotFoundError(unknown("file", name, files))
        return _file(name, files[name]())

    return await _answer(service, job_id, trial, file)


@router.get("/view", response_model=View)
async def get_view(job_id: JobId, service: Served, trial: PartNumber = 0) -> Response:
    """What the report shows, as data for a page to draw."""
    return await _answer(
        service, job_id, trial, lambda kind, part: Response(kind.view(part), media_type=_JSON)
    )


@router.get("/bundle")
async def get_bundle(job_id: JobId, service: Served, trial: PartNumber = 0) -> Response:
    """All that a client needs to write the result files itself."""
    return await _answer(service, job_id, trial, lambda kind, part: _json(kind.bundle(part)))


async def _answer(
    service: Service, job_id: str, number: int, respond: Callable[[AnyKind, Any], Response]
) -> Response:
    def work() -> Response:
        with service.database.read() as connection:
            kind = kind_named(jobs.get(connection, job_id).kind)
        return respond(kind, kind.part(service.database, job_id, number))

    return await service.compute(work)


def _json(data: Any) -> Response:
    return Response(pydantic_core.to_json(data, inf_nan_mode="null"), media_type=_JSON)


def _file(name: str, text: str) -> Response:
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "text/plain")
    if media_type == "text/html":
        return Response(text, media_type=media_type, headers={"Content-Security-Policy": _REPORT_POLICY})
    return Response(
        text, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
