"""`kind: lab` on real walks: against Vicon's own results, and in a browser."""

import json

import numpy as np
import pytest

import maegeri
from tests.support import gait_lab
from tests.support.browser import watched_page
from tests.support.gait_lab import GAIT2392, PIG_WALK, RAJAGOPAL, pig_job
from tests.support.public import needs_public
from tests.support.seeing import GREEN, in_viewer, pixels_of

pytestmark = [needs_public, pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")]


def assert_like_vicon(result):
    angles, peaks = gait_lab.against_vicon(result)
    assert max(np.std(difference) for difference in angles.values()) < 4
    assert max(abs(np.mean(difference)) for difference in angles.values()) < 12
    assert list(peaks.values()) == pytest.approx([1, 1], abs=0.1)


def test_plug_in_gait_from_its_two_files_to_a_report(own_database, chromium, tmp_path):
    result = maegeri.optimize(pig_job(GAIT2392.path(GAIT2392.model)))
    assert_like_vicon(result)
    assert result.subject.mass == pytest.approx(47.5)
    [trial] = result.trials
    assert [(step.side, step.plates) for step in trial.steps if step.is_known] == [
        ("_r", ["plate 1"]),
        ("_l", ["plate 2"]),
    ]
    for event in maegeri.read_c3d(PIG_WALK).events:
        if event.label == "Foot Strike":
            assert min(abs(timing.strike - event.time) for timing in trial.timings) < 0.025
    off_the_plates = (trial.dynamics["time"] > 3.57) & (trial.dynamics["time"] < 4.17)
    assert np.isnan(trial.dynamics["ankle_angle_r/moment"][off_the_plates]).all()

    result.save(tmp_path / "out")
    measures = json.loads((tmp_path / "out" / "result.json").read_text())["measures"]
    heel = maegeri.read_c3d(PIG_WALK).markers
    strikes = heel.positions[np.searchsorted(heel.times, [2.02, 4.05]), heel.labels.index("LHEE")]
    assert measures["stride_length"] == pytest.approx(np.linalg.norm(strikes[1] - strikes[0]) / 2, abs=0.03)
    assert measures["cadence"] == pytest.approx(240 / (4.05 - 2.02), abs=2)
    assert maegeri.load_model(tmp_path / "out" / "scaled.osim").markers == result.model.markers

    with watched_page(chromium, offline=True) as page:
        page.goto((tmp_path / "out" / "report.html").as_uri())
        assert page.inner_text("h2") == "The gait cycle"
        folded = ["Data quality", "Muscle activity", "Joint loads", "The scaled model"]
        assert page.locator("summary").all_inner_texts()[2:] == folded
        assert pixels_of(page, GREEN) > 100
        assert in_viewer(page, "viewer.actors[0].scene.plates.length") == 2
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        spare = """[...document.querySelectorAll('.drawing')].map(
            (plot) => plot.clientWidth - plot.querySelector('svg').width.baseVal.value)"""
        assert len(page.evaluate(spare)) > 25  # also those that were folded away
        assert np.abs(page.evaluate(spare)).max() <= 1
        assert page.troubles == []


@pytest.mark.long
@pytest.mark.parametrize("model", ["human", RAJAGOPAL.path(RAJAGOPAL.model)], ids=["human", "rajagopal"])
def test_plug_in_gait_on_other_models(model, own_database):
    assert_like_vicon(maegeri.optimize(pig_job(model, up=None)))


@pytest.mark.long
def test_a_treadmill_walk_has_the_stride_length_of_its_belt(own_database):
    trial = {"markers": GAIT2392.path(GAIT2392.walk), "loads": GAIT2392.path(GAIT2392.loads)}
    subject = {"static": GAIT2392.path("subject01_static.trc"), "mass": 72.6}
    job = pig_job(GAIT2392.path(GAIT2392.model), markers=GAIT2392.path(GAIT2392.markers), up="y")
    result = maegeri.optimize(job | {"subject": subject, "trials": [trial]})
    markers = maegeri.read_markers(GAIT2392.path(GAIT2392.walk))
    flat = (markers.times > 0.8) & (markers.times < 1.0)
    toe = markers.positions[flat, markers.labels.index("R.Toe.Tip"), 0]
    belt = -np.polyfit(markers.times[flat], toe, 1)[0]
    measures = result.to_dict()["measures"]
    assert measures["stride_length"] * measures["cadence"] / 120 == pytest.approx(belt, rel=0.02)
    assert all(step.verdict == "measured" for step in result.trials[0].steps)


@pytest.mark.long
@pytest.mark.server
def test_trials_spread_over_workers(cluster, tmp_path):
    job = pig_job(GAIT2392.path(GAIT2392.model), trials=[str(PIG_WALK)] * 4)
    near = maegeri.optimize(job)
    cluster.api()
    cluster.coordinator()
    cluster.worker()
    cluster.worker()
    with maegeri.Client(cluster.url) as client:
        far = client.optimize(job)
    assert far.trials == near.trials
    np.testing.assert_array_equal(
        far.trials[3].dynamics["soleus_r/activation"], near.trials[0].dynamics["soleus_r/activation"]
    )
