"""Pages in a real browser."""

import contextlib
import os
import shutil
import subprocess
import sys

BROWSERS = {"chromium": ("chromium", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
_drivers = []


@contextlib.contextmanager
def _screen():
    """The environment with a virtual screen, without which Firefox has no WebGL on Linux."""
    if sys.platform != "linux":
        yield dict(os.environ)
        return
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


@contextlib.contextmanager
def _driver():
    """A thread can run only one, so a browser that is launched beside another shares it."""
    from playwright.sync_api import sync_playwright  # which the quick tests do without

    if _drivers:
        yield _drivers[0]
        return
    with sync_playwright() as playwright:
        _drivers.append(playwright)
        try:
            yield playwright
        finally:
            _drivers.clear()


@contextlib.contextmanager
def launched(name, downloads=None):
    """One of the installed `BROWSERS`. Playwright drives an unpatched Firefox through WebDriver BiDi."""
    program = os.environ.get(name.upper()) or next(filter(None, map(shutil.which, BROWSERS[name])), None)
    assert program, f"Install {name}, or name its program in {name.upper()}."
    with _driver() as playwright, contextlib.ExitStack() as needed:
        options = {"executable_path": program, "downloads_path": downloads}
        if name == "firefox":
            preferences = {"ui.prefersReducedMotion": 1, "webgl.force-enabled": True}
            options |= {"channel": "moz-firefox", "firefox_user_prefs": preferences}
            options["env"] = needed.enter_context(_screen())
        browser = getattr(playwright, name).launch(**options)
        browser.name, browser.downloads = name, downloads
        yield browser
        browser.close()


@contextlib.contextmanager
def watched_page(browser, **options):
    """A page that notes its requests' addresses in `.requested`, and errors and alerts in `.troubles`."""
    with browser.new_page(reduced_motion="reduce", **options) as page:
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
def opened_report(browser, path):
    """Once its first plot is drawn. It must load nothing and log no error."""
    with watched_page(browser, offline=True) as page:
        page.goto(path.as_uri())
        page.locator(".js-plotly-plot .cartesianlayer").first.wait_for(state="attached")
        yield page
    assert (page.troubles, [url for url in page.requested if url != path.as_uri()]) == ([], [])


@contextlib.contextmanager
def opened_pages(browser, server, route="/", expected=(), **options):
    """It must ask no other host, and log no error but those with an `expected` word."""
    with watched_page(browser, **options) as page:
        page.goto(server.url + route)
        yield page
    assert [text for text in page.troubles if not any(word in text for word in expected)] == []
    assert [url for url in page.requested if not url.startswith(server.url + "/")] == []
