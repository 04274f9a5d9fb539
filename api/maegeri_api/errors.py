"""Every failure as one shape of JSON, which names the field and the cause."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from maegeri.errors import BusyError, DatabaseError, Fault, InputError, MaegeriError, NotFoundError

logger = logging.getLogger(__name__)
_MEANINGS = {
    400: "The body is malformed.",
    401: "The key is missing or wrong.",
    403: "A server without keys was addressed by another site's page, or under another name.",
    404: "Nothing has this id.",
    409: "The job has no solution yet, or the idempotency key was used for another document.",
    413: "The body is too large.",
    415: "The body is not sent as JSON.",
    422: "The document or a parameter is not valid.",
    429: "Too much work is waiting; try again later.",
    503: "The database cannot be reached; try again later.",
}


class FieldError(BaseModel):
    field: str
    message: str


class Error(BaseModel):
    """`detail` says everything in one text. A `field` is empty if the cause is the request as a whole."""

    detail: str
    errors: list[FieldError]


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


def answer_errors(app: FastAPI) -> None:
    for kind in (MaegeriError, HTTPException, RequestValidationError, Exception):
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
        case DatabaseError():
            logger.warning("%s", error)  # its address and its own words are for the operator only
            return refusal(503, _MEANINGS[503], {"Retry-After": "2"})
        case MaegeriError():
            return refusal(409, str(error))
        case _:
            return refusal(500, "The server failed. Its log has the cause.")
