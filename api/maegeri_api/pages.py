"""The web pages. They hold no data, so they need no key; their scripts use the public routes."""

import importlib.resources
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from maegeri.documents import parse_document
from maegeri.model.library import builtin_names
from maegeri.report.page import drawing_files

router = APIRouter(prefix="/v1", tags=["Files and models"])
static = APIRouter(include_in_schema=False)
_FOLDER = Path(__file__).parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
# plotly.js writes its own styles.
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'"


@dataclass(frozen=True)
class Example:
    """A job as YAML `text`. If it names a file as its model, that is `model_text`, to be uploaded."""

    name: str
    text: str
    model_text: str | None


@dataclass(frozen=True)
class Examples:
    items: list[Example]


@router.get("/examples")
def list_examples() -> Examples:
    """The example jobs, simplest first."""
    return _examples()


@cache
def _examples() -> Examples:
    folder, found = importlib.resources.files("maegeri_examples"), []
    for file in folder.iterdir():
        if file.name.endswith(".yaml"):
            job = parse_document(file.read_bytes(), file.name)
            parts = [] if job["model"] in builtin_names() else job["model"].split("/")
            model = (folder / parts[0]).joinpath(*parts[1:]).read_text("utf-8") if parts else None
            found.append(
                (job["model"] != "thigh", file.name, Example(job["name"], file.read_text("utf-8"), model))
            )
    return Examples([example for *_, example in sorted(found, key=lambda entry: entry[:2])])


@static.get("/")
@static.get("/docs")
def get_page() -> FileResponse:
    return get_static_file("index.html")


@static.get("/static/{name}")
def get_static_file(name: str) -> FileResponse:
    if (path := _files().get(name)) is None:
        raise HTTPException(404, "Not Found")
    # plotly.js is large, and any of its versions will do for a day.
    caching = "max-age=86400" if name == "plotly.js" else "no-cache"
    headers = {"Content-Security-Policy": _POLICY, "Cache-Control": caching}
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=headers)


@cache
def _files() -> dict[str, Path]:
    return {path.name: path for path in _FOLDER.iterdir()} | drawing_files()
