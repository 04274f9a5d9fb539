"""Running jobs on this machine."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from maegeri.client.loading import JobSource, load_job
from maegeri.client.watching import Watcher, awaited
from maegeri.errors import JobError, UnwritableError
from maegeri.queue import lifecycle
from maegeri.queue.embedded import Embedded
from maegeri.queue.progress import Progress, Summary
from maegeri.queue.registry import kind_named
from maegeri.queue.status import list_jobs, progress_for_a_user, progress_of
from maegeri.queue.worker import Worker
from maegeri.search.stopping import Stop
from maegeri.settings.environment import load_settings
from maegeri.settings.threads import thread_count
from maegeri.store import files, jobs
from maegeri.store.database import Database
from maegeri.store.files import Upload
from maegeri.store.jobs import State

# Working out the progress of a large study after every slice would take a good part of its time.
_REST_PER_WORK, _LONGEST_REST = 50, 1.0


def optimize(job: JobSource, *, threads: int | None = None, on_progress: Watcher | None = None) -> Any:
    """Does a job of any kind on `threads` threads, by default one for each processor.

    A search gives a `Result` and a study a `StudyResult`, which do not depend on `threads`. The job is stored
    as it runs, so `maegeri resume` can continue it after an interruption. `on_progress` is called about once
    a second, and without it a terminal or a notebook shows the progress.
    """
    with Local(threads) as local:
        return awaited(local.wait, local.submit(job), on_progress)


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
        loaded = load_job(job)
        if seed is not None:
            loaded = loaded.parse(dict(loaded) | {"seed": seed})
        return lifecycle.submit(self._database, loaded)

    def jobs(self, parent: str | None = None) -> list[Summary]:
        with self._database.read() as connection:
            return list(list_jobs(connection, parent=parent).values())

    def progress(self, job_id: str) -> Progress:
        return progress_for_a_user(self._database, job_id)

    def cancel(self, job_id: str) -> None:
        lifecycle.cancel(self._database, job_id)

    def resume(self, job_id: str, stop: Mapping[str, Any] | None = None) -> None:
        lifecycle.resume(self._database, job_id, Stop.parse(stop) if stop else None)

    def files(self) -> list[Upload]:
        with self._database.read() as connection:
            return [files.upload_of(row) for row in files.newest(connection)]

    def delete(self, job_id: str) -> None:
        (files.delete if files.is_file_id(job_id) else lifecycle.delete)(self._database, job_id)

    def share(self, job_id: str, shared: bool = True) -> None:
        (files.share if files.is_file_id(job_id) else lifecycle.share)(self._database, job_id, shared)

    def person(self) -> str | None:
        """Whoever can open the database acts for the lab."""
        return None

    def wait(self, job_id: str, *, on_progress: Watcher | None = None) -> Any:
        """Works on a queued job until it ends. If that is interrupted, the job is left cancelled."""
        worker = Worker(self._database, self._settings.lease_seconds, only=job_id)
        try:
            with Embedded(worker, self.threads) as service:
                progress = self._watch(service, job_id, on_progress or (lambda _: None))
        except BaseException:
            with contextlib.suppress(UnwritableError):
                self.cancel(job_id)
            raise
        if progress.state is State.FAILED:
            raise JobError(f"Job {job_id} failed: {progress.error}")
        return self._result(progress)

    def result(self, job_id: str) -> Any:
        """What the job has found so far, as `optimize` gives it."""
        return self._result(self.progress(job_id))

    def _result(self, progress: Progress) -> Any:
        kind = kind_named(progress.kind)
        return kind.result(progress, partial(kind.part, self._database, progress.id))

    def _watch(self, service: Embedded, job_id: str, on_progress: Watcher) -> Progress:
        while True:
            started = time.thread_time()
            with self._database.read() as connection:
                # This process is the job's worker, though the database does not know of it.
                progress = replace(progress_of(connection, job_id), waiting_for=None)
            rest = min(_LONGEST_REST, _REST_PER_WORK * (time.thread_time() - started))
            on_progress(progress)
            if not progress.active:
                return progress
            self._await_news(service, job_id, time.monotonic() + rest)

    def _await_news(self, service: Embedded, job_id: str, not_before: float) -> None:
        """The job's end is news at any time."""
        while True:
            service.changed.wait()
            service.changed.clear()
            if service.trouble:
                raise service.trouble
            self._database.check_writable()  # the worker would wait for room without end
            if time.monotonic() >= not_before:
                return
            with self._database.read() as connection:
                if not jobs.get(connection, job_id).active:
                    return
