"""Inverse kinematics as a queued job."""

from fastapi import APIRouter, Response

from maegeri.ik.job import IkJob
from maegeri.names.uploads import UploadedSources
from maegeri.queue import lifecycle
from maegeri.queue.progress import Summary
from maegeri_api.bodies import JsonBody, described
from maegeri_api.context import Served
from maegeri_api.errors import failures
from maegeri_api.jobs import IdempotencyKey, announced, receipt_for

router = APIRouter(prefix="/v1", tags=["Inverse kinematics"])
_EXAMPLE = {"model": "leg9", "trial": "file-" + "0" * 32, "weights": {"markers": {"ball": 2}}, "up": "z"}


@router.post(
    "/ik", status_code=201, responses=failures(409, 413, 415, 429), openapi_extra=described(IkJob, _EXAMPLE)
)
async def submit_ik(
    document: JsonBody, service: Served, response: Response, idempotency_key: IdempotencyKey = None
) -> Summary:
    """Stores a job that fits a model to uploaded recordings.

    Follow it under `/v1/jobs/{id}`, where the result and its files take `?trial=N`.
    """

    def submit() -> Summary:
        receipt, sources = receipt_for(document, idempotency_key), UploadedSources(service.database)
        job = IkJob.parse(document, sources=sources)
        most = service.settings.max_active_jobs
        return announced(
            service, lifecycle.submit_ik(service.database, job, job.checked_trials(sources), receipt, most)
        )

    summary = await service.compute(submit)
    response.headers["Location"] = f"/v1/jobs/{summary.id}"
    return summary
