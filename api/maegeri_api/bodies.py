"""Request bodies, read only up to their limits."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Annotated, Any

import anyio
from fastapi import Depends, HTTPException, Request

from maegeri.documents import Document, parse_document
from maegeri.documents.limits import MAX_FILE_BYTES, MAX_SENT_YAML_BYTES

_LONGEST_SILENCE = 15.0  # seconds
DOCUMENTS: list[type[Document]] = []
"""Those that `described` has referred to, for the description's components."""


async def limited_stream(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    too_large = HTTPException(413, f"The body is larger than the limit of {limit / 1e6:.0f} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    chunks = request.stream()
    while chunk := await _next_in_time(chunks):
        if (limit := limit - len(chunk)) < 0:
            raise too_large
        yield chunk


async def _next_in_time(chunks: AsyncGenerator[bytes, None]) -> bytes:
    """Empty at the end. A sender that has fallen asleep would otherwise keep its place for ever."""
    with anyio.move_on_after(_LONGEST_SILENCE):
        return await anext(chunks, b"")
    raise HTTPException(408, f"No more of the body has arrived for {_LONGEST_SILENCE:g} s.")


@dataclass(frozen=True)
class Body:
    """Not yet parsed, since even that can take long."""

    content: bytes
    is_json: bool

    def document(self) -> Any:
        return parse_document(self.content, "The body", as_json=self.is_json) if self.content else {}


async def _body(request: Request) -> Body:
    content = b"".join([chunk async for chunk in limited_stream(request, MAX_FILE_BYTES)])
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if content and media_type not in ("application/json", "application/yaml"):
        raise HTTPException(415, "Send the document as JSON, with `Content-Type: application/json`.")
    if media_type == "application/yaml":
        check_yaml_size(content)
    return Body(content, is_json=media_type == "application/json")


def check_yaml_size(content: bytes) -> None:
    if len(content) > MAX_SENT_YAML_BYTES:
        limit = f"{MAX_SENT_YAML_BYTES / 1e3:.0f} kB"
        raise HTTPException(413, f"YAML is slow to read, and has a limit of {limit}. Send this as JSON.")


Sent = Annotated[Body, Depends(_body)]


def described(document: type[Document], example: dict[str, Any], required: bool = True) -> dict[str, Any]:
    """A route's `openapi_extra` for a `Sent` body that is this kind of document."""
    DOCUMENTS.append(document)
    content = {"schema": {"$ref": f"#/components/schemas/{document.__name__}"}, "example": example}
    return {"requestBody": {"required": required, "content": {"application/json": content}}}
