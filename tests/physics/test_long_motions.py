"""A motion too long to keep at a row a millisecond has fewer rows, of the same movement."""

from functools import partial

import numpy as np
import pytest

import maegeri
from maegeri.compiler import kernel
from maegeri.formats.excitations import table_of_columns
from maegeri.optimization import replaying
from maegeri.simulation import simulating
from maegeri.simulation.setup import Setup
from tests.support.gait import geyer_herr
from tests.support.samples import thigh_job

PULSES = {"time": np.arange(30) / 10, "rectus_femoris": np.arange(30) % 3 == 0}


def simulated(most_values, interval):
    setup = Setup(model=maegeri.load_model("thigh"), duration=3.0, accuracy="fine")
    return simulating.simulate_table(setup, table_of_columns(PULSES), False, False, interval, most_values)


def test_thinned_rows_are_among_those_of_the_whole_motion():
    whole, no_warnings = simulated(10**6, None)
    thinned, [warning] = simulated(len(whole) * 700, None)
    assert no_warnings == []
    assert "a row only every 5 ms" in warning
    for name in whole:
        np.testing.assert_array_equal(thinned[name], whole[name][::5])


def test_simulate_widens_its_usual_interval(monkeypatch):
    small = partial(simulating.simulate_table, most_values=10_000)
    monkeypatch.setattr(simulating, "simulate_table", small)
    with pytest.warns(maegeri.MaegeriWarning, match="a row only every"):
        motion = maegeri.simulate("thigh", 3.0, PULSES)
    assert motion["time"][-1] == 3
    assert motion["time"][1] > 0.001


def test_an_interval_that_was_asked_for_is_refused_with_one_that_fits():
    with pytest.raises(maegeri.InputError, match=r"An `interval` of ([\d.]+) would fit") as refusal:
        simulated(10_000, 0.001)
    motion, _ = simulated(10_000, float(str(refusal.value).split()[-3]))
    assert motion["time"][-1] == 3


@pytest.mark.parametrize("window", [2, 14, 100])
def test_windows_change_no_bit_of_a_replay_that_falls(window, monkeypatch, tmp_path):
    job = maegeri.load_job(geyer_herr(duration=1.5, objective=[{"kind": "gait"}]))
    genome = np.full(job.genome_size, 0.1)
    monkeypatch.setattr(kernel, "_WINDOW", 10**6)
    whole = maegeri.Problem(job).replay(genome)
    monkeypatch.setattr(kernel, "_WINDOW", window)
    if window == 100:  # also with the table of each window laid out apart, as for a long recording
        monkeypatch.setattr(kernel, "_MOST_REMEMBERED_BYTES", 0)
        monkeypatch.setenv("MAEGERI_HOME", str(tmp_path))
    in_windows = maegeri.Problem(job).replay(genome)
    assert whole.motion.outcome == in_windows.motion.outcome == "fell"
    assert (in_windows.objective, in_windows.measures) == (whole.objective, whole.measures)
    for name in whole.motion:
        np.testing.assert_array_equal(in_windows.motion[name], whole.motion[name])


def test_a_search_scores_the_same_when_its_motion_is_thinned_and_says_so(own_database, monkeypatch):
    job = thigh_job(stop={"evaluations": 50_000})
    whole = maegeri.optimize(job)
    monkeypatch.setattr(replaying, "MAX_STORED_VALUES", len(whole.motion) * 120)
    with pytest.warns(maegeri.MaegeriWarning, match="a row only every 10 ms"):
        thinned = maegeri.optimize(job)
    assert thinned.best == whole.best
    np.testing.assert_array_equal(thinned.motion["hip"], whole.motion["hip"][::10])


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
def test_a_gait_of_five_minutes_is_searched_and_saved_whole(own_database, tmp_path):
    """Without `fall`, the movement goes on to its end whatever the walker does."""
    brief = {"regions": [{"size": 16}], "migration": {"interval": 1}, "stop": {"generations": 1}}
    result = maegeri.optimize(geyer_herr(duration=300, fall=0, **brief))
    result.save(tmp_path)
    assert (result.motion["time"][-1], len(result.motion["time"])) == (300, 60_001)
    assert any("a row only every 5 ms" in warning for warning in result.warnings)


def test_a_channel_that_is_kept_keeps_no_other_in_memory():
    motion = maegeri.simulate("leg9", 0.05)
    assert [name for name, values in motion.items() if values.base is not None] == []
