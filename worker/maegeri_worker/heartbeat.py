"""Telling the cluster that this process is alive."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable

from maegeri.errors import DatabaseError
from maegeri.store import processes
from maegeri.store.database import Database
from maegeri.store.processes import BEAT_SECONDS, Process, Rates, own_name
from maegeri.version import engine


class Heartbeat:
    """Beats from when it is made until `stop`."""

    def __init__(self, database: Database, role: str, rates: Callable[[], Rates] = Rates) -> None:
        self._rates = rates
        self._database, self._process = database, Process(own_name(), role, engine())
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="maegeri-heartbeat", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=2)

    def _beat(self) -> None:
        while not self._stopped.is_set():
            rates = self._rates()
            process = dataclasses.replace(self._process, rate=rates.evaluations, frame_rate=rates.frames)
            with contextlib.suppress(DatabaseError), self._database.write() as connection:
                processes.beat(connection, process)
            self._stopped.wait(BEAT_SECONDS)
        with contextlib.suppress(DatabaseError), self._database.write() as connection:
            processes.leave(connection, self._process)
