"""What the coordinator does for a search: it passes barriers, and gives each idle region its next slice."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row

from maegeri.optimization.job import Job
from maegeri.optimization.work.cutting import Cut, choose_cut, share_bounds, team_size
from maegeri.optimization.work.stored import job_of
from maegeri.search.islands import advance
from maegeri.search.region import Region
from maegeri.search.stopping import Stop
from maegeri.store import history, jobs, runs, slices
from maegeri.store.database import now
from maegeri.store.formats import STOP_RULES
from maegeri.store.jobs import JobRow


class Planner:
    """Brings one locked search up to date."""

    def __init__(self, connection: Connection, row: JobRow, workers: int) -> None:
        self._connection = connection
        self._row = row
        self._workers = workers
        self._job = job_of(connection, row)
        # Of the run that is being planned. Workers wait meanwhile, so each is loaded and saved only once.
        self._changed: dict[int, Region] = {}

    def plan(self) -> None:
        connection, job_id = self._connection, self._row.id
        slices.drop_idle_helpers(connection, job_id)
        outstanding: dict[int | None, list[Row[Any]]] = defaultdict(list)
        for work in slices.of_job(connection, job_id):
            outstanding[work.run].append(work)
        saved = runs.run_rows(connection, job_id)
        regions = runs.region_rows(connection, job_id)
        going = [
            number for number in range(self._job.runs) if not (number in saved and saved[number].stopped_by)
        ]
        self._workers = max(1, self._workers // max(1, len(going)))

        still_going = False
        for number in going:
            places = range(len(self._job.regions))
            generations = [regions[number, p].generation if (number, p) in regions else 0 for p in places]
            epoch = saved[number].epoch if number in saved else 0
            still_going |= self._plan_run(number, epoch, generations, outstanding[number])
            self._save_regions(number)
        if not still_going and not outstanding[None]:
            # Only these score many movements at `fine` accuracy.
            is_long = (self._job.draws or self._job.fall) and not self._job.objectives
            self._add_team(Cut.REPLAY, self._team_size() if is_long else 1)

    def _plan_run(self, number: int, epoch: int, generations: list[int], outstanding: list[Row[Any]]) -> bool:
        """Gives every idle region its next work. Returns whether the run goes on."""
        if any(work.kind in (Cut.EPOCHS, Cut.TEAM) for work in outstanding):
            return True
        busy = {work.region for work in outstanding if not work.done}
        for place in {work.region for work in outstanding} - busy:
            self._end_generation(number, place)
            generations[place] += 1

        interval = self._job.migration.interval
        if min(generations) == (epoch + 1) * interval:
            if not self._pass_barrier(number):
                return False
            epoch += 1
        idle = [p for p, done in enumerate(generations) if done < (epoch + 1) * interval and p not in busy]
        cut = choose_cut(self._job, self._row.cost, self._workers)
        if cut in (Cut.EPOCHS, Cut.TEAM) and not busy:
            self._add_team(cut, self._team_size() if cut is Cut.TEAM else 1, number)
            return True
        for place in idle:
            if cut is Cut.SHARE:
                self._share_generation(number, place)
            else:
                self._add(Cut.REGION, number, place)
        return True

    def _pass_barrier(self, number: int) -> bool:
        connection, job_id, job = self._connection, self._row.id, self._job
        run = runs.load_run(connection, job_id, job, number)
        regions = self._regions(number, range(len(job.regions)))
        barrier = advance(job, run, regions, self._row.seconds_at(now(connection)))
        runs.save_run(connection, job_id, number, run)
        history.append(connection, job_id, job, number, [barrier])
        return run.stopped_by is None

    def _share_generation(self, number: int, place: int) -> None:
        connection, job_id, job = self._connection, self._row.id, self._job
        [region] = self._regions(number, [place])
        candidates = job.strategies[place].ask(region, job.space)
        shares = np.split(
            candidates, share_bounds(job, place, len(candidates), self._row.cost or 0.0, self._workers)
        )
        slices.add_shares(connection, job_id, Cut.SHARE, number, place, shares)

    def _end_generation(self, number: int, place: int) -> None:
        connection, job_id, job = self._connection, self._row.id, self._job
        [region] = self._regions(number, [place])
        candidates, objectives = zip(*slices.take_shares(connection, job_id, number, place), strict=True)
        job.strategies[place].tell(region, np.concatenate(candidates), np.concatenate(objectives))

    def _regions(self, number: int, places: Sequence[int]) -> list[Region]:
        """To be changed in place."""
        if missing := [place for place in places if place not in self._changed]:
            self._changed |= runs.load_regions(self._connection, self._row.id, self._job, number, missing)
        return [self._changed[place] for place in places]

    def _save_regions(self, number: int) -> None:
        if self._changed:
            runs.save_regions(self._connection, self._row.id, self._job, number, self._changed)
        self._changed = {}

    def _team_size(self) -> int:
        return team_size(self._job, self._row.cost, self._workers)

    def _add_team(self, kind: Cut, members: int, run: int | None = None) -> None:
        if members > 1:
            slices.add_team(self._connection, self._row.id, kind, members, run)
        else:
            self._add(kind, run)

    def _add(self, kind: Cut, run: int | None = None, region: int | None = None) -> None:
        slices.add(self._connection, self._row.id, kind, run, region)


def apply_stop_rules(connection: Connection, row: JobRow, job: Job, stop: Stop) -> None:
    """Gives a locked search these rules. Each run that had stopped goes on, unless it meets one of them."""
    jobs.change(connection, row.id, stop=STOP_RULES.stamped(stop.to_dict()))
    for number, saved in runs.run_rows(connection, row.id).items():
        if saved.stopped_by:
            run = runs.load_run(connection, row.id, job, number)
            run.stopped_by = stop.rule_met(run.tally(job, row.seconds))
            runs.save_run(connection, row.id, number, run)
