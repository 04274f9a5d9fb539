"""The report in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import maegeri
from tests.support.samples import small_job

HOSTILE = "</script><img src=x onerror=alert(1)> $plotly"


def test_the_report_draws_offline_and_shows_names_as_text(database, tmp_path):
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "Install Chromium, or name its program in CHROMIUM."
    result = maegeri.optimize(small_job(name=HOSTILE, model={"base": "thigh", "name": HOSTILE}))
    result.save(tmp_path)
    requests, troubles = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_function(
            "document.querySelectorAll('.js-plotly-plot .main-svg .cartesianlayer').length == 5"
        )
        assert page.inner_text("h1") == HOSTILE
        assert page.locator("img").count() == 0
        titles = page.locator("h2").all_inner_texts()
        plots = page.evaluate("[...document.querySelectorAll('.js-plotly-plot')].map(plot => plot.data)")
        assert page.locator(".scatterlayer .js-line").count() >= 8

    assert troubles == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [
        (tmp_path / "report.html").as_uri()
    ]
    curves = {
        title: {curve.get("name"): curve["y"] for curve in plot}
        for title, plot in zip(titles, plots, strict=True)
    }
    assert curves["Joint angles"]["hip"] == pytest.approx(result.motion["hip"], rel=1e-5)
    assert curves["Activation"]["rectus_femoris"] == pytest.approx(
        result.motion["rectus_femoris/activation"], rel=1e-5
    )
    assert curves["Tendon force"]["rectus_femoris"] == pytest.approx(
        result.motion["rectus_femoris/tendon_force"], rel=1e-5
    )
    assert curves["Progress of each region"]["region 2"] == [epoch.regions[2] for epoch in result.history]
