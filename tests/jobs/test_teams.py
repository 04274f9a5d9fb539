"""Workers that share each generation of one search. No test here depends on how fast any of them is."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sqlalchemy import func, select

import maegeri
from maegeri.errors import DatabaseError
from maegeri.optimization.work import planning, team
from maegeri.optimization.work.cutting import Cut
from maegeri.optimization.work.results import result_of
from maegeri.optimization.work.team import LeaderGoneError, Team
from maegeri.queue import lifecycle
from maegeri.queue.coordinator import Coordinator
from maegeri.queue.worker import Worker
from maegeri.store import slices, tables, teams
from tests.support.commands import essence
from tests.support.samples import drawn_job, small_job

BATCHES = [np.arange(10.0), np.arange(10.0, 17.0), np.arange(10.0)[::-1]]


@pytest.fixture(autouse=True)
def endless_patience(monkeypatch):
    monkeypatch.setattr(team, "_LEAST_PATIENCE", 600)
    monkeypatch.setattr(team, "_POLLS", 300_000)


class Member:
    """Squares batches with its team, and remembers which numbers it squared itself."""

    def __init__(self, database):
        self.claim = Worker(database, lease_seconds=600).claim()
        self.squared = []
        self._team = Team(database, self.claim.job_id, self.claim.membership)

    def square_all(self):
        for batch in BATCHES:
            squares, negatives = self._team.computed("squares", self._square, batch)
            np.testing.assert_array_equal([squares, negatives], [batch**2, -batch])

    def _square(self, numbers):
        self.squared += numbers.tolist()
        return numbers**2, -numbers


def with_a_team(database, members):
    job_id = lifecycle.submit(database, maegeri.load_job(small_job()))
    with database.write() as connection:
        slices.add_team(connection, job_id, Cut.TEAM, members, run=0)
    return job_id


def rows_in(database, table):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_each_member_scores_only_its_own_part(each_database):
    with_a_team(each_database, 3)
    members = [Member(each_database) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(Member.square_all, members))
    assert [len(member.squared) for member in members] == [11, 8, 8]


def test_nobody_waits_for_a_helper_without_a_worker_and_a_late_one_catches_up(each_database):
    with_a_team(each_database, 2)
    leader = Member(each_database)
    leader.square_all()
    helper = Member(each_database)
    helper.square_all()
    assert (len(leader.squared), helper.squared) == (27, [])


def test_the_part_of_a_silent_helper_is_scored_by_the_leader(database, monkeypatch):
    monkeypatch.setattr(team, "_LEAST_PATIENCE", 0.01)
    with_a_team(database, 2)
    leader, _ = Member(database), Member(database)
    leader.square_all()
    assert len(leader.squared) == 27


def test_a_team_ends_with_its_leader_and_leaves_nothing_behind(each_database):
    job_id = with_a_team(each_database, 3)
    leader = Member(each_database)
    leader.square_all()
    helper = Member(each_database)
    assert rows_in(each_database, tables.team_scores) == 9
    with each_database.write() as connection:
        slices.release(connection, leader.claim)
        slices.drop_idle_helpers(connection, job_id)
        teams.post(connection, leader.claim.id, "too late", b"")
    with pytest.raises(LeaderGoneError):
        helper.square_all()
    # The helper that a worker holds stays, so that its time is charged when it ends.
    assert (rows_in(each_database, tables.team_scores), rows_in(each_database, tables.slices)) == (0, 1)


def test_a_leader_goes_on_alone_while_the_database_is_down(database, monkeypatch):
    def down(*_):
        raise DatabaseError("It is down.")

    with_a_team(database, 2)
    leader, _ = Member(database), Member(database)
    monkeypatch.setattr(teams, "news", down)
    leader.square_all()
    assert len(leader.squared) == 27


def test_a_team_finds_and_chooses_the_same_answer_as_one_thread(database, monkeypatch):
    alone = maegeri.optimize(drawn_job(), threads=1)
    monkeypatch.setattr(planning, "choose_cut", lambda _, cost, workers: Cut.TEAM if cost else Cut.EPOCHS)
    monkeypatch.setattr(planning, "team_size", lambda *_: 2)
    job_id, kinds = lifecycle.submit(database, maegeri.load_job(drawn_job())), []
    worker = Worker(database, lease_seconds=600, slice_seconds=0)
    with ThreadPoolExecutor(2) as pool:
        while not kinds or kinds[-1]:
            Coordinator(database).plan(2)
            claims = list(iter(worker.claim, None))
            kinds.append([claim.kind for claim in claims])
            list(pool.map(worker.perform, claims))
    assert kinds[-3:] == [[Cut.TEAM] * 2, [Cut.REPLAY] * 2, []]
    assert essence(result_of(database, job_id).to_dict()) == essence(alone.to_dict())
