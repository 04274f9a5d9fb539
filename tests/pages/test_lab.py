"""From recordings to their results, in the pages."""

import dataclasses
import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

import maegeri
from maegeri.formats.markers import upright
from maegeri.formats.markers.text import trc_text
from tests.ik.test_ways_in import ARM
from tests.support.gait_lab import GAIT2392, PIG_STATIC, PIG_WALK
from tests.support.public import needs_public
from tests.support.seeing import (
    GREEN,
    HOSTILE,
    error_at,
    fact,
    field,
    in_viewer,
    job_shown,
    pixels_of,
    press,
    saved_by,
    seek,
    unfold,
    visit,
)
from tests.support.walking import changed, moving, trial_of, whole_body

DROP = """async (zone, files) => {
    const drop = new Event("drop", { bubbles: true, cancelable: true });
    drop.dataTransfer = { files: files.map(([name, text]) => new File([text], name)) };
    zone.dispatchEvent(drop);
}"""


@pytest.fixture(scope="module")
def body(tmp_path_factory):
    return whole_body(tmp_path_factory.mktemp("model") / "body.osim")


def drop(page, files):
    page.locator(".drop").evaluate(DROP, list(files.items()))
    expect(page.locator(".item").first).to_be_visible()


def arm_trials(count):
    arm = maegeri.load_model(ARM)
    return [trial_of(arm, moving(arm, 20, seed=seed, reach=0.3), noise=0.0005) for seed in range(count)]


@needs_public
def test_a_subjects_files_become_a_gait_report(page, server):
    visit(page, "lab")
    page.get_by_label("Choose files").set_input_files([PIG_WALK, GAIT2392.path(GAIT2392.model), PIG_STATIC])
    expect(page.get_by_text(f"markers are found in {PIG_STATIC.name}")).to_be_visible()
    expect(field(page, "Mass (kg)")).to_have_attribute("placeholder", "47.5")
    press(page, "Analyse")
    cadence = server.result(job_shown(page))["measures"]["cadence"]
    expect(page.locator(".summary")).to_contain_text(f"with {cadence:.0f} steps a minute")
    assert pixels_of(page, GREEN) > 100
    files = zipfile.ZipFile(io.BytesIO(saved_by(page, "Download all")[1])).namelist()
    assert {"scaled.osim", f"{PIG_WALK.stem}/dynamics.csv"} < set(files)


@pytest.mark.main_task
def test_labels_axis_and_unit_are_matched_in_fields(page, server, body):
    model = maegeri.load_model(body)
    walk = upright(trial_of(model, moving(model, 10, reach=0.1)), "-z")  # which leaves z up
    others = {"FOOT_R0": "Heel.R", "FOOT_L0": HOSTILE}
    labels = [others.get(label, label) for label in walk.labels]
    tiny = dataclasses.replace(changed(walk, walk.positions / 1000), labels=labels)
    visit(page, "lab")
    drop(page, {"walk.trc": trc_text(tiny), "body.osim": body.read_text()})
    field(page, "Marker set").select_option(label="The model's own markers")
    expect(error_at(page, "Unit of the recordings")).to_contain_text("try “Unit of the recordings: m”")
    field(page, "Unit of the recordings").select_option("m")
    expect(error_at(page, "Up axis")).to_contain_text("furthest along z")
    field(page, "Up axis").select_option("z")
    field(page, "FOOT_R0").select_option("Heel.R")
    expect(page.get_by_text(f"{len(labels) - 1} of {len(labels)} markers are found")).to_be_visible()
    expect(field(page, "FOOT_L0").locator("option")).to_have_text(["Not recorded", HOSTILE])
    assert "--" not in page.inner_text("main")
    press(page, "Analyse")
    assert server.result(job_shown(page))["trials"][0]["rms_error"] < 0.001


def test_a_second_subject_does_not_get_the_first_ones_static_trial(page):
    first, second = map(trc_text, arm_trials(2))
    visit(page, "lab")
    drop(page, {"a_static.trc": first, "a.trc": first})
    field(page, "Mass (kg)").fill("80")
    drop(page, {"b_static.trc": second})
    expect(page.locator(".warning")).to_contain_text("takes the place of a_static.trc")
    expect(field(page, "Static trial").locator("option:checked")).to_contain_text("b_static.trc")
    press(page, "Next subject")
    expect(field(page, "Mass (kg)")).to_have_value("")
    expect(page.locator(".item")).to_have_count(0)


def test_errors_name_the_fields_of_the_page(page, body):
    model = maegeri.load_model(body)
    one = trial_of(model, moving(model, 3, reach=0.1))
    labels = [f"{person}:{label}" for person in ("Ann", "Bo") for label in one.labels]
    both = dataclasses.replace(one, labels=labels, positions=one.positions[:, [*range(len(one.labels))] * 2])
    odd = '<ForceSet><objects><NewForce name="odd"/></objects></ForceSet>'
    text = re.sub(r"<ForceSet.*?</ForceSet>", odd, body.read_text(), flags=re.DOTALL)
    visit(page, "ik")
    drop(page, {"two.trc": trc_text(both), "odd.osim": text})
    expect(error_at(page, "Subject's prefix")).to_contain_text("Choose one as “Subject's prefix”")
    field(page, "Subject's prefix").fill("Bo")
    field(page, "Filter (Hz)").fill("6-")
    expect(error_at(page, "Filter (Hz)")).to_contain_text("number")
    expect(page.locator(".errors li")).to_have_count(1)

    visit(page, "optimise/own")
    field(page, "Model").select_option(
        field(page, "Model").locator("option", has_text="odd.osim").first.get_attribute("value")
    )
    expect(error_at(page, "Leave out")).to_contain_text("as in “Leave out: NewForce”")
    field(page, "Leave out").fill("NewForce")
    expect(error_at(page, "Leave out").locator(".error")).to_have_count(0)


def test_a_failed_upload_is_never_passed_over_and_the_model_is_kept(page, server):
    visit(page, "ik")
    press(page, "Fit the markers")
    expect(error_at(page, "Model")).to_contain_text("Choose a model")
    drop(page, {"reach.trc": trc_text(*arm_trials(1)), "arm.yaml": ARM.read_text()})
    chosen = field(page, "Model").input_value()
    jobs = server.http.get("/v1/jobs").json()["items"]
    page.get_by_label("Upload model").set_input_files(
        {"name": "a.osim", "mimeType": "text/xml", "buffer": b"<Open"}
    )
    expect(error_at(page, "Model")).to_contain_text("XML")
    press(page, "Fit the markers")
    expect(field(page, "Model")).to_be_focused()
    assert [job["id"] for job in server.http.get("/v1/jobs").json()["items"]] == [job["id"] for job in jobs]
    visit(page, "jobs")
    visit(page, "ik")
    expect(field(page, "Model")).to_have_value(chosen)
    assert chosen.startswith("file-")


def test_twelve_trials_go_by_their_names(page, server):
    trials = arm_trials(12)
    files = {f"reach {number}.trc": trc_text(trial) for number, trial in enumerate(trials, start=1)}
    stranger = dataclasses.replace(trials[0], labels=[f"other{k}" for k in range(len(trials[0].labels))])
    visit(page, "ik")
    drop(page, files | {"reach 5b.trc": trc_text(stranger), "arm.yaml": ARM.read_text()})
    expect(page.get_by_role("group", name="reach 5b.trc")).to_contain_text("has no data for any")
    press(page, "Remove reach 5b.trc")
    field(page, "Filter (Hz)").fill("12")
    press(page, "Fit the markers")
    progress = server.await_end(job_id := job_shown(page))
    expect(page.locator(".about")).to_contain_text("y is up, filtered at 12 Hz, all markers weigh alike")
    choice = page.get_by_role("combobox", name="Trial")
    expect(choice.locator("option")).to_have_text([f"{k}. {name}" for k, name in enumerate(files, start=1)])

    def error_of(place):
        return f"{1000 * server.get(job_id, f'result?trial={place}')['rms_error']:.1f} mm"

    choice.select_option(index=11)
    expect(fact(page, "Mean RMS error")).to_have_text(error_of(11))
    assert saved_by(page, "motion.mot")[0] == "Inverse kinematics - reach 12 - motion.mot"
    assert "reach 7/motion.mot" in zipfile.ZipFile(io.BytesIO(saved_by(page, "Download all")[1])).namelist()

    unsolved = progress | {"state": "cancelled", "trials": [True] + [False] * 11}
    page.route("**/progress", lambda route: route.fulfill(json=unsolved))
    page.reload()
    expect(fact(page, "Mean RMS error")).to_have_text(error_of(0))
    choice.select_option(index=1)
    expect(page.get_by_text("This has no result.")).to_be_visible()
    choice.select_option(index=0)
    expect(fact(page, "Mean RMS error")).to_have_text(error_of(0))


def test_a_long_walk_is_followed_and_has_one_largest_error(page, server, body):
    model = maegeri.load_model(body)
    walk = trial_of(
        model, moving(model, 61, reach=0.2, pelvis_x=[7 * k / 60 for k in range(61)]), noise=0.001
    )
    heels = [walk.labels.index(name) for name in ("FOOT_R0", "FOOT_L0")]
    walk.positions[20:26, heels] = walk.positions[20:26, heels[::-1]]
    visit(page, "ik")
    drop(page, {"far.trc": trc_text(walk), "body.osim": body.read_text()})
    field(page, "Correct for skin movement").check()
    press(page, "Fit the markers")
    largest = float(fact(page, "Largest error").inner_text().removesuffix(" mm"))
    markers = unfold(page, re.compile("^Markers$"))
    markers.get_by_role("button", name="Show more").click()
    in_the_table = [float(cell) for cell in markers.locator("td:nth-child(4)").all_inner_texts()]
    assert largest == max(in_the_table) > 50
    assert f"The largest error is {largest} mm" in page.inner_text(".summary")

    span = "[0, 1.5].map((y) => viewer.project([argument, y, 0]))"
    for time in (0, 1):
        seek(page, time)
        feet, head = in_viewer(page, span, 7 * time)
        assert feet["y"] - head["y"] > 0.45 * in_viewer(page, "surface.clientHeight")
        assert 150 < feet["x"] < 450
    press(page, "Zoom in")
    nearer = in_viewer(page, span, 7)
    assert nearer[0]["y"] - nearer[1]["y"] == pytest.approx(1.25 * (feet["y"] - head["y"]), rel=0.03)

    # A small plot for each joint, with both sides in it.
    shank = page.locator(".plot").filter(has_text="shank flexion").locator(".js-plotly-plot")
    assert sorted(shank.evaluate("(plot) => plot.data.map(({name}) => name)")) == [
        "shank_l_flexion",
        "shank_r_flexion",
    ]
