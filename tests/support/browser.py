"""Pages in a real browser."""

import contextlib
import os
import shutil

from playwright.sync_api import sync_playwright


@contextlib.contextmanager
def watched_page(**options):
    """A page that notes its requests' addresses in `.requested`, and errors and alerts in `.troubles`."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "Install Chromium, or name its program in CHROMIUM."
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            reduced_motion="reduce", **options
        )
        page.set_default_timeout(90_000)
        page.requested, page.troubles = [], []

        def asked(dialog):
            page.troubles += [dialog.message] * (dialog.type == "alert")
            dialog.accept()

        page.on("request", lambda r: r.url.startswith(("data:", "blob:")) or page.requested.append(r.url))
        page.on("websocket", lambda socket: page.requested.append(socket.url.replace("ws", "http", 1)))
        page.on("console", lambda message: message.type == "error" and page.troubles.append(message.text))
        page.on("pageerror", lambda error: page.troubles.append(str(error)))
        page.on("dialog", asked)
        yield page


@contextlib.contextmanager
def opened_report(path, plots):
    """Once its `plots` are drawn. It must load nothing and log no error."""
    with watched_page(offline=True) as page:
        page.goto(path.as_uri())
        page.locator(".js-plotly-plot .cartesianlayer").nth(plots - 1).wait_for(state="attached")
        assert page.locator(".js-plotly-plot").count() == plots
        yield page
    assert (page.troubles, page.requested) == ([], [path.as_uri()])


@contextlib.contextmanager
def opened_pages(server, route="/", expected=(), **options):
    """It must ask no other host, and log no error but those with an `expected` word."""
    with watched_page(**options) as page:
        page.goto(server.url + route)
        yield page
    assert [text for text in page.troubles if not any(word in text for word in expected)] == []
    assert [url for url in page.requested if not url.startswith(server.url + "/")] == []
