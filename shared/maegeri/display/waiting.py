"""One line on standard error that follows a long call, and is wiped when the call ends."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

from maegeri.compiler.activity import is_compiling

_PATIENCE_SECONDS = 1.5  # a call that ends sooner shows nothing
_REFRESH_SECONDS = 0.5
_silenced = threading.Event()


def silence() -> None:
    """For a program that tells of its progress by itself."""
    _silenced.set()


@contextlib.contextmanager
def telling(doing: str) -> Iterator[Callable[[str], None]]:
    """Shows `doing` and the time so far, if anyone is watching. What it yields takes further news."""
    news = [""]
    ended = threading.Event()
    started = time.monotonic()

    def follow() -> None:
        width = 0
        while not ended.wait(_REFRESH_SECONDS if width else _PATIENCE_SECONDS):
            latest = "compiling" if is_compiling() else news[0]
            line = f"{doing}, {time.monotonic() - started:.0f} s" + (f": {latest}" if latest else "")
            width = max(width, len(line))
            _write(line.ljust(width))
        if width:
            _write(" " * width + "\r")

    follower = threading.Thread(target=follow, name="maegeri-progress", daemon=True)
    if _is_watched():
        follower.start()
    try:
        yield lambda text: news.__setitem__(0, text)
    finally:
        ended.set()
        if follower.is_alive():
            follower.join()


def _is_watched() -> bool:
    in_a_notebook = "ipykernel" in sys.modules
    return not _silenced.is_set() and sys.stderr is not None and (in_a_notebook or sys.stderr.isatty())


def _write(line: str) -> None:
    print(f"\r{line}", end="", file=sys.stderr, flush=True)
