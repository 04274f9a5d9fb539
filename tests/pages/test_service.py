"""The pages as part of a service: keys, a cluster, outages, the API's page, phones and the dark."""

import re

import pytest
from playwright.sync_api import expect

from maegeri.formats.markers.text import trc_text
from tests.ik.test_ways_in import ARM
from tests.pages.test_lab import arm_trials, drop
from tests.support.browser import opened_pages
from tests.support.cluster import Cluster
from tests.support.commands import wait_for
from tests.support.samples import small_job
from tests.support.seeing import HOSTILE, field, in_viewer, job_shown, pixels_of, press, unfold, visit

NEARLY_BLACK = "r < 60 && g < 60 && b < 80"
CUT_OFF = """[...document.querySelectorAll("button, a, select, input")].filter((control) => {
    const { left, right, width } = control.getBoundingClientRect();
    return width && !control.closest(".scrolls, .api, .picture") && (left < 0 || right > innerWidth + 1);
}).map((control) => control.outerHTML)"""


def enter_key(page, key):
    field(page, "Key").fill(key)
    page.keyboard.press("Enter")


def test_a_person_works_on_a_cluster_with_a_key(browser, cluster, postgres):
    anna, ben = cluster.as_person(HOSTILE), cluster.as_person("Ben")
    cluster.coordinator()
    cluster.worker()
    cluster.api()
    with opened_pages(browser, cluster, "/#/optimise/example/static_thigh", expected=["401", "503"]) as page:
        enter_key(page, "guess")
        expect(page.locator("dialog .error")).to_contain_text("not accepted")
        enter_key(page, anna.headers["Authorization"].split()[1])
        field(page, "Evaluations").fill("20000")
        press(page, "Start the search")
        job_id = job_shown(page)
        expect(page.locator(".files")).to_be_visible()
        expect(page.locator(".about")).to_contain_text(f"by {HOSTILE}")
        assert ben.get(f"/v1/jobs/{job_id}").status_code == 404
        press(page, "Share Static thigh")
        expect(page.get_by_role("button", name="Unshare Static thigh")).to_be_visible()
        assert ben.get(f"/v1/jobs/{job_id}").status_code == 200

        visit(page, "ik")
        drop(page, {"reach.trc": trc_text(*arm_trials(1)), "arm.yaml": ARM.read_text()})
        press(page, "Fit the markers")
        job_shown(page)
        visit(page, "cluster")
        expect(page.get_by_text("frames a second")).to_be_visible()
        secret = ben.post("/v1/jobs", json=small_job(name="Secret", stop={"seconds": 600})).json()["id"]
        expect(page.get_by_text("Someone else's job")).to_be_visible()
        assert "Secret" not in page.inner_text("main")
        ben.delete(f"/v1/jobs/{secret}")

        postgres.stop()
        try:
            expect(page.locator(".trouble")).to_contain_text("The database cannot be reached")
        finally:
            postgres.start()
        expect(page.locator(".trouble")).to_be_hidden()
        visit(page, "posture")
        expect(page.locator(".outcome")).to_contain_text("at rest")
        visit(page, "jobs")
        field(page, "Search").fill("STATIC onerror")
        expect(page.locator(".rows > li")).to_have_count(1)
        assert page.locator("img").count() == 0

        visit(page, "optimise")
        expect(page.locator(".drafts")).to_contain_text("Static thigh")
        page.get_by_role("button", name="Sign out").click()
        enter_key(page, ben.headers["Authorization"].split()[1])
        expect(page.locator(".gallery")).to_be_visible()
        expect(page.locator(".drafts")).to_have_count(0)


def test_a_posture_outlasts_a_restart_of_the_server(chromium, tmp_path):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}") as server:
        process = server.api()
        with opened_pages(chromium, server, "/#/posture/example/kneeling", expected=["net::ERR"]) as page:
            expect(page.locator(".outcome")).to_contain_text("Reached")
            server.kill(process)
            expect(page.locator(".trouble")).to_contain_text("The server does not answer")
            field(page, "Target, x").fill("5")
            expect(page.locator(".outcome")).to_have_count(0)
            server.api()
            expect(page.locator(".outcome")).to_contain_text("Out of reach")
            expect(page.locator(".trouble")).to_be_hidden()


@pytest.mark.main_task
def test_the_api_page_uploads_and_shows_only_the_latest_answer(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.locator(".about")).to_contain_text("Authorization: Bearer KEY")
    route = page.locator(".opblock", has_text="Upload File")
    route.locator(".opblock-summary-control").click()
    status = route.locator(".live-responses-table tbody .response-col_status")
    for name, code in (("arm.yaml", "201"), ("arm.exe", "422")):
        route.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": ARM.read_bytes()}
        )
        route.get_by_role("textbox", name="name").fill(name)
        route.get_by_role("button", name="Execute").click()
        expect(status).to_have_text(code)
    expect(route.locator(".live-responses-table")).not_to_contain_text("file-")


def test_every_page_fits_a_phone_in_the_dark(page, server):
    job_id = server.result(server.submit(small_job(name="A" * 200)))["id"]
    page.set_viewport_size({"width": 390, "height": 800})
    press(page, "Dark")
    for address, last in [
        ("jobs", ".rows li"),
        ("models", ".rows li"),
        ("optimise", ".gallery img"),
        ("optimise/example/front_kick_economical", ".item"),
        ("study", ".gallery img"),
        ("study/example/speeds", ".item"),
        ("lab", ".drop"),
        ("posture/example/floor_lift", ".outcome"),
        ("cluster", ".rows li"),
        (f"compare/{job_id}/{job_id}", ".js-plotly-plot"),
        (f"job/{job_id}", ".js-plotly-plot"),
    ]:
        visit(page, address)
        page.locator(last).first.wait_for()
        overflow = page.evaluate(
            "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        )
        assert (address, overflow, page.evaluate(CUT_OFF)) == (address, 0, [])
    progress = unfold(page, "Progress of each region")
    legend, curves = (progress.locator(part).bounding_box() for part in (".key", ".js-plotly-plot"))
    assert legend["y"] + legend["height"] <= curves["y"]
    page.reload()
    assert pixels_of(page, NEARLY_BLACK) > 0.7 * in_viewer(page, "surface.clientWidth * surface.clientHeight")
    expect(page.locator("body")).to_have_css("background-color", re.compile(r"rgb\(14, "))


def test_a_swipe_over_a_plot_or_the_body_scrolls(chromium, server):
    job_id = server.result(server.submit(small_job()))["id"]
    phone = {"viewport": {"width": 390, "height": 600}, "has_touch": True, "is_mobile": True}
    with opened_pages(chromium, server, f"/#/job/{job_id}", **phone) as page:
        touches = page.context.new_cdp_session(page)
        for part in (".surface", ".nsewdrag"):
            page.locator(part).evaluate("(part) => part.scrollIntoView({block: 'center'})")
            box, before = page.locator(part).bounding_box(), page.evaluate("scrollY")
            across, down = box["x"] + 100, box["y"] + box["height"] / 2
            for kind, rise in (("touchStart", 0), *(("touchMove", 15 * k) for k in range(1, 6))):
                point = {"x": across, "y": down - rise}
                touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            touches.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
            wait_for(lambda before=before: page.evaluate("scrollY") > before + 30, "the page to scroll")
