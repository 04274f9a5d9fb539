"""However a job is cut, threaded, interrupted or extended, it ends as a plain loop would."""

import random

import numpy as np
import pytest

import maegeri
from maegeri.optimization.work import planning
from maegeri.optimization.work.cutting import Cut
from maegeri.optimization.work.results import result_of
from maegeri.queue import lifecycle
from maegeri.search.stopping import Stop
from maegeri.store import history, runs
from tests.support.commands import essence
from tests.support.driving import drive, plain_search
from tests.support.samples import drawn_job, real_job, small_job, thigh_job

JOB = small_job(stop={"generations": 30})


def assert_as_plain(database, job_id, job):
    result = result_of(database, job_id)
    expected = [plain_search(job, number) for number in range(job.runs)]
    best, _, barriers = min(expected, key=lambda searched: searched[0].best.objective)
    assert result.state == "finished"
    assert min(run.objective for run in result.runs) == best.best.objective
    finalists = [(f.objective, f.genome.tolist()) for run, _, _ in expected for f in run.finalists]
    assert (result.best.objective, result.best.genome) in finalists
    with database.read() as connection:
        stored = [
            f for number in range(job.runs) for f in runs.load_run(connection, job_id, job, number).finalists
        ]
    assert [(f.objective, f.genome.tolist()) for f in stored] == finalists
    assert result.evaluations == job.runs * job.population * len(barriers) * job.migration.interval
    assert [epoch.regions for epoch in result.history] == [barrier.region_bests for barrier in barriers]
    with database.read() as connection:
        for number, (_, regions, _) in enumerate(expected):
            for place, stored in runs.load_regions(connection, job_id, job, number).items():
                np.testing.assert_array_equal(stored.genomes, regions[place].genomes)
                assert stored.rng.bit_generator.state == regions[place].rng.bit_generator.state
        moves = [(m.source, m.target, m.objective, m.accepted) for m in history.migrants(connection, job_id)]
    assert moves == [move for _, _, barriers in expected for barrier in barriers for move in barrier.moves]


@pytest.mark.parametrize("threads", [1, 2, 3, 7])
@pytest.mark.parametrize(
    "document",
    [
        small_job(runs=3),
        thigh_job(stop={"evaluations": 20_000}),
        small_job(regions=1),
        real_job(),
        drawn_job(),
    ],
)
def test_threads(database, document, threads):
    job = maegeri.load_job(document)
    assert_as_plain(database, maegeri.optimize(job, threads=threads).id, job)


EVERY_CUT = [Cut.EPOCHS, Cut.TEAM, Cut.REGION, Cut.SHARE]


@pytest.mark.parametrize(
    "cuts", [EVERY_CUT, *(pytest.param([cut], marks=pytest.mark.long) for cut in EVERY_CUT)]
)
@pytest.mark.parametrize("sample", [small_job, real_job, drawn_job])
def test_cuts_and_interruptions(each_database, monkeypatch, cuts, sample):
    database, chance = each_database, random.Random(0)
    monkeypatch.setattr(planning, "choose_cut", lambda *_: chance.choice(cuts))
    monkeypatch.setattr(planning, "team_size", lambda *_: 3)
    job = maegeri.load_job(sample(runs=2, stop={"generations": 15}))
    job_id, kinds = lifecycle.submit(database, job), set()
    while done := drive(database, slices=7, workers=12, slice_seconds=0):
        kinds.update(done)
        lifecycle.cancel(database, job_id)
        lifecycle.resume(database, job_id)
    assert kinds == {*cuts, Cut.REPLAY}
    assert_as_plain(database, job_id, job)


def test_extending_a_finished_job(database):
    job_id = maegeri.optimize(JOB | {"stop": {"generations": 9}}).id
    lifecycle.resume(database, job_id, Stop(generations=30))
    drive(database)
    assert_as_plain(database, job_id, maegeri.load_job(JOB))


def test_a_job_with_draws_gives_one_answer_on_any_threads_and_when_extended(database):
    whole = [essence(maegeri.optimize(drawn_job(), threads=threads).to_dict()) for threads in (1, 2)]
    job_id = maegeri.optimize(drawn_job(stop={"generations": 6})).id
    lifecycle.resume(database, job_id, Stop(generations=15))
    drive(database)
    assert whole[0] == whole[1] == essence(result_of(database, job_id).to_dict())
    assert essence(maegeri.optimize(drawn_job(seed=2)).to_dict()) != whole[0]


def test_stop_rules_that_are_already_met_search_no_further(database):
    job_id = maegeri.optimize(JOB).id
    lifecycle.resume(database, job_id, Stop(evaluations=5))
    assert drive(database) == [Cut.REPLAY]
    assert_as_plain(database, job_id, maegeri.load_job(JOB))
