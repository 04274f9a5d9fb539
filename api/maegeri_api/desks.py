"""Where requests are computed: in child processes, which can be stopped, with the quick ones first.

Nobody can tell beforehand what a request will cost. So each begins in the tier of quick ones, and if it
turns out not to be one, it moves on to a slower tier and loses its priority.

Each sort of request has a desk of its own. A run of heavy simulations then takes no place from a posture, nor
ends the process that has the posture's model ready.
"""

import logging
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar, cast

from anyio import CapacityLimiter, to_thread

from maegeri.errors import BusyError, MaegeriError, TooCostlyError
from maegeri.isolation.limits import Limits
from maegeri.isolation.pool import ProcessPool
from maegeri.isolation.process import ChildProcess, ProcessLostError
from maegeri_api.places import Places

T = TypeVar("T")
MOST_WAITING = 1000  # of one person's requests
# Most requests end in the first tier, and a first compilation in the second, however full the last is.
_TIER_SECONDS = (0.25, 4.0, math.inf)
_WATCH_SECONDS = 0.05
_PLACES = 5  # in each tier of each desk
_PLACES_FOR_EACH_PERSON = 2
_CLOSING_SECONDS = 2.0  # that slow work may still take once the server is to stop
logger = logging.getLogger(__name__)


class ClosingError(MaegeriError):
    """The server is stopping. Its successor may answer the same request."""


class Sort(Enum):
    """Of request."""

    SUBMISSIONS = auto()
    PREVIEWS = auto()
    RESULTS = auto()
    UPLOADS = auto()
    SIMULATIONS = auto()
    POSTURES = auto()
    DRAGS = auto()


@dataclass
class _Attempt:
    process: ChildProcess
    started: float = field(default_factory=time.monotonic)
    has_said_compiling: bool = False


class _Tier(NamedTuple):
    """Work may stay for so many `seconds` in one of these `places`."""

    seconds: float
    places: Places


class _Desk:
    def __init__(self, set_up: Callable[[], None]) -> None:
        self.processes = ProcessPool(set_up, most_idle=_PLACES_FOR_EACH_PERSON)
        self.tiers = [_Tier(seconds, Places(_PLACES, _PLACES_FOR_EACH_PERSON)) for seconds in _TIER_SECONDS]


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
        tiers = iter(desk.tiers)
        tier = next(tiers)
        with self._counted(person), ExitStack() as held:
            while True:
                place: ExitStack | None = held.enter_context(await tier.places.take(person))
                async with self._begun(work, processes) as attempt:
                    while place:
                        if tier is not desk.tiers[0]:
                            attempt.process.step_back()
                        if await self._ends_within(attempt, tier.seconds):
                            return cast(T, attempt.process.answer())
                        place.close()
                        tier = next(tiers)
                        if place := tier.places.take_if_free(person):
                            held.enter_context(place)
                # No place was free. Its process has been ended, since work that waits must hold no memory.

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
    async def _begun(self, work: Callable[[], Any], processes: ProcessPool) -> AsyncIterator[_Attempt]:
        def begin() -> ChildProcess:
            process = processes.take()
            process.begin(work)
            return process

        self._require_open()
        process = await to_thread.run_sync(begin, limiter=self._threads)
        try:
            yield _Attempt(process)
        except ProcessLostError:
            raise TooCostlyError("The request's process was killed, perhaps for want of memory.") from None
        finally:
            processes.give_back(process)

    async def _ends_within(self, attempt: _Attempt, seconds: float) -> bool:
        """A thread cannot be cancelled, so it waits only for a moment at a time."""
        process = attempt.process
        deadline = time.monotonic() + seconds
        while not await to_thread.run_sync(process.wait, _WATCH_SECONDS, limiter=self._threads):
            self._require_open()
            self._limits.check(process, time.monotonic() - attempt.started)
            if process.is_compiling and not attempt.has_said_compiling:
                logger.info("A request's model is being compiled")
                attempt.has_said_compiling = True
            if time.monotonic() >= deadline:
                return False
        return True

    def _require_open(self) -> None:
        if time.monotonic() > self._closes_at:
            raise ClosingError("The server is stopping. Try again later.")
