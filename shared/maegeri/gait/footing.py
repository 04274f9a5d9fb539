"""Gives each measured force to the foot that stands on it, and judges whether each step was measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.errors import listed
from maegeri.formats.c3d.plates import plate_axes
from maegeri.formats.loads import ExternalLoad, at_centre_of_pressure
from maegeri.gait.events import Stance, stances
from maegeri.gait.feet import SHORTEST_STANCE, Feet, Foot, is_within, resampled
from maegeri.model.sides import SIDE_WORDS, SIDES
from maegeri.model.skeleton import GROUND

Verdict = Literal["measured", "straddling", "at the edge", "missed", "overhanging", "shared"]
Flags = NDArray[np.bool_]
CONTACT = 20.0  # N, the usual threshold of a foot's strike
_FIRM = 50.0  # N, under which a centre of pressure says where the foot is
_SHORTEST_CONTACT = 0.04  # s
_MARGIN = 0.03  # s, by which a stance or a contact may truly be longer at either end
_LONGEST_UNLOADED = 0.12  # s of a stance, which its timing from the foot's movement alone can explain
_REACH = 0.25  # m from the line of heel and toe, beyond which a force is not under that foot
_MOSTLY = 0.8  # of a contact, it must lie under a foot that stands
_SHORTEST_SWING = 0.2  # s, of a foot that was really lifted
_HALF_WIDTH = 0.03  # m, of the part of a foot that bears load
_EDGE = 0.015  # m by which a foot may pass a plate's edge, since markers lie outside the sole
_HEEL_PAD, _BALL = 0.2, 0.85  # of the way from heel to toe, where a foot bears its load
_ADVICE = "Check that the forces have the same axes, origin and clock as the motion, and are in metres."
_KNOWN: dict[Verdict, str] = {
    "straddling": "straddles two plates at {} s. Their forces are added.",
    "at the edge": "reaches past the plate's edge at {} s. Check that it bore no load beside the plate.",
}
_UNKNOWN: dict[Verdict, str] = {
    "missed": "has no measured force in part or all of its stance",
    "overhanging": "stands partly beside the plate",
    "shared": "shares a plate with the other foot",
}


@dataclass(frozen=True)
class Step:
    """One stance of a foot as its movement shows it, and how well its force was measured."""

    side: str
    """Which foot it is: `_r` for the right and `_l` for the left."""

    start: float
    """When the stance begins, in seconds."""

    end: float
    """When the stance ends, in seconds."""

    plates: list[str]
    """The names of the force plates or other loads that bear the foot in this stance."""

    verdict: Verdict
    """The force is known if the foot is `measured` on one plate, `straddling` two whose forces are added, or
    `at the edge` of one. The leg's moments are blank if it is `overhanging` a plate, has `missed` the plates,
    or has `shared` one with the other foot.
    """

    @property
    def is_known(self) -> bool:
        return self.verdict not in _UNKNOWN


class Footing(NamedTuple):
    """Every one of the `loads` names its body. In the spans (n, 2) of seconds, a side's load is unknown."""

    loads: list[ExternalLoad]
    steps: list[Step]
    unmeasured: dict[str, Array]
    shared: Array
    warnings: list[str]

    def is_unknown(self, side: str, times: Array, smear: float = 0.0) -> Flags:
        """A filter spreads what is missing or wrong over `smear` seconds."""
        return is_within(times, np.vstack([self.unmeasured[side], self.shared]), _MARGIN + smear)

    def on_foot(self, side: str, bodies: Sequence[str], times: Array) -> ExternalLoad:
        """The sum of the loads in the ground's frame on a foot's `bodies`, at its centre of pressure."""
        force, moment, height = np.zeros((len(times), 3)), np.zeros((len(times), 3)), np.zeros(len(times))
        for load in self.loads:
            if load.body in bodies and load.force_in == load.point_in == GROUND:
                own = resampled(load.times, load.force, times)
                is_greater = np.abs(own[:, 1]) > np.abs(force[:, 1])
                height = np.where(is_greater, np.interp(times, load.times, load.point[:, 1]), height)
                force = force + own
                moment = moment + resampled(load.times, load.about_origin().torque, times)
        whole = ExternalLoad(side.strip("_"), times, force, np.zeros_like(force), moment, bodies[0])
        return at_centre_of_pressure(whole, height)


def footing_of(feet: Feet, loads: Sequence[ExternalLoad], bodies: Mapping[str, Sequence[str]]) -> Footing:
    """`bodies` are those of each side's foot. The first of them takes the forces that name no body."""
    placed = [load for load in loads if load.body]
    shared: list[Array] = []
    warnings = []
    for load in (load for load in loads if not load.body):
        sharing = _shares(feet, load)
        placed += [
            replace(load.times_by(share), body=bodies[side][0])
            for side, share in sharing.by_side.items()
            if share.any()
        ]
        shared += sharing.shared
        if sharing.strays:
            times = listed([f"{time:.2f}" for time in sharing.strays])
            warnings.append(
                f"The force of {load.name} at {times} s is under neither foot, and is left out. {_ADVICE}"
            )
    shared_spans = np.reshape(shared, (-1, 2))

    plates = [load.corners for load in loads if load.corners is not None]
    steps = []
    unmeasured = {}
    for side in SIDES:
        own = [load for load in placed if load.body in bodies[side]]
        warnings += [warning for load in own for warning in _distance_warnings(feet, side, load)]
        judge = _Judge(feet, side, own, plates, shared_spans)
        own_steps = _without_glimpses([judge.step(stance) for stance in judge.stances()])
        lost = [(step.start, step.end) for step in own_steps if step.verdict in ("missed", "overhanging")]
        unmeasured[side] = np.reshape(lost, (-1, 2))
        steps += own_steps
    steps.sort(key=lambda step: step.start)
    return Footing(placed, steps, unmeasured, shared_spans, warnings)


def step_warnings(steps: Sequence[Step], consequence: str) -> list[str]:
    """A sentence for each foot and fault. `consequence` says what follows where its force is unknown."""
    warnings = []
    for side, word in SIDE_WORDS.items():
        for verdict, fault in _UNKNOWN.items():
            if spans := _spans_in_words(steps, side, verdict):
                warnings.append(f"The {word} foot {fault} at {spans} s. {consequence}")
        for verdict, remark in _KNOWN.items():
            if spans := _spans_in_words(steps, side, verdict):
                warnings.append(f"The {word} foot {remark.format(spans)}")
    return warnings


def _without_glimpses(steps: list[Step]) -> list[Step]:
    """Of one foot. A stance that the recording cuts off at once need have no force, if its neighbour has."""

    def is_a_glimpse(step: Step, neighbours: list[Step]) -> bool:
        return step.end - step.start <= SHORTEST_STANCE and any(other.is_known for other in neighbours)

    return [step for k, step in enumerate(steps) if not is_a_glimpse(step, steps[max(k - 1, 0) : k + 2])]


def _spans_in_words(steps: Sequence[Step], side: str, verdict: Verdict) -> str:
    return listed([f"{s.start:.2f}–{s.end:.2f}" for s in steps if (s.side, s.verdict) == (side, verdict)])


def _contacts(load: ExternalLoad) -> list[Stance]:
    return stances(load.times, np.linalg.norm(load.force, axis=1) > CONTACT, _SHORTEST_CONTACT)


def _is_firm(feet: Feet, times: Array, force: Array) -> Flags:
    """(samples,): where a centre of pressure can be set against the feet."""
    is_recorded = (times >= feet.times[0]) & (times <= feet.times[-1])
    return np.asarray(is_recorded & (np.linalg.norm(force, axis=1) > _FIRM))


class _Sharing(NamedTuple):
    by_side: dict[str, Array]  # (samples,): 1 where the force is that foot's, and else 0
    shared: list[Array]  # spans of seconds in which both feet bear it
    strays: list[float]  # when each contact begins that is no foot's


def _shares(feet: Feet, load: ExternalLoad) -> _Sharing:
    """A contact may last for many steps, as on a treadmill with one belt."""
    sharing = _Sharing({side: np.zeros(len(load.times)) for side in SIDES}, [], [])
    for contact in _contacts(load):
        start, end = load.times[list(contact)]
        if end < feet.times[0] or start > feet.times[-1]:
            continue
        samples = np.arange(*np.searchsorted(load.times, [start - _MARGIN, end + _MARGIN]))
        times = load.times[samples]
        is_firm = _is_firm(feet, times, load.force[samples])
        if not is_firm.any():
            continue
        distances = np.array([_distance(feet.at(side, times), load.point[samples]) for side in SIDES])
        is_down = np.array([feet.is_standing(side, times, _LONGEST_UNLOADED) for side in SIDES])
        is_under = is_down & (distances < _REACH)
        if is_under[:, is_firm].any(axis=0).mean() < _MOSTLY:
            sharing.strays.append(start)
            continue

        bearing = _bearing(feet, load, times, distances) & is_firm
        seconds = bearing.mean(axis=1) * (times[-1] - times[0])
        nearest = distances.argmin(axis=0)
        if seconds.min() < _SHORTEST_CONTACT:
            nearest[:] = np.median(distances[:, is_firm], axis=1).argmin()
        else:
            on_both = stances(times, bearing[0] & bearing[1], shortest=0)
            sharing.shared.extend(times[list(span)] for span in on_both)
        for place, side in enumerate(SIDES):
            sharing.by_side[side][samples[nearest == place]] = 1
    return sharing


def _bearing(feet: Feet, load: ExternalLoad, times: Array, distances: Array) -> Flags:
    """(2, samples): whether each foot stands on a plate, or else is about as near its force as the other."""
    if load.corners is None:
        is_there = distances < 2 * distances[::-1]
    else:
        soles = [_sole(feet.at(side, times)) for side in SIDES]
        is_there = np.array([_depth(sole, load.corners).max(axis=0) > _EDGE for sole in soles])
    return np.asarray(is_there & [feet.is_standing(side, times) for side in SIDES])


def _distance(foot: Foot, points: Array) -> Array:
    """(samples,): from the line between heel and toe."""
    along = foot.toe - foot.heel
    share = ((points - foot.heel) * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-12)
    nearest = foot.heel + share.clip(0, 1)[:, None] * along
    return np.asarray(np.linalg.norm(points - nearest, axis=1))


def _sole(foot: Foot) -> Array:
    """(3, samples, 3): the heel's pad, and both sides of the ball."""
    along = foot.toe - foot.heel
    across = np.cross(along, [0, 1, 0])
    across *= _HALF_WIDTH / np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-9)
    ball = foot.heel + _BALL * along
    return np.array([foot.heel + _HEEL_PAD * along, ball + across, ball - across])


def _depth(points: Array, corners: Array) -> Array:
    """How far inside a plate's nearest edge each of the `points` (..., 3) lies. Outside it is negative."""
    in_plane = plate_axes(corners)[:2].T
    middle = corners.mean(axis=0)
    half_widths = np.abs((corners - middle) @ in_plane).mean(axis=0)
    return np.asarray((half_widths - np.abs((points - middle) @ in_plane)).min(axis=-1))


def _distance_warnings(feet: Feet, side: str, load: ExternalLoad) -> list[str]:
    """Of a force that is said to act on a foot, and lies far from it."""
    is_firm = _is_firm(feet, load.times, load.force)
    if load.point_in != GROUND or not load.point[is_firm].any():
        return []
    distance = np.median(_distance(feet.at(side, load.times[is_firm]), load.point[is_firm]))
    if distance < _REACH:
        return []
    return [
        f"The moments cannot be trusted: the force {load.name} lies {distance:.2f} m from the "
        f"{SIDE_WORDS[side]} foot that it is said to act on. Are the feet swapped? {_ADVICE}"
    ]


class _Judge:
    """Of one foot's stances. `loads` are those on it, and `plates` the corners of all that are known."""

    def __init__(
        self, feet: Feet, side: str, loads: list[ExternalLoad], plates: list[Array], shared: Array
    ) -> None:
        self._feet = feet
        self._side = side
        self._plates = plates
        self._is_shared = is_within(feet.times, shared)
        self._is_loaded_by = {
            load.name: is_within(feet.times, load.times[np.array(_contacts(load), int)].reshape(-1, 2))
            for load in loads
        }
        self._names_a_plate = {load.name: load.corners is not None for load in loads}

    def stances(self) -> list[Stance]:
        """A foot that seems to move in the middle of a stance has not been lifted if it stays loaded."""
        joined: list[Stance] = []
        for stance in self._feet.stances[self._side]:
            if joined and self._stays_down(slice(joined[-1].toe_off, stance.strike + 1)):
                joined[-1] = joined[-1]._replace(toe_off=stance.toe_off)
            else:
                joined.append(stance)
        return joined

    def _stays_down(self, rows: slice) -> bool:
        return bool(np.ptp(self._feet.times[rows]) < _SHORTEST_SWING and self._is_loaded(rows).all())

    def _is_loaded(self, rows: slice) -> Flags:
        unloaded = np.zeros(len(self._feet.times[rows]), bool)
        return np.asarray(np.any([unloaded, *(own[rows] for own in self._is_loaded_by.values())], axis=0))

    def step(self, stance: Stance) -> Step:
        rows = slice(stance.strike, stance.toe_off + 1)
        names = [name for name, is_loaded in self._is_loaded_by.items() if is_loaded[rows].any()]
        start, end = self._feet.times[list(stance)].tolist()
        return Step(self._side, start, end, names, self._verdict(stance, names))

    def _verdict(self, stance: Stance, names: list[str]) -> Verdict:
        rows = slice(stance.strike, stance.toe_off + 1)
        times = self._feet.times[rows]
        if self._is_shared[rows].any():
            return "shared"
        if not names:
            return "missed"
        flat = self._feet.at(self._side, self._feet.times[[self._feet.flattest_row(self._side, stance)]])
        if not self._are_on_plates(_sole(flat)):
            return "overhanging"
        if stances(times, ~self._is_loaded(rows), shortest=_LONGEST_UNLOADED):
            return "missed"
        if not self._are_on_plates(np.array(flat)):
            return "at the edge"
        return "straddling" if sum(self._names_a_plate[name] for name in names) > 1 else "measured"

    def _are_on_plates(self, points: Array) -> bool:
        """They are taken to be, if no plate's corners are known."""
        depths = [_depth(points, corners) for corners in self._plates]
        return not depths or bool((np.max(depths, axis=0) > -_EDGE).all())
