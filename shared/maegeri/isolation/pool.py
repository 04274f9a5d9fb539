"""Child processes that are kept between uses, with all that they have parsed and compiled."""

import threading
from collections.abc import Callable

from maegeri.isolation.process import ChildProcess

_MOST_IDLE_MEGABYTES = 500  # a process seldom gives back what large work has taken


class ProcessPool:
    """Keeps up to `most_idle` processes. Threads may share one."""

    def __init__(self, set_up: Callable[[], None], most_idle: int) -> None:
        """Each new process calls `set_up` first."""
        self._set_up = set_up
        self._most_idle = most_idle
        self._idle: list[ChildProcess] = []
        self._lock = threading.Lock()

    def take(self) -> ChildProcess:
        """The one that was used last, or else a new one."""
        with self._lock:
            while self._idle:
                if (process := self._idle.pop()).is_ready:
                    return process
                process.close()
        return self._another()

    def give_back(self, process: ChildProcess) -> None:
        """Ends the process if it is still at work."""
        is_worth_keeping = process.is_ready and process.megabytes() < _MOST_IDLE_MEGABYTES
        with self._lock:
            if is_worth_keeping and len(self._idle) < self._most_idle:
                self._idle.append(process)
            else:
                process.close()

    def _another(self) -> ChildProcess:
        return ChildProcess(self._set_up)


class Borrower(ProcessPool):
    """Holds on to one of another pool's processes, for work that goes on from its last call."""

    def __init__(self, lender: ProcessPool) -> None:
        super().__init__(lender._set_up, most_idle=1)
        self._lender = lender

    def close(self) -> None:
        while self._idle:
            self._lender.give_back(self._idle.pop())

    def _another(self) -> ChildProcess:
        return self._lender.take()
