"""How quick the web pages are: to open large results, to follow a running gait, and to answer a drag."""

import contextlib
import json
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page
from websockets.sync.client import connect

from benchmarks.measuring import ROOT, SCRATCH, example, run_parts, show
from maegeri.documents import read_document
from maegeri.optimization.view.numbers import shown
from tests.support.browser import launched, watched_page
from tests.support.cluster import Cluster
from tests.support.seeing import fact, in_viewer, on_screen, visit
from tests.support.studies import MASS, TARGET, small_study

_REPEATS = 5
_WATCHED_SECONDS = 60
_DRAG_ANGLES = np.linspace(0, 6 * math.pi, 301).tolist()
_AWAIT_A_PLOT = """async () => {
    while (!document.querySelector(".cartesianlayer")) await new Promise((go) => setTimeout(go, 10));
}"""
_TIME_THE_ANSWERS = """window.waits = [];
window.WebSocket = class extends WebSocket {
    constructor(url) {
        super(url);
        this.addEventListener("message", () => waits.push(performance.now() - this.sentAt));
    }
    send(message) {
        this.sentAt = performance.now();
        super.send(message);
    }
}"""


@contextlib.contextmanager
def _served() -> Iterator[tuple[Cluster, Page]]:
    folder = Path(SCRATCH.name, str(time.monotonic_ns()))
    folder.mkdir()
    with Cluster(folder, f"sqlite:///{folder}/jobs.sqlite", lease_seconds=30) as server:
        server.api()
        size = {"width": 1280, "height": 900}
        with launched("chromium") as browser, watched_page(browser, viewport=size) as page:
            yield server, page


def _seconds_to_open(page: Page, address: str) -> float:
    """From loading the page anew until its body and its first plot are drawn."""
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(address)
    page.evaluate(_AWAIT_A_PLOT)
    in_viewer(page, "true")
    return time.perf_counter() - started


def _compare(what: str, small: dict[str, Any], large: dict[str, Any]) -> None:
    with _served() as (server, page):
        ids = [server.submit(job) for job in (small, large)]
        for job_id in ids:
            server.await_end(job_id, seconds=1800)
        _seconds_to_open(page, f"{server.url}/#/job/{server.result(server.submit(small))['id']}")  # warms up
        _show_ratios(
            f"{what}, its page", [partial(_seconds_to_open, page, f"{server.url}/#/job/{k}") for k in ids]
        )
        reports = [Path(SCRATCH.name, f"{job_id}.html") for job_id in ids]
        for job_id, report in zip(ids, reports, strict=True):
            report.write_bytes(server.http.get(f"/v1/jobs/{job_id}/report.html").content)
        _show_ratios(
            f"{what}, its report", [partial(_seconds_to_open, page, path.as_uri()) for path in reports]
        )


def _show_ratios(label: str, openings: list[Callable[[], float]]) -> None:
    small, large = np.array([[opening() for opening in openings] for _ in range(_REPEATS)]).T
    show(f"{label}: seconds for the small one", small)
    show("  times that for the large one", large / small)
    print(f"  and the first time: {large[0] / small[0]:.3g}")


def history() -> None:
    job = example("static_thigh", regions=[{"size": 16}] * 4, migration={"interval": 1})
    _compare("10,000 epochs against 100", *(job | {"stop": {"generations": n}} for n in (100, 10_000)))


def walk() -> None:
    brief = {
        "regions": [{"strategy": "cma", "size": 8}],
        "migration": {"interval": 1},
        "stop": {"generations": 1},
    }
    walks = [example("gait_3d", duration=seconds, **brief) for seconds in (3, 60)]
    _compare("A 3D walk of 60 s against one of 3 s", *walks)


def study() -> None:
    grids = [
        {TARGET: list(range(5, 5 + n)), MASS: [1 + k / 100 for k in range(m)]} for n, m in ((2, 2), (40, 25))
    ]
    _compare("A study of 1,000 conditions against one of 4", *(small_study(vary=grid) for grid in grids))


def live() -> None:
    """How long the figure that is shown has no longer been the best, while the search has every core."""
    with _served() as (server, page):
        job_id = server.submit(example("gait"))
        page.goto(f"{server.url}/#/job/{job_id}")
        last_best_at: dict[str, float] = {}
        lags = []
        started = time.monotonic()
        first_picture = None
        while (now := time.monotonic() - started) < _WATCHED_SECONDS:
            last_best_at[shown(server.get(job_id)["best_objective"])] = now
            if fact(page, "In the search").count():
                first_picture = first_picture or now
                # One that came and went between two looks is counted from the look before the last.
                since = last_best_at.setdefault(fact(page, "In the search").inner_text(), now - 2)
                lags.append(now - since)
            page.wait_for_timeout(250)
    print(f"The first picture came after {first_picture:.1f} s, and {len(last_best_at)} values were best.")
    show("Seconds behind the best so far", lags)


def drag() -> None:
    """From sending a step until its answer has come, as a hand is led in a circle."""
    request = read_document(ROOT / "examples" / "ergonomics" / "across_a_table.yaml") | {"scene": True}
    waits = []
    with _served() as (server, _), connect(server.url.replace("http", "ws") + "/v1/postures") as socket:
        for angle in _DRAG_ANGLES:
            request["effectors"][0]["target"] = [
                0.87 + 0.13 * math.cos(angle),
                0.9 + 0.13 * math.sin(angle),
                0.2,
            ]
            started = time.perf_counter()
            socket.send(json.dumps(request))
            assert json.loads(socket.recv())["scene"]
            waits.append(1000 * (time.perf_counter() - started))
    _show_waits("Milliseconds for a drag's answer with its scene", waits[1:])  # the first builds the body


def drawn_drag() -> None:
    """The same in the page, which meanwhile draws. Without a graphics card, that takes the processor too."""
    with _served() as (server, page):
        page.add_init_script(_TIME_THE_ANSWERS)
        page.goto(server.url)
        visit(page, "posture/example/across_a_table")
        page.locator(".outcome").wait_for()
        page.wait_for_timeout(2000)
        across, down = on_screen(page, (1.0, 0.9, 0.2))
        page.mouse.move(across, down)
        page.mouse.down()
        page.evaluate("waits.length = 0")
        for angle in _DRAG_ANGLES:
            page.mouse.move(across - 30 + 30 * math.cos(angle), down - 30 * math.sin(angle))
        waits = page.evaluate("waits")
    _show_waits("Milliseconds until the page has a drag's answer", waits)


def _show_waits(label: str, waits: list[float]) -> None:
    show(label, waits)
    print(f"  95 in 100 within {np.percentile(waits, 95):.3g}")


if __name__ == "__main__":
    run_parts(history, walk, study, live, drag, drawn_drag)
