"""The library as a notebook uses it."""

import dataclasses
import io
import pickle
import sys
import time

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import maegeri
from maegeri.display import waiting
from tests.support.samples import ROOT, trade_off_job
from tests.support.studies import TARGET, short_job, small_study
from tests.support.walking import moving, trial_of

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
ARM = maegeri.load_model(ROOT / "examples" / "models" / "arm.yaml")


@pytest.fixture(scope="module")
def trial():
    return trial_of(ARM, moving(ARM, 30))


def test_what_is_returned_is_short_and_has_a_table_a_plot_and_a_player(database, trial):
    search, front, study = map(maegeri.optimize, (short_job(), trade_off_job(), small_study()))
    fit = maegeri.inverse_kinematics(ARM, trial)
    problem = maegeri.Problem(search)
    shown = [search, front, study, fit, search.motion, fit.motion]
    others = [search.best, search.job, front.front[0], ARM, trial, maegeri.scale(ARM, trial), problem]
    others += [problem.replay(search.best.genome), maegeri.load_job(small_study())]
    notebook = DisplayFormatter()
    for value in [*shown, *others]:
        assert len(notebook.format(value)[0]["text/plain"]) < 200
    for value, rows in zip(shown, [1001, len(front.front), 2, 30, 1001, 30], strict=True):
        assert len(value.to_pandas()) == rows
        assert len(value.plot().data[0].y) > 1
        assert notebook.format(value.play())[0]["text/html"].startswith("<iframe")
    assert search.plot("hip/speed").data[0].y.tolist() == search.motion["hip/speed"].tolist()
    assert study.plot("rms_error", against=TARGET).data[0].x == (10, 20)
    with pytest.raises(maegeri.InputError, match="Did you mean 'rms_error'"):
        study.plot("rms")


def test_a_motion_is_a_data_frame_of_its_channels():
    motion = maegeri.simulate("thigh", 0.1)
    assert pd.DataFrame(motion).shape == (101, len(motion))
    assert pickle.loads(pickle.dumps(motion)).coordinates == ["hip"]
    replay = maegeri.Problem(short_job()).replay(np.zeros(40, int))
    assert dataclasses.asdict(replay)["motion"]["hip"].tolist() == replay.motion["hip"].tolist()
    with pytest.raises(KeyError, match="Did you mean 'hip'"):
        motion["hipp"]


def test_whatever_one_function_returns_the_next_one_takes(database, trial):
    scaled = maegeri.scale(ARM, trial)
    fit = maegeri.inverse_kinematics(scaled, trial)
    expected = maegeri.analyze(scaled.model, dict(fit.motion))
    for motion in (fit, fit.motion, fit.to_pandas(), fit.to_pandas().set_index("time")):
        assert maegeri.analyze(scaled, motion).to_pandas().equals(expected.to_pandas())

    track = {"kind": "track", "motion": fit, "markers": fit.to_pandas(), "start_as_recorded": True}
    job = {
        "model": scaled,
        "duration": 0.1,
        "encoding": {"kind": "linear", "points": 2},
        "objective": [track],
    }
    result = maegeri.optimize(job | {"stop": {"generations": 5}})
    assert result.motion["elbow"][0] == pytest.approx(fit.motion["elbow"][0])
    assert maegeri.Problem(job).evaluate([result.best.genome])[0] == result.best.objective
    assert maegeri.simulate(scaled, 0.01, start=result)["elbow"][0] == pytest.approx(
        result.motion["elbow"][-1]
    )
    assert len(maegeri.analyze(result.job, result)["time"]) == 101


def test_arrays_are_a_trial(trial):
    by_label = {"time": trial.times} | dict(zip(trial.labels, trial.positions.swapaxes(0, 1), strict=True))
    frame = pd.DataFrame(
        {f"{name}_{axis}": by_label[name][:, k] for name in trial.labels for k, axis in enumerate("XYZ")}
    )
    in_mm = {name: values * (1 if name == "time" else 1000) for name, values in by_label.items()}
    as_lists = maegeri.Trial(trial.labels, trial.times.tolist(), trial.positions.tolist())
    fit = maegeri.inverse_kinematics(ARM, trial)
    for arrays, units in [
        (by_label, None),
        (frame.assign(time=trial.times), None),
        (in_mm, "mm"),
        (as_lists, None),
        (fit, None),
    ]:
        again = maegeri.inverse_kinematics(ARM, arrays, units=units)
        assert again.motion["elbow"] == pytest.approx(fit.motion["elbow"], abs=1e-3)
    for wrong, words in [
        (trial.positions, "arrays by name"),
        (by_label | {"time": trial.times[1:]}, r"shape \(29"),
        (by_label | {"time": trial.times[::-1]}, "increase"),
        (by_label | {"hand": np.zeros((30, 2))}, "one shape"),
    ]:
        with pytest.raises(maegeri.InputError, match=words):
            maegeri.inverse_kinematics(ARM, wrong)


@pytest.mark.parametrize("in_a_notebook", [True, False])
def test_a_long_call_shows_its_progress_to_whoever_watches(database, monkeypatch, in_a_notebook):
    monkeypatch.setattr(waiting, "_PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(waiting, "_REFRESH_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stderr", shown := io.StringIO())
    if in_a_notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", time)
    maegeri.optimize(short_job(stop={"seconds": 0.5}))
    assert ("evaluations" in shown.getvalue()) == in_a_notebook
    assert shown.getvalue().rstrip("\r").rpartition("\r")[2].strip() == ""
