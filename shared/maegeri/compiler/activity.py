"""Whether this process is tracing or compiling, for whoever has to tell a user what they wait for."""

from collections.abc import Iterator
from contextlib import contextmanager

_under_way: list[None] = []  # threads can share a list's length without a lock


@contextmanager
def compiling() -> Iterator[None]:
    _under_way.append(None)
    try:
        yield
    finally:
        _under_way.pop()


def is_compiling() -> bool:
    return bool(_under_way)
