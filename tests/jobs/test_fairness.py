"""Workers are shared between people first. `python -m benchmarks.lab` measures it on a real cluster."""

import heapq
from collections import Counter

import pytest

import maegeri
from maegeri.queue import lifecycle
from maegeri.queue.coordinator import Coordinator
from maegeri.queue.kind import Computed
from maegeri.queue.worker import Worker
from maegeri.store import jobs, people
from tests.support.samples import small_job


@pytest.fixture
def submit(each_database):
    job = lifecycle.checked(maegeri.load_job(small_job(runs=4)))
    with each_database.write() as connection:
        for name in ("many", "one"):
            people.add_key(connection, name)
    return lambda person: lifecycle.enqueue(each_database.for_person(person), job)


def work(database, workers, seconds):
    """Claims and commits for so long by a clock of its own, without computing. Gives each job's seconds."""
    worker, busy, served, time = Worker(database, lease_seconds=600), [], Counter(), 0.0
    while time < seconds:
        while Coordinator(database).plan():
            pass
        while len(busy) < workers:
            claim = worker.claim()
            length = 1.0 + claim.id % 7 / 5
            heapq.heappush(busy, (time + length, claim.id, length, claim))
        time, _, length, claim = heapq.heappop(busy)
        worker._commit(claim, Computed(), length)
        served[claim.job_id] += length
    for *_, claim in busy:
        worker._commit(claim, Computed(), 0.0)
    return served


def test_a_person_with_one_job_gets_half_and_the_others_jobs_share_the_rest(each_database, submit):
    many = [submit("many") for _ in range(20)]
    work(each_database, workers=4, seconds=20)
    one = submit("one")
    served = work(each_database, workers=4, seconds=80)
    assert served[one] / served.total() == pytest.approx(0.5, abs=0.04)
    assert all(served[job_id] > 0 for job_id in many)


def test_idle_time_cannot_be_saved_up(each_database, submit):
    submit("many")
    with each_database.write() as connection:
        people.charge(connection, "many", 1e6)
    one = submit("one")
    served = work(each_database, workers=2, seconds=60)
    assert served[one] / served.total() == pytest.approx(0.55, abs=0.05)


def test_a_worker_waits_for_a_plan_only_if_other_people_have_jobs(each_database, submit):
    def awaits_plan():
        with each_database.read() as connection:
            return jobs.awaits_plan_beside_other_people(connection, own)

    own, _ = submit("one"), submit("one")
    assert not awaits_plan()
    submit("many")
    assert awaits_plan()
    Coordinator(each_database).plan()
    assert not awaits_plan()
