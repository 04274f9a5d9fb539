"""What a child process does, and the messages between it and its parent.

The work runs on a thread of its own. The main thread stays free to take orders, and to end the process as
soon as the parent has gone.
"""

import contextlib
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from maegeri.compiler.activity import is_compiling
from maegeri.errors import MaegeriError

_REPORT_SECONDS = 0.2
# Such work gets a tenth of a processor for which quick work competes, and all of one that is free.
_BACKGROUND_NICENESS = 10
_interrupted = threading.Event()


class Order(Enum):
    """For the work under way. Any other message from the parent is new work, as a pickled function."""

    INTERRUPT = auto()
    STEP_BACK = auto()


class Compiling(NamedTuple):
    is_compiling: bool


class Answer(NamedTuple):
    value: Any = None
    error: Exception | None = None


def is_interrupted() -> bool:
    """Whether the parent has asked the work to end early."""
    return _interrupted.is_set()


def serve(parent: Connection, set_up: Callable[[], None]) -> None:
    # These go to a whole process group. The parent decides what may still finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    set_up()
    with contextlib.suppress(EOFError, OSError):
        _Child(parent).take_orders()
    os._exit(0)  # an ordinary exit would wait for the work


class _Child:
    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._sending = threading.Lock()
        self._thread = threading.Thread()
        self._was_compiling = False

    def take_orders(self) -> None:
        while True:
            if self._parent.poll(_REPORT_SECONDS if self._thread.is_alive() else None):
                self._obey(self._parent.recv())
            else:
                self._report()

    def _obey(self, message: Order | bytes) -> None:
        if message is Order.INTERRUPT:
            _interrupted.set()
        elif message is Order.STEP_BACK:
            self._step_back()
        else:
            _interrupted.clear()
            self._was_compiling = False
            self._thread = threading.Thread(target=self._work, args=(message,), name="maegeri-work")
            self._thread.start()

    def _step_back(self) -> None:
        """Linux keeps a priority for each thread. Elsewhere the process could never take quick work again."""
        if sys.platform == "linux" and self._thread.is_alive() and self._thread.native_id:
            with contextlib.suppress(OSError):  # it has just ended, or is lower already
                os.setpriority(os.PRIO_PROCESS, self._thread.native_id, _BACKGROUND_NICENESS)

    def _report(self) -> None:
        if is_compiling() != self._was_compiling:
            self._was_compiling = not self._was_compiling
            self._send(pickle.dumps(Compiling(self._was_compiling)))

    def _work(self, pickled: bytes) -> None:
        try:
            answer = pickle.dumps(Answer(pickle.loads(pickled)()), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            answer = pickle.dumps(Answer(error=_portable(error)))
        self._send(answer)

    def _send(self, message: bytes) -> None:
        with self._sending, contextlib.suppress(OSError):
            self._parent.send_bytes(message)


def _portable(error: Exception) -> Exception:
    """Other libraries' errors may not survive pickling, and no error's traceback does."""
    if isinstance(error, MaegeriError):
        return error
    stand_in = RuntimeError(f"{type(error).__name__}: {error}")
    stand_in.add_note("".join(traceback.format_exception(error)))
    return stand_in
