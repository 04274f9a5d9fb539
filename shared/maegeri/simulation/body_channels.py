"""The channels of the body as a whole: how its segments lean, where it is going, and what its feet bear."""

import math
from collections.abc import Iterator
from functools import partial

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.heading import Turning
from maegeri.mechanics.vectors import Vector
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.model import Model
from maegeri.model.sides import SIDES
from maegeri.simulation.sample import Channel, Sample, vector_channels

_DEGREES = 180 / math.pi
_LEVEL_AXES = {"forward": "x", "sideways": "z"}  # of the heading's frame


def body_channels(model: Model) -> Iterator[Channel]:
    """Files have those of a model that can stand, and of its bodies only the first."""
    can_stand = bool(floor_contacts(model))
    for place, body in enumerate(model.bodies_from_root()):
        yield from _turning_channels(body.name, in_files=can_stand and place == 0)
    for word, axis in _LEVEL_AXES.items():
        yield Channel(f"com/{word}_speed", "metres per second", partial(_centre_speed, axis), can_stand)
    for side in SIDES:
        if floor_contacts(model, side):
            yield from _foot_channels(side)


def _turning_channels(body: str, in_files: bool) -> Iterator[Channel]:
    for about in Turning._fields:
        yield Channel(f"body/{body}/{about}", "degrees", partial(_angle, body, about), in_files)
    for about in Turning._fields:
        name = f"body/{body}/{about}_rate"
        yield Channel(name, "degrees per second", partial(_turning_rate, body, about), in_files)


def _foot_channels(side: str) -> Iterator[Channel]:
    for word, axis in _LEVEL_AXES.items():
        yield Channel(f"com{side}/{word}", "metres", partial(_centre_from_foot, side, axis))
    yield from vector_channels(f"ground{side}/force", "newtons", partial(_ground_force, side))
    yield from vector_channels(f"ground{side}/center_of_pressure", "metres", partial(_pressure_centre, side))


def _angle(body: str, about: str, sample: Sample) -> Scalar:
    radians: Scalar = getattr(sample.travel.orientation(body), about)
    return _DEGREES * radians


def _turning_rate(body: str, about: str, sample: Sample) -> Scalar:
    radians_per_second: Scalar = getattr(sample.travel.turning_rate(body), about)
    return _DEGREES * radians_per_second


def _centre_speed(axis: str, sample: Sample) -> Scalar:
    return _along(axis, sample.travel.centre_velocity, sample)


def _centre_from_foot(side: str, axis: str, sample: Sample) -> Scalar:
    return _along(axis, sample.body.centre - sample.body.foot(side), sample)


def _along(axis: str, vector: Vector, sample: Sample) -> Scalar:
    direction: Vector = getattr(sample.travel.heading, axis)
    return direction.dot(vector)


def _ground_force(side: str, sample: Sample) -> Vector:
    return sample.body.ground_force(side)


def _pressure_centre(side: str, sample: Sample) -> Vector:
    return sample.body.centre_of_pressure(side)
