"""The web pages' own files. They hold no data, so they need no key; their scripts use the public routes."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from maegeri.report.page import plotly_script
from maegeri_api.examples import examples_folder

static = APIRouter(include_in_schema=False)
_BUILT = Path(__file__).parent / "built"  # from api/web, when the package is installed
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".txt": "text/plain",
    ".webp": "image/webp",
}
# plotly.js and Swagger UI write their own styles.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'"
)


@static.get("/")
@static.get("/docs")
def get_page() -> FileResponse:
    return get_static_file("index.html")


@static.get("/static/{name}")
def get_static_file(name: str) -> FileResponse:
    if (path := _files().get(name)) is None:
        raise HTTPException(404, "Not Found")
    # Other people's scripts are large, and any of their versions will do for a day. So will a picture.
    is_lasting = name.startswith(("plotly", "swagger")) or path.suffix == ".webp"
    headers = {
        "Content-Security-Policy": _POLICY,
        "Cache-Control": "max-age=86400" if is_lasting else "no-cache",
    }
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=headers)


@cache
def _files() -> dict[str, Path]:
    pictures = examples_folder().glob("pictures/*.webp")
    return {path.name: path for path in [*_BUILT.iterdir(), *pictures]} | {"plotly.js": plotly_script()}
