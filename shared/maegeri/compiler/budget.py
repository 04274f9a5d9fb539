"""How large a graph may grow. A model within all its own limits can still be too costly to compile."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from maegeri.errors import Fault, TooCostlyError

MAX_OPERATIONS = 1_000_000
"""Up to two minutes of compiling, and 1.1 GB. A whole body with 80 wrapped muscles has 66,000."""


@dataclass(slots=True)
class _Budget:
    left: int


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def within_budget() -> Iterator[None]:
    """Counts what this thread traces in the block. A block within another goes on with the same count."""
    token = _current.set(_current.get() or _Budget(MAX_OPERATIONS))
    try:
        yield
    finally:
        _current.reset(token)


def count_operation() -> None:
    if budget := _current.get():
        budget.left -= 1
        if budget.left < 0:
            raise _refusal()


def expect(operations: int) -> None:
    """Refuses now, and not once they have been traced, if so many more would be too many."""
    if (budget := _current.get()) and operations > budget.left:
        raise _refusal()


def _refusal() -> TooCostlyError:
    message = (
        f"Its equations would pass the limit of {MAX_OPERATIONS:,} operations, and take too long to compile. "
        "Lock some coordinates, or use fewer muscles and contacts that span many joints."
    )
    return TooCostlyError([Fault("model", message)])
