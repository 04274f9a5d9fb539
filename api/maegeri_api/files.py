"""Uploads, and the models that a job can name."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from maegeri.errors import Fault, InputError
from maegeri.formats.models import load_model
from maegeri.model.library import builtin_names
from maegeri.store import files
from maegeri.store.files import MAX_UPLOAD_BYTES
from maegeri_api.bodies import limited_stream
from maegeri_api.context import Served
from maegeri_api.errors import failures
from maegeri_api.paging import Before, Limit, Page, page_of
from maegeri_api.uploads import Upload, describe, upload

router = APIRouter(prefix="/v1", tags=["Files and models"])
_FORM_OVERHEAD = 10_000  # bytes of boundaries and headers around the file
_BYTES = {"type": "string", "format": "binary"}
_UPLOAD_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}
        },
        "application/octet-stream": {"schema": _BYTES, "example": "time,rectus_femoris\n0,1\n0.3,0\n"},
    },
}


@dataclass(frozen=True)
class ModelSummary:
    """A job names the model by `id`."""

    id: str
    name: str
    description: str
    coordinates: list[str]
    muscles: list[str]
    markers: list[str]


@router.post(
    "/files", status_code=201, responses=failures(400, 413, 429), openapi_extra={"requestBody": _UPLOAD_BODY}
)
async def upload_file(
    request: Request,
    service: Served,
    name: Annotated[
        str | None, Query(description="The file's name, if it is the whole body.", examples=["u.csv"])
    ] = None,
) -> Upload:
    """Checks and stores a model, a table, a recording of markers, or weights for them.

    Send it as the form field `file`, or as the whole body. The same name and content always get the same id.
    """
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        own_name, content = await _from_form(request)
        name = name or own_name
    else:
        content = b"".join([chunk async for chunk in limited_stream(request, MAX_UPLOAD_BYTES)])
    if not name:
        raise InputError([Fault("name", "Give the file's name as `?name=`; its extension says what it is.")])
    return await service.compute(lambda: upload(service.database, name, content))


async def _from_form(request: Request) -> tuple[str | None, bytes]:
    stream = limited_stream(request, MAX_UPLOAD_BYTES + _FORM_OVERHEAD)
    try:
        form = await MultiPartParser(request.headers, stream, max_files=1, max_fields=10).parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"The form is malformed: {error}") from None
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise InputError([Fault("file", "The form needs a file in this field.")])
        return file.filename, await file.read()
    finally:
        await form.close()


@router.delete("/files/{file_id}", status_code=204, responses=failures(404))
def delete_file(
    file_id: Annotated[str, Path(description="The id that uploading gave.")], service: Served
) -> None:
    """Removes a file. Jobs that named it keep their own copy of the model."""
    with service.database.write() as connection:
        files.remove(connection, file_id)


@router.get("/models")
def list_models(service: Served, limit: Limit = 50, before: Before = None) -> Page[ModelSummary]:
    """The uploaded models, newest first. The first page starts with the built-in ones, beyond its `limit`."""
    with service.database.read() as connection:
        rows = files.summaries(connection, "model", limit + 1, before)
    page = page_of({row.number: ModelSummary(row.id, **row.summary) for row in rows}, limit)
    return page if before is not None else Page(items=[*_builtin_models(), *page.items], next=page.next)


@cache
def _builtin_models() -> list[ModelSummary]:
    return [ModelSummary(name, **describe(load_model(name))) for name in builtin_names()]
