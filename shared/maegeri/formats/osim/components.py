"""A model's components: where to find them, what their sockets connect to, and where their frames lie."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import quoted, unknown
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import GROUND

Data = dict[str, Any]
ZEROS = (0.0, 0.0, 0.0)
FRAMES = ("Ground", "Body", "PhysicalOffsetFrame", "StationDefinedFrame")
_MOST_NESTED_FRAMES = 50
_AXES = "xyz"
# The properties whose children are components in their own right.
_HOLDERS = {"objects", "components", "frames", "coordinates", "Joint"}
_SETS = {
    "BodySet",
    "JointSet",
    "ForceSet",
    "MarkerSet",
    "ConstraintSet",
    "ContactGeometrySet",
    "ComponentSet",
}
_SETS |= {"ControllerSet", "CoordinateSet", "WrapObjectSet"}


class NotCovered(Exception):
    """A valid component that Maegeri cannot compute; the argument says what it is."""


def kept_elsewhere(file: str) -> str:
    return f"It is kept in another file, {quoted(file)}. Save the model from OpenSim as one file."


class Frame(NamedTuple):
    """A frame that is fixed in a body. Its products avoid BLAS, whose last bits depend on the processor."""

    body: str
    rotation: NDArray[np.float64]
    origin: NDArray[np.float64]

    @staticmethod
    def of(body: str) -> "Frame":
        """The body's own."""
        return Frame(body, np.eye(3), np.zeros(3))

    def offset(self, location: list[float], angles: list[float]) -> "Frame":
        """The frame at `location` in this one, turned about x, the new y and the new z by radians."""
        rotation = self.rotation
        for axis, angle in enumerate(angles):
            j, k, turn = (axis + 1) % 3, (axis + 2) % 3, np.eye(3)
            turn[j, j] = turn[k, k] = math.cos(angle)
            turn[k, j], turn[j, k] = math.sin(angle), -math.sin(angle)
            rotation = np.einsum("ij,jk->ik", rotation, turn)
        return Frame(self.body, rotation, np.array(self.locate(location)))

    def locate(self, point: list[float]) -> list[float]:
        located: list[float] = (self.origin + np.einsum("ij,j->i", self.rotation, point)).tolist()
        return located

    def turn(self, direction: list[float]) -> list[float]:
        """A direction of this frame, in its body's."""
        turned: list[float] = np.einsum("ij,j->i", self.rotation, direction).tolist()
        return turned

    @property
    def data(self) -> Data:
        """As a model's `Frame`."""
        return {"body": self.body, "location": self.origin.tolist(), "orientation": self.degrees}

    @property
    def degrees(self) -> list[float]:
        """The same three angles. The last is found from the first, which is right in gimbal lock too."""
        r = self.rotation
        x, y = math.atan2(-r[1, 2], r[2, 2]), math.atan2(r[0, 2], math.hypot(r[0, 0], r[0, 1]))
        sine, cosine = math.cos(x) * r[1, :2] + math.sin(x) * r[2, :2]
        return [math.degrees(angle) + 0.0 for angle in (x, y, math.atan2(sine, cosine))]


class Components:
    """All components of a model, in the order of the file."""

    def __init__(self, model: Element) -> None:
        self.model = model
        self.all: list[Element] = []
        self._owners: dict[Element, Element] = {}
        self._by_name: dict[str, list[Element]] = defaultdict(list)
        self._frames: dict[Element, Frame] = {}
        self._new_names: dict[Element, str] = {}
        self._collect(model)
        self._name_coordinates_by_their_joints()
        if not any(self.is_ground(component) for component in self.all):
            self._add(Element("Ground", {"name": GROUND}, model, model.line), model)

    def of_type(self, *tags: str) -> list[Element]:
        return [component for component in self.all if component.tag in tags]

    def owner(self, component: Element) -> Element:
        return self._owners[component]

    def path_to(self, component: Element) -> str:
        """From the model, as a socket of version 4 has it."""
        if component is self.model:
            return ""
        return f"{self.path_to(self.owner(component))}/{component.name or component.tag.lower()}"

    def is_ground(self, component: Element) -> bool:
        return component.tag == "Ground" or (component.tag == "Body" and component.name == GROUND)

    def path_in(self, component: Element, socket: str, *old_tags: str) -> str:
        """What a socket names, in any of the spellings from version 2 to version 4."""
        spellings = f"socket_{socket}", f"socket_{socket}_connectee_name", f"{socket}_connectee_name"
        connectors = [c.word("connectee_name") for c in component.members("connectors") if c.name == socket]
        return component.word(*spellings) or "".join(connectors[:1]) or component.word(*old_tags)

    def find(self, asker: Element, path: str, *tags: str) -> Element:
        """The component of these types at `path` or, if that leads nowhere, the nearest so named."""
        *_, name = steps = path.rstrip("/").split("/")
        here: Element | None = self.model if path.startswith("/") else asker
        for step in steps:
            if here and step == "..":
                here = self._owners.get(here)
            elif here and step not in ("", "."):
                named = self._by_name.get(step) or self._by_name.get(step.lower(), [])
                here = next((c for c in named if self._owners[c] is here), None)
        if path and here and here.tag in tags:
            return here
        if not (namesakes := [c for c in self._by_name.get(name, []) if c.tag in tags]):
            asker.refuse(unknown("component", path, [c.name for c in self.of_type(*tags)]))
        return min(namesakes, key=lambda c: (self._owners[c] is not asker, tags.index(c.tag)))

    def coordinate(self, asker: Element, path: str) -> str:
        return self.name_of(self.find(asker, path, "Coordinate"))

    def coordinate_of(self, force: Element) -> str:
        return self.coordinate(force, self.path_in(force, "coordinate", "coordinate"))

    def name_of(self, component: Element) -> str:
        """Its name in our model."""
        return self._new_names.get(component, component.name)

    def tell_apart(self, components: Iterable[Element]) -> None:
        """As in OpenSim, one without a name takes its type's, and a name that is repeated is numbered."""
        taken = set()
        for component in components:
            stem = component.name or component.tag.lower()
            numbered = (f"{stem}_{number}" for number in itertools.count())
            name = next(n for n in itertools.chain([stem], numbered) if n.casefold() not in taken)
            taken.add(name.casefold())
            self._new_names[component] = name

    def frame_at(self, asker: Element, socket: str, *old_tags: str) -> Frame:
        return self.frame(self.find(asker, self.path_in(asker, socket, *old_tags), *FRAMES))

    def place_in_base(self, asker: Element, socket: str, location_tag: str) -> Data:
        """A `Place`. OpenSim takes it in the body itself, also where the socket names an offset frame."""
        return {
            "body": self.frame_at(asker, socket, socket).body,
            "location": asker.numbers(location_tag, ZEROS),
        }

    def linked_frames(self, asker: Element) -> Data:
        """The `first` and `second` frame of a bushing or a weld."""
        return {"first": self.linked_frame(asker, 1).data, "second": self.linked_frame(asker, 2).data}

    def linked_frame(self, asker: Element, number: int) -> Frame:
        """Before version 4, it named a body and held its own offset."""
        frame = self.frame_at(asker, f"frame{number}", f"body_{number}")
        if self.path_in(asker, f"frame{number}"):
            return frame
        location = asker.upgraded(f"location_body_{number}", ZEROS)
        return frame.offset(location, asker.upgraded(f"orientation_body_{number}", ZEROS))

    def frame(self, component: Element, depth: int = 0) -> Frame:
        if depth > _MOST_NESTED_FRAMES:
            component.refuse("Its parent frames form a circle.")
        if component not in self._frames:
            self._frames[component] = self._new_frame(component, depth)
        return self._frames[component]

    def _new_frame(self, component: Element, depth: int) -> Frame:
        if component.tag == "PhysicalOffsetFrame":
            parent = self.frame(self.find(component, self.path_in(component, "parent"), *FRAMES), depth + 1)
            return parent.offset(
                component.numbers("translation", ZEROS), component.numbers("orientation", ZEROS)
            )
        if component.tag == "StationDefinedFrame":
            return self._frame_of_stations(component, depth)
        return Frame.of(GROUND if self.is_ground(component) else component.name)

    def _frame_of_stations(self, component: Element, depth: int) -> Frame:
        """One axis runs from the point a to b, and another is square to the triangle a, b, c."""
        bodies, points = set(), []
        for socket in ("point_a", "point_b", "point_c", "origin_point"):
            station = self.find(component, self.path_in(component, socket), "Station", "Marker", "PathPoint")
            frame = self.frame(self.find(station, self.path_in(station, "parent_frame"), *FRAMES), depth + 1)
            bodies.add(frame.body)
            points.append(np.array(frame.locate(station.numbers("location", ZEROS))))
        a, b, c, origin = points
        normal = np.cross(b - a, c - a)
        if len(bodies) > 1 or not normal.any():
            component.refuse("Its points should be on one body, and the first three should form a triangle.")
        axes: dict[int, NDArray[np.float64]] = {}
        for tag, default, vector in (("ab_axis", "+x", b - a), ("ab_x_ac_axis", "+y", normal)):
            word = component.word(tag).lower() or default
            if not re.fullmatch(r"[+-]?[xyz]", word) or _AXES.index(word[-1]) in axes:
                component.refuse(
                    f"<{tag}> should be an axis of its own, such as -x or +y, not {quoted(word)}."
                )
            axes[_AXES.index(word[-1])] = vector / math.hypot(*vector) * (-1 if word[0] == "-" else 1)
        [third] = {0, 1, 2} - axes.keys()
        axes[third] = np.cross(axes[(third + 1) % 3], axes[(third + 2) % 3])
        return Frame(bodies.pop(), np.column_stack([axes[place] for place in range(3)]), origin)

    def _name_coordinates_by_their_joints(self) -> None:
        """Those that share a name, which OpenSim tells apart by their paths."""
        coordinates = self.of_type("Coordinate")
        counts = Counter(coordinate.name for coordinate in coordinates)
        for coordinate in coordinates:
            if counts[coordinate.name] > 1 and self.owner(coordinate).tag.endswith("Joint"):
                self._new_names[coordinate] = f"{self.owner(coordinate).name}_{coordinate.name}"

    def _collect(self, owner: Element) -> None:
        for child in owner.children:
            if child.tag in _HOLDERS:
                for component in child.children:
                    self._add(component, owner)
            elif child.tag in _SETS or child.tag == "Ground":
                self._add(child, owner)
            elif child.tag == "ground":
                self._collect(child)
                self._owners |= dict.fromkeys(child.children, owner)

    def _add(self, component: Element, owner: Element) -> None:
        if component.tag in _SETS and (file := component.attributes.get("file")):
            component.refuse(kept_elsewhere(file))
        self._owners[component] = owner
        self._by_name[component.name or component.tag.lower()].append(component)
        if component.tag not in _SETS:
            self.all.append(component)
        self._collect(component)
