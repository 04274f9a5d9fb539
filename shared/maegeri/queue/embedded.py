"""The coordinator and workers inside one process, on a pool of threads."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Self

from maegeri.errors import DatabaseError
from maegeri.queue.coordinator import Coordinator
from maegeri.queue.worker import Worker
from maegeri.store import jobs, slices
from maegeri.version import engine

# With no queue between them, a round costs a few milliseconds, and short slices keep progress lively.
_SLICE_SECONDS = 1.0
_SWEEP_SECONDS = 1.0
_LONGEST_GOODBYE = 4.0
logger = logging.getLogger(__name__)


class Embedded:
    """Coordinates for a `worker`, and keeps it at work for as long as its `with` block lasts."""

    def __init__(self, worker: Worker, threads: int) -> None:
        self.threads = threads
        self.changed = threading.Event()  # set after each slice, for whoever shows progress
        self.trouble: BaseException | None = None  # the latest error of the machinery itself
        self._coordinator = Coordinator(worker.database, worker.only)
        self.worker = replace(worker, slice_seconds=_SLICE_SECONDS)
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="maegeri-worker")
        self._busy: dict[Future[None], int] = {}  # each running slice's threads
        self._woken = threading.Event()
        self._dispatcher = threading.Thread(target=self._dispatch, name="maegeri-coordinator", daemon=True)

    def __enter__(self) -> Self:
        self._dispatcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Lets the running slices commit what they have, but does not wait for a long compilation."""
        self.worker.hurry.set()
        self.wake()
        self._dispatcher.join()
        wait(self._busy, _LONGEST_GOODBYE)
        self._pool.shutdown(wait=False)

    def wake(self) -> None:
        """Says that there may be new work."""
        self._woken.set()

    def _dispatch(self) -> None:
        while not self.worker.hurry.is_set():
            try:
                self._collect_finished()
                self._coordinator.reclaim_lost()
                if self._coordinator.only is None:
                    self._coordinator.take_over_abandoned()
                if self._coordinator.plan(self._workers_to_cut_for()):
                    self.wake()
                self._start_slices()
            except Exception as error:
                logger.warning("Work is held up: %s", error, exc_info=not isinstance(error, DatabaseError))
                self.trouble = error
            self.changed.set()
            self._woken.wait(_SWEEP_SECONDS)
            self._woken.clear()

    def _workers_to_cut_for(self) -> int:
        """Threads help best inside a slice. But only slices are shared out between people."""
        if self.worker.only:
            return 1
        with self.worker.database.read() as connection:
            return self.threads if len(jobs.active_by_owner(connection)) > 1 else 1

    def _collect_finished(self) -> None:
        for future in [future for future in self._busy if future.done()]:
            del self._busy[future]
            future.result()

    def _start_slices(self) -> None:
        """Gives each waiting slice a thread, and shares out the threads that are left over."""
        free = self.threads - sum(self._busy.values())
        if not free:
            return
        with self.worker.database.read() as connection:
            waiting = min(free, slices.count_waiting(connection, engine(), self.worker.only))
        while waiting and (claim := self.worker.claim()):
            threads = free // waiting
            future = self._pool.submit(self.worker.perform, claim, threads)
            self._busy[future] = threads
            future.add_done_callback(lambda _: self.wake())
            free -= threads
            waiting -= 1
