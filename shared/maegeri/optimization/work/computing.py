"""What each cut of a search computes."""

import contextlib
import time
from dataclasses import replace
from functools import partial

import numpy as np
from sqlalchemy import Connection

from maegeri.errors import JobError
from maegeri.optimization.scoring import Scorer, Scores, Scoring
from maegeri.optimization.work import answers
from maegeri.optimization.work.cutting import BLOCK, Cut
from maegeri.optimization.work.doubts import doubts_of
from maegeri.optimization.work.progress import progress_of_runs
from maegeri.optimization.work.stored import job_of, judge_of
from maegeri.optimization.work.team import LeaderGoneError, Team
from maegeri.optimization.work.threads import SliceThreads
from maegeri.queue.kind import Assignment, Computed
from maegeri.search.islands import Barrier, Run, advance
from maegeri.search.noisy import genomes_and_draws, with_draws
from maegeri.search.region import Genomes, Objectives, Region
from maegeri.store import history, jobs, runs
from maegeri.store.database import now
from maegeri.store.jobs import State

_FIRST_SLICE_SECONDS = 0.25  # short, so that the next ones can be cut by the measured cost
# Among a study's many jobs, a worker seldom gets the same one twice running, and must load each anew.
_LONGER_FOR_A_CHILD = 2.5
_LONGER_FOR_A_HELPER = 2  # so that it ends with its leader, who would otherwise wait for it in vain


class Computation:
    """One claimed slice."""

    def __init__(self, assignment: Assignment) -> None:
        self._database = assignment.database
        self._claim = assignment.claim
        self._threads = assignment.threads
        self._is_interrupted = assignment.is_interrupted
        with self._database.read() as connection:
            self._row = jobs.get(connection, self._claim.job_id)
            self._job = job_of(connection, self._row)
            self._job_started = time.monotonic() - self._row.seconds_at(now(connection))
        self._seconds = assignment.seconds * (_LONGER_FOR_A_CHILD if self._row.parent else 1)
        if self._row.cost is None:
            self._seconds = min(self._seconds, _FIRST_SLICE_SECONDS)
        if self._job.stop.seconds:  # every run should get its turn before the time is over
            self._seconds = min(self._seconds, self._job.stop.seconds / (2 * self._job.runs))
        self._judge = judge_of(self._row, self._job)
        membership = self._claim.membership
        self._team = Team(self._database, self._row.id, membership) if membership else None
        self._helps = bool(membership and membership.helps)
        if self._helps:
            self._seconds *= _LONGER_FOR_A_HELPER
        self._timings: list[tuple[float, int]] = []
        self._deadline = time.monotonic() + self._seconds

    def run(self) -> Computed:
        if not self._helps:
            return self._computed()
        with contextlib.suppress(LeaderGoneError):
            self._computed()
        return self._measured(Computed())

    def _computed(self) -> Computed:
        if self._claim.kind == Cut.REPLAY:
            return self._replay()
        cost = self._row.cost or self._probe()
        with SliceThreads(self._threads, self._evaluate, self._job.space, cost, self._team) as threads:
            if (candidates := self._claim.candidates()) is not None:
                return self._measured(Computed(objectives=threads.evaluate(candidates)))
            if self._claim.kind == Cut.REGION:
                return self._region(threads)
            if self._row.cost is None and cost * self._job.population > self._seconds * self._threads:
                return Computed(cost=cost)
            return self._epochs(threads)

    def _epochs(self, threads: SliceThreads) -> Computed:
        job_id, job, number = self._row.id, self._job, self._claim.run
        with self._database.read() as connection:
            run = runs.load_run(connection, job_id, job, number)
            regions = runs.load_regions(connection, job_id, job, number)
        islands = list(zip(job.strategies, regions.values(), strict=True))
        barriers = []
        while True:
            threads.evolve(islands, run.next_barrier(job), self._time_is_up)
            if all(region.generation == run.next_barrier(job) for region in regions.values()):
                barriers.append(
                    advance(job, run, list(regions.values()), time.monotonic() - self._job_started)
                )
            if run.stopped_by or self._time_is_up():
                break
        return self._measured(Computed(partial(_save_epochs, job_id, number, run, regions, barriers)))

    def _region(self, threads: SliceThreads) -> Computed:
        job_id, job, number, place = self._row.id, self._job, self._claim.run, self._claim.region
        with self._database.read() as connection:
            regions = runs.load_regions(connection, job_id, job, number, [place])
        interval = job.migration.interval
        barrier = (regions[place].generation // interval + 1) * interval
        threads.evolve([(job.strategies[place], regions[place])], barrier, self._time_is_up)
        return self._measured(Computed(partial(_save_regions, job_id, number, regions)))

    def _replay(self) -> Computed:
        job_id, job = self._row.id, self._job
        with self._database.read() as connection:
            finalists = runs.finalists(connection, job_id, job)
            members = answers.members_of(connection, job_id, job) if job.objectives else None
            each_run = progress_of_runs(connection, job_id, job)
        if not finalists:
            advice = job.advice_on_divergence()
            raise JobError(f"Every candidate diverged, or a formula is undefined for all. {advice}")
        judge = self._judge.sharing(self._shared)
        answer = answers.of_a_trade_off(judge, members) if members else answers.chosen(judge, job, finalists)
        doubts = [*answer.doubts_of_front, *doubts_of(job, answer.found.solution, answer.replay, each_run)]
        return Computed(partial(_save_answer, job_id, answer, doubts))

    def _shared(self, scorer: Scorer) -> Scoring:
        """Between this slice's threads, and any team."""
        here = partial(scorer.on_threads, self._threads)
        if not (team := self._team):
            return here
        return lambda genomes, conditions: Scores(*team.computed(scorer.accuracy, here, genomes, conditions))

    def _evaluate(self, candidates: Genomes) -> Objectives:
        started = time.perf_counter()
        objectives = self._score(candidates)
        self._timings.append((time.perf_counter() - started, len(candidates)))
        return objectives

    def _score(self, candidates: Genomes) -> Objectives:
        if self._job.objectives:
            return self._judge.standings(candidates)
        if not self._job.draws:
            return self._judge.as_stated(candidates)
        return self._judge.under_draws(*genomes_and_draws(candidates), self._job.seed, self._claim.run)

    def _probe(self) -> float:
        """Seconds per evaluation, from one block of candidates that are no part of the search."""
        genomes = self._job.space.draw(np.random.default_rng(0), BLOCK)
        started = time.perf_counter()
        self._score(with_draws(genomes, 0) if self._job.draws else genomes)
        return (time.perf_counter() - started) / BLOCK

    def _measured(self, computed: Computed) -> Computed:
        """With the evaluations of this slice, and their cost."""
        evaluations = sum(count for _, count in self._timings)
        seconds = sum(spent for spent, _ in self._timings)
        return replace(computed, evaluations=evaluations, cost=seconds / evaluations if evaluations else None)

    def _time_is_up(self) -> bool:
        return time.monotonic() > self._deadline or self._is_interrupted()


def _save_epochs(
    job_id: str,
    number: int,
    run: Run,
    regions: dict[int, Region],
    barriers: list[Barrier],
    connection: Connection,
) -> None:
    job = job_of(connection, jobs.get(connection, job_id))
    runs.save_run(connection, job_id, number, run)
    runs.save_regions(connection, job_id, job, number, regions)
    history.append(connection, job_id, job, number, barriers)


def _save_regions(job_id: str, number: int, regions: dict[int, Region], connection: Connection) -> None:
    runs.save_regions(connection, job_id, job_of(connection, jobs.get(connection, job_id)), number, regions)


def _save_answer(job_id: str, answer: answers.Answer, doubts: list[str], connection: Connection) -> None:
    answers.save(connection, job_id, answer, doubts)
    jobs.end(connection, jobs.get(connection, job_id), State.FINISHED)
