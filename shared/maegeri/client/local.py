"""Running jobs on this machine."""

import contextlib
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from maegeri.client.loading import JobSource, load_job
from maegeri.errors import JobError, MaegeriWarning, UnwritableError
from maegeri.queue import lifecycle
from maegeri.queue.embedded import Embedded
from maegeri.queue.progress import Progress, Summary
from maegeri.queue.registry import kind_named
from maegeri.queue.status import list_jobs, progress_for_a_user, progress_of
from maegeri.queue.worker import Worker
from maegeri.search.stopping import Stop
from maegeri.settings.environment import load_settings
from maegeri.settings.threads import thread_count
from maegeri.store import files
from maegeri.store.database import Database
from maegeri.store.files import Upload
from maegeri.store.jobs import State

Watcher = Callable[[Progress], object]


def optimize(job: JobSource, *, threads: int | None = None, on_progress: Watcher | None = None) -> Any:
    """Does a job of any kind on `threads` threads, by default one for each processor.

    A search gives a `Result`, which does not depend on `threads`. The job is stored as it runs, so
    `maegeri resume` can continue it after an interruption. `on_progress` is called about once a second.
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
        loaded = load_job(job)
        if seed is not None:
            loaded = loaded.parse(dict(loaded) | {"seed": seed})
        return lifecycle.submit(self._database, loaded)

    def jobs(self) -> list[Summary]:
        with self._database.read() as connection:
            return list(list_jobs(connection).values())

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
        kind = kind_named(progress.kind)
        return kind.result(progress, partial(kind.part, self._database, job_id))

    def _watch(self, service: Embedded, job_id: str, on_progress: Watcher) -> Progress:
        while True:
            with self._database.read() as connection:
                # This process is the job's worker, though the database does not know of it.
                progress = replace(progress_of(connection, job_id), waiting_for=None)
            on_progress(progress)
            if not progress.active:
                return progress
            service.changed.wait()
            service.changed.clear()
            if service.trouble:
                raise service.trouble
            self._database.check_writable()  # the worker would wait for room without end
