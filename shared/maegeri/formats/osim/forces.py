"""Actuators, limit forces and contact."""

import itertools
import math

from maegeri.formats.osim.components import ZEROS, Components, Data, NotCovered
from maegeri.formats.osim.functions import PER_RADIAN
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import GROUND

MATERIAL = ("stiffness", "dissipation", "static_friction", "dynamic_friction", "viscous_friction")
_GEOMETRY = (
    "ContactSphere",
    "ContactHalfSpace",
    "ContactMesh",
    "ContactCylinder",
    "ContactEllipsoid",
    "ContactTorus",
)
SMOOTHING_TAGS = {
    "offset": "constant_contact_force",
    "depth": "hertz_smoothing",
    "speed": "hunt_crossley_smoothing",
}


class ForceReader:
    """Each method adds one force to `parts`, which are lists of a model."""

    def __init__(self, components: Components, skeleton: SkeletonReader) -> None:
        self._components, self._skeleton = components, skeleton
        self.parts: dict[str, list[Data]] = {"actuators": [], "limits": [], "contacts": []}
        self.readers = {
            "CoordinateActuator": self._actuator,
            "ActivationCoordinateActuator": self._lagging_actuator,
            "CoordinateLimitForce": self._limit,
            "HuntCrossleyForce": self._hunt_crossley,
            "SmoothSphereHalfSpaceForce": self._smooth_contact,
        }

    def _actuator(self, force: Element) -> None:
        self.parts["actuators"].append(self._motor_on_coordinate(force))

    def _lagging_actuator(self, force: Element) -> None:
        activation = {
            "activation_time": force.number("activation_time_constant", 0.01),
            "default_activation": force.number("default_activation", 0.5),
        }
        self.parts["actuators"].append(self._motor_on_coordinate(force) | activation)

    def _motor_on_coordinate(self, force: Element) -> Data:
        return {
            "name": self._components.name_of(force),
            "coordinate": self._components.coordinate_of(force),
            **motor(force),
        }

    def _limit(self, force: Element) -> None:
        """OpenSim's are in degrees too, except on a coordinate of its "coupled" type."""
        name = self._components.coordinate_of(force)
        unit = PER_RADIAN if self._skeleton.coordinates[name]["radians_in_mot"] else 1.0
        self.parts["limits"].append(
            {
                "name": force.name or f"limit_{len(self.parts['limits'])}",
                "coordinate": name,
                "range": [force.number(f"{end}_limit", 0) * unit for end in ("lower", "upper")],
                "stiffness": [force.number(f"{end}_stiffness", 1) / unit for end in ("lower", "upper")],
                "damping": force.number("damping", 0.001) / unit,
                "transition": max(force.number("transition", 0.1), 1e-9) * unit,
            }
        )

    def _hunt_crossley(self, force: Element) -> None:
        """Every sphere can touch each other shape that the force names, unless they share a body."""
        materials: dict[Element, Data] = {}
        for parameters in (e for e in force.descendants() if e.tag.endswith("ContactParameters")):
            for name in parameters.word("geometry").split():
                shape = self._components.find(force, name, *_GEOMETRY)
                materials[shape] = {key: parameters.number(key, 0) for key in MATERIAL}
        places = {shape: self._place(shape) for shape in materials}
        planes_last = sorted(materials, key=lambda s: (s.tag != "ContactSphere", places[s]["body"] == GROUND))
        for a, b in itertools.combinations(planes_last, 2):
            if a.tag == "ContactSphere" and places[a]["body"] != places[b]["body"]:
                self._add_contact(force, a, b, _combined(materials[a], materials[b]))

    def _smooth_contact(self, force: Element) -> None:
        sphere, plane = (
            self._components.find(force, self._components.path_in(force, socket), tag)
            for socket, tag in (("sphere", "ContactSphere"), ("half_space", "ContactHalfSpace"))
        )
        material: Data = {key: force.number(key, float(key == "stiffness")) for key in MATERIAL}
        self._add_contact(force, sphere, plane, material | {"smoothing": force.given(SMOOTHING_TAGS)})

    def _add_contact(self, force: Element, sphere: Element, obstacle: Element, material: Data) -> None:
        taken = {contact["name"] for contact in self.parts["contacts"]}
        choices = [
            sphere.name,
            f"{sphere.name}.{obstacle.name}",
            f"{sphere.name}.{obstacle.name}.{len(taken)}",
        ]
        name = next(choice for choice in choices[obstacle.tag == "ContactSphere" :] if choice not in taken)
        speed = force.number("transition_velocity", 0.01)
        self.parts["contacts"].append(
            {"name": name, **self._place(sphere), "against": self._place(obstacle), "transition_speed": speed}
            | material
        )

    def _place(self, shape: Element) -> Data:
        frame = self._components.frame_at(shape, "frame", "body_name")
        frame = frame.offset(shape.numbers("location", ZEROS), shape.numbers("orientation", ZEROS))
        place = {"body": frame.body, "location": frame.origin.tolist()}
        if shape.tag == "ContactSphere":
            return place | {"radius": shape.number("radius")}
        if shape.tag != "ContactHalfSpace":
            raise NotCovered(f"HuntCrossleyForce on a {shape.tag}")
        # The solid fills x > 0. A right angle written to a few digits is meant as one, and is cheaper so.
        return place | {"normal": [0.0 if abs(x) < 1e-7 else -x for x in frame.rotation[:, 0].tolist()]}


def motor(force: Element) -> Data:
    """The `gain` and `range` of an actuator."""
    return {"gain": force.number("optimal_force", 1), "range": control_range(force, (-1e9, 1e9))}


def control_range(force: Element, usual: tuple[float, float]) -> list[float]:
    tags = ("min_control", "max_control")
    ends = [force.number(tag, end, infinite=True) for tag, end in zip(tags, usual, strict=True)]
    return [min(max(end, -1e9), 1e9) for end in ends]


def _combined(a: Data, b: Data) -> Data:
    """The one material that acts as these two do against each other."""
    hard_a, hard_b = a["stiffness"] ** (2 / 3), b["stiffness"] ** (2 / 3)
    if not isinstance(hard_a * hard_b, float) or hard_a * hard_b == 0:
        return a | {"stiffness": min(a["stiffness"], b["stiffness"])}
    share = hard_b / (hard_a + hard_b)  # of the depth that a takes
    frictions = {key: 2 * a[key] * b[key] / (a[key] + b[key] or math.inf) for key in MATERIAL[2:]}
    dissipation = share * a["dissipation"] + (1 - share) * b["dissipation"]
    return {
        "stiffness": (2 * share * hard_a) ** 1.5,
        "depth_share": share,
        "dissipation": dissipation,
        **frictions,
    }
