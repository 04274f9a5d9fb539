"""Watching, steering and comparing jobs in the pages."""

import io
import json
import re
import uuid
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.commands import wait_for
from tests.support.samples import STRIKE, kick_job, small_job, thigh_job
from tests.support.seeing import (
    HOSTILE,
    ORANGE,
    body_turn,
    fact,
    field,
    pixels_of,
    press,
    saved_by,
    seek,
    unfold,
    visit,
)
from tests.support.studies import short_job, small_study

ENDLESS = {"seconds": 600}


def unique(name):
    return f"{name} {uuid.uuid4().hex[:8]}"


def listed(page, words):
    visit(page, "jobs")
    field(page, "Search").fill(words)
    return page.locator(".rows > li").filter(has_text=words)


def test_a_running_job_is_followed_scrubbed_cancelled_resumed_and_deleted(page, server):
    # A search for many genes, one small generation at a time, goes on improving.
    slow = {"encoding": {"frequency": 400}, "regions": [{"size": 2}], "restart": {"after": 0}}
    job_id = server.submit(thigh_job(name=(name := unique(HOSTILE)), stop=ENDLESS, **slow))
    held = []
    page.route("**/live", lambda route: held.append(route))
    visit(page, f"job/{job_id}")
    wait_for(lambda: page.wait_for_timeout(20) or held, "the page to ask")
    first = server.get(job_id, "live")
    held.pop().fulfill(json=first | {"facts": {"In the search": "1000"}})
    expect(fact(page, "In the search")).to_have_text("1000")

    slider = page.get_by_role("slider", name="Time")
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    expect(page.locator(".age")).to_have_text(re.compile(r"This was the best \d+ s ago"))
    wait_for(lambda: page.wait_for_timeout(20) or held, "the page to ask again")
    held.pop().continue_()
    page.unroute("**/live")
    expect(fact(page, "In the search")).not_to_have_text("1000")
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.up()
    expect(slider).to_be_focused()
    assert float(slider.input_value()) == pytest.approx(0.8, abs=0.05)
    expect(page.locator(".plot .key")).to_contain_text("best so far")

    visit(page, "cluster")
    expect(page.get_by_role("link", name=name)).to_be_visible()
    expect(page.get_by_text("evaluations a second")).to_be_visible()
    row = listed(page, name)
    for action, following in (("Cancel", "cancelled"), ("Resume", "running")):
        press(row, f"{action} {name}")
        expect(row.locator(".state")).to_have_text(following)
    press(row, f"Delete {name}")
    expect(row).to_have_count(0)
    assert server.http.get(f"/v1/jobs/{job_id}").status_code == 404


def test_a_studys_rows_come_as_they_finish(page, server):
    conditions = {"quick": {}, "slow": {"stop": ENDLESS}}
    job_id = server.submit(small_study(vary={}, conditions=conditions))
    visit(page, f"job/{job_id}")
    expect(page.locator("button.playable")).to_have_text(["▶ quick"])
    expect(page.locator(".state")).to_have_text("running")
    [slow, _] = server.http.get(f"/v1/jobs?parent={job_id}").json()["items"]
    server.http.post(f"/v1/jobs/{slow['id']}/resume", json={"stop": {"generations": 1}})
    expect(page.locator("button.playable")).to_have_text(["▶ quick", "▶ slow"])


def test_a_result_is_told_in_words_and_its_files_are_named_after_it(page, server):
    terms = [
        STRIKE | {"target": [2, 0, 0]},
        {"kind": "joint_limits", "coordinates": ["knee"]},
        *({"kind": "expression", "formula": f"abs({joint})", "weight": 0.001} for joint in ("hip", "knee")),
    ]
    result = server.result(server.submit(kick_job(*terms, name="Far / wide", stop={"generations": 2})))
    visit(page, f"job/{result['id']}")
    gap = 100 * (result["best"]["measures"]["closest_distance"] - 0.05)
    expect(page.locator(".summary")).to_have_text(f"The strike missed its target by {gap:.1f} cm.")
    figures = unfold(page, "All figures")
    expect(fact(figures, "Contact")).to_have_text("missed")
    expect(fact(figures, "Load on the stop of knee")).to_contain_text("N m s")
    expect(fact(figures, "Integral of abs(knee)")).to_be_visible()
    assert not re.search(r"`|\[\d\]", page.inner_text("main"))
    expect(unfold(page, "What was asked")).to_contain_text("{kind: strike, point: ball, target: [2, 0, 0]")

    assert saved_by(page, "motion.mot")[0] == "Far _ wide - motion.mot"
    name, content = saved_by(page, "Download all")
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert (name, json.loads(archive.read("result.json"))) == ("Far _ wide.zip", result)
    assert {"motion.csv", "report.html"} < set(archive.namelist())


def test_extending_keeps_the_goal(page, server):
    job_id = server.result(server.submit(small_job(stop={"generations": 6, "goal": -1})))["id"]
    visit(page, f"job/{job_id}")
    press(page, "Extend")
    expect(field(page, "Goal for the objective")).to_have_value("-1")
    press(page, "Go on")
    expect(page.get_by_role("form")).to_have_count(0)
    assert server.result(job_id)["runs"][0]["generations"] == 12
    assert server.http.get(f"/v1/jobs/{job_id}").json()["job"]["stop"] == {"generations": 12, "goal": -1}
    expect(page.locator(".progress")).to_contain_text(f"{server.get(job_id)['evaluations']:,} evaluations")


@pytest.mark.main_task
def test_two_jobs_are_compared_after_a_ticked_one_is_deleted(page, server):
    group = unique("Pair")
    names = [f"{group} {word}" for word in ("gone", HOSTILE, "long")]
    jobs = [small_job(name=name, stop={"generations": n}) for name, n in zip(names, (1, 1, 60), strict=True)]
    _, short, long = (server.result(server.submit(job)) for job in jobs)
    rows = listed(page, group)
    field(page, f"Compare {names[0]}").check()
    press(page, f"Delete {names[0]}")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text(f"{long['best']['verified_objective']:.4g} verified")
    for name in names[1:]:
        field(page, f"Compare {name}").check()
    press(page, "Compare")
    expect(page.locator(".summary")).to_contain_text("B is better")
    expect(page.get_by_role("row").filter(has_text="stop.generations")).to_have_text(re.compile(r"1\s*60$"))
    seek(page, 0.5)
    for actor, result in enumerate((short, long)):
        hip = server.get(result["id"], "bundle")["motion"]["channels"]["hip"][500]
        assert body_turn(page, "thigh", actor) == pytest.approx(hip, abs=0.05)
    assert pixels_of(page, ORANGE) > 500
    assert page.locator("img").count() == 0


def test_jobs_with_other_bounds_are_not_ranked(page, server):
    masses = [{"mean": 16, "spread": 1, "bounds": [low, 20]} for low in (5, 15)]
    real = {"encoding": {"kind": "linear", "points": 2}, "stop": {"generations": 1}}
    jobs = [thigh_job(overrides={"bodies": {"thigh": {"mass": mass}}}, **real) for mass in masses]
    visit(page, "compare/" + "/".join(server.result(server.submit(job))["id"] for job in jobs))
    expect(page.locator(".summary")).to_contain_text("They ask different questions")
    expect(page.get_by_role("row").filter(has_text="bounds")).to_contain_text("[5,20]")


def test_the_list_goes_back_when_its_last_page_is_emptied(page, server):
    group = unique("Paged")
    for number in range(21):
        server.submit(short_job(name=f"{group} {number}", stop={"generations": 1}))
    rows = listed(page, group)
    expect(rows).to_have_count(20)
    press(page, "Older")
    press(page, f"Delete {group} 0")
    expect(rows).to_have_count(20)
    expect(page.get_by_text("No job")).to_have_count(0)


def test_the_list_shows_the_verified_objective_and_not_the_searchs(page):
    summary = {"id": "0" * 16, "kind": "search", "name": "Gait", "state": "finished", "owner": None}
    scores = {"best_objective": 5.6, "verified_objective": 45.8, "outcome": "fell"}
    item = summary | scores | {"created": "2026-01-01T00:00:00Z"}
    page.route("**/v1/jobs?*", lambda route: route.fulfill(json={"items": [item], "next": None}))
    visit(page, "jobs")
    expect(page.locator(".standing")).to_have_text("finished 45.8 verified fell")


def test_copies_of_a_model_are_told_apart_and_removed(page, server):
    name = unique(HOSTILE) + ".yaml"
    visit(page, "models")
    field(page, "Search").fill(name)
    rows = page.locator(".rows > li").filter(has_text=name)
    for count, mass in enumerate((10, 11), start=1):
        model = f"base: thigh\nbodies: [{{name: thigh, mass: {mass}}}]".encode()
        page.get_by_label("Upload").set_input_files({"name": name, "mimeType": "text/yaml", "buffer": model})
        expect(rows).to_have_count(count)
        page.wait_for_timeout(1000)  # they are told apart to the second
    press(rows.first, f"Optimise with {name}")
    options = field(page, "Model").locator("option", has_text=name)
    expect(options).to_have_count(2)
    assert len(set(options.all_inner_texts())) == 2
    visit(page, "models")
    press(rows.first, f"Delete {name}")
    expect(rows).to_have_count(1)
