"""Where requests are computed: in child processes, which can be stopped, with the quick ones first.

Nobody can tell beforehand what a request will cost. So each begins as a quick one, and if it turns out not to
be, it gives up its place and its priority. Each sort of request has a desk of its own. A run of heavy
simulations then takes no place from a posture, nor ends the process that has the posture's model ready.
"""

import logging
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from enum import Enum, auto
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread

from maegeri.errors import BusyError, MaegeriError, TooCostlyError
from maegeri.isolation.limits import Limits
from maegeri.isolation.pool import ProcessPool
from maegeri.isolation.process import ChildProcess, ProcessLostError
from maegeri_api.places import Places

T = TypeVar("T")
MOST_WAITING = 1000  # of one person's requests
_QUICK_SECONDS = 0.25
_WATCH_SECONDS = 0.05
_PLACES = 3  # for quick work at a desk, and as many again for slow work
_PLACES_FOR_EACH_PERSON = 2
_CLOSING_SECONDS = 2.0  # that slow work may still take once the server is to stop
logger = logging.getLogger(__name__)


class ClosingError(MaegeriError):
    """The server is stopping. Its successor may answer the same request."""


class Sort(Enum):
    """Of request."""

    SUBMISSIONS = auto()
    RESULTS = auto()
    UPLOADS = auto()
    SIMULATIONS = auto()
    POSTURES = auto()
    DRAGS = auto()


class _Desk:
    def __init__(self, set_up: Callable[[], None]) -> None:
        self.processes = ProcessPool(set_up, most_idle=_PLACES_FOR_EACH_PERSON)
        self.quick = Places(_PLACES, _PLACES_FOR_EACH_PERSON)
        self.slow = Places(_PLACES, _PLACES_FOR_EACH_PERSON)


class Desks:
    """`set_up` is called in each new process."""

    def __init__(self, limits: Limits, set_up: Callable[[], None]) -> None:
        self._limits = limits
        self._desks = {sort: _Desk(set_up) for sort in Sort}
        self._waiting = Counter[str]()
        self._closes_at = math.inf
        # Threads that wait for a process are not those that answer other requests. The places limit them.
        self._threads = CapacityLimiter(math.inf)

    def processes(self, sort: Sort) -> ProcessPool:
        return self._desks[sort].processes

    def close(self) -> None:
        self._closes_at = min(self._closes_at, time.monotonic() + _CLOSING_SECONDS)

    async def compute(
        self, sort: Sort, person: str, work: Callable[[], T], processes: ProcessPool | None = None
    ) -> T:
        """What `work` returns, from one of the desk's processes or of `processes`. To cancel this stops it.

        The work may be stopped and begun again, so it must change nothing.
        """
        desk = self._desks[sort]
        processes = processes or desk.processes
        answer: T
        with self._counted(person):
            with await desk.quick.take(person) as quick_place:
                async with self._begun(work, processes) as process:
                    if await self._ends_within(process, _QUICK_SECONDS):
                        answer = process.answer()
                        return answer
                    quick_place.close()
                    if slow_place := desk.slow.take_if_free(person):
                        with slow_place:
                            answer = await self._finish_slowly(process, sort)
                            return answer
            # Its process has been ended, since work that waits must hold no memory.
            with await desk.slow.take(person):
                async with self._begun(work, processes) as process:
                    answer = await self._finish_slowly(process, sort)
                    return answer

    @contextmanager
    def _counted(self, person: str) -> Iterator[None]:
        if self._waiting[person] >= MOST_WAITING:
            raise BusyError(f"{MOST_WAITING:,} of your requests are waiting to be computed. Try again later.")
        self._waiting[person] += 1
        try:
            yield
        finally:
            self._waiting[person] -= 1

    @asynccontextmanager
    async def _begun(self, work: Callable[[], Any], processes: ProcessPool) -> AsyncIterator[ChildProcess]:
        def begin() -> ChildProcess:
            process = processes.take()
            process.begin(work)
            return process

        self._require_open()
        process = await to_thread.run_sync(begin, limiter=self._threads)
        try:
            yield process
        except ProcessLostError:
            raise TooCostlyError("The request's process was killed, perhaps for want of memory.") from None
        finally:
            processes.give_back(process)

    async def _finish_slowly(self, process: ChildProcess, sort: Sort) -> Any:
        process.step_back()
        started = time.monotonic()
        has_said_so = False
        while not await self._ends_within(process, _WATCH_SECONDS):
            self._require_open()
            self._limits.check(process, time.monotonic() - started)
            if process.is_compiling and not has_said_so:
                logger.info("A request's model is being compiled", extra={"desk": sort.name.lower()})
                has_said_so = True
        return process.answer()

    async def _ends_within(self, process: ChildProcess, seconds: float) -> bool:
        """A thread cannot be cancelled, so it waits only for a moment at a time."""
        deadline = time.monotonic() + seconds
        while not await to_thread.run_sync(process.wait, _WATCH_SECONDS, limiter=self._threads):
            if time.monotonic() >= deadline:
                return False
        return True

    def _require_open(self) -> None:
        if time.monotonic() > self._closes_at:
            raise ClosingError("The server is stopping. Try again later.")
