"""Where a worker has its slices computed: on a thread of its own process, or in a child process."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Protocol

import psutil

from maegeri.compiler import activity
from maegeri.isolation import child
from maegeri.isolation.limits import Watched
from maegeri.isolation.pool import ProcessPool
from maegeri.queue.kind import Assignment, Computed
from maegeri.queue.registry import kind_named


class Running(Watched, Protocol):
    """A slice that is being computed."""

    def wait(self, seconds: float) -> bool: ...

    def interrupt(self) -> None: ...

    def answer(self) -> Computed: ...


class Workplace(Protocol):
    def begin(self, assignment: Assignment) -> AbstractContextManager[Running]:
        """What still runs when the block ends is given up."""


class Threads:
    """A thread cannot be stopped. Once one has been given up, only the end of the process stops it."""

    def __init__(self) -> None:
        self.has_given_up = False

    @contextmanager
    def begin(self, assignment: Assignment) -> Iterator[Running]:
        running = _OnThread(assignment)
        try:
            yield running
        finally:
            running.interrupt()
            self.has_given_up |= not running.wait(0)


class Processes:
    """Slices yield the processors to the requests of the server that does them."""

    def __init__(self, set_up: Callable[[], None], count: int) -> None:
        self._pool = ProcessPool(set_up, most_idle=count)

    @contextmanager
    def begin(self, assignment: Assignment) -> Iterator[Running]:
        process = self._pool.take()
        try:
            process.begin(partial(_compute, replace(assignment, is_interrupted=child.is_interrupted)))
            process.step_back()
            yield process
        finally:
            self._pool.give_back(process)


class _OnThread:
    def __init__(self, assignment: Assignment) -> None:
        self._interrupted = threading.Event()
        self._outcome = Future[Computed]()
        assignment = replace(assignment, is_interrupted=self._interrupted.is_set)
        threading.Thread(target=self._work, args=(assignment,), name="maegeri-slice").start()

    @property
    def is_compiling(self) -> bool:
        return activity.is_compiling()

    def megabytes(self) -> float:
        return psutil.Process().memory_info().rss / 1e6

    def wait(self, seconds: float) -> bool:
        return bool(wait([self._outcome], seconds).done)

    def interrupt(self) -> None:
        self._interrupted.set()

    def answer(self) -> Computed:
        return self._outcome.result()

    def _work(self, assignment: Assignment) -> None:
        try:
            self._outcome.set_result(_compute(assignment))
        except BaseException as error:
            self._outcome.set_exception(error)


def _compute(assignment: Assignment) -> Computed:
    return kind_named(assignment.claim.job_kind).compute(assignment)
