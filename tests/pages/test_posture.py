"""Posing a body in the pages."""

import json

import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

import maegeri
from tests.support.browser import opened_pages
from tests.support.seeing import (
    HOSTILE,
    error_at,
    fact,
    field,
    in_viewer,
    on_screen,
    point_of,
    press,
    saved_by,
    unfold,
    visit,
)

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
PALM = (0, -0.08, 0)
FINGERTIP = (0, -0.188, 0)


def at_rest(page):
    """The sentence about the posture, once the server has answered the latest request."""
    page.evaluate("new Promise((go) => requestAnimationFrame(() => setTimeout(go)))")
    expect(page.locator(".beside")).to_have_attribute("aria-busy", "false")
    return page.locator(".outcome .summary")


def opened(page, request=None):
    visit(page, "posture")
    unfold(page, "As YAML")
    if request:
        field(page, "YAML").fill(json.dumps({"model": "human", "avoid_collisions": True} | request))
    at_rest(page)
    in_viewer(page, "true")


def request_of(page):
    return YAML(typ="safe").load(field(page, "YAML").input_value())


def dragged(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
    return at_rest(page)


def set_target(item, target):
    for axis, value in zip("xyz", target, strict=True):
        field(item, f"Target, {axis}").fill(str(value))


@pytest.mark.main_task
def test_a_lift_of_15_kg_is_posed_assessed_kept_and_shared(page):
    opened(page)
    for side, z in (("right", 0.2), ("left", -0.2)):
        page.get_by_role("combobox", name="Add at a marker").select_option(label=f"{side} palm")
        press(page, "Add at a marker")
        item = page.get_by_role("group", name=f"{side} palm")
        set_target(item, (0.4, 0.5, z))
        field(item, "Load (kg)").fill("7,5")
    page.get_by_label("Assess it with the NIOSH equation").check()
    at_rest(page)
    truth = maegeri.predict_posture(request_of(page))
    assert truth.niosh.load == 15
    compression = f"{truth.low_back.compression:,.0f} N"
    expect(at_rest(page)).to_contain_text(f"Reached. The low back bears {compression}")
    expect(fact(page, "Lifting index")).to_have_text(f"{truth.niosh.lifting_index:.2f}")
    expect(page.locator(".label")).to_have_text("15 kg")
    answer = json.loads(saved_by(page, "Save the answer")[1])
    assert answer["coordinates"] == pytest.approx(truth.coordinates, abs=1e-6)
    assert answer.keys() == truth.to_dict().keys()

    page.reload()
    expect(fact(page, "Low back, compression")).to_have_text(compression)
    press(page, "Copy a link")
    link = field(page, "Link").input_value()
    press(page, "Start over")
    expect(at_rest(page)).to_contain_text("at rest")
    visit(page, link.partition("#/")[2])
    expect(fact(page, "Low back, compression")).to_have_text(compression)


def test_supports_and_people_side_by_side(page):
    opened(page, {"effectors": [{"name": HOSTILE, "marker": "palm_r", "target": [0.3, 1.5, 0.2]}]})
    standing = point_of(page, "pelvis", (0, 0, 0))[1]
    press(page, "Add a support")
    at_rest(page)
    assert point_of(page, "pelvis", (0, 0, 0))[1] < standing - 0.3
    assert in_viewer(page, "viewer.actors[0].scene.props.some(({shape}) => shape === 'surface')")
    expect(field(page, "The feet find their place")).to_be_checked()
    press(page, "Remove A seat")
    field(page, "Target, y").fill("2.08")
    press(page, "Compare small and tall people")
    people = page.get_by_role("region", name="People side by side")
    expect(people.locator("td:nth-child(2)")).to_have_text(["no", "no", "yes", "yes"])
    assert in_viewer(people, "viewer.actors.length") == 4
    assert page.locator("img").count() == 0


def test_a_point_goes_with_the_body_to_a_smaller_person(page):
    opened(page, {"effectors": [{"body": "hand_r", "point": FINGERTIP, "target": [0.33, 1.96, 0.2]}]})
    expect(at_rest(page)).to_contain_text("Reached")
    field(page, "Sex").select_option("female")
    field(page, "Or stature (m)").fill("1.5")
    expect(at_rest(page)).to_contain_text("Out of reach")
    assert request_of(page)["effectors"][0]["point"][1] > -0.16
    page.reload()
    expect(at_rest(page)).to_contain_text("Out of reach")


def test_a_refused_request_leaves_no_result_and_units_are_asked_about(page):
    opened(page, {"effectors": [{"marker": "palm_r", "target": [0.4, 1.2, 0.2]}]})
    expect(page.locator(".handle.reached")).to_have_count(1)
    unfold(page, "What is minimised")
    page.get_by_label("Discomfort").uncheck()
    expect(page.locator(".errors")).to_contain_text("at least one measure")
    page.locator(".handle").press("ArrowUp")
    expect(page.locator(".handle.reached, .outcome")).to_have_count(0)
    page.get_by_label("Discomfort").check()
    for label, typed, meant in (("Or stature (m)", "175", "1.75"), ("Target, y", "120", "1.2")):
        expect(at_rest(page)).to_contain_text("Reached")
        field(page, label).fill(typed)
        expect(error_at(page, label)).to_contain_text(f"Did you mean {meant} and not {typed}?")
        expect(page.locator(".handle.reached, .outcome")).to_have_count(0)
        field(page, label).fill(meant)


def test_a_hand_is_dragged_forward_and_grabbed_again(page):
    opened(page)
    x, y, z = point_of(page, "hand_r", PALM)
    expect(dragged(page, on_screen(page, (x, y, z)), on_screen(page, (0.4, 1.2, z)))).to_contain_text(
        "Reached"
    )
    [effector] = request_of(page)["effectors"]
    assert effector["target"] == pytest.approx([0.4, 1.2, z], abs=0.025)

    across, down = on_screen(page, effector["target"])
    dragged(page, (across - 18, down), (across - 18, down - 30))
    [moved] = request_of(page)["effectors"]
    assert (moved["target"][1] > 1.28, moved["target"][2]) == (True, effector["target"][2])
    press(page, "Front")
    across, down = on_screen(page, moved["target"])
    dragged(page, (across, down), (across - 30, down))
    [aside] = request_of(page)["effectors"]
    assert (aside["target"][0], aside["target"][2] > z + 0.08) == (moved["target"][0], True)

    for _ in range(3):
        page.get_by_role("combobox", name="Add at a marker").press("ArrowDown")
    assert len(request_of(page)["effectors"]) == 1

    field(page, "Target, y").fill("3")
    expect(at_rest(page)).to_contain_text("Out of reach")
    picture = page.locator(".surface").bounding_box()
    handle = page.locator(".handle").bounding_box()
    assert handle["y"] + handle["height"] / 2 > picture["y"]  # it waits at the edge
    press(page, "Fit")
    assert on_screen(page, request_of(page)["effectors"][0]["target"])[1] > picture["y"]


def test_the_floor_and_the_body_resist_and_a_foot_changes_the_stance(page):
    opened(page)
    press(page, "Side")
    ankle = point_of(page, "foot_r", (0, 0, 0))
    instep = [ankle[0] + 0.08, 0.04, ankle[2]]
    ahead = [instep[0] + 0.3, *instep[1:]]
    expect(dragged(page, on_screen(page, instep), on_screen(page, ahead))).to_contain_text("Reached")
    assert point_of(page, "foot_r", (0, 0, 0))[0] == pytest.approx(ankle[0] + 0.3, abs=0.06)
    assert point_of(page, "foot_l", (0, 0, 0))[0] < ankle[0] + 0.1

    field(page, "YAML").fill(
        "model: human\navoid_collisions: true\neffectors: [{marker: palm_r, target: [0.4, -0.1, 0.2]}]"
    )
    expect(at_rest(page)).to_contain_text("Out of reach")
    assert point_of(page, "hand_r", PALM)[1] > 0
    set_target(page, (0, 1.25, 0))
    at_rest(page)
    assert json.loads(saved_by(page, "Save the answer")[1])["clearance"] > -0.002


def test_a_touch_beside_a_hand_takes_the_hand(chromium, server):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    with opened_pages(chromium, server, **phone) as page:
        opened(page)
        across, down = on_screen(page, point_of(page, "hand_r", PALM))
        camera = in_viewer(page, "viewer.camera.lens.position.toArray()")
        scrolled = page.evaluate("scrollY")
        touches = page.context.new_cdp_session(page)
        for kind, rise in (("touchStart", 0), ("touchMove", 20), ("touchMove", 50)):
            point = {"x": across + 8 + rise, "y": down - rise}
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        at_rest(page)
        [effector] = request_of(page)["effectors"]
        assert (effector["marker"], effector["target"][1] > 1) == ("palm_r", True)
        assert in_viewer(page, "viewer.camera.lens.position.toArray()") == pytest.approx(camera)
        assert page.evaluate("scrollY") == pytest.approx(scrolled, abs=2)
