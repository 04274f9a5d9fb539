"""How many threads to compute on."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from maegeri.errors import InputError

MAX_THREADS = 1024
_lock = threading.Lock()
_users = 0
_restore = contextlib.ExitStack()


def thread_count(threads: int | None) -> int:
    """`threads`, checked, or else one for each processor that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads: It should be from 1 to {MAX_THREADS}, not {threads}.")
    return threads


@contextlib.contextmanager
def serial_linear_algebra() -> Iterator[None]:
    """More threads would change last bits, and slow small matrices down.

    The setting is the whole process's, so it is restored when its last user leaves.
    """
    global _users
    with _lock:
        if not _users:
            _restore.enter_context(
                _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
            )
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _restore.close()


@cache
def _controller(has_scipy: bool) -> Any:
    """It knows only the libraries that are loaded by then, and scipy brings its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
