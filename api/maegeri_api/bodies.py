"""Request bodies, read only up to their limits and checked by the library's own documents."""

from collections.abc import AsyncGenerator
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from maegeri.documents import MAX_FILE_BYTES, Document, parse_document
from maegeri_api.context import Served

_MOST_YAML_BYTES = 300_000  # it is a hundred times slower to read than JSON
DOCUMENTS: list[type[Document]] = []
"""Those that `described` has referred to, for the description's components."""


async def limited_stream(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    too_large = HTTPException(413, f"The body is larger than the limit of {limit / 1e6:.0f} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    async for chunk in request.stream():
        if (limit := limit - len(chunk)) < 0:
            raise too_large
        yield chunk


async def _json_body(request: Request, service: Served) -> Any:
    content = b"".join([chunk async for chunk in limited_stream(request, MAX_FILE_BYTES)])
    if not content:
        return {}
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "application/yaml":
        if len(content) > _MOST_YAML_BYTES:
            raise HTTPException(413, f"Send a document of over {_MOST_YAML_BYTES / 1e3:.0f} kB as JSON.")
        return await service.compute(lambda: parse_document(content, "The body"))
    if media_type != "application/json":
        raise HTTPException(415, "Send the document as JSON, with `Content-Type: application/json`.")
    return parse_document(content, "The body", as_json=True)


JsonBody = Annotated[Any, Depends(_json_body)]


def described(document: type[Document], example: dict[str, Any], required: bool = True) -> dict[str, Any]:
    """A route's `openapi_extra` for a `JsonBody` that is this kind of document."""
    DOCUMENTS.append(document)
    content = {"schema": {"$ref": f"#/components/schemas/{document.__name__}"}, "example": example}
    return {"requestBody": {"required": required, "content": {"application/json": content}}}
