"""`compare`, and the reports of studies and trade-offs in a real browser."""

import numpy as np
import pytest

import maegeri
from maegeri.queue import lifecycle
from tests.support.browser import opened_report, watched_page
from tests.support.commands import maegeri as command
from tests.support.commands import wait_for
from tests.support.samples import HOLD, ROOT, trade_off_job
from tests.support.seeing import body_turn, fact, plotted, seek, unfold
from tests.support.studies import MASS, TARGET, short_job, small_study, table_in
from tests.support.walking import moving, trial_of

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
HOSTILE = "</script><img src=x onerror=alert(1)>"


def held(target, **changes):
    return maegeri.optimize(short_job(objective=[HOLD | {"target": target}], **changes))


def test_results_are_plotted_against_what_differs(database, tmp_path):
    results = [held(10), held(20), held(20, seed=2)]
    results[0].save("first")
    lifecycle.delete(database, results[0].id)  # as if the folder came from another machine
    done = command("compare", "first", results[1].id, results[2].id, "--out", "both")
    assert done.returncode == 0, done.stderr
    table = table_in(tmp_path / "both" / "table.csv")
    assert [(row[TARGET], row["seed"]) for row in table] == [("10.0", "1"), ("20.0", "1"), ("20.0", "2")]
    assert [float(row["rms_error"]) for row in table] == [r.best.measures["rms_error"] for r in results]
    curves = maegeri.compare(["first", results[1]]).plot("hip").data
    assert [curve.y[-1] for curve in curves] == pytest.approx(
        [r.motion["hip"][-2] for r in results[:2]], rel=1e-4
    )


def test_unlike_results_go_by_their_names(database):
    arm = maegeri.load_model(ROOT / "examples" / "models" / "arm.yaml")
    fit = maegeri.inverse_kinematics(arm, trial_of(arm, moving(arm, 5)))
    study = maegeri.optimize(small_study(name="Targets"))
    compared = maegeri.compare([held(10, name="Hold"), held(10, name="Hold", model="leg9"), study, fit])
    assert [row.values["condition"] for row in compared.rows] == [
        "Hold",
        "Hold (2)",
        "Targets",
        "Targets",
        fit.trial,
    ]
    assert len(compared.movements) == 5
    assert "Marker error" in compared.report()
    cold = held(10)
    assert maegeri.compare([cold, held(10, seed=2, warm_start=cold)]).varied == ["warm_start"]
    with pytest.warns(maegeri.MaegeriWarning, match="same job and seed"):
        maegeri.compare([study.rows[0].job] * 2)


def test_a_studys_report_has_means_spreads_curves_and_movements(browser, database, tmp_path):
    study = small_study(
        vary={TARGET: [20, 10, 30]}, conditions={HOSTILE: {}, "heavy": {MASS: 2}}, seeds=[1, 2]
    )
    result = maegeri.optimize(study)
    result.save(tmp_path)
    errors = result.to_pandas().query("condition == 'heavy'").groupby(TARGET)["rms_error"]
    with opened_report(browser, tmp_path / "report.html") as page:
        first = plotted(page, "RMS error")
        overlay = plotted(unfold(page, "The curves"), "hip")
        [heavy] = [curve for curve in first if curve["name"] == "heavy" and "error_y" in curve]
        assert (heavy["x"], heavy["y"]) == ([10, 20, 30], pytest.approx(errors.mean().to_list()))
        assert heavy["error_y"]["array"] == pytest.approx(errors.std().to_list())
        assert len(overlay) == 6
        assert HOSTILE in page.inner_text(".key")
        assert page.locator("img").count() == 0
        seek(page, 1)
        before = body_turn(page, "thigh")
        page.get_by_role("combobox", name="Movement").select_option(index=2)
        seek(page, 1)
        assert abs(body_turn(page, "thigh") - before) > 1


def centre_of(mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_click_on_the_front_plays_that_point(browser, database, tmp_path):
    result = maegeri.optimize(trade_off_job())
    result.save(tmp_path)
    with opened_report(browser, tmp_path / "report.html") as page:
        marks = page.locator(".scatterlayer .trace").first.locator(".point")
        chosen, button = page.get_by_role("combobox", name="Movement"), page.locator(".play")
        assert (marks.count(), button.inner_text()) == (len(result.front), "Play")

        page.mouse.click(*centre_of(marks.last))
        wait_for(lambda: button.inner_text() == "Pause", "the point to play")
        assert int(chosen.input_value()) == len(result.front) - 1
        shown = float(fact(page, "Objective: error").inner_text())
        assert shown == pytest.approx(result.front[-1].objectives["error"], rel=1e-3)

        # A quick click that follows a movement finds no hover label. Turning hover off makes that certain.
        plot = page.locator(".js-plotly-plot")
        plot.evaluate("async (plot) => { await Plotly.relayout(plot, {hovermode: false}); }")
        page.mouse.click(*centre_of(marks.first))
        wait_for(lambda: chosen.input_value() == "0", "the first point to play")

        # The corner that is worst in both objectives is far from every mark.
        page.mouse.click(centre_of(marks.last)[0], centre_of(marks.first)[1])
        assert chosen.input_value() == "0"


def test_the_inline_player_plays_without_a_network(browser, database):
    motion = maegeri.simulate("thigh", 0.5, {"rectus_femoris": 1})
    assert np.ptp(motion["hip"]) > 20
    with watched_page(browser, offline=True) as page:
        page.set_content(motion.play()._repr_html_())
        frame = page.frame_locator("iframe")
        assert body_turn(frame, "thigh") == pytest.approx(0, abs=0.05)
        seek(frame, 0.5)
        assert body_turn(frame, "thigh") == pytest.approx(motion["hip"][-1], abs=0.05)
    assert (page.troubles, [url for url in page.requested if not url.startswith("about:")]) == ([], [])
