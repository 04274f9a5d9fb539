"""When each foot strikes and leaves the ground, by the best evidence that a trial has of that step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from maegeri.formats.c3d.notes import Event
from maegeri.formats.motion import Motion
from maegeri.gait.footing import CONTACT, Step
from maegeri.model.sides import SIDE_WORDS, SIDES

_NEAR = 0.15  # s between a foot's own movement and a force or an event that belongs to it
# As in `Foot Strike`, `RHS` and `RIC`; and in `Foot Off`, `RTO` and `RFO`.
_STRIKE = re.compile(r".*(strike|contact)|[rl]?(hs|fs|ic|on)")
_OFF = re.compile(r".*off|[rl]?(to|fo)")


@dataclass(frozen=True)
class Timing:
    """When one stance begins and ends, by the best evidence that the trial has of it."""

    side: str
    """Which foot it is: `_r` for the right and `_l` for the left."""

    strike: float
    """When the foot strikes the ground, in seconds."""

    toe_off: float
    """When the foot leaves the ground, in seconds."""

    source: Literal["force", "events", "movement"]
    """What the strike is known from: the `force` passing 20 N, the file's `events`, or the foot's `movement`.
    """


def timings_of(steps: Sequence[Step], ground: Motion, events: Sequence[Event]) -> list[Timing]:
    if not steps:
        return []
    by_force = [_by_force(step, ground) for step in steps]
    first, last = ground["time"][[0, -1]]
    whole = [
        (step, timing)
        for step, timing in zip(steps, by_force, strict=True)
        if timing and first < min(step.start, timing.strike) and max(step.end, timing.toe_off) < last
    ]
    delays = {side: _delays(side, whole) for side in SIDES}

    def by_movement(step: Step) -> Timing:
        """An end that the recording cuts off is no event."""
        strike = step.start + delays[step.side].strike if step.start > first else first
        toe_off = step.end + delays[step.side].toe_off if step.end < last else last
        strike, toe_off = np.clip([strike, toe_off], first, last).tolist()
        return Timing(step.side, strike, toe_off, "movement")

    return [own or _by_events(by_movement(step), events) for step, own in zip(steps, by_force, strict=True)]


def timing_warnings(timings: Sequence[Timing]) -> list[str]:
    if not timings or any(timing.source != "movement" for timing in timings):
        return []
    return ["Its steps are timed by the feet's movement alone, which can shift the cycles by 5%."]


class _Delays(NamedTuple):
    """Seconds by which the force's events follow those of the foot's movement."""

    strike: float
    toe_off: float


def _delays(side: str, whole: Sequence[tuple[Step, Timing]]) -> _Delays:
    """In the steps of that foot that have both, or else in the other's."""
    steps = [(step, timing) for step, timing in whole if step.side == side] or whole
    delays = [(timing.strike - step.start, timing.toe_off - step.end) for step, timing in steps]
    return _Delays(*np.median(delays or [(0.0, 0.0)], axis=0).tolist())


def _by_force(step: Step, ground: Motion) -> Timing | None:
    times = ground["time"]
    is_near = (times > step.start - _NEAR) & (times < step.end + _NEAR)
    loaded = times[is_near & (np.nan_to_num(ground[f"ground{step.side}/force/y"]) > CONTACT)]
    if not step.is_known or not len(loaded):
        return None
    return Timing(step.side, float(loaded[0]), float(loaded[-1]), "force")


def _by_events(rough: Timing, events: Sequence[Event]) -> Timing:
    strike = _nearest(events, rough.side, _STRIKE, rough.strike)
    toe_off = _nearest(events, rough.side, _OFF, rough.toe_off)
    return Timing(
        side=rough.side,
        strike=rough.strike if strike is None else strike,
        toe_off=rough.toe_off if toe_off is None else toe_off,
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
