"""Uploads, and the models that a job can name."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from maegeri.errors import Fault, InputError
from maegeri.formats.models import load_model
from maegeri.model.library import builtin_names
from maegeri.store import files
from maegeri.store.files import MAX_UPLOAD_BYTES, Upload
from maegeri_api.access import Called
from maegeri_api.bodies import limited_stream
from maegeri_api.desks import Sort
from maegeri_api.errors import failures
from maegeri_api.paging import Before, Limit, Page, Search, page_of
from maegeri_api.uploads import checked_name, describe, examine, store

router = APIRouter(prefix="/v1", tags=["Files and models"])
FileId = Annotated[str, Path(description="The id that uploading gave.")]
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
    """A built-in or uploaded model."""

    id: str
    """What a job gives as its `model`."""
    name: str
    """The model's own name."""
    description: str
    """What the model says of itself."""
    coordinates: list[str]
    """The names of its coordinates."""
    muscles: list[str]
    """The names of its muscles."""
    markers: list[str]
    """The names of its markers."""
    file: Upload | None = None
    """The upload that it came from. It is null for a built-in model."""


@router.post(
    "/files", status_code=201, responses=failures(400, 413, 429), openapi_extra={"requestBody": _UPLOAD_BODY}
)
async def upload_file(
    caller: Called,
    name: Annotated[
        str | None, Query(description="The file's name, if it is the whole body.", examples=["u.csv"])
    ] = None,
) -> Upload:
    """Checks and stores a model, a table, a recording, weights, a marker set, loads or a Scale setup.

    Send it as the form field `file`, or as the whole body. From one person, the same name and content always
    get the same id.
    """
    service = caller.service
    with await service.uploads.take(caller.database.person):
        name, content = await _received(caller.request, name)
        examined = await caller.compute(Sort.UPLOADS, partial(examine, name, content))
        return await service.write(partial(store, caller.database, name, examined, content, service.quotas))


async def _received(request: Request, name: str | None) -> tuple[str, bytes]:
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        own_name, content = await _from_form(request)
        name = name or own_name
    else:
        content = b"".join([chunk async for chunk in limited_stream(request, MAX_UPLOAD_BYTES)])
    if not name:
        raise InputError([Fault("name", "Give the file's name as `?name=`; its extension says what it is.")])
    return checked_name(name, content), content


async def _from_form(request: Request) -> tuple[str | None, bytes]:
    stream = limited_stream(request, MAX_UPLOAD_BYTES + _FORM_OVERHEAD)
    parser = MultiPartParser(request.headers, stream, max_files=1, max_fields=10)
    parser.spool_max_size = MAX_UPLOAD_BYTES + _FORM_OVERHEAD  # in memory, since the disk may be full
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"The form is malformed: {error}") from None
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise InputError([Fault("file", "The form needs a file in this field.")])
        return file.filename, await file.read()
    finally:
        await form.close()


@router.get("/files")
def list_files(
    caller: Called,
    limit: Limit = 50,
    before: Before = None,
    search: Search = None,
    kind: Annotated[
        str | None, Query(pattern="^[a-z ]*$", description="Only files of this kind, such as `model`.")
    ] = None,
) -> Page[Upload]:
    """The uploads, newest first."""
    with caller.database.read() as connection:
        rows = files.newest(connection, limit + 1, before, kind, search)
    return page_of({row.number: files.upload_of(row) for row in rows}, limit)


@router.delete("/files/{file_id}", status_code=204, responses=failures(404))
async def delete_file(file_id: FileId, caller: Called) -> None:
    """Removes a file. Jobs that named it keep what they need of it."""
    await caller.service.write(partial(files.delete, caller.database, file_id))


@router.post("/files/{file_id}/share", responses=failures(404))
async def share_file(file_id: FileId, caller: Called) -> Upload:
    """Lets every holder of a key see a file, and name it in their documents."""
    return await caller.service.write(partial(files.share, caller.database, file_id, shared=True))


@router.post("/files/{file_id}/unshare", responses=failures(404))
async def unshare_file(file_id: FileId, caller: Called) -> Upload:
    """Makes a file private again."""
    return await caller.service.write(partial(files.share, caller.database, file_id, shared=False))


@router.get("/models")
def list_models(caller: Called, limit: Limit = 50, before: Before = None) -> Page[ModelSummary]:
    """The uploaded models, newest first. The first page starts with the built-in ones, beyond its `limit`."""
    with caller.database.read() as connection:
        rows = files.newest(connection, limit + 1, before, kind="model")
    uploaded = {row.number: ModelSummary(row.id, **row.summary, file=files.upload_of(row)) for row in rows}
    page = page_of(uploaded, limit)
    return page if before is not None else Page(items=[*_builtin_models(), *page.items], next=page.next)


@cache
def _builtin_models() -> list[ModelSummary]:
    return [ModelSummary(name, **describe(load_model(name))) for name in builtin_names()]
