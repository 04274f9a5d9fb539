"""Pages in a real browser."""

import contextlib
import os
import shutil

BROWSERS = {"chromium": ("chromium", "google-chrome"), "firefox": ("firefox-esr", "firefox")}


@contextlib.contextmanager
def launched(name, downloads=None):
    """One of the installed `BROWSERS`. Playwright drives an unpatched Firefox through WebDriver BiDi."""
    from playwright.sync_api import sync_playwright  # which the quick tests do without

    program = os.environ.get(name.upper()) or next(filter(None, map(shutil.which, BROWSERS[name])), None)
    assert program, f"Install {name}, or name its program in {name.upper()}."
    with sync_playwright() as playwright:
        options = {"executable_path": program, "downloads_path": downloads}
        if name == "firefox":
            options |= {"channel": "moz-firefox", "firefox_user_prefs": {"ui.prefersReducedMotion": 1}}
        browser = getattr(playwright, name).launch(**options)
        browser.name, browser.downloads = name, downloads
        yield browser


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
def opened_report(browser, path, plots=None):
    """Once it is drawn, with so many `plots`. It must load nothing and log no error."""
    with watched_page(browser, offline=True) as page:
        page.goto(path.as_uri())
        page.locator(".js-plotly-plot .cartesianlayer").nth((plots or 1) - 1).wait_for(state="attached")
        assert plots in (None, page.locator(".js-plotly-plot").count())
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
