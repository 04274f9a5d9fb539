"""What the routes work with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Path
from fastapi.requests import HTTPConnection

from maegeri.errors import BusyError
from maegeri.settings.environment import Settings
from maegeri.store.database import Database

T = TypeVar("T")
MOST_WAITING = 1000


@dataclass
class Service:
    settings: Settings
    database: Database
    wake: Callable[[], None]  # tells whoever coordinates that a job has news; never blocks or fails
    broker_reachable: Callable[[], bool] | None = None  # None if the work is done in this process
    closing: bool = False
    _heavy: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(4))

    async def compute(self, work: Callable[[], T]) -> T:
        """Runs work that may simulate or parse much, apart from the threads that answer quick requests."""
        if self._heavy.statistics().tasks_waiting >= MOST_WAITING:
            raise BusyError(f"{MOST_WAITING:,} requests are waiting to be computed. Try again later.")
        return await to_thread.run_sync(work, limiter=self._heavy)


async def _service(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
JobId = Annotated[
    str, Path(description="The id that submitting the job gave.", examples=["3f9c2a7be01d4c58"])
]
