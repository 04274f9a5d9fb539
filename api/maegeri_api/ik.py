"""The address of its own that inverse kinematics has beside `/v1/jobs`."""

from fastapi import APIRouter, Response

from maegeri.ik.kind import IkKind
from maegeri.queue.progress import Summary
from maegeri_api.access import Called
from maegeri_api.bodies import Sent, described
from maegeri_api.errors import failures
from maegeri_api.jobs import IdempotencyKey, accept_job

router = APIRouter(prefix="/v1", tags=["Inverse kinematics"])


@router.post(
    "/ik",
    status_code=201,
    responses=failures(409, 413, 415, 429),
    openapi_extra=described(IkKind.document, IkKind.example),
)
async def submit_ik(
    caller: Called, body: Sent, response: Response, idempotency_key: IdempotencyKey = None
) -> Summary:
    """Stores a job that fits a model to uploaded recordings, as `/v1/jobs` does with `kind: ik`.

    Follow it under `/v1/jobs/{id}`, where the result and its files take `?trial=N`.
    """
    return await accept_job(caller, response, body, idempotency_key, only_kind=IkKind.name)
