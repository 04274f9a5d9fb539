"""What a job waits for, and how a later version takes over from one that has gone."""

import pytest
from sqlalchemy import update

import maegeri
from maegeri import version
from maegeri.optimization.work.results import result_of
from maegeri.queue import lifecycle
from maegeri.queue.coordinator import Coordinator
from maegeri.queue.status import progress_of, summary_of
from maegeri.queue.worker import Worker
from maegeri.store import processes, tables
from maegeri.store.processes import SILENCE_SECONDS, Process
from tests.support.commands import essence
from tests.support.commands import maegeri as command
from tests.support.driving import drive
from tests.support.samples import small_job

RELEASED = "0.1.0+3f9c2a7be01d"


@pytest.fixture
def database(each_database):
    return each_database


def progress(database, job_id):
    with database.read() as connection:
        found = progress_of(connection, job_id)
        assert summary_of(connection, job_id).waiting_for == found.waiting_for
        return found


def beat(database, role, engine):
    with database.write() as connection:
        processes.beat(connection, Process(f"{role} of {engine}", role, engine))


def let_time_pass(database, seconds=SILENCE_SECONDS + 1):
    with database.write() as connection:
        for column in (tables.jobs.c.clock_at, tables.processes.c.seen_at, tables.slices.c.lease_until):
            connection.execute(update(column.table).values({column: column - seconds}))


def left_by(database, engine):
    """A search that has done a slice, and whose worker was killed in the next."""
    job_id = lifecycle.submit(database, maegeri.load_job(small_job()))
    drive(database, slices=1)
    Coordinator(database).plan()
    assert Worker(database, lease_seconds=60).claim()
    with database.write() as connection:
        connection.execute(update(tables.jobs).values(engine=engine))
    return job_id


def engine_after_a_sweep(database, job_id):
    Coordinator(database).take_over_abandoned()
    return progress(database, job_id).engine


def test_a_job_is_taken_over_once_nothing_of_its_version_is_left(database):
    job_id = left_by(database, RELEASED)
    let_time_pass(database)
    assert engine_after_a_sweep(database, job_id) == RELEASED  # its lease still runs
    let_time_pass(database, 60)
    beat(database, "coordinator", RELEASED)
    assert engine_after_a_sweep(database, job_id) == RELEASED
    assert f"the processes of Maegeri {RELEASED}" in progress(database, job_id).warnings[0]

    let_time_pass(database)
    assert f"take it over from Maegeri {RELEASED}" in progress(database, job_id).waiting_for
    assert engine_after_a_sweep(database, job_id) == version.engine()
    assert (
        progress(database, job_id).seconds < SILENCE_SECONDS
    )  # the time in which it lay idle is not its own
    drive(database)
    result = result_of(database, job_id)
    [warning] = result.warnings
    assert warning.startswith(f"Maegeri {RELEASED} began this job and {version.engine()} took it over")
    assert "may differ" in warning
    assert essence(result.to_dict()) == essence(maegeri.optimize(small_job()).to_dict())


def test_a_run_without_a_heartbeat_keeps_its_job_between_two_slices(database):
    job_id = lifecycle.submit(database, maegeri.load_job(small_job()))
    drive(database, slices=1)
    with database.write() as connection:
        connection.execute(update(tables.jobs).values(engine=RELEASED))
    assert engine_after_a_sweep(database, job_id) == RELEASED
    assert progress(database, job_id).waiting_for is None


def test_an_earlier_version_leaves_a_later_ones_job(database):
    later = f"{version.VERSION}+numerics.{version.NUMERICS + 1}"
    job_id = left_by(database, later)
    let_time_pass(database, 100)
    assert engine_after_a_sweep(database, job_id) == later
    assert progress(database, job_id).waiting_for.startswith(f"Maegeri {later}")


def test_a_release_with_the_same_numerics_casts_no_doubt(database):
    job_id = left_by(database, f"0.0.9+numerics.{version.NUMERICS}")
    let_time_pass(database, 100)
    assert engine_after_a_sweep(database, job_id) == version.engine()
    assert progress(database, job_id).warnings[0].endswith("with the same numerics.")


def test_a_cancelled_job_stays_as_it_is(database):
    job_id = left_by(database, RELEASED)
    lifecycle.cancel(database, job_id)
    let_time_pass(database, 100)
    assert engine_after_a_sweep(database, job_id) == RELEASED
    assert (progress(database, job_id).state, progress(database, job_id).waiting_for) == ("cancelled", None)


def test_a_job_says_what_it_waits_for(database):
    job_id = lifecycle.submit(database, maegeri.load_job(small_job()))
    assert progress(database, job_id).waiting_for.startswith("a worker, and none")
    assert "waits for a worker, and none" in command("jobs").stdout
    beat(database, "worker", version.engine())
    assert progress(database, job_id).waiting_for == "a coordinator to plan its work"
    Coordinator(database).plan()
    assert progress(database, job_id).waiting_for == "a coordinator to wake the workers"
    beat(database, "coordinator", version.engine())
    assert progress(database, job_id).waiting_for == "a free worker"
    assert Worker(database, lease_seconds=60).claim()
    assert (progress(database, job_id).waiting_for, progress(database, job_id).warnings) == (None, [])


def test_behind_a_lone_servers_other_job_it_waits_for_a_worker(database):
    lifecycle.submit(database, maegeri.load_job(small_job()))
    Coordinator(database).plan()
    assert Worker(database, lease_seconds=60).claim()
    second = lifecycle.submit(database, maegeri.load_job(small_job()))
    Coordinator(database).plan()
    beat(database, "worker", version.engine())
    assert progress(database, second).waiting_for == "a free worker"
