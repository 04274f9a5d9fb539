"""A child process, as its parent sees it."""

import contextlib
import multiprocessing
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import psutil

from maegeri.isolation import child
from maegeri.isolation.child import Answer, Compiling, Order

# A fork of a process that has already imported everything starts in milliseconds. Windows cannot fork.
_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_CONTEXT: Any = multiprocessing.get_context("forkserver" if _CAN_FORK else "spawn")
_LOWEST_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)  # which only Windows has
_starting = threading.Lock()


class ProcessLostError(Exception):
    """The process ended without an answer: it was killed, or it crashed."""


@contextlib.contextmanager
def child_processes(imported: Sequence[str]) -> Iterator[None]:
    """Children that are started within it have these modules ready, and none of them outlasts it."""
    if _CAN_FORK:
        from multiprocessing import forkserver

        os.environ["PYTHONSAFEPATH"] = "1"  # or it would import from the working folder first
        _CONTEXT.set_forkserver_preload(list(imported))
        forkserver.ensure_running()
    try:
        yield
    finally:
        for process in multiprocessing.active_children():
            process.kill()


class ChildProcess:
    """Calls one function at a time. That, and what it returns, must be fit for pickling."""

    def __init__(self, set_up: Callable[[], None]) -> None:
        self._pipe, other_end = _CONTEXT.Pipe()
        with _starting, other_end:
            process = _CONTEXT.Process(target=child.serve, args=(other_end, set_up), daemon=True)
            process.start()
        self._process = psutil.Process(process.pid)
        self._answer: Answer | None = Answer()
        self.is_compiling = False

    @property
    def is_ready(self) -> bool:
        """For more work. A child that has ended leaves its pipe readable."""
        return self._answer is not None and not self._pipe.closed and not self._pipe.poll()

    def begin(self, work: Callable[[], Any]) -> None:
        self._answer = None
        self.is_compiling = False
        self._send(pickle.dumps(work, pickle.HIGHEST_PROTOCOL))

    def interrupt(self) -> None:
        """Asks the work to end early, which it sees by `child.is_interrupted`."""
        self._send(Order.INTERRUPT)

    def step_back(self) -> None:
        """Lets other work have the processors first."""
        self._send(Order.STEP_BACK)

    def wait(self, seconds: float) -> bool:
        """Whether the work has ended by then."""
        deadline = time.monotonic() + seconds
        try:
            while self._answer is None and self._pipe.poll(max(0.0, deadline - time.monotonic())):
                message = self._pipe.recv()
                if isinstance(message, Compiling):
                    self.is_compiling = message.is_compiling
                else:
                    self._answer = message
        except (EOFError, OSError):
            raise ProcessLostError("A child process ended in the middle of its work.") from None
        return self._answer is not None

    def answer(self) -> Any:
        """What the ended work has returned. If it has raised an error, so does this."""
        answer, self._answer = self._answer, Answer()
        assert answer is not None
        if answer.error:
            raise answer.error
        return answer.value

    def megabytes(self) -> float:
        try:
            return self._process.memory_info().rss / 1e6
        except psutil.NoSuchProcess:
            return 0.0

    def close(self) -> None:
        """Kills it."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.nice(_LOWEST_PRIORITY)  # giving its memory back takes a processor for a while
            self._process.kill()
        self._pipe.close()

    def _send(self, message: Order | bytes) -> None:
        with contextlib.suppress(OSError):  # `wait` will find that it has ended
            self._pipe.send(message)
