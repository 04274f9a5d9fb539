"""The Celery application. Its one task takes no arguments: it does the next slice that the database holds."""

import logging
import os
import signal
from functools import cache
from typing import Any

from celery import signals

from maegeri.errors import DatabaseError
from maegeri.queue.worker import Worker, slice_limits
from maegeri.queue.workplaces import Threads
from maegeri.settings.environment import load_settings
from maegeri.store.database import Database
from maegeri_worker.broker import WORK, Broker
from maegeri_worker.heartbeat import Heartbeat
from maegeri_worker.logs import log_as_json

logger = logging.getLogger(__name__)
_settings = load_settings()
_broker = Broker(_settings)
_threads = Threads()
app = _broker.celery


@cache
def _this_process() -> tuple[Worker, Heartbeat]:
    """Made in each pool process, since neither connections nor threads survive a fork."""
    # One connection serves the slice, its lease and the heartbeat, whose transactions are all short.
    database = Database(_settings, connections=1)
    worker = Worker(database, _settings.lease_seconds, workplace=_threads, limits=slice_limits(_settings))
    return worker, Heartbeat(database, "worker", worker.rates)


def _work() -> None:
    worker, _ = _this_process()
    # A SIGTERM sent to the whole process group would otherwise end this process with its slice unsaved.
    usual = signal.signal(signal.SIGTERM, lambda *_: worker.hurry.set())
    claim = None
    try:
        if claim := worker.claim():
            worker.perform(claim)
            _broker.wake_coordinator()
            worker.let_plan(claim.job_id)
    except DatabaseError as error:
        logger.warning("%s", error, extra={"job": claim and claim.job_id})
    finally:
        signal.signal(signal.SIGTERM, usual)
        worker.hurry.clear()
    if _threads.has_given_up:
        logger.warning("This process ends, to stop a slice. Another takes its place")
        _leave()
        os._exit(1)


def _join(**_: Any) -> None:
    _this_process()


def _leave(**_: Any) -> None:
    _this_process()[1].stop()


app.task(name=WORK)(_work)
signals.worker_process_init.connect(_join)
signals.worker_process_shutdown.connect(_leave)
signals.setup_logging.connect(lambda **_: log_as_json(), weak=False)


def run_worker(concurrency: int) -> int:
    """Works in `concurrency` processes until SIGTERM, lets their slices end, and returns an exit status."""
    Database(_settings).close()  # a bad URL is reported here, not by each pool process
    logger.info("The worker starts", extra={"concurrency": concurrency, "queue": _broker.queue})
    worker = app.Worker(
        concurrency=concurrency,
        pool="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
