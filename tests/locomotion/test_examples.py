"""The gait examples: where their searches start, what their reports show, and what whole searches reach."""

import csv

import numpy as np
import pytest

import maegeri
from maegeri import load_job
from maegeri.optimization.replaying import Recorder, gait_of
from tests.support.browser import opened_report
from tests.support.gait import at_means, described, example, survivors
from tests.support.likeness import likeness
from tests.support.public import WALKERS, needs_public
from tests.support.seeing import unfold

NUDGES = 40


def at_its_start(name):
    job = load_job(example(name))
    return job, Recorder(job)(at_means(job))


@needs_public
@pytest.mark.parametrize("name", ["gait", "gait_3d"])
def test_the_analysis_of_a_walk_agrees_with_an_independent_one(name):
    job, recorded = at_its_start(name)
    summary, own = gait_of(job, recorded.motion).summary(), described(job.model, recorded.motion)
    assert (recorded.motion.outcome, own["alternating"]) == ("completed", True)
    r2, error = likeness(job.model, recorded.motion)
    assert summary["likeness_r2"] == pytest.approx(r2, abs=0.01)
    assert summary["likeness_error"] == pytest.approx(error, abs=0.05)
    assert summary["stride_length"] * summary["cadence"] / 120 == pytest.approx(own["speed"], rel=0.02)
    assert own["stance"][0] <= summary["stance_share"] <= own["stance"][1]


def test_moments_powers_and_forces_have_the_signs_of_a_gait_lab():
    job, recorded = at_its_start("gait")
    likenesses = gait_of(job, recorded.motion).likeness()
    cycles = gait_of(job, recorded.motion).legs["_l"].cycles
    assert (
        min(likenesses[name].r2 for name in ("hip_moment", "ankle_moment", "ankle_power", "forward_force"))
        > 0.5
    )
    at_loading = [cycles[name].mean[10] for name in ("hip_moment", "knee_moment", "forward_force")]
    at_push_off = [
        cycles[name].mean[53] for name in ("hip_moment", "ankle_moment", "ankle_power", "forward_force")
    ]
    assert (np.sign(at_loading).tolist(), np.sign(at_push_off).tolist()) == ([1, 1, -1], [-1, 1, 1, 1])


def test_both_legs_of_a_spatial_walk_have_the_same_signs():
    job, recorded = at_its_start("gait_3d")
    right, left = (leg.cycles for leg in gait_of(job, recorded.motion).legs.values())
    for name in right:
        assert np.abs(right[name].mean - left[name].mean).mean() < 0.1 * np.ptp(right[name].mean), name
    assert right["medial_force"].mean.mean() > 0.01  # the floor pushes a body back between its feet
    # The pelvis has turned this side forward when its foot strikes, and drops it as the hip abducts.
    assert right["pelvic_rotation"].mean[0] > 0
    assert np.corrcoef(right["pelvic_obliquity"].mean, right["hip_adduction"].mean)[0, 1] > 0.5


def test_the_running_preset_has_a_flight_phase():
    _, recorded = at_its_start("running")
    motion = recorded.motion
    in_the_air = (motion["ground_r/force/y"] == 0) & (motion["ground_l/force/y"] == 0)
    assert (motion.outcome, in_the_air.mean() > 0.1, motion["pelvis_tx"][-1] > 30) == (
        "completed",
        True,
        True,
    )


def test_a_gaits_report_opens_with_its_cycle(browser, database, tmp_path):
    result = maegeri.optimize(example("gait", duration=4, migration={"interval": 1}, stop={"generations": 1}))
    result.save(tmp_path)
    with opened_report(browser, tmp_path / "report.html") as page:
        opening = page.inner_text(".summary")
        assert f"at {result.best.measures['speed']:.2f} m/s" in opening
        assert opening.endswith(f"It {result.best.robustness.summary}.")
        assert page.locator("h2, figcaption").all_inner_texts()[:4] == [
            "The gait cycle",
            "Hip flexion",
            "Knee flexion",
            "Ankle dorsiflexion",
        ]
        hip, knee = (page.locator(".plot").nth(place) for place in (0, 1))
        assert hip.locator(".js-fill").count() == 3  # the normal band, and each leg's spread
        assert hip.bounding_box()["y"] == knee.bounding_box()["y"] < 400
        assert f"{result.best.measures['likeness_r2']:.2f}" in unfold(page, "Likeness").inner_text()
    with (tmp_path / "gait_cycle.csv").open() as file:
        knees = [float(row["knee_flexion_l"]) for row in csv.DictReader(file)]
    assert (len(knees), max(knees)) == (
        101,
        pytest.approx(-result.motion["knee_angle_l"][1500:].min(), abs=3),
    )


@needs_public
@pytest.mark.long
def test_the_search_for_a_planar_walk(database):
    result = maegeri.optimize(example("gait"))
    measures, (r2, error) = result.best.measures, likeness(result.job.model, result.motion)
    assert (result.best.outcome, result.warnings) == ("completed", [])
    assert measures["speed"] >= 1.2
    assert 100 <= measures["cadence"] <= 120
    assert measures["peak_ground_force"] < 1.45
    assert r2 >= 0.9
    assert error <= 1.1
    assert survivors(result, NUDGES) >= 0.9 * NUDGES
    assert maegeri.replay(result, duration=60, interval=0.1).outcome == "completed"


@needs_public
@pytest.mark.long
def test_the_search_for_a_spatial_walk(database):
    result = maegeri.optimize(example("gait_3d"))
    assert (result.best.outcome, result.warnings) == ("completed", [])
    assert result.best.measures["speed"] >= 1
    assert abs(result.best.measures["course"]) <= 15
    assert likeness(result.job.model, result.motion)[0] >= 0.8
    assert survivors(result, NUDGES) >= 0.85 * NUDGES


@pytest.mark.long
def test_the_search_for_a_run(database):
    best = maegeri.optimize(example("running")).best
    assert (best.outcome, best.robustness.summary.split()[0]) == ("completed", "runs")
    assert best.measures["speed"] >= 3


@pytest.mark.long
def test_weak_calves_push_off_less(database):
    weak = maegeri.optimize(example("gait_weak_calves"))
    job, healthy = at_its_start("gait")
    assert weak.best.outcome == "completed"
    weak_peak, healthy_peak = (
        gait_of(job, motion).legs["_r"].cycles["ankle_moment"].mean.max()
        for motion in (weak.motion, healthy.motion)
    )
    assert weak_peak < 0.9 * healthy_peak


@needs_public
@pytest.mark.long
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")  # of what is fitted
@pytest.mark.parametrize("model", ["Human0914", "2D_gait"])
def test_another_model_walks_with_no_other_change(model, database):
    name, path = WALKERS[model]
    result = maegeri.optimize(example(name, model=str(path)))
    assert (result.best.outcome, result.best.measures["speed"] > 1) == ("completed", True)
    assert survivors(result, NUDGES) >= 0.8 * NUDGES
