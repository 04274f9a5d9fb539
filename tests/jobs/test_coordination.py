import dataclasses
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from sqlalchemy import func, select, update

import maegeri
from maegeri.errors import JobError
from maegeri.optimization.work.cutting import Cut, choose_cut, share_bounds, usable_workers
from maegeri.optimization.work.results import result_of
from maegeri.queue import lifecycle
from maegeri.queue.coordinator import MOST_LOSSES, Coordinator
from maegeri.queue.status import progress_of
from maegeri.queue.worker import Worker
from maegeri.search.plan import Plan
from maegeri.store import history, tables
from tests.support.driving import drive, plain_search, turns
from tests.support.samples import HOLD, small_job, thigh_job


@pytest.fixture
def database(each_database):
    return each_database


def submit(database, **changes):
    return lifecycle.submit(database, maegeri.load_job(small_job(**changes)))


def progress(database, job_id):
    with database.read() as connection:
        return progress_of(connection, job_id)


def lose_a_slice(database):
    """Claims a slice as a worker that then falls silent, and lets the coordinator take it back."""
    Coordinator(database).plan()
    claim = Worker(database, lease_seconds=-1, name="silent").claim()
    Coordinator(database).reclaim_lost()
    return claim


def test_a_late_worker_commits_nothing(database):
    job_id = submit(database)
    stale = lose_a_slice(database)
    worker = Worker(database, lease_seconds=60)
    fresh = worker.claim()
    assert fresh.id == stale.id
    assert worker.claim() is None
    worker.perform(stale)
    assert progress(database, job_id).evaluations == 0
    worker.perform(fresh)
    assert progress(database, job_id).evaluations > 0


def test_a_slice_that_is_lost_again_and_again_fails_only_its_job(database):
    doomed = submit(database)
    for _ in range(MOST_LOSSES):
        assert progress(database, doomed).active
        lose_a_slice(database)
    other = submit(database)
    drive(database)
    assert progress(database, doomed).state == "failed"
    assert f"lost its worker {MOST_LOSSES} times, last silent" in progress(database, doomed).error
    assert progress(database, other).state == "finished"


def test_a_cancelled_or_deleted_job_drops_the_slice_in_hand(database):
    cancelled, deleted = submit(database), submit(database)
    Coordinator(database).plan()
    worker = Worker(database, lease_seconds=60)
    claims = worker.claim(), worker.claim()
    lifecycle.cancel(database, cancelled)
    lifecycle.delete(database, deleted)
    for claim in claims:
        worker.perform(claim)
    assert drive(database) == []
    assert (progress(database, cancelled).state, progress(database, cancelled).evaluations) == (
        "cancelled",
        0,
    )


def test_a_small_job_is_not_stuck_behind_a_large_one(database):
    large = submit(database, runs=20, stop={"evaluations": 10**9})
    order = turns(database)
    assert list(islice(order, 10)) == [large] * 10

    small = submit(database, stop={"generations": 3})
    taken = Counter()
    while progress(database, small).active:
        taken[next(order)] += 1
        assert abs(taken[large] - taken[small]) <= 1
    assert (progress(database, small).state, progress(database, large).state) == ("finished", "running")


def test_another_engines_job_waits_until_it_is_resumed_here(database):
    job_id = submit(database)
    Coordinator(database).plan()
    with database.write() as connection:
        connection.execute(update(tables.jobs).values(engine="0.0.1+abc"))
    assert drive(database) == []
    lifecycle.resume(database, job_id)
    drive(database)
    [warning] = result_of(database, job_id).warnings
    assert warning.startswith("Maegeri 0.0.1+abc began this job")


def test_the_result_of_a_running_job_is_its_best_so_far(database):
    job_id = submit(database, migration={"interval": 1000})
    with pytest.raises(JobError, match="no solution yet"):
        result_of(database, job_id)
    drive(database, slices=3)
    result, now = result_of(database, job_id), progress(database, job_id)
    assert (result.state, result.stopped_by, result.best.objective) == ("running", None, now.best_objective)
    assert result.best.verified_objective == pytest.approx(result.best.objective, abs=0.002)
    assert now.seconds_left > 0


def test_storage_stays_bounded(database):
    document = thigh_job(regions=[{"size": 2}] * 3, migration={"interval": 1}, stop={"generations": 2100})
    result = maegeri.optimize(document | {"duration": 0.1, "objective": [HOLD | {"window": None}]})
    assert [epoch.epoch for epoch in result.history] == [*range(8, 2100, 8), 2100]
    _, regions, barriers = plain_search(result.job)
    assert result.history[-1].accepted == [region.accepted for region in regions]
    with database.read() as connection:
        latest = [(barrier.epoch, *move) for barrier in barriers for move in barrier.moves][-1000:]
        assert [
            dataclasses.astuple(migrant)[1:] for migrant in history.migrants(connection, result.id)
        ] == latest
        assert connection.scalar(select(func.count()).select_from(tables.populations)) == 3
        assert connection.scalar(select(func.count()).select_from(tables.slices)) == 0


def test_the_clock_stops_every_run(database):
    result = maegeri.optimize(small_job(runs=3, stop={"seconds": 0.5}), threads=1)
    assert [run.stopped_by for run in result.runs] == ["seconds"] * 3
    assert result.seconds >= 0.5


def test_a_search_that_disagrees_with_its_replay_warns(database):
    coarse = {"base": "thigh-fast", "steps": {"standard": 0.025}}
    with pytest.warns(maegeri.MaegeriWarning, match="but at `fine` it scores"):
        result = maegeri.optimize(thigh_job(model=coarse, stop={"evaluations": 30_000}))
    assert result.best.verified_objective > 1.05 * result.runs[0].objective


@pytest.mark.parametrize("stop", [{"generations": 9}, {"goal": 0}])
def test_a_job_in_which_everything_diverges_fails_with_the_reason(database, stop):
    with pytest.raises(JobError, match="Every candidate diverged"):
        maegeri.optimize(small_job(model={"base": "thigh", "gravity": [1e6, 0, 0]}, stop=stop))


@pytest.mark.parametrize(
    ("regions", "interval", "cost", "workers", "cut", "usable"),
    [
        (4, 5, None, 16, Cut.EPOCHS, 1),
        (4, 5, 3e-6, 16, Cut.EPOCHS, 1),
        (4, 1000, 1e-5, 1, Cut.EPOCHS, 4),
        (4, 1000, 1e-5, 2, Cut.REGION, 4),
        (4, 5, 1e-2, 1, Cut.REGION, 64),
        (4, 5, 1e-2, 16, Cut.SHARE, 64),
        (1, 5, 1e-2, 2, Cut.SHARE, 16),
        (1, 5, 1.0, 1, Cut.SHARE, 16),
        (1, 5, 5e-4, 1, Cut.EPOCHS, 12),
        (1, 5, 5e-4, 2, Cut.TEAM, 12),
        (1, 5, 5e-5, 2, Cut.EPOCHS, 1),
    ],
)
def test_the_cut_follows_the_cost(regions, interval, cost, workers, cut, usable):
    plan = Plan.parse({"regions": [{"size": 256}] * regions, "migration": {"interval": interval}})
    assert (choose_cut(plan, cost, workers), usable_workers(plan, cost)) == (cut, usable)


def test_shares_are_whole_blocks_and_keep_every_worker_busy():
    plan = Plan.parse({"regions": [{"size": 256}] * 4})
    assert share_bounds(plan, 0, 256, 1e-2, 16) == [64, 128, 192]
    assert share_bounds(plan, 0, 256, 1e-2, 1000) == list(range(16, 256, 16))


@pytest.mark.parametrize("size", [17, 100, 8192])
def test_shares_for_several_turns_get_shorter_and_none_is_empty(size):
    plan = Plan.parse({"regions": [{"size": size}]})
    sizes = np.diff([0, *share_bounds(plan, 0, size, 10 / size, 2), size])
    assert (sizes > 0).all()
    assert sizes[0] >= 4 * sizes[-1]
