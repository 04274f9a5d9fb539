"""The weights in an OpenSim inverse-kinematics setup file or task set."""

import copy
import math
from collections.abc import Callable, Container, Iterable
from functools import lru_cache

from maegeri.errors import InputError, quoted, unknown
from maegeri.formats.osim.components import Data
from maegeri.formats.osim.xml import Element, read_xml

_SOURCES = ("default_value", "manual_value", "from_file")


def read_tasks(content: bytes, angles: Iterable[str], beside: Callable[[str], bytes] | None) -> Data:
    """A document of weights. `beside` reads the file in which a setup keeps its tasks, if it may."""
    found = _weights_or_their_file(content, frozenset(angles))
    if not isinstance(found, str):
        return copy.deepcopy(found)
    if beside is None:
        raise InputError(f"Its tasks are in {quoted(found)}. Give that file instead.")
    return read_tasks(beside(found), angles, None)


@lru_cache(maxsize=4)
def _weights_or_their_file(content: bytes, angles: frozenset[str]) -> Data | str:
    """They are kept, since one setup usually serves many trials."""
    root = read_xml(content)
    for element in [root, *root.descendants()]:
        if element.tag == "IKTaskSet" and element.attributes.get("file") and not element.children:
            return element.attributes["file"]
    return weights_in(root, angles)


def weights_in(holder: Element, angles: Container[str]) -> Data:
    """Of all the tasks below an element."""
    weights: Data = {"markers": {}, "coordinates": {}, "default": 0}
    for task in (e for e in holder.descendants() if e.parent and e.parent.tag != "defaults"):
        if task.tag == "IKMarkerTask":
            weights["markers"][task.name] = _weight(task)
        elif task.tag == "IKCoordinateTask" and _weight(task):
            source = task.word("value_type").lower() if task.child("value_type") else "default_value"
            if source not in _SOURCES:
                task.refuse(unknown("<value_type>", source, _SOURCES))
            if source == "from_file" or task.switch("from_file"):
                task.refuse("It follows a file of coordinates. Maegeri pulls towards one value only.")
            pull = weights["coordinates"][task.name] = {"weight": _weight(task)}
            if source == "manual_value":
                pull["value"] = _stated(task, "value") * (180 / math.pi if task.name in angles else 1)
    if not weights["markers"]:
        raise InputError("It has no IKMarkerTask, so it is not a setup file for inverse kinematics.")
    return weights


def _weight(task: Element) -> float:
    if task.child("apply") and not task.word("apply"):
        task.refuse("<apply> is empty. Give it true or false.")
    return _stated(task, "weight") if task.switch("apply", True) else 0.0


def _stated(task: Element, tag: str) -> float:
    """A tag that is left out stands for zero. One that is left empty is more likely a slip."""
    if task.child(tag) and not task.word(tag):
        task.refuse(f"<{tag}> is empty. Give it a number.")
    return task.number(tag, 0)
