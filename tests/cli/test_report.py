"""The report in a real browser."""

import pytest

import maegeri
from maegeri.optimization.view.numbers import shown
from tests.support.browser import opened_report
from tests.support.samples import STRIKE, kick_job, small_job

HOSTILE = "</script><img src=x onerror=alert(1)> $plotly"


def opened(browser, result, folder):
    result.save(folder)
    return opened_report(browser, folder / "report.html", plots=8)


def curves_of(page):
    plots = page.evaluate(
        "[...document.querySelectorAll('.plot')].map(p => [p.previousSibling.textContent, p.data])"
    )
    return {title: {curve.get("name"): curve["y"] for curve in data} for title, data in plots}


def test_the_report_draws_the_curves_and_shows_names_as_text(browser, database, tmp_path):
    result = maegeri.optimize(small_job(name=HOSTILE, model={"base": "thigh", "name": HOSTILE}))
    with opened(browser, result, tmp_path) as page:
        assert page.inner_text("h1") == HOSTILE
        assert page.locator("img").count() == 0
        assert page.locator(".scatterlayer .js-line").count() >= 8
        curves = curves_of(page)
    for title, channel in [("Activation", "activation"), ("Tendon force", "tendon_force")]:
        assert curves[title]["rectus_femoris"] == pytest.approx(
            result.motion[f"rectus_femoris/{channel}"], rel=1e-5
        )
    assert curves["Joint angles"]["hip"] == pytest.approx(result.motion["hip"], rel=1e-5)
    assert curves["Progress of each region"]["region 2"] == [epoch.regions[2] for epoch in result.history]
    assert len(curves["Migrations"]["accepted"]) == sum(result.history[-1].accepted) > 0


def test_the_kick_plays_and_touches_its_target(browser, database, tmp_path):
    formula = {"kind": "expression", "formula": "hip<knee", "weight": 0.01}
    result = maegeri.optimize(
        kick_job(STRIKE, {"kind": "effort", "weight": 0.1}, formula, stop={"evaluations": 30_000})
    )
    touching = """() => {
        const bones = document.querySelector('.bones'), target = document.querySelector('.target');
        const toe = bones.getPointAtLength(bones.getTotalLength());
        const {e, f} = target.transform.baseVal[0].matrix;
        return Math.hypot(toe.x - e, toe.y - f) / target.r.baseVal.value;
    }"""
    colours = "[...document.querySelectorAll('.muscle')].map(muscle => getComputedStyle(muscle).stroke)"
    with opened(browser, result, tmp_path) as page:
        assert page.evaluate(touching) == pytest.approx(1, abs=0.15)
        assert len(set(page.evaluate(colours))) > 3
        page.locator(".time").fill("0")
        assert page.evaluate(touching) > 10
        assert (len(page.evaluate(colours)), len(set(page.evaluate(colours)))) == (9, 1)
        page.click(".play")
        page.wait_for_function("document.querySelector('.time').value > 0.05")
        rows = [row.split("\t") for row in page.locator("table").first.locator("tr").all_inner_texts()[1:]]
    assert [row[0] for row in rows] == ["strike with ball", "effort: activation^2", "integral of hip<knee"]
    assert sum(float(row[3]) for row in rows) == pytest.approx(result.best.verified_objective, rel=1e-3)


def test_numbers_are_shown_to_four_figures():
    values = [15_612.3, 0.012345678, -2.0, 3e9, None]
    assert [shown(value) for value in values] == ["15610", "0.01235", "-2", "3e+09", "diverged"]
