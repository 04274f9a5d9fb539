"""Running jobs on this machine."""

import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

from maegeri.errors import JobError, MaegeriWarning
from maegeri.optimization.job import Job, load_job
from maegeri.optimization.result import Result, result_of
from maegeri.queue import lifecycle
from maegeri.queue.embedded import Embedded
from maegeri.queue.progress import Progress, Summary, list_jobs, progress_of
from maegeri.search.stopping import Stop
from maegeri.settings.environment import load_settings
from maegeri.settings.threads import thread_count
from maegeri.store.database import Database
from maegeri.store.jobs import State

JobSource = Job | Mapping[str, Any] | str | os.PathLike[str]
Watcher = Callable[[Progress], object]


def optimize(job: JobSource, *, threads: int | None = None, on_progress: Watcher | None = None) -> Result:
    """Searches for the job's best movement on `threads` threads, by default one for each processor.

    The result does not depend on `threads`. The job is stored as it runs, so `maegeri resume` can
    continue it after an interruption. `on_progress` is called about once a second.
    """
    with Local(threads) as local:
        result = local.wait(local.submit(job), on_progress=on_progress)
    for warning in result.warnings:
        warnings.warn(warning, MaegeriWarning, stacklevel=2)
    return result


class Local:
    """What `Client` does with a server, done with this machine's database and threads."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)
        self._settings = load_settings()
        self._database = Database(self._settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def submit(self, job: JobSource, *, seed: int | None = None) -> str:
        job = load_job(job)
        return lifecycle.submit(
            self._database, job if seed is None else Job.parse(dict(job) | {"seed": seed})
        )

    def jobs(self) -> list[Summary]:
        with self._database.read() as connection:
            return list(list_jobs(connection).values())

    def cancel(self, job_id: str) -> None:
        lifecycle.cancel(self._database, job_id)

    def resume(self, job_id: str, stop: Mapping[str, Any] | None = None) -> None:
        lifecycle.resume(self._database, job_id, Stop.parse(stop) if stop else None)

    def wait(self, job_id: str, *, on_progress: Watcher | None = None) -> Result:
        """Works on a queued job until it ends. If that is interrupted, the job is left cancelled."""
        try:
            with Embedded(self._database, self.threads, self._settings.lease_seconds, only=job_id) as service:
                progress = self._watch(service, job_id, on_progress or (lambda _: None))
        except BaseException:
            self.cancel(job_id)
            raise
        if progress.state is State.FAILED:
            raise JobError(f"Job {job_id} failed: {progress.error}")
        return result_of(self._database, job_id)

    def _watch(self, service: Embedded, job_id: str, on_progress: Watcher) -> Progress:
        while True:
            with self._database.read() as connection:
                progress = progress_of(connection, job_id)
            on_progress(progress)
            if not progress.active:
                return progress
            service.changed.wait()
            service.changed.clear()
            if service.trouble:
                raise service.trouble
