"""A posed body among its obstacles, supports and loads, as a picture shows it."""

import math

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.posture.anatomy import SUFFIXES
from maegeri.posture.answer import Posture
from maegeri.posture.canvas import Canvas, Drawing
from maegeri.posture.contacts import FORWARD, RIGHT, UP
from maegeri.posture.findings import troubles
from maegeri.posture.obstacles import LOAD_RADIUS, ends_of, loaded_grips
from maegeri.posture.poser import Poser
from maegeri.posture.request import Goals, HandSupport, Plane, Seat
from maegeri.posture.supports import backrest_normal

GOOD, SEVERE, NOTABLE = "#16a34a", "#dc2626", "#d97706"
_OBSTACLE = "#f59e0b"
_FLOOR = "#cbd5e1"
_FURNITURE = "#78716c"
_LOAD = "#c8a26b"
_GAZE = "#2563eb"
_FORCE = "#7c3aed"

# Sizes in metres. The request gives only heights, so furniture is drawn at a usual size.
_NOSE_LENGTH, _NOSE_RADIUS = 0.012, 0.014
_HALF_FLOOR, _HALF_PLANE, _HALF_TABLE, _HALF_SEAT = 0.42, 0.5, 0.14, 0.21
_BACKREST_HEIGHT = 0.55
_HELD_RADIUS = 0.05
_WIDEST_BOX = 0.9  # hands further apart hold two things
_ARROW_LENGTH = 0.25


class Scene:
    """The `posture` that a `poser` has just found for the `goals`."""

    def __init__(self, goals: Goals, posture: Posture, poser: Poser) -> None:
        self.posture = posture
        self._goals = goals
        self._flesh = poser.flesh()
        self._eye = poser.eye()
        self._joints = poser.joints()
        self._middle = np.mean(list(self._joints.values()), axis=0)
        self._floor = poser.floor()
        self._markers = poser.markers()
        self._solids = [obstacle for obstacle in goals.obstacles if not isinstance(obstacle, Plane)]

    def extremes(self) -> Array:
        """Points (n, 3) that a picture has to take in."""
        round_things = [(np.array(capsule.ends), capsule.radius) for capsule in self._flesh]
        round_things += [(np.array(ends_of(solid)), solid.radius) for solid in self._solids]
        corners = [ends + sign * radius for ends, radius in round_things for sign in (-1, 1)]
        targets = [effector.target for effector in self._goals.effectors]
        points = np.vstack([*corners, *targets, *self._joints.values()])
        if self._floor is None:
            return points
        return np.vstack([points, self._on_the_floor(points[0])])

    def draw_on(self, canvas: Canvas) -> None:
        if self._floor is not None:
            middle = self._on_the_floor(self._middle)
            canvas.surface(
                _rectangle(middle, _HALF_FLOOR * FORWARD, _HALF_FLOOR * RIGHT), _FLOOR, opacity=0.3
            )
        for capsule in self._flesh:
            canvas.capsule(capsule.ends, capsule.radius)
        self.draw_props_on(canvas)
        for asked, effector in zip(self._goals.effectors, self.posture.effectors, strict=True):
            canvas.dot(asked.target, GOOD if effector.reached else SEVERE, effector.name)

    def draw_props_on(self, canvas: Drawing) -> None:
        """All but the floor, the body and the targets, which a viewer draws in a way of its own."""
        self._draw_surroundings(canvas)
        if self._eye is not None:
            eye, gaze = np.array(self._eye)
            canvas.capsule([eye, eye + _NOSE_LENGTH * gaze], _NOSE_RADIUS)  # to show which way the head faces
            if self._goals.look_at is not None:
                canvas.line([eye, self._goals.look_at], _GAZE, width=1.5, is_dashed=True)
        for trouble in reversed(troubles(self.posture)):
            canvas.ring(
                self._joints[trouble.coordinate], SEVERE if trouble.is_severe else NOTABLE, trouble.words
            )
        for asked, effector in zip(self._goals.effectors, self.posture.effectors, strict=True):
            colour = GOOD if effector.reached else SEVERE
            canvas.line([effector.position, asked.target], colour, width=1.5, is_dashed=True)
        self._draw_loads(canvas)

    def _draw_surroundings(self, canvas: Drawing) -> None:
        middle = self._middle
        for obstacle in self._goals.obstacles:
            if isinstance(obstacle, Plane):
                normal, *sides = np.linalg.svd([obstacle.normal])[2]
                nearest = middle - normal * (normal @ (middle - obstacle.point))
                canvas.surface(_rectangle(nearest, *(_HALF_PLANE * side for side in sides)), _OBSTACLE, 0.2)
            else:
                canvas.capsule(ends_of(obstacle), obstacle.radius, _OBSTACLE)
        for support in self._goals.supports:
            if isinstance(support, Seat):
                self._draw_seat(canvas, support)
            elif isinstance(support, HandSupport):
                middle_of_top = _where_it_stands(support, self._markers["palm" + SUFFIXES[support.side]])
                self._draw_table(
                    canvas, _rectangle(middle_of_top, _HALF_TABLE * FORWARD, _HALF_TABLE * RIGHT)
                )

    def _draw_seat(self, canvas: Drawing, seat: Seat) -> None:
        pelvis = next(capsule for capsule in self._flesh if capsule.body == "pelvis")
        centre = np.mean(pelvis.ends, axis=0)
        rear = _where_it_stands(seat, centre) - pelvis.radius * FORWARD
        half_depth = 1.5 * pelvis.radius
        self._draw_table(
            canvas, _rectangle(rear + half_depth * FORWARD, half_depth * FORWARD, _HALF_SEAT * RIGHT)
        )
        if seat.recline is not None:
            normal = backrest_normal(seat.recline)
            half_height = np.cross(RIGHT, normal) * _BACKREST_HEIGHT / 2
            foot = centre - pelvis.radius * normal
            canvas.surface(_rectangle(foot + half_height, half_height, _HALF_SEAT * RIGHT), _FURNITURE, 0.5)

    def _draw_table(self, canvas: Drawing, top: list[Array]) -> None:
        for corner in top:
            canvas.surface([corner, self._on_the_floor(corner)], _FURNITURE, 1)
        canvas.surface(top, _FURNITURE, 0.5)

    def _draw_loads(self, canvas: Drawing) -> None:
        asked = self._goals.effectors
        positions = np.array([effector.position for effector in self.posture.effectors])
        grips = self._grips_of_a_box(positions)
        if grips:
            _draw_box(canvas, positions[grips], sum(asked[number].load for number in grips))
        for number, (effector, position) in enumerate(zip(asked, positions, strict=True)):
            if effector.load and number not in grips:
                centre = position - _HELD_RADIUS * UP
                canvas.capsule([centre, centre], _HELD_RADIUS, _LOAD)
                canvas.label(centre - 2 * _HELD_RADIUS * UP, f"{effector.load:g} kg")
            if size := np.linalg.norm(effector.force):
                tip = position + _ARROW_LENGTH * np.array(effector.force) / size
                canvas.arrow(position, tip, _FORCE)
                canvas.label(tip + _HELD_RADIUS * UP, f"{size:.0f} N")

    def _grips_of_a_box(self, positions: Array) -> list[int]:
        """The numbers of the two effectors that hold one load between them, or none."""
        grips = list(loaded_grips(self._goals.effectors, [e.body for e in self.posture.effectors]) or ())
        if grips and 2 * LOAD_RADIUS < math.dist(*positions[grips]) < _WIDEST_BOX:
            return grips
        return []

    def _on_the_floor(self, point: Array) -> Array:
        return np.array([point[0], self._floor or 0.0, point[2]])


def _draw_box(canvas: Drawing, hands: Array, mass: float) -> None:
    """As a capsule whose round ends touch the `hands` (2, 3)."""
    middle = hands.mean(axis=0)
    straight_share = 1 - 2 * LOAD_RADIUS / math.dist(*hands)
    canvas.capsule(middle + straight_share * (hands - middle), LOAD_RADIUS, _LOAD)
    canvas.label(middle - _HELD_RADIUS * UP, f"{mass:g} kg")


def _where_it_stands(support: Seat | HandSupport, part: Array | list[float]) -> Array:
    """The point of its surface that was asked for, or else that below the `part` which it bears."""
    x = part[0] if support.x is None else support.x
    z = part[2] if support.z is None else support.z
    return np.array([x, support.height, z])


def _rectangle(middle: Array, half_length: Array, half_width: Array) -> list[Array]:
    return [middle + a * half_length + b * half_width for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
