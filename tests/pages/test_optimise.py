"""Setting up a search in the pages."""

import re

import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

import maegeri
from tests.support.commands import wait_for
from tests.support.samples import ROOT, small_job
from tests.support.seeing import (
    HOSTILE,
    body_turn,
    error_at,
    fact,
    field,
    in_viewer,
    job_shown,
    on_screen,
    point_of,
    press,
    saved_by,
    seek,
    unfold,
    visit,
)

ARM = ROOT / "examples" / "models" / "arm.yaml"


def document_of(page):
    return YAML(typ="safe").load(field(page, "YAML").input_value())


@pytest.mark.main_task
def test_an_example_goes_from_its_picture_to_its_result_by_keyboard(page, server):
    visit(page, "optimise")
    pictures = page.locator(".gallery img")
    expect(pictures).to_have_count(len(list((ROOT / "examples").glob("*.yaml"))))
    wait_for(lambda: pictures.first.evaluate("(picture) => picture.naturalWidth"), "the pictures")
    page.get_by_role("link", name=re.compile("^Static thigh Lift")).press("Enter")
    field(page, "Evaluations").fill("100000")
    field(page, "Name").fill(HOSTILE)
    page.keyboard.press("Enter")
    best = server.result(job_shown(page))["best"]
    error = f"{best['measures']['rms_error']:.2g}"
    expect(page.locator(".summary")).to_have_text(f"The hip was {error}° (RMS) from its target of 10°.")
    expect(fact(page, "Verified objective")).to_have_text(f"{best['verified_objective']:.4g}")
    assert body_turn(page, "thigh") == pytest.approx(10, abs=1)
    assert (page.inner_text("h1"), page.locator("img").count()) == (HOSTILE, 0)
    visit(page, "optimise")
    expect(page.locator(".drafts")).to_contain_text(HOSTILE)


def test_the_fields_and_the_yaml_follow_each_other_and_nothing_is_lost(page):
    visit(page, "optimise/example/front_kick")
    unfold(page, "As YAML")
    field(page, "Duration (s)").fill("0,75")
    assert document_of(page)["duration"] == 0.75
    text = field(page, "YAML").input_value()
    assert text.startswith("# The mae geri")
    field(page, "YAML").fill(text.replace("radius: 0.05", "radius: 0.08"))
    expect(field(page, "Radius (m)")).to_have_value("0.08")

    visit(page, "optimise/example/static_thigh")
    expect(field(page, "Name")).to_have_value("Static thigh")
    page.go_back()
    expect(field(page, "Radius (m)")).to_have_value("0.08")
    page.reload()
    expect(field(page, "Duration (s)")).to_have_value("0.75")
    assert YAML(typ="safe").load(saved_by(page, "Save file")[1])["objective"][0]["radius"] == 0.08

    unfold(page, "As YAML")
    lines = field(page, "YAML").input_value().splitlines()
    field(page, "YAML").fill("\n".join([*lines[:3], "a: b: c", *lines[3:]]))
    expect(page.locator("#yaml-error")).to_contain_text("line 4")
    expect(field(page, "Name")).to_be_disabled()
    press(page, "Start over")
    expect(field(page, "Duration (s)")).to_have_value("0.5")


def test_all_mistakes_are_marked_at_once(page):
    visit(page, "optimise/example/static_thigh")
    unfold(page, "As YAML")
    text = field(page, "YAML").input_value()
    field(page, "YAML").fill(text.replace("coordinate: hip", "coordinate: hipp") + "acuracy: fine\n")
    field(page, "Duration (s)").fill("-1")
    field(page, "Seed").fill("6-")
    press(page, "Start the search")
    expect(page.locator(".errors li")).to_have_count(4)
    expect(error_at(page, "Duration (s)")).to_contain_text("greater than")
    expect(error_at(page, "Coordinate")).to_contain_text("Did you mean 'hip'")
    expect(error_at(page, "Seed")).to_contain_text("integer")
    expect(page.locator(".errors")).to_contain_text("acuracy, in the YAML")
    page.get_by_role("button", name="Hold a joint, Coordinate").click()
    expect(field(page, "Coordinate")).to_be_focused()


def test_a_reach_is_picked_on_an_uploaded_model_without_markers(page, server, tmp_path):
    maegeri.load_model(ARM).model_copy(update={"markers": []}).save(model := tmp_path / "bare.yaml")
    visit(page, "optimise/own")
    page.get_by_label("Upload model").set_input_files(model)
    in_viewer(page, "true")
    press(page, "Add a term")
    expect(field(page, "Point of the body").locator("option", has_text="A point on forearm")).to_have_count(1)
    unfold(page, "As YAML")
    press(page, "Side")
    press(page, "Pick on the model")
    page.get_by_role("checkbox", name="Muscles").uncheck()
    page.mouse.click(*on_screen(page, point_of(page, "forearm", (0, -0.15, 0))))
    point = document_of(page)["objective"][0]["point"]
    assert (point["body"], point["location"][1]) == ("forearm", pytest.approx(-0.15, abs=0.02))

    page.mouse.move(*on_screen(page, document_of(page)["objective"][0]["target"]))
    page.mouse.down()
    page.mouse.move(*on_screen(page, (0.3, -0.2, 0)), steps=3)
    page.mouse.up()
    assert document_of(page)["objective"][0]["target"] == pytest.approx([0.3, -0.2, 0], abs=0.01)

    press(page, "Preview the start")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    field(page, "Evaluations").fill("2000")
    press(page, "Start the search")
    assert server.result(job_shown(page))["best"]["measures"]["distance"] < 0.1
    expect(page.locator(".summary")).to_contain_text("The reach with the point on forearm came within")


def test_a_muscle_is_picked_and_a_copy_changes_it_once(page, server):
    visit(page, "optimise/example/static_thigh")
    press(page, "Side")
    origin, belly, _ = in_viewer(page, "viewer.actors[0].scene.muscles[0].line.map(([point]) => point)")
    page.mouse.click(*on_screen(page, [(0.1 * a + 0.9 * b) for a, b in zip(origin, belly, strict=True)]))
    field(page, "Evaluations").fill("1000")
    forces = []
    for per_cent in ("40", "60"):
        field(page, "Strength (%)").fill(per_cent)
        press(page, "Start the search")
        [muscle] = server.http.get(f"/v1/jobs/{job_shown(page)}").json()["job"]["model"]["muscles"]
        forces.append(muscle["max_force"])
        page.get_by_role("link", name="Copy").click()
        expect(field(page, "Strength (%)")).to_have_value(per_cent)
    assert forces == pytest.approx([0.4 * 4500, 0.6 * 4500])
    assert server.http.get("/v1/files?search=Model+of+Static").json()["items"] == []
    page.go_back()
    page.go_back()
    expect(page.locator(".editor > .warning")).to_contain_text("changes that you made here earlier")
    press(page, "Go back to the original")
    expect(field(page, "Strength (%)")).to_have_value("40")


def test_a_search_says_when_it_lacks_its_warm_start(page):
    visit(page, "optimise/example/gait_weak_calves")
    expect(error_at(page, "Start from an earlier search")).to_contain_text("from scratch")
    visit(page, "study/example/weak_calves")
    page.get_by_role("button", name="Start 5 searches").click()
    expect(error_at(page, "Start from an earlier search")).to_contain_text("needs an earlier search")
    expect(field(page, "Start from an earlier search")).to_be_focused()


@pytest.mark.main_task
def test_a_study_fills_in_and_a_row_plays(page, server):
    job = small_job(name=f"To vary in {page.context.browser.browser_type.name}", stop={"generations": 6})
    server.submit(job)
    visit(page, "study")
    choice = page.get_by_role("combobox", name="Make a study of it")
    choice.select_option(choice.locator("option", has_text=job["name"]).get_attribute("value"))
    press(page, "Make a study of it")
    page.get_by_role("combobox", name="Vary this").select_option("objective.0.target")
    press(page, "Vary this")
    field(page, "Values").fill("10, 20; 30")
    field(page, "Seeds").fill("1 2")
    press(page, "Start 6 searches")
    rows = server.result(job_shown(page))["rows"]
    expect(page.locator("button.playable")).to_have_count(6)
    for place in (4, 5):  # the view brings the movement of only one seed
        page.locator("button.playable").nth(place).click()
        expect(page.get_by_role("link", name="Open this row")).to_have_attribute(
            "href", f"#/job/{rows[place]['job']}"
        )
        seek(page, 1)
        motion = server.get(rows[place]["job"], "bundle")["motion"]["channels"]
        assert body_turn(page, "thigh") == pytest.approx(motion["hip"][-1], abs=0.05)
    page.get_by_role("link", name="Open this row").click()
    expect(page.get_by_role("link", name="its study")).to_be_visible()


def test_a_search_becomes_a_trade_off(page, server):
    visit(page, "optimise/example/static_thigh")
    field(page, "Evaluations").fill("5000")
    press(page, "Trade this off against effort")
    press(page, "Start the search")
    front = server.result(job_shown(page))["front"]
    expect(page.locator(".summary")).to_contain_text(f"{len(front)} movements that trade task against effort")


@pytest.mark.long
def test_every_example_is_accepted_as_the_pages_send_it(page, server):
    for example in server.http.get("/v1/examples").json()["items"]:
        visit(page, f"optimise/example/{example['id']}")
        expect(field(page, "Name")).to_have_value(example["name"])
        in_viewer(page, "true")
        press(page, "Start the search")
        stored = server.http.get(f"/v1/jobs/{job_shown(page)}").json()
        server.http.post(f"/v1/jobs/{stored['id']}/cancel")
        assert stored["job"] == maegeri.load_job(ROOT / "examples" / f"{example['id']}.yaml").to_dict()


def test_a_field_changes_only_its_own_place(page):
    visit(page, "optimise/own")
    unfold(page, "As YAML")
    field(page, "YAML").fill(
        "# Mine\nmodel: walker2d\nstop:\nduration: 2\nencoding: {kind: reflexes, controllers: [running]}\n"
        "overrides: {muscles: {hamstrings: {max_force: 500}}}\n"
    )
    before = document_of(page)
    field(page, "Evaluations").fill("100")
    page.get_by_role("combobox", name="Change a muscle").select_option("hamstrings")
    press(page, "Change a muscle")
    expect(field(page, "Greatest force (N)")).to_have_value("500")
    for kind in ("linear", "reflexes"):
        field(page, "Driven by").select_option(kind)
    assert document_of(page) == before | {"stop": {"evaluations": 100}}
    assert field(page, "YAML").input_value().startswith("# Mine")

    field(page, "YAML").fill("model: thigh\nseed: &same 2\nruns: *same\n")
    field(page, "Seed").fill("3")
    assert document_of(page) == {"model": "thigh", "seed": 3, "runs": 2}
    field(page, "YAML").fill("---")
    field(page, "Seed").fill("4")
    assert field(page, "YAML").input_value() == "seed: 4\n"


def test_a_job_whose_upload_is_gone_can_still_be_copied(page, server):
    model = server.http.post("/v1/files?name=gone.yaml", content=b"{base: thigh, name: gone}").json()["id"]
    job_id = server.submit(small_job(model=model, stop={"generations": 1}))
    server.http.delete(f"/v1/files/{model}")
    visit(page, f"optimise/copy/{job_id}")
    expect(page.locator(".about")).to_contain_text("already part of its model")
    press(page, "Start the search")
    assert server.result(job_shown(page))["best"]["genome"] == server.result(job_id)["best"]["genome"]
