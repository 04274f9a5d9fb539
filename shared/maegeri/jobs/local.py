"""Running one job to its end on this machine."""

import contextlib
import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from maegeri.errors import JobError, MaegeriWarning
from maegeri.jobs.description import Job, load_job
from maegeri.jobs.embedded import Embedded, thread_count
from maegeri.jobs.lifecycle import cancel, submit
from maegeri.jobs.progress import Progress, progress_of
from maegeri.jobs.results import Result, result_of
from maegeri.settings import load_settings
from maegeri.store.database import Database
from maegeri.store.jobs import State

Watcher = Callable[[Progress], object]


def optimize(
    job: Job | Mapping[str, Any] | str | os.PathLike[str],
    *,
    threads: int | None = None,
    on_progress: Watcher | None = None,
) -> Result:
    """Searches for the job's best movement on `threads` threads, by default one for each processor.

    The result does not depend on `threads`. The job is stored as it runs, so `maegeri resume` can
    continue it after an interruption. `on_progress` is called about once a second.
    """
    job, threads = load_job(job), thread_count(threads)
    with contextlib.closing(Database.open(load_settings())) as database:
        result = work_until_done(database, submit(database, job), threads, on_progress)
    for warning in result.warnings:
        warnings.warn(warning, MaegeriWarning, stacklevel=2)
    return result


def work_until_done(
    database: Database, job_id: str, threads: int, on_progress: Watcher | None = None
) -> Result:
    """Works on a queued job until it ends. If that is interrupted, the job is left cancelled."""
    try:
        with Embedded(database, threads, load_settings().lease_seconds, only=job_id) as service:
            while True:
                with database.read() as connection:
                    progress = progress_of(connection, job_id)
                if on_progress:
                    on_progress(progress)
                if not progress.active:
                    break
                service.changed.wait()
                service.changed.clear()
                if service.trouble:
                    raise service.trouble
    except BaseException:
        cancel(database, job_id)
        raise
    if progress.state is State.FAILED:
        raise JobError(f"Job {job_id} failed: {progress.error}")
    return result_of(database, job_id)
