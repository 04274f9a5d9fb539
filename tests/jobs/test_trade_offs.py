"""Jobs with `objectives`."""

import json

import numpy as np
import pytest

import maegeri
from maegeri.client.local import Local
from maegeri.optimization.work import answers, cutting, planning
from maegeri.queue import lifecycle
from tests.support.commands import essence
from tests.support.driving import drive
from tests.support.gait import example
from tests.support.samples import GRADED, HOLD, STRIKE, kick_job, trade_off_job
from tests.support.studies import table_in

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
REAL = {"overrides": GRADED, "encoding": {"kind": "spline", "points": 6}}


def values_of(result):
    return np.array([list(point["objectives"].values()) for point in result.front])


def test_the_front_of_a_pushed_mass_is_the_one_that_theory_gives(database):
    """A force u on 1 kg for 1 s takes it u/2 far, for an effort of u²."""
    sled = {
        "name": "sled",
        "coordinates": [{"name": "x"}],
        "bodies": [
            {
                "name": "sled",
                "parent": "ground",
                "mass": 1,
                "joint": {"translations": [{"axis": "x", "coordinate": "x"}]},
            }
        ],
        "actuators": [{"name": "push", "coordinate": "x", "gain": 1, "range": [0, 1]}],
    }
    objectives = {
        "distance": [{"kind": "expression", "formula": "-x", "reduce": "final"}],
        "effort": [{"kind": "expression", "formula": "push.force^2"}],
    }
    encoding = {"frequency": 1, "levels": "real"}
    result = maegeri.optimize(trade_off_job(model=sled, objectives=objectives, encoding=encoding))
    distance, effort = values_of(result).T
    assert len(result.front) > 90
    assert (distance.min(), effort.min()) == pytest.approx((-0.5, 0), abs=1e-3)
    assert effort == pytest.approx(4 * distance**2, abs=1e-3)
    # The best n points leave an area of 2/(9n) above this curve, and points at random over twice that.
    under_the_points = np.sum(np.diff(distance) * effort[:-1])
    under_the_curve = 4 * 0.5**3 / 3
    uncovered = under_the_points - under_the_curve
    assert uncovered < 1.5 * 2 / (9 * len(result.front))


def test_each_point_is_verified_and_none_beats_another(database, tmp_path):
    result = maegeri.optimize(trade_off_job())
    values = values_of(result)
    assert len(values) >= 10
    assert (np.diff(values, axis=0) * [1, -1] > 0).all()
    at_fine = maegeri.Problem(trade_off_job(accuracy="fine"))
    assert at_fine.evaluate([point["genome"] for point in result.front]) == pytest.approx(values, rel=1e-6)
    assert result.best.genome in [point["genome"] for point in result.front[1:-1]]

    result.save(tmp_path)
    saved = json.loads((tmp_path / "result.json").read_text())["front"]
    assert [point["objectives"] for point in saved] == [point.objectives for point in result.front]
    table = table_in(tmp_path / "front.csv")
    assert [[float(row["error"]), float(row["effort"])] for row in table] == values.tolist()
    for source in (result, result.id, tmp_path):
        assert maegeri.replay(source, point=len(values) - 1)["hip"].max() < result.motion["hip"].max()
    with pytest.raises(maegeri.InputError, match="numbered from 0"):
        maegeri.replay(result, point=-1)


@pytest.mark.parametrize("genes", [{}, pytest.param(REAL, marks=pytest.mark.long)], ids=["whole", "real"])
def test_any_cut_and_a_resumed_search_give_the_same_bits(database, monkeypatch, genes):
    three = {"error": [HOLD], "effort": [{"kind": "effort"}], "work": [{"kind": "effort", "measure": "work"}]}
    job = trade_off_job(objectives=three, runs=2, stop={"generations": 20}, **genes)
    unbroken = maegeri.optimize(job, threads=2)
    assert any(migrant.accepted for migrant in unbroken.migrants)

    job_id = lifecycle.submit(database, maegeri.load_job(job | {"stop": {"generations": 5}}))
    for cut in ("share", "region"):
        with monkeypatch.context() as patch:
            patch.setattr(planning, "choose_cut", lambda *_, cut=cut: cutting.Cut(cut))
            assert cut in drive(database, workers=8)
        with Local() as local:
            local.resume(job_id, {"generations": 20})
    resumed = maegeri.load_result(job_id)
    assert (essence(resumed.to_dict()), resumed.front) == (essence(unbroken.to_dict()), unbroken.front)


def test_a_miss_is_no_point_of_the_front(database):
    job = trade_off_job(**kick_job(), stop={"evaluations": 10_000}) | {"objective": []}
    job["objectives"] = {"speed": [STRIKE | {"goal": "speed"}], "effort": [{"kind": "effort"}]}
    assert {point.measures["contact"] for point in maegeri.optimize(job).front} == {1}

    job["objectives"]["speed"][0]["target"] = [3, 0, 0]
    hopeless = maegeri.optimize(job | {"stop": {"generations": 5}})
    assert hopeless.front == []
    assert hopeless.warnings[0].startswith("The front is empty")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"objective": [HOLD]}, "not both"),
        ({"objectives": {"error": [HOLD]}}, "2 to 4"),
        ({"objectives": {name: [HOLD] for name in "abcde"}}, "at most 4"),
        (
            {"objectives": {"a": [HOLD], "b": [HOLD | {"coordinate": "hp"}]}},
            r"objectives\.b\[0\]\.coordinate",
        ),
        ({"stop": {"goal": 1}}, "no single best"),
        ({"restart": {"after": 3}}, "does not restart"),
        ({"draws": {"start": True}}, "under draws"),
        ({"regions": [{}, {"strategy": "genetic"}]}, "one objective to aim at"),
        ({"regions": [{}, {"aim": "eror"}]}, "Did you mean 'error'"),
        ({"regions": [{"aim": "error"}]}, "strategy: pareto"),
        (
            {"objectives": {}, "objective": [HOLD], "regions": [{"strategy": "pareto"}]},
            "job with `objectives`",
        ),
    ],
)
def test_what_does_not_suit_a_trade_off_is_refused(changes, words):
    with pytest.raises(maegeri.InputError, match=words):
        maegeri.load_job(trade_off_job(**changes))


@pytest.mark.long
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_kicks_front_reaches_the_hardest_kick(database, seed):
    front = maegeri.optimize(example("front_kick_trade_off", seed=seed)).front
    alone = maegeri.optimize(example("front_kick_hardest", seed=seed)).best
    assert len(front) >= 15
    assert front[0].measures["contact_speed"] >= 0.95 * alone.measures["contact_speed"]


def test_a_warm_start_scores_every_solution_anew(database):
    first = maegeri.optimize(trade_off_job(**REAL))
    objectives = {"error": [HOLD | {"target": 40}], "effort": [{"kind": "effort"}], "low": [HOLD]}
    job = maegeri.load_job(
        trade_off_job(
            objectives=objectives,
            regions=[{}, *[{"strategy": "cma", "aim": "error"}] * 3],
            warm_start=first,
            stop={"generations": 5},
            **REAL,
        )
    )
    job_id = lifecycle.submit(database, job)
    assert set(drive(database, slices=1, slice_seconds=5)) == {"epochs"}
    with database.read() as connection:
        members = answers.members_of(connection, job_id, job)
    assert members.standings.objectives.tolist() == maegeri.Problem(job).evaluate(members.genomes).tolist()
