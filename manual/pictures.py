"""Takes the pictures of the examples, and those of the pages in the manual. `make pictures` runs it."""

import base64
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
from PIL import Image
from playwright.sync_api import Page, sync_playwright

import maegeri

_ROOT = Path(__file__).parents[1]
_EXAMPLES = _ROOT / "examples"
_IMAGES = _ROOT / "docs" / "images"
_PORT = 8765
_URL = f"http://127.0.0.1:{_PORT}"
_SEARCH_SECONDS = 12  # which is enough to look right, though not to converge
_THUMBNAIL = (400, 300)
_FILM = (420, 420)
_FILM_RATE = 25  # frames a second
_FILM_START = 6.0  # s; the walk has settled by then
_DRAWING_MILLISECONDS = 3000
# The viewer draws coarsely where it finds WebGL in software. Here there is time to wait for it.
_AS_IF_WITH_A_GRAPHICS_CARD = """const usual = WebGL2RenderingContext.prototype.getParameter;
WebGL2RenderingContext.prototype.getParameter = function (name) {
    return name === this.RENDERER ? "A graphics card" : usual.call(this, name);
};"""
_PICTURE = """([width, height, time]) => {
    const surface = document.querySelector(".surface");
    const { viewer } = surface;
    if (surface.clientWidth !== width || surface.clientHeight !== height) {
        Object.assign(surface.style, { width: `${width}px`, height: `${height}px` });
        viewer.resize();
        viewer.fit();
    }
    viewer.time = time ?? viewer.actors[0].scene.moment;
    viewer.draw();
    return viewer.renderer.domElement.toDataURL();
}"""


class Shot(NamedTuple):
    """One job, or two laid over each other, at a `time` or else where its result opens."""

    jobs: tuple[str, ...]
    time: float | None = None


_SHOTS = {
    "balance": Shot(("balance",), 3.3),
    "high_jump": Shot(("high_jump",), 0.7),
    "pedalling": Shot(("pedalling",), 0.6),
    "gait_weak_calves": Shot(("gait_weak_calves",), 1.2),
    "running": Shot(("running",), 5.1),
    "speeds": Shot(("gait", "running"), 5.1),
    "weak_calves": Shot(("gait", "gait_weak_calves"), 2.5),
    "exoskeleton": Shot(("gait",), 5.0),
}


def main() -> None:
    with _server() as client, _browser() as page:
        jobs = {path.stem: _searched(client, path) for path in sorted(_EXAMPLES.glob("*.yaml"))}
        for name, shot in ({name: Shot((name,)) for name in jobs} | _SHOTS).items():
            ids = [jobs[job] for job in shot.jobs]
            _open(page, f"job/{ids[0]}" if len(ids) == 1 else f"compare/{ids[0]}/{ids[1]}")
            _picture(page, _THUMBNAIL, shot).save(_EXAMPLES / "pictures" / f"{name}.webp", quality=85)
            if name in ("front_kick_hardest", "pedalling"):
                _picture(page, _FILM, shot).save(_IMAGES / f"{name.removesuffix('_hardest')}.png")
        cadence = client.result(jobs["gait_3d"]).best.measures["cadence"]
        _open(page, f"job/{jobs['gait_3d']}")
        page.screenshot(path=_IMAGES / "web-pages.png")
        _film(page, stride_seconds=120 / cadence)
        for name, address in (
            ("optimise", "optimise/example/front_kick"),
            ("posture", "posture/example/floor_lift"),
        ):
            _open(page, address)
            page.screenshot(path=_IMAGES / f"{name}-page.png")


@contextmanager
def _server() -> Iterator[maegeri.Client]:
    """With a database of its own."""
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | {"MAEGERI_DATABASE_URL": f"sqlite:///{folder}/jobs.sqlite"}
        command = [sys.executable, "-m", "maegeri_cli", "serve", "--port", str(_PORT)]
        with subprocess.Popen(command, env=settings, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None and not _answers():
                    time.sleep(0.5)
                with maegeri.Client(_URL) as client:
                    yield client
            finally:
                process.terminate()


def _answers() -> bool:
    try:
        return httpx.get(f"{_URL}/healthz").is_success
    except httpx.TransportError:
        return False


@contextmanager
def _browser() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        page.add_init_script(_AS_IF_WITH_A_GRAPHICS_CARD)
        yield page


def _searched(client: maegeri.Client, example: Path) -> str:
    job = maegeri.load_job(example).to_dict()
    job_id = client.submit(job | {"stop": job["stop"] | {"seconds": _SEARCH_SECONDS}})
    client.wait(job_id)
    return job_id


def _open(page: Page, address: str) -> None:
    page.goto("about:blank")
    page.goto(f"{_URL}/#/{address}")
    page.locator(".surface").wait_for()
    page.wait_for_timeout(_DRAWING_MILLISECONDS)


def _picture(page: Page, size: tuple[int, int], shot: Shot) -> Image.Image:
    address: str = page.evaluate(_PICTURE, [*size, shot.time])
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")


def _film(page: Page, stride_seconds: float) -> None:
    """Of one stride, which then repeats."""
    count = round(_FILM_RATE * stride_seconds)
    times = [_FILM_START + stride_seconds * frame / count for frame in range(count)]
    first, *others = (_picture(page, _FILM, Shot((), time)) for time in times)
    first.save(
        _IMAGES / "walk.webp", save_all=True, append_images=others, duration=1000 // _FILM_RATE, loop=0
    )


if __name__ == "__main__":
    main()
