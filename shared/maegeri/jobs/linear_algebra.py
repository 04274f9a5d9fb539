"""One thread for linear algebra while a strategy uses it, since last bits depend on their number."""

import contextlib
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from maegeri.search.plan import Plan

_lock = threading.Lock()
_users = 0
_restore = contextlib.ExitStack()


@contextlib.contextmanager
def reproducible_linear_algebra(plan: Plan) -> Iterator[None]:
    """The setting is the whole process's, so it is restored when its last user leaves."""
    global _users
    if not any(region.strategy == "cma" for region in plan.regions):
        yield
        return
    with _lock:
        if not _users:
            _restore.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _restore.close()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
