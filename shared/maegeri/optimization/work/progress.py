"""How far a search has come."""

from dataclasses import replace

from sqlalchemy import Connection

from maegeri.optimization.job import Job
from maegeri.optimization.work.cutting import usable_workers
from maegeri.optimization.work.stored import job_of
from maegeri.queue.progress import Progress, RunProgress, least
from maegeri.store import runs
from maegeri.store.jobs import JobRow


def search_progress(connection: Connection, row: JobRow, known: Progress) -> Progress:
    job = job_of(connection, row)
    each_run = progress_of_runs(connection, row.id, job)
    evaluations = sum(run.evaluations for run in each_run)
    rate = evaluations / row.seconds if evaluations and row.seconds else None
    best = least(*(run.best_objective for run in each_run))
    so_far = replace(known, evaluations=evaluations, best_objective=best, rate=rate, runs=each_run)
    if not row.active:
        return so_far
    going = [run for run in each_run if not run.stopped_by]
    return replace(
        so_far,
        seconds_left=_seconds_left(job, going, rate, known.seconds),
        usable_workers=max(1, len(going) * usable_workers(job, row.cost)),
    )


def progress_of_runs(connection: Connection, job_id: str, job: Job) -> list[RunProgress]:
    saved_runs = runs.run_rows(connection, job_id)
    saved_regions = runs.region_rows(connection, job_id)
    each_run = []
    for number in range(job.runs):
        run = saved_runs.get(number)
        regions = [saved_regions.get((number, place)) for place in range(len(job.regions))]
        region_bests = [region.best_objective if region else None for region in regions]
        progress = RunProgress(
            epoch=run.epoch if run else 0,
            evaluations=sum(region.evaluations for region in regions if region),
            best_objective=least(run.best_objective if run else None, *region_bests),
            stopped_by=run.stopped_by if run else None,
            regions=region_bests,
        )
        each_run.append(progress)
    return each_run


def _seconds_left(job: Job, going: list[RunProgress], rate: float | None, seconds: float) -> float | None:
    budget = least(job.stop.evaluations, job.stop.generations and job.stop.generations * job.population)
    by_budget = sum(max(0, budget - run.evaluations) for run in going) / rate if budget and rate else None
    return least(by_budget, job.stop.seconds and max(0.0, job.stop.seconds - seconds))
