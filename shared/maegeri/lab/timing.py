"""When each foot strikes and leaves the ground, by the best evidence that a trial has of that step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from maegeri.formats.c3d.notes import Event
from maegeri.formats.motion import Motion
from maegeri.gait.footing import CONTACT, Step
from maegeri.model.sides import SIDE_WORDS

_NEAR = 0.15  # s between a foot's own movement and a force or an event that belongs to it
# As in `Foot Strike`, `RHS` and `RIC`; and in `Foot Off`, `RTO` and `RFO`.
_STRIKE = re.compile(r".*(strike|contact)|[rl]?(hs|fs|ic|on)")
_OFF = re.compile(r".*off|[rl]?(to|fo)")


@dataclass(frozen=True)
class Timing:
    """One stance in seconds.

    Its strike is known from the `force`, the file's `events` or the foot's `movement`.
    """

    side: str
    strike: float
    toe_off: float
    source: Literal["force", "events", "movement"]


def timings_of(steps: Sequence[Step], ground: Motion, events: Sequence[Event]) -> list[Timing]:
    return [_by_force(step, ground) or _by_events(step, events) for step in steps]


def _by_force(step: Step, ground: Motion) -> Timing | None:
    times = ground["time"]
    is_near = (times > step.start - _NEAR) & (times < step.end + _NEAR)
    loaded = times[is_near & (np.nan_to_num(ground[f"ground{step.side}/force/y"]) > CONTACT)]
    if not step.is_known or not len(loaded):
        return None
    return Timing(step.side, float(loaded[0]), float(loaded[-1]), "force")


def _by_events(step: Step, events: Sequence[Event]) -> Timing:
    strike = _nearest(events, step.side, _STRIKE, step.start)
    toe_off = _nearest(events, step.side, _OFF, step.end)
    return Timing(
        side=step.side,
        strike=step.start if strike is None else strike,
        toe_off=step.end if toe_off is None else toe_off,
        source="movement" if strike is None else "events",
    )


def _nearest(events: Sequence[Event], side: str, kind: re.Pattern[str], time: float) -> float | None:
    letter = SIDE_WORDS[side][0]
    meant = [
        event.time
        for event in events
        if kind.fullmatch(event.label.lower()) and (event.context or event.label).lower().startswith(letter)
    ]
    return min(
        (own for own in meant if abs(own - time) < _NEAR), key=lambda own: abs(own - time), default=None
    )
