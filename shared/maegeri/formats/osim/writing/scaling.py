"""Enlarges what a file fixes in its bodies, so that meshes and unused frames fit a model that was scaled."""

from collections.abc import Mapping, Sequence

import numpy as np

from maegeri.formats.osim.components import FRAMES, Components
from maegeri.formats.osim.writing.modernising import CONTACT_SHAPES
from maegeri.formats.osim.writing.nodes import put
from maegeri.formats.osim.xml import Element

_GEOMETRY = ("Mesh", "Sphere", "Brick", "Cylinder", "Ellipsoid", "Cone", "Torus")
_OF_SURFACES = ("translation", "radius", "length", "dimensions", "inner_radius", "outer_radius")
_POINTS = ("Marker", "Station", "PathPoint", "ConditionalPathPoint")


def scale_bodies(model: Element, scales: Mapping[str, float | Sequence[float]]) -> None:
    components = Components(model)
    changes = []
    for element in model.descendants():
        if found := _body_and_sizes(components, element):
            body, tags = found
            if (factor := scales.get(body, 1.0)) != 1:
                changes.append(
                    (element, {tag: _enlarged(_sizes(element, tag), factor) or None for tag in tags})
                )
    for element, sizes in changes:
        put(element, **sizes)


def _enlarged(sizes: list[float], factor: float | Sequence[float]) -> list[float]:
    """A single size, such as a radius, grows by the mean of three factors."""
    return list(np.multiply(sizes, factor if len(sizes) == 3 else np.mean(factor)).tolist())


def _sizes(element: Element, tag: str) -> list[float]:
    return element.numbers(tag, (1, 1, 1) if tag == "scale_factors" else ())


def _body_and_sizes(components: Components, element: Element) -> tuple[str, tuple[str, ...]] | None:
    """The body that an element is fixed in, and its properties that are lengths."""
    if element.tag == "PhysicalOffsetFrame":
        return _body_around(components, element), ("translation",)
    if element.tag in _GEOMETRY:
        return _body_around(components, element), ("scale_factors",)
    if element.tag.startswith("Wrap") and not element.tag.endswith("Set"):
        return _body_around(components, element), _OF_SURFACES
    if element.tag in _POINTS:
        return components.frame_at(element, "parent_frame").body, ("location",)
    if element.tag in CONTACT_SHAPES:
        return components.frame_at(element, "frame").body, ("location", "radius")
    return None


def _body_around(components: Components, element: Element | None) -> str:
    """That of the nearest frame that the element is, or lies within."""
    while element and element.tag not in FRAMES:
        element = element.parent
    return components.frame(element).body if element else ""
