"""What a job has found so far."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from maegeri.errors import Fault, InputError
from maegeri.formats.motion import csv_text, json_document, mot_text
from maegeri.ik.fitting import IkFindings
from maegeri.ik.job import ik_result_of
from maegeri.ik.result import IkResult
from maegeri.ik.view import ik_view
from maegeri.optimization.result import Findings, Result, result_of, view_of
from maegeri.optimization.work.stored import job_of
from maegeri.report.page import View
from maegeri.store import jobs, runs
from maegeri.store.history import Epoch, Migrant
from maegeri.store.jobs import JobKind
from maegeri.store.values import finite_or_none
from maegeri_api.context import JobId, Served, Service
from maegeri_api.errors import failures
from maegeri_api.simulations import MotionDocument

T = TypeVar("T")
router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"], responses=failures(404))
TrialNumber = Annotated[int, Query(ge=0, description="Which trial, of a job of inverse kinematics.")]
_MOST_GENES_SHOWN = 2_000_000
# The report holds users' names. Should one get past the escaping, it could reach neither API nor network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


@dataclass(frozen=True)
class Bundle:
    """A result with its job, its motion and its best run's history, all of one moment."""

    result: Findings
    job: dict[str, Any]
    motion: MotionDocument
    history: list[Epoch]
    migrants: list[Migrant]


@dataclass(frozen=True)
class Population:
    """A region's members, best first. An objective is null if the candidate diverged."""

    region: int
    generation: int
    size: int
    objectives: list[float | None]
    genomes: list[list[int | float]]


@dataclass(frozen=True)
class Populations:
    run: int
    items: list[Population]


def _text(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}} | failures(409, 429)


async def _from_result(
    service: Service, job_id: str, trial: int, make: Callable[[Result | IkResult], T]
) -> T:
    def work() -> T:
        with service.database.read() as connection:
            is_ik = jobs.get(connection, job_id).kind == JobKind.IK
        return make(
            ik_result_of(service.database, job_id, trial) if is_ik else result_of(service.database, job_id)
        )

    return await service.compute(work)


def _download(name: str, media_type: str, text: str) -> Response:
    return Response(
        text, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )


@router.get("/result", response_model=Findings | IkFindings, responses=failures(409, 429))
async def get_result(job_id: JobId, service: Served, trial: TrialNumber = 0) -> dict[str, Any]:
    """The content of `result.json`. While the job runs, its best so far is replayed for this request."""
    return await _from_result(service, job_id, trial, lambda result: result.to_dict())


@router.get("/motion.csv", response_class=Response, responses=_text("text/csv"))
async def get_motion_csv(job_id: JobId, service: Served, trial: TrialNumber = 0) -> Response:
    """Every channel of the best movement, a row per millisecond."""
    return await _from_result(
        service, job_id, trial, lambda r: _download("motion.csv", "text/csv", csv_text(r.motion))
    )


@router.get("/motion.mot", response_class=Response, responses=_text("text/plain"))
async def get_motion_mot(job_id: JobId, service: Served, trial: TrialNumber = 0) -> Response:
    """The coordinates of the best movement, for OpenSim."""
    return await _from_result(
        service, job_id, trial, lambda r: _download("motion.mot", "text/plain", mot_text(r.motion))
    )


@router.get("/report.html", response_class=Response, responses=_text("text/html"))
async def get_report(job_id: JobId, service: Served, trial: TrialNumber = 0) -> Response:
    """One page that needs no network."""
    page = await _from_result(service, job_id, trial, lambda result: result.report())
    return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@router.get("/view", response_model=View, responses=failures(409, 429))
async def get_view(job_id: JobId, service: Served, trial: TrialNumber = 0) -> Response:
    """What the report shows, as data for a page to draw."""

    def viewed(r: Result | IkResult) -> str:
        return (view_of(r) if isinstance(r, Result) else ik_view(r, r.skeleton, r.motion, r.measured)).json()

    return Response(await _from_result(service, job_id, trial, viewed), media_type="application/json")


@router.get("/bundle", responses=failures(409, 429))
async def get_bundle(job_id: JobId, service: Served) -> Bundle:
    """All that a client needs to write the result files itself."""
    r = await service.compute(lambda: result_of(service.database, job_id))
    motion = MotionDocument(**await service.compute(lambda: json_document(r.motion)))
    return Bundle(r, r.job.to_dict(), motion, r.history, r.migrants)


@router.get("/population", responses=failures(409))
def get_population(
    job_id: JobId,
    service: Served,
    run: Annotated[int, Query(ge=0, description="Which of the job's runs.")] = 0,
    limit: Annotated[int | None, Query(ge=1, description="The most members of each region.")] = None,
) -> Populations:
    """The latest members of each region of a run, as many of the best as fit in 2,000,000 genes."""
    with service.database.read() as connection:
        job = job_of(connection, jobs.get(connection, job_id))
        if run >= job.runs:
            raise InputError([Fault("run", f"The job's runs are numbered from 0 to {job.runs - 1}.")])
        regions = runs.load_regions(connection, job_id, job, run)
    room = max(1, _MOST_GENES_SHOWN // (len(regions) * job.genome_size))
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
    return Populations(run, items)
