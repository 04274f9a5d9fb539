"""Health, Prometheus metrics and the log of requests."""

import contextlib
import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import anyio
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from maegeri.errors import DatabaseError, DiskFullError
from maegeri.store import jobs, processes, slices
from maegeri.store.database import Database, now
from maegeri.version import engine
from maegeri_api.access import Credentials, admit, needs_key, refuse_other_sites
from maegeri_api.context import Served
from maegeri_api.errors import failures

router = APIRouter(tags=["Monitoring"])
_LONGEST_LOOK_FOR_KEYS = 0.5  # seconds
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alive:
    """That the server's process answers."""

    engine: str
    """Its version of Maegeri."""
    needs_key: bool
    """Whether the other routes ask for a key."""


@dataclass(frozen=True)
class Ready:
    """That the server can take jobs."""

    broker: Literal["up", "down", "none"]
    """Whether Redis answers. It is `none` where the server does the work itself."""


@router.get("/healthz")
async def check_alive(service: Served) -> Alive:
    """Answers as long as the process does."""
    with anyio.move_on_after(_LONGEST_LOOK_FOR_KEYS), contextlib.suppress(DatabaseError):
        await needs_key(service)
    return Alive(engine(), service.needs_key)


@router.get("/readyz", responses=failures(503))
def check_ready(service: Served) -> Ready:
    """Answers 200 if jobs can be taken. That needs a database with room to write, but not the broker."""
    try:
        service.database.check_writable()
    except DiskFullError as error:
        raise HTTPException(503, str(error)) from None
    with service.database.read() as connection:
        now(connection)
    if service.broker_reachable is None:
        return Ready("none")
    return Ready("up" if service.broker_reachable() else "down")


async def _admit_a_monitor(request: Request, service: Served, credentials: Credentials) -> None:
    """A server that has seen no key still tells this machine that its database is down."""
    try:
        await admit(request, service, credentials)
    except DatabaseError:
        if service.needs_key:
            raise
        refuse_other_sites(request)


@router.get(
    "/metrics",
    dependencies=[Depends(_admit_a_monitor)],
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}} | failures(401, 403, 503),
)
def get_metrics(request: Request) -> Response:
    """This process's requests and the whole cluster's work, for Prometheus."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


class ClusterCollector(Collector):
    """Figures from the database, so that workers need no port of their own."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        families = []
        with contextlib.suppress(DatabaseError), self._database.read() as connection:
            work = {
                ("waiting",): slices.count_waiting(connection, engine()),
                ("leased",): slices.count_leased(connection),
            }
            by_state = {(state,): count for state, count in jobs.count_by_state(connection).items()}
            alive = Counter({("worker", engine()): 0, ("coordinator", engine()): 0})
            alive.update((process.role, process.engine) for process in processes.alive(connection))
            families = [
                _gauge("jobs", "Stored jobs.", ["state"], by_state),
                _gauge("slices", "Slices of work.", ["state"], work),
                _gauge("processes", "Live processes of the cluster.", ["role", "engine"], alive),
                _gauge(
                    "evaluations",
                    "Evaluations of all stored jobs.",
                    [],
                    {(): jobs.total_evaluations(connection)},
                ),
            ]
        yield from families
        yield _gauge("database_up", "Whether the database answers.", [], {(): bool(families)})


def _gauge(name: str, meaning: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(f"maegeri_{name}", meaning, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family


class RequestObserver:
    """Times and logs each request, by its route and not its path, so that the labels stay few."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        meaning = "Time until the answer began."
        self._seconds = Histogram(
            "maegeri_http_request_seconds", meaning, ["route", "status"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def observe(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
                seconds, status = time.perf_counter() - started, message["status"]
                route = getattr(scope.get("route"), "name", "other")
                self._seconds.labels(route, status).observe(seconds)
                about = {
                    "job": scope.get("path_params", {}).get("job_id"),
                    "status": status,
                    "seconds": round(seconds, 4),
                }
                # Polling would drown everything else.
                level = logging.DEBUG if scope["method"] == "GET" and status < 400 else logging.INFO
                logger.log(level, "%s %s", scope["method"], scope["path"][:200], extra=about)
            await send(message)

        await self._app(scope, receive, observe)
