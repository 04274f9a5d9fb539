"""What Maegeri raises and warns of."""

import difflib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_MOST_CHOICES_SHOWN = 40
_MOST_LISTED = 12


class MaegeriError(Exception):
    """Something that the user can mend; the message says what."""


class MaegeriWarning(UserWarning):
    """An answer was given, but it may not be to the question that the user had in mind."""


class Fault(NamedTuple):
    """One thing wrong with an input: the field, such as `objective[0].window`, and the cause."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class InputError(MaegeriError, ValueError):
    """A document, table or argument is not valid."""

    def __init__(self, faults: str | Sequence[Fault]) -> None:
        self.faults = [Fault("", faults)] if isinstance(faults, str) else list(faults)
        super().__init__("\n".join(map(str, self.faults)))


class TooCostlyError(InputError):
    """The work would take more time or memory than is allowed."""


class NotFoundError(MaegeriError, LookupError):
    """Nothing is stored under the given id."""


class JobError(MaegeriError):
    """A job failed, or has nothing yet of what was asked for."""


class ConflictError(MaegeriError):
    """The request contradicts an earlier one."""


class BusyError(MaegeriError):
    """Too much work is waiting. The same request may succeed later."""


class QuotaError(MaegeriError):
    """The person has stored as much as they may."""


class ServerError(MaegeriError):
    """A server cannot be reached, or refuses this client."""


class ForbiddenError(ServerError):
    """The job or file is someone else's."""


class DatabaseError(MaegeriError):
    """The database cannot be reached or used."""


class UnwritableError(DatabaseError):
    """The database answers, but stores nothing. The message holds nothing that a stranger may not read."""


class DiskFullError(UnwritableError):
    def __init__(self, message: str = "The database's disk is full. Delete some jobs or uploads.") -> None:
        super().__init__(message)


class ReadOnlyError(UnwritableError):
    def __init__(self, message: str = "The database is read-only.") -> None:
        super().__init__(message)


class StoredDataError(MaegeriError):
    """What is stored of a job is damaged, or is from a newer Maegeri."""


def quoted(value: object) -> str:
    """A user's value for a message: escaped, and short however long it was."""
    text = repr(value)
    return text if len(text) <= 70 else text[:67] + "..."


def listed(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """A message that names the bad value, the nearest valid one and all the others."""
    choices = list(choices)
    if not choices:
        return f"Unknown {what} {quoted(name)}; there are none."
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name)[:100].lower(), by_lower_case, n=1, cutoff=0.5)
    hint = f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
    more = ", ..." if len(choices) > _MOST_CHOICES_SHOWN else ""
    return f"Unknown {what} {quoted(name)}.{hint} Valid: {', '.join(choices[:_MOST_CHOICES_SHOWN])}{more}."
