"""Bodies, joints, coordinates, their couplings, and markers."""

import math
from typing import NamedTuple

from maegeri.formats.osim.components import ZEROS, Components, Data, Frame, NotCovered
from maegeri.formats.osim.functions import PER_RADIAN, curve, function_in, is_zero
from maegeri.formats.osim.masses import mass_of
from maegeri.formats.osim.properties import is_retired
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import GROUND

# What each coordinate of a joint does, in order: a rotation about an axis or a translation along it.
_MOTIONS = {
    "WeldJoint": "",
    "PinJoint": "rz",
    "SliderJoint": "tx",
    "UniversalJoint": "rx ry",
    "GimbalJoint": "rx ry rz",
    "BallJoint": "rx ry rz",
    "PlanarJoint": "rz tx ty",
    "FreeJoint": "rx ry rz tx ty tz",
}
_BALLS = ("BallJoint", "FreeJoint")
_AXES = [f"{motion}{number}" for motion in ("rotation", "translation") for number in (1, 2, 3)]


class _Axis(NamedTuple):
    turns: bool
    direction: list[float] | str
    coordinate: str | None
    function: Element | None = None  # None is the coordinate itself

    @property
    def is_plain(self) -> bool:
        """OpenSim gives a coordinate a unit only if it is the very displacement about or along an axis."""
        if self.function is None:
            return True
        return (
            self.function.tag == "LinearFunction"
            and abs(self.function.numbers("coefficients", (1, 0))[0]) == 1
        )


class SkeletonReader:
    """`units` has, for each coordinate, how many of our units make one of OpenSim's."""

    def __init__(self, components: Components) -> None:
        self._components = components
        self._joints = {joint: self._axes(joint) for joint in components.all if joint.tag.endswith("Joint")}
        self.units: dict[str, float] = {}
        self.coordinates = {c.name: self._coordinate(c) for c in components.of_type("Coordinate")}
        if len(self.coordinates) < len(components.of_type("Coordinate")):
            components.model.refuse("Two of its coordinates have the same name.")

    def curve(self, function: Element, coordinate: str | None, output_unit: float = 1.0) -> Data:
        return curve(function, coordinate, self.units[coordinate] if coordinate else 1.0, output_unit)

    def bodies(self) -> list[Data]:
        """Joints are followed outwards from the ground, against their own direction where need be."""
        ends = {joint: self._ends(joint) for joint in self._joints}
        reached: dict[str, Data] = {GROUND: {}}
        while joint := next(
            (j for j, frames in ends.items() if any(f.body in reached for f in frames)), None
        ):
            parent, child = ends.pop(joint)
            if parent.body in reached and child.body in reached:
                joint.refuse("It closes a loop of joints, and Maegeri's models are trees.")
            inner, outer = (parent, child) if parent.body in reached else (child, parent)
            reached[outer.body] = {
                "parent": inner.body,
                "joint": self._joint(joint, inner, outer, inner is child),
            }
        bodies = [body for body in self._components.of_type("Body") if not self._components.is_ground(body)]
        return [
            mass_of(body) | (reached.get(body.name) or body.refuse("No joint leads to it."))
            for body in bodies
        ]

    def couple(self, constraint: Element) -> None:
        leaders = constraint.word("independent_coordinate_names").split()
        if len(leaders) != 1:
            raise NotCovered("CoordinateCouplerConstraint of several coordinates")
        follower, leader = (
            self._components.coordinate(constraint, name)
            for name in (constraint.word("dependent_coordinate_name"), *leaders)
        )
        if "follows" in self.coordinates[follower] or self.coordinates[follower]["locked"]:
            raise NotCovered("CoordinateCouplerConstraint on a locked or already coupled coordinate")
        function = function_in(constraint, "coupled_coordinates_function") or constraint.refuse(
            "It has no function."
        )
        scale = self.units[follower] * constraint.number("scale_factor", 1)
        self.coordinates[follower]["follows"] = self.curve(function, leader, scale)

    def ball_angles(self) -> set[str | None]:
        return {a.coordinate for joint, axes in self._joints.items() if joint.tag in _BALLS for a in axes[:3]}

    def convert_ball_speeds(self) -> None:
        """OpenSim's default speeds of a ball joint are an angular velocity, and ours its angles' rates."""
        for joint in (joint for joint in self._joints if joint.tag in _BALLS):
            angles = [self.coordinates[str(axis.coordinate)] for axis in self._joints[joint][:3]]
            x, y, z = (angle["default_speed"] for angle in angles)
            a, b, _ = (math.radians(angle["default"]) for angle in angles)
            third = (z * math.cos(a) - y * math.sin(a)) / math.cos(b)
            rates = x - third * math.sin(b), y * math.cos(a) + z * math.sin(a), third
            for angle, rate in zip(angles, rates, strict=True):
                angle["default_speed"] = rate

    def markers(self) -> list[Data]:
        markers: dict[str, Data] = {}
        for marker in self._components.of_type("Marker"):
            frame, name = self._components.frame_at(marker, "parent_frame", "body"), marker.name
            for repeat in range(len(markers)):  # OpenSim numbers a repeated name
                if name not in markers:
                    break
                name = f"{marker.name}_{repeat}"
            location = frame.locate(marker.numbers("location", ZEROS))
            markers[name] = {
                "name": name,
                "body": frame.body,
                "location": location,
                "fixed": marker.switch("fixed"),
            }
        return list(markers.values())

    def _axes(self, joint: Element) -> list[_Axis]:
        if joint.tag == "CustomJoint":
            return self._custom_axes(joint)
        if joint.tag not in _MOTIONS:
            joint.refuse(f"Maegeri has no such joint. It has CustomJoint, {', '.join(_MOTIONS)}.")
        names, motions = (
            [c.name for c in joint.members("coordinates", "CoordinateSet")],
            _MOTIONS[joint.tag].split(),
        )
        if len(names) != len(motions):
            joint.refuse(f"It should have {len(motions)} coordinates, not {len(names)}.")
        return [_Axis(motion[0] == "r", motion[1], name) for motion, name in zip(motions, names, strict=True)]

    def _custom_axes(self, joint: Element) -> list[_Axis]:
        transform = joint.child("SpatialTransform") or joint.refuse("It has no SpatialTransform.")
        given, axes = [e for e in transform.descendants() if e.tag == "TransformAxis"], []
        by_name = all(axis.name in _AXES for axis in given)
        if not by_name and len(given) != len(_AXES):
            joint.refuse(f"Its transform's axes should be named {', '.join(_AXES)}.")
        for place, axis in sorted((_AXES.index(a.name) if by_name else k, k) for k, a in enumerate(given)):
            element = given[axis]
            names, function = element.word("coordinates").split(), function_in(element, "function")
            if len(names) > 1:
                element.refuse("Maegeri's axes depend on one coordinate each.")
            if function is not None or (names and element.child("function")):  # an empty one is linear
                name = self._components.coordinate(joint, names[0]) if names else None
                axes.append(_Axis(place < 3, element.numbers("axis", (1, 0, 0)), name, function))
        return axes

    def _coordinate(self, coordinate: Element) -> Data:
        driven = [
            axis for axes in self._joints.values() for axis in axes if axis.coordinate == coordinate.name
        ]
        plain = [axis for axis in driven if axis.is_plain]
        is_angle = any(axis.turns for axis in plain or driven)
        unit = self.units[coordinate.name] = PER_RADIAN if is_angle else 1.0
        low, high = (
            min(max(end * unit, -1e9), 1e9) for end in coordinate.numbers("range", (-10, 10), infinite=True)
        )
        default, clamped = coordinate.number("default_value", 0) * unit, coordinate.switch("clamped")
        return {
            "name": coordinate.name,
            "default": min(max(default, low), high) if clamped else default,
            "default_speed": coordinate.number("default_speed_value", 0) * unit,
            "range": sorted((low, high)),
            "clamped": clamped,
            "locked": coordinate.switch("locked"),
            "unit": "degree" if is_angle else "metre",
            "radians_in_mot": is_angle and not (plain and plain[-1].turns),  # of a screw, the slide counts
        }

    def _ends(self, joint: Element) -> tuple[Frame, Frame]:
        components = self._components
        if components.path_in(joint, "child_frame"):
            parent, child = (components.frame_at(joint, socket) for socket in ("parent_frame", "child_frame"))
        else:  # before version 4, a joint stood in its child and held its own offsets
            parent = components.frame_at(joint, "parent_body", "parent_body")
            parent = parent.offset(
                joint.numbers("location_in_parent", ZEROS), joint.numbers("orientation_in_parent", ZEROS)
            )
            child = components.frame(components.owner(joint))
            child = child.offset(joint.numbers("location", ZEROS), joint.numbers("orientation", ZEROS))
        return (
            (child, parent)
            if not is_retired("reverse", joint) and joint.switch("reverse")
            else (parent, child)
        )

    def _joint(self, joint: Element, inner: Frame, outer: Frame, reverse: bool) -> Data:
        moves: dict[bool, list[Data]] = {True: [], False: []}
        for turns, direction, coordinate, function in self._joints[joint]:
            try:
                unit = PER_RADIAN if turns else 1.0
                amount = (
                    {"coordinate": coordinate} if function is None else self.curve(function, coordinate, unit)
                )
            except NotCovered as what:
                joint.refuse(f"Maegeri cannot compute its {what}.")
            if not is_zero(amount):
                moves[turns].append({"axis": direction, **amount})
        return {
            "location": inner.origin.tolist(),
            "orientation": inner.degrees,
            "translations": moves[False],
            "rotations": moves[True],
            "location_in_child": outer.origin.tolist(),
            "orientation_in_child": outer.degrees,
            "reverse": reverse,
            "ball": joint.tag in _BALLS,
        }
