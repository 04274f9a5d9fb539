"""Every failure as one shape of JSON, which names the field and the cause."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from maegeri.errors import (
    BusyError,
    DatabaseError,
    DiskFullError,
    Fault,
    ForbiddenError,
    InputError,
    MaegeriError,
    NotFoundError,
    QuotaError,
    UnwritableError,
)
from maegeri_api.desks import ClosingError

logger = logging.getLogger(__name__)
_MEANINGS = {
    400: "The body is malformed.",
    401: "The key is missing or wrong.",
    403: "It is someone else's to change, or a server without keys was addressed from another site.",
    404: "Nothing that this key may see has this id.",
    408: "The body has stopped arriving.",
    409: "The job has no solution yet, or the idempotency key was used for another document.",
    413: "The body is too large, or there is no room for it in the caller's quota.",
    415: "The body is not sent as JSON.",
    422: "The document or a parameter is not valid, or the work is too costly.",
    429: "Too much work is waiting; try again later.",
    503: "The database cannot be reached or written to, or the server is stopping; try again later.",
    507: "The database's disk is full.",
}
_HUNG_UP = 499  # as proxies log it; nobody is left to receive it


class FieldError(BaseModel):
    """One thing that is wrong with a request."""

    field: str
    """Where it is, such as `objective[0].window`. It is empty if the cause is the request as a whole."""
    message: str
    """What is wrong there, and often how to mend it."""


class Error(BaseModel):
    """Why a request was refused."""

    detail: str
    """All the causes in one text."""
    errors: list[FieldError]
    """Each cause with its field."""


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses` for the description."""
    return {status: {"model": Error, "description": _MEANINGS[status]} for status in statuses}


def refusal(
    status: int, faults: str | Sequence[Fault], headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse(error_document(faults), status, headers)


def error_document(faults: str | Sequence[Fault]) -> dict[str, Any]:
    error = InputError(faults)
    return {"detail": str(error), "errors": [fault._asdict() for fault in error.faults]}


def words_for(error: MaegeriError) -> str:
    """What a caller may read of it."""
    if isinstance(error, DatabaseError) and not isinstance(error, UnwritableError):
        logger.warning("%s", error)  # its address and its own words are for the operator only
        return "The database cannot be reached; try again later."
    return str(error)


def answer_errors(app: FastAPI) -> None:
    for kind in (MaegeriError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    match error:
        case InputError():
            return refusal(422, error.faults)
        case RequestValidationError():
            return refusal(422, [Fault(str(detail["loc"][-1]), detail["msg"]) for detail in error.errors()])
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case NotFoundError():
            return refusal(404, str(error))
        case BusyError():
            return refusal(429, str(error), {"Retry-After": "10"})
        case ForbiddenError():
            return refusal(403, str(error))
        case QuotaError():
            return refusal(413, str(error))
        case DiskFullError():
            return refusal(507, str(error))
        case DatabaseError() | ClosingError():
            return refusal(503, words_for(error), {"Retry-After": "2"})
        case ClientDisconnect():
            return refusal(_HUNG_UP, "The client has hung up.")
        case MaegeriError():
            return refusal(409, str(error))
        case _:
            return refusal(500, "The server failed. Its log has the cause.")
