"""The weights in an OpenSim inverse-kinematics setup file or task set."""

import math
from collections.abc import Callable, Container

from maegeri.errors import InputError, quoted, unknown
from maegeri.formats.osim.components import Data
from maegeri.formats.osim.xml import Element, read_xml

_SOURCES = ("default_value", "manual_value", "from_file")


def read_tasks(content: bytes, angles: Container[str], beside: Callable[[str], bytes] | None) -> Data:
    """A document of weights. `beside` reads the file in which a setup keeps its tasks, if it may."""
    root = read_xml(content)
    elements = [root, *root.descendants()]
    for tasks in (
        e for e in elements if e.tag == "IKTaskSet" and e.attributes.get("file") and not e.children
    ):
        if beside is None:
            raise InputError(f"Its tasks are in {quoted(tasks.attributes['file'])}. Give that file instead.")
        return read_tasks(beside(tasks.attributes["file"]), angles, None)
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
