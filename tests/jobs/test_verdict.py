"""A result that cannot be trusted says so first, in words."""

import json
import re

import numpy as np
import pytest

import maegeri
from tests.support.browser import opened_report
from tests.support.commands import maegeri as command
from tests.support.commands import write_json
from tests.support.gait import example, geyer_herr, stored_genome
from tests.support.samples import FAULTS, HOLD, STRIKE, kick_job, thigh_job

BRIEF = {"stop": {"generations": 1}, "migration": {"interval": 1}}
BALL = {
    "coordinates": [{"name": "height", "default": 0.05}],
    "bodies": [
        {"name": "ball", "mass": 3, "joint": {"translations": [{"axis": "y", "coordinate": "height"}]}}
    ],
    "contacts": [{"name": "sole", "body": "ball", "radius": 0.05, "stiffness": 1e8}],
    "actuators": [{"name": "jet", "coordinate": "height", "gain": 1}],
}
LOW_GUESS = {
    "model": BALL,
    "duration": 0.01,
    "initial": {"height": {"mean": 0.03, "spread": 0.01, "bounds": [0.02, 0.05]}},
    "encoding": {"frequency": 1, "levels": "real"},
    "objective": [{"kind": "jump"}],
}
pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


def at_rest(job):
    problem = maegeri.Problem(maegeri.load_job(job))
    return problem.replay(np.zeros(problem.size, int))


def test_a_fall_comes_first_in_the_console_the_report_and_the_warnings(browser, own_database, tmp_path):
    job = write_json(tmp_path / "job.json", geyer_herr(regions=1, **BRIEF))
    done = command("run", job, "--out", "out")
    first, *_ = json.loads((tmp_path / "out" / "result.json").read_text())["warnings"]
    assert re.match(r"The body falls after \d\.\d+ of the 10 s", first)
    assert next(line for line in done.stderr.splitlines() if "Warning" in line) == f"Warning: {first}"
    with opened_report(browser, tmp_path / "out" / "report.html") as page:
        assert page.locator(".warning, dl").first.inner_text() == first


def test_a_fall_is_named_where_none_was_watched_for():
    job = {
        "model": "walker",
        "duration": 1.5,
        "encoding": {"frequency": 1},
        "objective": [{"kind": "effort"}],
    }
    assert at_rest(job).warnings[0].startswith("The body falls: its centre of mass sinks from")


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (kick_job(STRIKE), r"ball never touches it, and passes \d+\.\d cm from its edge"),
        (
            kick_job({"kind": "reach", "point": "ball", "target": [2, 0, 0]}),
            r"ball ends 2\d\d\.\d cm from it",
        ),
        (thigh_job(), r"hip is (9|10)\.\d° or more from 10"),
        (
            thigh_job(objective=[{"kind": "track", "motion": {"time": [0, 1], "hip": [30, 30]}}]),
            r"is (29|30)\.\d° in hip",
        ),
    ],
    ids=["strike", "reach", "hold", "track"],
)
def test_a_miss_is_named(job, words):
    assert re.search(f"^The movement misses its target: .*{words}", at_rest(job).warnings[0])


@pytest.mark.parametrize("reduce", ["maximum", "mean", "integral"])
def test_a_point_that_leaves_its_target_misses_it(reduce):
    stay = {"kind": "reach", "point": "tip", "target": [0.1182, 0.6179, 0], "reduce": reduce}
    job = {"model": str(FAULTS / "pendulum.osim"), "duration": 0.4, "encoding": {"frequency": 2.5}}
    [warning] = maegeri.Problem(maegeri.load_job(job | {"objective": [stay]})).replay([1]).warnings
    assert re.search(r"misses its target: tip .* \d\d\.\d cm from it", warning)


def test_a_limit_stands_in_for_a_range_that_says_nothing():
    model = maegeri.load_model(FAULTS / "pendulum.osim").to_dict() | {"muscles": []}
    model["limits"] = [{"name": "soft", "coordinate": "q", "range": [-90, 90], "stiffness": [0.001, 0.001]}]
    with pytest.warns(maegeri.MaegeriWarning, match="its range is -90 to 90°"):
        maegeri.simulate(model, 0.01, initial={"q": -408})


def test_a_searched_start_is_judged_by_the_solution_alone():
    problem = maegeri.Problem(job := maegeri.load_job(LOW_GUESS))
    assert job.input_warnings() == []
    assert "inside the floor" in problem.replay([0, 0]).warnings[0]
    assert problem.replay([0, 1]).warnings == []


def test_what_is_met_or_avoided_is_no_miss():
    assert at_rest(thigh_job(objective=[HOLD | {"target": 1}])).warnings == []
    assert at_rest(thigh_job(objective=[HOLD | {"weight": -1}])).warnings == []
    wide, far = STRIKE | {"radius": 2}, STRIKE | {"target": [9, 0, 0]}
    assert len(at_rest(kick_job(wide, far)).warnings) == 1


def test_a_good_walk_has_no_warning_unless_another_speed_was_asked_for():
    genome, job = stored_genome("geyer_herr"), geyer_herr()
    assert maegeri.Problem(maegeri.load_job(job)).replay(genome).warnings == []
    job["objective"][0] |= {"speed": 2, "max_speed": 2.5}
    [warning] = maegeri.Problem(maegeri.load_job(job)).replay(genome).warnings
    assert re.search(r"travels at 1\.\d\d m/s, where 2 to 2.5 m/s", warning)


def test_a_joint_far_out_of_its_range_is_named(database):
    motor = {"actuators": [{"name": "motor", "coordinate": "q", "gain": -30}]}
    model = maegeri.load_model(FAULTS / "pendulum.osim").to_dict() | motor | {"muscles": []}
    model["coordinates"][0]["range"] = [-90, 90]
    spin = [{"kind": "expression", "formula": "q", "reduce": "final"}]
    job = {"model": model, "duration": 0.3, "encoding": {"frequency": 10}, "objective": spin} | BRIEF
    words = r"far out of range: q reaches -\d+.*° at 0.3 s \(its range is -90 to 90°\)"
    assert re.search(words, maegeri.optimize(job).warnings[0])
    with pytest.warns(maegeri.MaegeriWarning, match=words):
        maegeri.simulate(model, 0.3, {"motor": 1})


@pytest.mark.parametrize(("model", "initial"), [("walker", {"pelvis_ty": 0.5}), (BALL, {"height": -0.5})])
def test_a_start_inside_the_floor_is_named_in_place_of_a_finer_accuracy(database, model, initial):
    with pytest.warns(maegeri.MaegeriWarning) as caught:
        maegeri.simulate(model, 0.3, initial=initial)
    job = {"model": model, "initial": initial, "duration": 0.3, "encoding": {"frequency": 10}} | BRIEF
    try:
        searched = maegeri.optimize(job | {"objective": [{"kind": "jump"}]}).warnings
    except maegeri.JobError as error:
        searched = [str(error)]
    for said in ([str(warning.message) for warning in caught], searched):
        assert re.search(r"starts inside the floor: '\w+' lies [45]\d\.\d cm deep", said[0])
        assert "finer accuracy" not in " ".join(said)


@pytest.mark.parametrize("name", ["gait", "balance", "high_jump"])
def test_the_examples_do_not_start_inside_the_floor(name):
    assert maegeri.load_job(example(name)).start_warnings() == []


def test_a_jump_need_not_land():
    replay = maegeri.Problem(maegeri.load_job(example("high_jump"))).replay(stored_genome("high_jump"))
    assert replay.warnings == []
