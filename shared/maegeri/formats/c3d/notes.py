"""What a lab has noted in a C3D file: its events, and the subject's mass."""

import math
from typing import NamedTuple

from maegeri.formats.c3d.file import C3dFile

# The header has room for 18 events, with a time and a label of four letters for each.
_HEADER_COUNT, _HEADER_TIMES, _HEADER_LABELS, _MOST_IN_HEADER = 300, 304, 396, 18
_MASS_KEYS = ("PROCESSING:BODYMASS", "PROCESSING:MASS", "SUBJECT:MASS", "SUBJECT:WEIGHT")
_LIGHTEST, _HEAVIEST = 2, 300  # kg; beyond these it is a placeholder, or in newtons


class Event(NamedTuple):
    """Such as (2.02, "Foot Strike", "Left"). Its `time` is in seconds, on the clock of the markers."""

    time: float
    label: str
    context: str = ""


def events_of(file: C3dFile) -> list[Event]:
    """In order of time."""
    events = _in_parameters(file) or _in_header(file)
    return sorted(event for event in events if math.isfinite(event.time))


def mass_of(file: C3dFile) -> float | None:
    """In kilograms."""
    stated = (mass for key in _MASS_KEYS for mass in file.numbers(key)[:1].tolist())
    return next((round(mass, 4) for mass in stated if _LIGHTEST < mass < _HEAVIEST), None)


def _in_parameters(file: C3dFile) -> list[Event]:
    """A time is held as minutes and seconds."""
    clock = file.numbers("EVENT:TIMES").tolist()
    times = [60 * minutes + seconds for minutes, seconds in zip(clock[::2], clock[1::2], strict=False)]
    labels = file.names("EVENT:LABELS")
    contexts = file.names("EVENT:CONTEXTS") + [""] * len(labels)
    return [Event(round(time, 6), *words) for time, *words in zip(times, labels, contexts, strict=False)]


def _in_header(file: C3dFile) -> list[Event]:
    events = []
    for place in range(min(file.bytes.word(_HEADER_COUNT), _MOST_IN_HEADER)):
        label = file.bytes.content[_HEADER_LABELS + 4 * place :][:4].decode("latin-1").strip(" \0")
        events.append(Event(round(file.bytes.float_at(_HEADER_TIMES + 4 * place), 6), label))
    return events
