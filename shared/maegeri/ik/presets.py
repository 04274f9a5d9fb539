"""The markers of Plug-in-Gait, placed on a model by its joints."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.documents import Document, read_document
from maegeri.errors import InputError, listed
from maegeri.gait.anatomy import anatomy_of, standing_pose
from maegeri.mechanics.vectors import Vector
from maegeri.model.model import Model
from maegeri.model.sides import SIDES, side_of, without_side
from maegeri.model.skeleton import Marker
from maegeri.model.values import Point

PRESETS = {"plug-in-gait": ("lower", "upper"), "plug-in-gait-lower": ("lower",)}
_LEG = 0.83  # m from hip to ankle, for which the offsets are written
_SHOULDER_FROM_HIPS = (-0.04, 0.53, 0.17)  # m, on a model without arms
# The segments whose joints lie at each place. The first that a model has counts.
_JOINTS = {
    "hip": ("femur", "thigh"),
    "knee": ("tibia", "shank"),
    "ankle": ("talus", "foot", "calcn"),
    "shoulder": ("humerus", "upper_arm"),
    "elbow": ("ulna", "forearm", "radius"),
    "wrist": ("hand",),
    "head": ("head",),
}


class _Entry(Document):
    """plug_in_gait.yaml says what these mean."""

    name: str
    segments: list[str]
    at: str
    towards: str | None = None
    offset: Point
    spread: Point = (1, 1, 1)
    paired: bool = False
    needed: bool = False
    alternative: bool = False


class PresetMarker(NamedTuple):
    marker: Marker
    spread: Point  # along the axes of its body
    is_needed: bool
    is_alternative: bool


def preset_markers(model: Model, preset: str) -> list[PresetMarker]:
    """Those for which the model has segments.

    It stands upright and faces along x when its angles are zero.
    """
    body = _Body(model)
    found: dict[str, PresetMarker] = {}
    for entry in (entry for part in PRESETS[preset] for entry in _entries()[part]):
        for placed in body.markers(entry):
            found.setdefault(placed.marker.name, placed)
    return list(found.values())


def with_rigid_feet(model: Model) -> Model:
    """With each foot locked but for the ankle's flexion.

    A heel and a toe marker cannot show it roll or bend.
    """
    anatomy = anatomy_of(model)
    ankles = {anatomy.coordinates["ankle_angle" + side].name for side in SIDES}
    joints = {body.name: set(body.joint.coordinates) for body in model.bodies}
    in_feet = model.with_all_beyond(body for body, own in joints.items() if own & ankles)
    others = {name for body in in_feet for name in joints[body] - ankles}
    coordinates = [
        c.model_copy(update={"locked": True}) if c.name in others and c.free and not c.prescribed else c
        for c in model.coordinates
    ]
    return model.model_copy(update={"coordinates": coordinates})


@cache
def _entries() -> dict[str, list[_Entry]]:
    parts = read_document(Path(__file__).with_name("plug_in_gait.yaml"))
    return {part: list(map(_Entry.parse, entries)) for part, entries in parts.items()}


class _Body:
    def __init__(self, model: Model) -> None:
        self._pose = standing_pose(model)
        self._bodies = {(without_side(body.name).lower(), side_of(body.name)): body for body in model.bodies}
        self._places = {side: dict(self._joint_centres(side)) for side in SIDES}
        legs = {"hip", "knee", "ankle"}
        if not self._segment(["pelvis"], "") or not all(legs <= own.keys() for own in self._places.values()):
            raise InputError(
                "The preset needs segments named like pelvis, femur_r or thigh_r, tibia_r or shank_r, and "
                "calcn_r or foot_r, on both sides. The model has "
                f"{listed([body.name for body in model.bodies])}."
            )
        right, left = self._places.values()
        self._size = float(np.linalg.norm(right["hip"] - right["ankle"])) / _LEG
        hips = (right["hip"] + left["hip"]) / 2
        for side, places in self._places.items():
            places.setdefault("shoulder", hips + self._size * _mirrored(_SHOULDER_FROM_HIPS, side))
        for places in self._places.values():
            places |= {"hips": hips, "shoulders": (right["shoulder"] + left["shoulder"]) / 2}

    def markers(self, entry: _Entry) -> Iterator[PresetMarker]:
        for side in SIDES if entry.paired else SIDES[:1]:
            places = self._places[side]
            segment = self._segment(entry.segments, side)
            ends = [entry.at, entry.towards or entry.at]
            if segment and places.keys() >= set(ends):
                offset = self._size * _mirrored(entry.offset, side)
                point = np.mean([places[end] for end in ends], axis=0) + offset
                to_body = self._pose.body(segment).inverse()
                location = np.round([*to_body.locate(Vector(*point.tolist()))], 6)
                spread = np.abs(np.array([list(row) for row in to_body.rotation], float)) @ entry.spread
                name = side[-1].upper() + entry.name if entry.paired else entry.name
                marker = Marker(name=name, body=segment, location=location.tolist())
                yield PresetMarker(marker, tuple(spread.tolist()), entry.needed, entry.alternative)

    def _segment(self, names: list[str] | tuple[str, ...], side: str) -> str | None:
        found = (self._bodies.get((name, own_side)) for name in names for own_side in (side, ""))
        return next((body.name for body in found if body), None)

    def _joint_centres(self, side: str) -> Iterator[tuple[str, Array]]:
        joints = {body.name: body.joint for body in self._bodies.values()}
        for place, segments in _JOINTS.items():
            if segment := self._segment(segments, side):
                yield place, np.array([*self._pose.point(segment, joints[segment].location_in_child)], float)


def _mirrored(offset: Point, side: str) -> Array:
    return np.multiply(offset, (1.0, 1.0, 1.0 if side == SIDES[0] else -1.0))
