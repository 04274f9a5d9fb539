"""Making and changing the elements of an OpenSim file."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from maegeri.formats.osim.components import ZEROS
from maegeri.formats.osim.xml import Element

_NOT_IN_NAMES = " *+"


class Inexpressible(Exception):
    """What OpenSim has no way to say; the argument says what that is."""


def node(tag: str, name: str | None = None, /, *objects: Element, **properties: Any) -> Element:
    """With these `objects` and `properties`, as `put` takes them."""
    element = Element(tag, {} if name is None else {"name": name}, None, 0)
    adopt(element, *objects)
    put(element, **properties)
    return element


def component(tag: str, name: str, /, *objects: Element, **properties: Any) -> Element:
    """A `node` whose name stands in paths."""
    if set(name) & set(_NOT_IN_NAMES):
        raise Inexpressible("OpenSim allows no space, * or + in a name")
    return node(tag, name, *objects, **properties)


def set_of(tag: str, members: Iterable[Element], name: str | None = None) -> Element:
    return node(tag, name, node("objects", None, *members), node("groups"))


def named(element: Element, name: str) -> Element:
    element.attributes["name"] = name
    return element


def put(element: Element, /, **properties: Any) -> None:
    """Each is text, a switch, a number or a list of those. One that is None is left as it is."""
    for tag, value in properties.items():
        if value is not None:
            held(element, tag).text = _text(value)


def held(element: Element, tag: str) -> Element:
    """Its child with this tag, which is added if there is none."""
    if (child := element.child(tag)) is None:
        adopt(element, child := node(tag))
    return child


def adopt(parent: Element, *children: Element) -> None:
    """Adds them, and takes them from where they were."""
    for child in children:
        remove(child)
        child.parent = parent
        parent.children.append(child)


def remove(element: Element) -> None:
    if element.parent and element in element.parent.children:
        element.parent.children.remove(element)


def discard(element: Element, *tags: str) -> None:
    element.children = [child for child in element.children if child.tag not in tags]


def replace(old: Element, new: Element) -> None:
    assert old.parent is not None
    siblings = old.parent.children
    siblings[siblings.index(old)] = new
    new.parent = old.parent


def copy_of(element: Element) -> Element:
    twin = Element(element.tag, dict(element.attributes), None, element.line)
    twin.text = element.text
    adopt(twin, *map(copy_of, element.children))
    return twin


def offset_frame(name: str, parent_path: str, place: Mapping[str, Any]) -> Element:
    """At the `location` and `orientation` of a model's `Frame`."""
    return node(
        "PhysicalOffsetFrame",
        name,
        socket_parent=parent_path,
        translation=place["location"],
        orientation=radians(place.get("orientation", ZEROS)),
    )


def connect_to_new_frame(holder: Element, socket: str, body_path: str, place: Mapping[str, Any]) -> None:
    """The frames that it holds already stay, since other components may be fixed in them."""
    taken = {frame.name for frame in holder.members("frames")}
    name = f"{place['body']}_offset"
    while name in taken:
        name += "_"
    adopt(held(holder, "frames"), offset_frame(name, body_path, place))
    put(holder, **{f"socket_{socket}": name})


def radians(degrees: Sequence[float]) -> list[float]:
    return [math.radians(angle) for angle in degrees]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(float(value)).removesuffix(".0").replace("inf", "Inf")
    return " ".join(map(_text, value))
