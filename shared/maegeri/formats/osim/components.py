"""A model's components: where to find them, what their sockets connect to, and where their frames lie."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import quoted, unknown
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import GROUND

Data = dict[str, Any]
ZEROS = (0.0, 0.0, 0.0)
_FRAMES = ("Ground", "Body", "PhysicalOffsetFrame")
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
        self._collect(model)
        if not any(self.is_ground(component) for component in self.all):
            self._add(Element("Ground", {"name": GROUND}, model, model.line), model)

    def of_type(self, *tags: str) -> list[Element]:
        return [component for component in self.all if component.tag in tags]

    def owner(self, component: Element) -> Element:
        return self._owners[component]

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
        return self.find(asker, path, "Coordinate").name

    def frame_at(self, asker: Element, socket: str, *old_tags: str) -> Frame:
        return self.frame(self.find(asker, self.path_in(asker, socket, *old_tags), *_FRAMES))

    def frame(self, component: Element) -> Frame:
        if component not in self._frames:
            offsets: list[tuple[Element, Element]] = []
            while (base := offsets[-1][1] if offsets else component).tag == "PhysicalOffsetFrame":
                if len(offsets) > 50:
                    component.refuse("Its parent frames form a circle.")
                offsets.append((base, self.find(base, self.path_in(base, "parent"), *_FRAMES)))
            frame = Frame(GROUND if self.is_ground(base) else base.name, np.eye(3), np.zeros(3))
            for offset, _ in reversed(offsets):
                frame = frame.offset(
                    offset.numbers("translation", ZEROS), offset.numbers("orientation", ZEROS)
                )
            self._frames[component] = frame
        return self._frames[component]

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
