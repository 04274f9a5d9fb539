"""The commands that run the service."""

import contextlib
import gc
import socket
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from maegeri_cli.output import Json, print_json, say

if TYPE_CHECKING:
    from maegeri.queue.kind import AnyKind
    from maegeri.settings.environment import Settings
    from maegeri.store.database import Database
    from maegeri_api.context import Service


def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, there must be keys.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    threads: Annotated[int | None, typer.Option(help="With no broker, the threads that do the work.")] = None,
) -> None:
    """Serve the web pages and the HTTP API. Without MAEGERI_BROKER_URL it also does the work."""
    from maegeri.isolation.process import child_processes
    from maegeri.settings.threads import thread_count

    settings = _start_service()
    # First, so that the children's imports run beside this process's own.
    with child_processes(imported=["maegeri_api.warm_up"]):
        from maegeri.store.database import Database
        from maegeri_api import server

        with (
            contextlib.closing(Database(settings)) as database,
            server.listen(host, port, settings, database) as listener,
            _service(settings, database, thread_count(threads)) as service,
        ):
            server.serve(service, listener)


@contextlib.contextmanager
def _service(settings: "Settings", database: "Database", threads: int) -> Iterator["Service"]:
    """As part of a cluster if there is a broker, and else with a coordinator and a worker of its own."""
    from maegeri.isolation.limits import Limits
    from maegeri.queue.embedded import Embedded
    from maegeri.queue.registry import registered
    from maegeri.queue.worker import Worker, slice_limits
    from maegeri.queue.workplaces import Processes
    from maegeri_api.context import Service
    from maegeri_api.desks import Desks
    from maegeri_worker.heartbeat import Heartbeat

    set_up = partial(_start_child, registered())
    desks = Desks(Limits("request", settings.max_request_seconds, settings.max_request_megabytes), set_up)
    if settings.broker_url:
        from maegeri_worker.broker import Broker, Doorbell

        broker = Broker(settings)
        yield Service(settings, database, desks, Doorbell(broker).press, broker.reachable)
        return
    workplace = Processes(set_up, threads)
    own_worker = Worker(database, settings.lease_seconds, workplace=workplace, limits=slice_limits(settings))
    with Embedded(own_worker, threads) as embedded:
        heartbeat = Heartbeat(database, "worker", embedded.worker.rates)
        yield Service(settings, database, desks, embedded.wake)
        heartbeat.stop()


def worker(
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Processes; by default one per processor.")
    ] = None,
) -> None:
    """Do a cluster's work. Needs MAEGERI_DATABASE_URL and MAEGERI_BROKER_URL."""
    from maegeri.settings.threads import thread_count
    from maegeri_worker.tasks import run_worker

    _start_service()
    raise typer.Exit(run_worker(thread_count(concurrency)))


def coordinator() -> None:
    """Plan a cluster's work, pass its barriers and take back what is lost. Several may run."""
    from maegeri_worker.coordinating import run_coordinator

    run_coordinator(_start_service())


def migrate() -> None:
    """Create the database's tables, or upgrade them to this release."""
    from maegeri.settings.environment import load_settings
    from maegeri.store.database import Database

    with contextlib.closing(Database(load_settings(), upgrade=True)) as database, database.read():
        say(f"The database {database.name} is up to date.")


def status(
    require: Annotated[
        str | None,
        typer.Option(metavar="ROLE", help="Exit 1 unless this host has a live worker or coordinator."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the cluster's live workers and coordinators."""
    from maegeri.errors import InputError, unknown
    from maegeri.settings.environment import load_settings
    from maegeri.store import processes
    from maegeri.store.database import Database

    if require not in (None, *(roles := ("worker", "coordinator"))):
        raise InputError(f"--require: {unknown('role', require, roles)}")
    with contextlib.closing(Database(load_settings())) as database, database.read() as connection:
        alive = processes.alive(connection)
    if as_json:
        print_json([asdict(process) for process in alive])
    else:
        print("\n".join(f"{p.role:11}  {p.engine}  {p.name}" for p in alive) or "No live processes.")
    if require and not any(
        p.role == require and p.name.startswith(f"{socket.gethostname()}:") for p in alive
    ):
        raise typer.Exit(1)


def _start_child(kinds: list["AnyKind"]) -> None:
    from maegeri.queue.registry import register

    _start_service()
    for kind in kinds:
        register(kind)


def _start_service() -> "Settings":
    from maegeri.settings.environment import load_settings
    from maegeri_worker.logs import log_as_json

    log_as_json()
    gc.freeze()
    gc.set_threshold(5000)  # a process that lives for weeks must collect its garbage again
    return load_settings()
