"""Pages in a real browser."""

import contextlib
import os
import shutil

from playwright.sync_api import sync_playwright


@contextlib.contextmanager
def opened_report(path, plots):
    """Once its `plots` are drawn. It must load nothing and log no error."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "Install Chromium, or name its program in CHROMIUM."
    address, requests, troubles = path.as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            offline=True, reduced_motion="reduce"
        )
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto(address)
        page.wait_for_function(
            f"document.querySelectorAll('.js-plotly-plot .cartesianlayer').length == {plots}"
        )
        yield page
    assert troubles == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]
