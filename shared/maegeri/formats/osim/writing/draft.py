"""The file that is being written. It starts as the one that the model came from, or as an empty one.

Only the parts that differ from that file's are written anew, so all else stays as its author left it.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel

from maegeri.errors import Fault
from maegeri.formats.osim.components import Components
from maegeri.formats.osim.properties import PROPERTIES
from maegeri.formats.osim.reading import (
    NAMED_BY_US,
    components_of,
    family_of,
    is_passive,
    model_element,
    model_of,
)
from maegeri.formats.osim.writing.modernising import VERSION_4, fill_in_defaults, modernise
from maegeri.formats.osim.writing.nodes import Inexpressible, adopt, held, named, remove, replace, set_of
from maegeri.formats.osim.writing.scaling import scale_bodies
from maegeri.formats.osim.xml import Element, read_xml
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

_EMPTY = f"""
<OpenSimDocument Version="{VERSION_4}"><Model><Ground name="ground" /></Model></OpenSimDocument>
""".encode()
_ROUNDING = 1e-14  # relative, by which a scaled number may differ with the order of its products
# Properties whose objects are components in their own right, and outlast a change of their owner.
_OWNED = {"components", "frames", "WrapObjectSet", "coordinates"}


class Draft:
    """`model` is what the file is to say, and `before` what it said at first, if there was a file."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.element = model_element(read_xml(model.origin.content() if model.origin else _EMPTY))
        fill_in_defaults(self.element)
        if self.element.version < VERSION_4:
            modernise(self.element)
        scale_bodies(self.element, model.origin.scales if model.origin else {})
        self.first = components_of(self.element)
        self.before = model_of(self.first) if model.origin else None
        self.now: Components = self.first
        self.units = {name: 1 / factor for name, factor in model.si_factors().items()}
        self.faults: list[Fault] = []

    def look_again(self) -> None:
        """Once components have been added that others refer to."""
        self.now = components_of(self.element)

    def body(self, name: str) -> Element:
        bodies = self.now.of_type("Ground") if name == GROUND else self.now.of_type("Body")
        return next(body for body in bodies if name in (GROUND, body.name))

    def body_path(self, name: str) -> str:
        return self.now.path_to(self.body(name))

    def coordinate_path(self, name: str) -> str:
        return self.now.path_to(self.coordinates()[name])

    def coordinates(self) -> dict[str, Element]:
        return {self.now.name_of(element): element for element in self.now.of_type("Coordinate")}

    def originals(self, family: str) -> dict[str, Element]:
        """The first file's forces, constraints or controllers, by their names in the model."""
        return _by_name(self.first, family)

    def forces_now(self) -> dict[str, Element]:
        self.look_again()
        return _by_name(self.now, "force")

    def parts_before(self, key: str) -> dict[str, Any]:
        """One of the lists of `before`, by name."""
        return {part.name: part for part in getattr(self.before, key, ())}

    def changed(self, key: str) -> list[Any]:
        """The parts in one of the model's lists that the file does not have as they are."""
        before = self.parts_before(key)
        return [part for part in getattr(self.model, key) if not same(part, before.get(part.name))]

    def remove_dropped(self, originals: Mapping[str, Element], *keys: str) -> None:
        """Those that gave a part to one of these lists, which has gone from them since."""
        kept = {part.name for key in keys for part in getattr(self.model, key)}
        for name in {name for key in keys for name in self.parts_before(key)} - kept:
            if name in originals:
                remove(originals[name])

    def place(self, new: Element, old: Element | None, set_tag: str) -> None:
        """In the place of the `old` component, or else in one of the model's sets."""
        if old:
            replace(old, inheriting(new, old))
            return
        if not self.element.child(set_tag):
            adopt(self.element, named(set_of(set_tag, []), set_tag.lower()))
        adopt(held(held(self.element, set_tag), "objects"), new)

    @contextmanager
    def writing(self, key: str, name: str) -> Iterator[None]:
        """Notes a part that OpenSim cannot express, and goes on, so that all of them are named at once."""
        try:
            yield
        except Inexpressible as what:
            self.faults.append(Fault(f"{key}.{name}", f"It cannot be written as .osim: {what}."))


def _by_name(components: Components, family: str) -> dict[str, Element]:
    """Without limits and contacts."""
    active = (c for c in components.all if not is_passive(c) and c.tag not in NAMED_BY_US)
    return {components.name_of(c): c for c in active if family_of(c) == family}


def inheriting(new: Element, old: Element) -> Element:
    """`new`, with whatever of the `old` component Maegeri does not read, such as how it is drawn."""
    known = PROPERTIES.get(old.tag)
    for child in list(old.children):
        own = next((mine for mine in new.children if (mine.tag, mine.name) == (child.tag, child.name)), None)
        if child.tag in _OWNED and own:
            adopt(own, *child.children)
        elif not own and (
            child.tag in _OWNED or (known and child.tag in known.harmless and old.tag == new.tag)
        ):
            adopt(new, child)
    return new


def same(a: Any, b: Any) -> bool:
    """Whether two parts, or two values of theirs, differ by no more than rounding."""
    if isinstance(a, BaseModel) and isinstance(b, BaseModel):
        return type(a) is type(b) and same(vars(a), vars(b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(value, b[key]) for key, value in a.items())
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return bool(a == b)
