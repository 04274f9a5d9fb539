"""What the routes work with: the service, and who is calling it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Path, Request
from fastapi.requests import HTTPConnection
from starlette.requests import ClientDisconnect

from maegeri.queue.quotas import Quotas
from maegeri.settings.environment import Settings
from maegeri.store.database import Database
from maegeri_api.desks import Desks, Sort
from maegeri_api.places import Places

T = TypeVar("T")
_WRITING_THREADS = 8


@dataclass
class Service:
    settings: Settings
    database: Database  # as the lab sees it; a route uses its caller's
    desks: Desks
    wake: Callable[[], None]  # tells whoever coordinates that a job has news; never blocks or fails
    broker_reachable: Callable[[], bool] | None = None  # None if the work is done in this process
    # Once true it stays so, or removing the last personal key would open the server to everyone.
    needs_key: bool = False
    closing: bool = False
    # Each holds a file in memory, and each drag a process.
    uploads: Places = field(default_factory=lambda: Places(in_all=32, for_each_person=4))
    drags: Places = field(default_factory=lambda: Places(in_all=64, for_each_person=32))
    _writing: anyio.CapacityLimiter = field(default_factory=lambda: anyio.CapacityLimiter(_WRITING_THREADS))

    @cached_property
    def quotas(self) -> Quotas:
        return Quotas.of(self.settings)

    async def write(self, change: Callable[[], T]) -> T:
        """Changes may wait long for a lock, so they do not use the threads that answer questions."""
        return await anyio.to_thread.run_sync(change, limiter=self._writing)

    def close(self) -> None:
        """Ends the event streams, which would never finish by themselves, and soon the slow requests."""
        self.closing = True
        self.desks.close()


@dataclass(frozen=True)
class Caller:
    """`database` holds only what this caller may see."""

    service: Service
    request: Request
    database: Database
    key: str = field(repr=False)

    async def compute(self, sort: Sort, work: Callable[[], T]) -> T:
        """Does work that may parse, trace or simulate much, unless the client hangs up first.

        It runs in another process: see `Desks.compute`. The request's body must have been read.
        """
        failure: Exception = ClientDisconnect()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._cancel_on_hanging_up, tasks.cancel_scope)
            try:
                return await self.service.desks.compute(sort, self.database.person, work)
            except Exception as error:  # which the group would wrap
                failure = error
            finally:
                tasks.cancel_scope.cancel()
        raise failure

    async def _cancel_on_hanging_up(self, scope: anyio.CancelScope) -> None:
        while (await self.request.receive())["type"] != "http.disconnect":
            pass
        scope.cancel()


async def _service(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
JobId = Annotated[
    str, Path(description="The id that submitting the job gave.", examples=["3f9c2a7be01d4c58"])
]
