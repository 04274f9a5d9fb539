"""The coordinator as a process of its own."""

import logging
import signal
import threading
import time

from maegeri.errors import DatabaseError
from maegeri.queue.coordinator import Coordinator
from maegeri.settings.environment import Settings
from maegeri.store import processes, slices
from maegeri.store.database import Database
from maegeri.version import engine
from maegeri_worker.broker import Broker, BrokerError
from maegeri_worker.heartbeat import Heartbeat

_SWEEP_SECONDS = 1
_SPARE_WAKE_UPS = 8  # for workers that have started but not yet been counted
logger = logging.getLogger(__name__)


def run_coordinator(settings: Settings) -> None:
    """Coordinates until SIGTERM or Ctrl-C, and outlasts any failure of the database or the broker."""
    database, broker, stopping = Database(settings, connections=1), Broker(settings), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    coordinator, heartbeat = Coordinator(database), Heartbeat(database, "coordinator")
    logger.info("The coordinator starts", extra={"engine": engine()})
    workers, next_sweep = 0, 0.0
    while not stopping.is_set():
        try:
            if time.monotonic() >= next_sweep:
                coordinator.reclaim_lost()
                coordinator.take_over_abandoned()
                workers = _count_workers(database)
                next_sweep = time.monotonic() + _SWEEP_SECONDS / 2
            more_news = coordinator.plan(workers)
            with database.read() as connection:
                waiting = slices.count_waiting(connection, engine())
            broker.wake_workers(min(waiting, 2 * workers + _SPARE_WAKE_UPS))
            if not more_news:
                broker.await_news(_SWEEP_SECONDS)
        except (DatabaseError, BrokerError) as error:
            logger.warning("%s", error)
            stopping.wait(_SWEEP_SECONDS)
    heartbeat.stop()
    logger.info("The coordinator has stopped")


def _count_workers(database: Database) -> int:
    with database.read() as connection:
        return sum(
            (process.role, process.engine) == ("worker", engine()) for process in processes.alive(connection)
        )
