"""Whether this process is tracing or compiling, for whoever has to tell a user what they wait for."""

import gc
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_lock = threading.Lock()
_under_way = 0
_afterwards = ExitStack()


@contextmanager
def compiling() -> Iterator[None]:
    """Pauses Python's collector of cycles, which would take a quarter of the time and find none."""
    global _under_way
    with _lock:
        if not _under_way and gc.isenabled():
            gc.disable()
            _afterwards.callback(gc.enable)
        _under_way += 1
    try:
        yield
    finally:
        with _lock:
            _under_way -= 1
            if not _under_way:
                _afterwards.close()


def is_compiling() -> bool:
    return _under_way > 0
