"""Where the feet go, and when they stand, from their movement alone. y is up."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.markers.labels import bare_label
from maegeri.formats.markers.trial import Trial
from maegeri.gait.anatomy import foot_of
from maegeri.gait.curves import in_rows
from maegeri.gait.events import Stance, stances
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.model import Model
from maegeri.model.sides import SIDES, side_of
from maegeri.model.skeleton import Place

_SPEED_WINDOW = 0.02  # s to either side, over which a marker's noise does not pass for speed
# A foot stands while its heel or its toe is slower than this share of a swinging foot's greatest speed. That
# is about two thirds of the walking speed.
_STANDING_SHARE = 0.2
_LEAST_STANDING_SPEED = 0.25  # m/s
_NEAR_THE_FLOOR = 0.05  # m above where a foot mostly stands
_ON_THE_FLOOR = 0.015  # m above the lowest that a point gets
_SLOWEST_BELT = 0.15  # m/s; less is a foot's own rolling
_RESTING_SHARE = 0.3  # of the time that a heel or toe is near the floor, it rests for at least so much
_ROUNDS = 8  # in which the belt's velocity settles
SHORTEST_STANCE = 0.04  # s
_HIGHEST_FOOT_MARKER = 0.12  # m above the floor
_OF_HEEL_OR_TOE = re.compile("hee|cal|toe|mt")
_LONGEST_FOOT = 0.35  # m


class Foot(NamedTuple):
    """Each is (rows, 3), in metres."""

    heel: Array
    toe: Array


@dataclass(frozen=True, eq=False)
class Feet:
    times: Array  # (rows,)
    tracks: Mapping[str, Foot]  # by side

    @cached_property
    def belt(self) -> Array:
        """(3,): the velocity of a treadmill's belt, which is that of whatever rests on it. Else zero."""
        points = [point for foot in self.tracks.values() for point in foot]
        velocities = np.concatenate([self._velocity(point) for point in points])
        heights = np.concatenate([point[:, 1] - np.quantile(point[:, 1], 0.05) for point in points])
        # A heel is lowest while it lands and a toe while it pushes off, so this first guess is too slow.
        guess = np.median(velocities[heights < _ON_THE_FLOOR], axis=0)
        velocity = _commonest(velocities[heights < _NEAR_THE_FLOOR], guess) * [1, 0, 1]
        return np.asarray(velocity if np.linalg.norm(velocity) > _SLOWEST_BELT else np.zeros(3))

    @cached_property
    def stances(self) -> dict[str, list[Stance]]:
        swinging = np.quantile(np.concatenate([speeds.max(axis=0) for speeds in self._speeds.values()]), 0.95)
        limit = max(_STANDING_SHARE * swinging, _LEAST_STANDING_SPEED)
        heights = {side: np.minimum(foot.heel[:, 1], foot.toe[:, 1]) for side, foot in self.tracks.items()}
        floor = np.median(np.min(list(heights.values()), axis=0))
        return {
            side: self._lasting((speeds.min(axis=0) < limit) & (heights[side] < floor + _NEAR_THE_FLOOR))
            for side, speeds in self._speeds.items()
        }

    def _lasting(self, is_still: NDArray[np.bool_]) -> list[Stance]:
        """A stance that the recording cuts off may be of any length."""
        ends = {0, len(self.times) - 1}
        return [
            Stance(first, last)
            for first, last in stances(self.times, is_still, shortest=-math.inf)
            if self.times[last] - self.times[first] > SHORTEST_STANCE or ends & {first, last}
        ]

    def is_standing(self, side: str, times: Array, margin: float = 0.0) -> NDArray[np.bool_]:
        """At each of the `times`, with every stance longer by `margin` seconds at either end."""
        return is_within(times, self.times[np.array(self.stances[side], int)].reshape(-1, 2), margin)

    def flattest_row(self, side: str, stance: Stance) -> int:
        """That in which the whole foot moves least."""
        speeds = self._speeds[side][:, stance.strike : stance.toe_off + 1]
        return stance.strike + int(speeds.max(axis=0).argmin())

    def at(self, side: str, times: Array) -> Foot:
        return Foot(*(resampled(self.times, point, times) for point in self.tracks[side]))

    @cached_property
    def _speeds(self) -> dict[str, Array]:
        """(2, rows): of the heel and the toe, over the floor or the belt."""
        return {
            side: np.array([np.linalg.norm(self._velocity(point) - self.belt, axis=1) for point in foot])
            for side, foot in self.tracks.items()
        }

    def _velocity(self, point: Array) -> Array:
        before = np.maximum(self.times - _SPEED_WINDOW, self.times[0])
        after = np.minimum(self.times + _SPEED_WINDOW, self.times[-1])
        moved = resampled(self.times, point, after) - resampled(self.times, point, before)
        return np.asarray(moved / np.maximum(after - before, 1e-9)[:, None])


def _commonest(velocities: Array, guess: Array) -> Array:
    """(3,): the middle of the densest cluster of `velocities` (n, 3) near a `guess`."""
    count = math.ceil(_RESTING_SHARE * len(velocities))
    for _ in range(_ROUNDS):
        nearest = np.linalg.norm(velocities - guess, axis=1).argsort()[:count]
        guess = np.median(velocities[nearest], axis=0)
    return guess


def resampled(times: Array, values: Array, at: Array) -> Array:
    """(rows, columns) by straight lines, and level beyond the ends."""
    return np.column_stack([np.interp(at, times, column) for column in values.T])


def is_within(times: Array, spans: Array, margin: float = 0.0) -> NDArray[np.bool_]:
    """For each time, whether one of the `spans` (n, 2) holds it, give or take the `margin`."""
    begun = np.searchsorted(np.sort(spans[:, 0] - margin), times, side="right")
    ended = np.searchsorted(np.sort(spans[:, 1] + margin), times, side="left")
    return np.asarray(begun > ended)


class FootShape(NamedTuple):
    """`bodies` are the foot itself, and then all that hang from it."""

    bodies: list[str]
    heel: Place
    toe: Place


def foot_shapes(tree: Tree) -> dict[str, FootShape]:
    """By side. A model that is fixed in space, or lacks a foot, has none."""
    model = tree.model
    try:
        feet = {side: foot_of(model, side) for side in SIDES}
    except InputError:
        return {}
    if not model.floating_coordinates():
        return {}
    upright = Pose(tree, [0.0] * len(tree.free))
    shapes = {}
    for side, foot in feet.items():
        bodies = model.with_all_beyond([foot])
        heel, *_, toe = sorted(
            _landmarks(model, bodies),
            key=lambda place: cast(float, upright.point(place.body, place.location).x),
        )
        shapes[side] = FootShape(bodies, heel, toe)
    return shapes


def _landmarks(model: Model, bodies: list[str]) -> list[Place]:
    """All that the model says of where these bodies reach."""
    points = [(b.name, p) for b in model.bodies for p in (b.joint.location_in_child, b.center_of_mass)]
    points += [(part.body, part.location) for part in model.markers]
    points += [(part.body, part.location) for part in model.contacts]
    return [Place(body=body, location=location) for body, location in points if body in bodies]


def feet_of_poses(times: Array, pose: Pose, shapes: Mapping[str, FootShape]) -> Feet:
    """`pose` has a value for each of the `times`."""

    def track(place: Place) -> Array:
        return in_rows(pose.point(place.body, place.location), len(times))

    return Feet(times, {side: Foot(track(shape.heel), track(shape.toe)) for side, shape in shapes.items()})


def feet_of_markers(trial: Trial, floor: float) -> Feet | None:
    """From an upright trial: of each side's markers near the `floor`, the two furthest apart, if any."""
    seen = ~np.isnan(trial.positions[..., 0])
    tracks = {
        place: resampled(trial.times[seen[:, place]], trial.positions[seen[:, place], place], trial.times)
        for place in np.flatnonzero(seen.any(axis=0) & (seen.sum(axis=0) >= 0.5 * seen.sum(axis=0).max()))
    }
    lowest = {place: np.quantile(trial.positions[seen[:, place], place, 1], 0.05) for place in tracks}
    feet = {}
    for side in SIDES:
        own = [place for place in tracks if _side_of_label(trial.labels[place]) == side]
        # Gait programs add points of their own, which lie anywhere.
        named = [place for place in own if _OF_HEEL_OR_TOE.search(bare_label(trial.labels[place]))]
        low = [tracks[place] for place in named or own if lowest[place] < floor + _HIGHEST_FOOT_MARKER]
        pairs = [
            Foot(first, second) for first in low for second in low if _length(first, second) < _LONGEST_FOOT
        ]
        if not pairs:
            return None
        feet[side] = max(pairs, key=lambda foot: _length(*foot))
    return Feet(trial.times, feet)


def _length(heel: Array, toe: Array) -> float:
    return float(np.median(np.linalg.norm(toe - heel, axis=1)))


def _side_of_label(label: str) -> str:
    """As in `heel_r`, and in `RHEE`."""
    bare = bare_label(label)
    return side_of(bare) or (f"_{bare[0]}" if re.match("[rl]", bare) else "")
