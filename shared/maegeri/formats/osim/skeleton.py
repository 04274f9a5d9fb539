"""Bodies, joints, coordinates, their couplings, and markers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from maegeri.formats.osim.components import ZEROS, Components, Data, Frame, NotCovered
from maegeri.formats.osim.functions import PER_RADIAN, curve, curve_of, function_in, inputs_of, is_zero
from maegeri.formats.osim.masses import mass_of
from maegeri.formats.osim.properties import is_retired
from maegeri.formats.osim.xml import Element
from maegeri.model.curves import TimeCurve
from maegeri.model.skeleton import GROUND

# What each coordinate of a joint does, in order: a rotation about an axis or a translation along it.
MOTIONS = {
    "WeldJoint": "",
    "PinJoint": "rz",
    "SliderJoint": "tx",
    "UniversalJoint": "rx ry",
    "GimbalJoint": "rx ry rz",
    "BallJoint": "rx ry rz",
    "PlanarJoint": "rz tx ty",
    "FreeJoint": "rx ry rz tx ty tz",
    "EllipsoidJoint": "rx ry rz",
    "ScapulothoracicJoint": "ry r-x rz ry",  # the last is its winging, whose axis the joint states
    "ConstantCurvatureJoint": "rx rz ry",
}
BALLS = ("BallJoint", "FreeJoint", "EllipsoidJoint", "ScapulothoracicJoint")
TRANSFORM_AXES = [f"{motion}{number}" for motion in ("rotation", "translation") for number in (1, 2, 3)]


class _Axis(NamedTuple):
    turns: bool
    direction: list[float] | str
    coordinates: list[str]
    function: Element | None = None  # None is the coordinate itself

    @property
    def is_plain(self) -> bool:
        """OpenSim gives a coordinate a unit only if it is the very displacement about or along an axis."""
        if self.function is None:
            return True
        terms = (
            (self.function.numbers("coefficients") or [1, 0]) if self.function.tag == "LinearFunction" else []
        )
        return len(terms) == 2 and abs(terms[0]) == 1


class SkeletonReader:
    """`units` has, for each coordinate, how many of our units make one of OpenSim's."""

    def __init__(self, components: Components) -> None:
        self._components = components
        self._joints = {joint: self._axes(joint) for joint in components.all if joint.tag.endswith("Joint")}
        self.units: dict[str, float] = {}
        self.couplers: dict[str, str] = {}  # as in `Origin`
        self.coordinates = {
            components.name_of(c): self._coordinate(c) for c in components.of_type("Coordinate")
        }
        if len(self.coordinates) < len(components.of_type("Coordinate")):
            components.model.refuse("Two of its coordinates have the same name.")

    def curve(self, function: Element, coordinates: Sequence[str], output_unit: float = 1.0) -> Data:
        return curve(function, coordinates, self.units, output_unit)

    def bodies(self) -> list[Data]:
        """Joints are followed outwards from the ground, against their own direction where need be."""
        ends = {joint: joint_ends(self._components, joint) for joint in self._joints}
        reached: dict[str, Data] = {GROUND: {}}
        while joint := next(
            (j for j, frames in ends.items() if any(f.body in reached for f in frames)), None
        ):
            parent, child = ends.pop(joint)
            if parent.body in reached and child.body in reached:
                joint.refuse("It closes a loop of joints. Maegeri closes loops only by constraints.")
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
        follower = self._components.coordinate(constraint, constraint.word("dependent_coordinate_name"))
        names = constraint.word("independent_coordinate_names").split()
        leaders = [self._components.coordinate(constraint, name) for name in names]
        if "follows" in self.coordinates[follower] or self.coordinates[follower]["locked"]:
            raise NotCovered("CoordinateCouplerConstraint on a locked or already coupled coordinate")
        function = function_in(constraint, "coupled_coordinates_function") or constraint.refuse(
            "It has no function."
        )
        scale = constraint.number("scale_factor", 1)
        self.coordinates[follower]["follows"] = curve(
            function, leaders, self.units, self.units[follower], scale
        )
        if len(leaders) != 1:
            self.couplers[self._components.name_of(constraint)] = follower

    def lock_unused(self, bodies: list[Data]) -> list[str]:
        """Locks the coordinates that move nothing, and returns their names."""
        joints = [body["joint"] for body in bodies]
        curves = [axis for joint in joints for axis in [*joint["translations"], *joint["rotations"]]]
        curves += [joint["winging"] for joint in joints if "winging" in joint]
        curves += [c["follows"] for c in self.coordinates.values() if "follows" in c]
        used = {name for data in curves for name in inputs_of(data)}
        unused = [n for n, c in self.coordinates.items() if not (n in used or c["locked"] or "follows" in c)]
        for name in unused:
            self.coordinates[name]["locked"] = True
        return unused

    def prescribe(self, element: Element) -> None:
        """Once the locks and couplers are known. As in OpenSim, a lock comes first."""
        coordinate = self.coordinates[name := self._components.name_of(element)]
        function = function_in(element, "prescribed_function")
        if function is None or coordinate["locked"] or not element.switch("prescribed"):
            return
        if "follows" in coordinate:
            raise NotCovered("it also follows a coupler")
        course = curve_of("time", function, self.units[name])
        if TimeCurve.parse(course).jumps:
            raise NotCovered("it jumps")
        coordinate["prescribed"] = course

    def ball_angles(self) -> set[str]:
        return {
            a.coordinates[0] for joint, axes in self._joints.items() if joint.tag in BALLS for a in axes[:3]
        }

    def convert_ball_speeds(self) -> None:
        """OpenSim's default speeds of a ball joint are an angular velocity, and ours its angles' rates."""
        for joint in (joint for joint in self._joints if joint.tag in BALLS):
            angles = [self.coordinates[axis.coordinates[0]] for axis in self._joints[joint][:3]]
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
        if joint.tag not in MOTIONS:
            joint.refuse(f"Maegeri has no such joint. It has CustomJoint, {', '.join(MOTIONS)}.")
        names, motions = (
            [self._components.name_of(c) for c in joint.members("coordinates", "CoordinateSet")],
            MOTIONS[joint.tag].split(),
        )
        if len(names) != len(motions):
            joint.refuse(f"It should have {len(motions)} coordinates, not {len(names)}.")
        return [
            _Axis(motion[0] == "r", motion[1:], [name]) for motion, name in zip(motions, names, strict=True)
        ]

    def _custom_axes(self, joint: Element) -> list[_Axis]:
        transform = joint.child("SpatialTransform") or joint.refuse("It has no SpatialTransform.")
        given, axes = [e for e in transform.descendants() if e.tag == "TransformAxis"], []
        by_name = all(axis.name in TRANSFORM_AXES for axis in given)
        if not by_name and len(given) != len(TRANSFORM_AXES):
            joint.refuse(f"Its transform's axes should be named {', '.join(TRANSFORM_AXES)}.")
        for place, axis in sorted(
            (TRANSFORM_AXES.index(a.name) if by_name else k, k) for k, a in enumerate(given)
        ):
            element = given[axis]
            names, function = element.word("coordinates").split(), function_in(element, "function")
            if function is not None or (names and element.child("function")):  # an empty one is linear
                names = [self._components.coordinate(joint, name) for name in names]
                axes.append(_Axis(place < 3, element.numbers("axis", (1, 0, 0)), names, function))
        return axes

    def _coordinate(self, coordinate: Element) -> Data:
        name = self._components.name_of(coordinate)
        driven = [axis for axes in self._joints.values() for axis in axes if name in axis.coordinates]
        plain = [axis for axis in driven if axis.is_plain]
        is_angle = any(axis.turns for axis in plain or driven)
        unit = self.units[name] = PER_RADIAN if is_angle else 1.0
        low, high = (
            min(max(end * unit, -1e9), 1e9) for end in coordinate.numbers("range", (-10, 10), infinite=True)
        )
        default, clamped = coordinate.number("default_value", 0) * unit, coordinate.switch("clamped")
        return {
            "name": name,
            "default": min(max(default, low), high) if clamped else default,
            "default_speed": coordinate.number("default_speed_value", 0) * unit,
            "range": sorted((low, high)),
            "clamped": clamped,
            "locked": coordinate.switch("locked"),
            "yields": coordinate.switch("is_free_to_satisfy_constraints"),
            "unit": "degree" if is_angle else "metre",
            "radians_in_mot": is_angle and not (plain and plain[-1].turns),  # of a screw, the slide counts
        }

    def _joint(self, joint: Element, inner: Frame, outer: Frame, reverse: bool) -> Data:
        moves: dict[bool, list[Data]] = {True: [], False: []}
        for turns, direction, names, function in self._joints[joint]:
            try:
                unit = PER_RADIAN if turns else 1.0
                amount = {"coordinate": names[0]} if function is None else self.curve(function, names, unit)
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
            "ball": joint.tag in BALLS,
        } | _shape_of(joint, moves[True])


def joint_ends(components: Components, joint: Element) -> tuple[Frame, Frame]:
    """Its frames in the parent and in the child."""
    if components.path_in(joint, "child_frame"):
        parent, child = (components.frame_at(joint, socket) for socket in ("parent_frame", "child_frame"))
    else:  # before version 4, a joint stood in its child and held its own offsets
        parent = components.frame_at(joint, "parent_body", "parent_body")
        parent = parent.offset(
            joint.upgraded("location_in_parent", ZEROS), joint.upgraded("orientation_in_parent", ZEROS)
        )
        child = components.frame(components.owner(joint))
        child = child.offset(joint.upgraded("location", ZEROS), joint.upgraded("orientation", ZEROS))
    return (
        (child, parent) if not is_retired("reverse", joint) and joint.switch("reverse") else (parent, child)
    )


def _shape_of(joint: Element, rotations: list[Data]) -> Data:
    """The keys that only some types of joint have."""
    unset = (math.nan,) * 3
    match joint.tag:
        case "EllipsoidJoint":
            return {"ellipsoid": joint.numbers("radii_x_y_z", unset)}
        case "ScapulothoracicJoint":
            slant = joint.number("scapula_winging_axis_direction", 0)
            winging = {
                "coordinate": rotations[3]["coordinate"],
                "axis": [-math.sin(slant), math.cos(slant), 0],
                "location": [*joint.numbers("scapula_winging_axis_origin", (0, 0)), 0],
            }
            radii = joint.numbers("thoracic_ellipsoid_radii_x_y_z", unset)
            return {"ellipsoid": radii, "rotations": rotations[:3], "winging": winging}
        case "ConstantCurvatureJoint":
            neutral = joint.numbers("neutral_angle_x_z_y", ZEROS)
            bent = [
                rotation | ({"polynomial": [angle * PER_RADIAN, 1]} if angle else {})
                for rotation, angle in zip(rotations, neutral, strict=True)
            ]
            return {"arc": joint.number("length", 1), "rotations": bent}
    return {}
