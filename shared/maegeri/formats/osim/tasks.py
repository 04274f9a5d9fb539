"""The weights in an OpenSim inverse-kinematics setup file or task set."""

import math
from collections.abc import Callable, Container

from maegeri.errors import InputError, quoted
from maegeri.formats.osim.components import Data
from maegeri.formats.osim.xml import read_xml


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
    weights: Data = {"markers": {}, "coordinates": {}, "default": 0}
    for task in (e for e in elements if e.parent and e.parent.tag != "defaults"):
        if task.tag == "IKMarkerTask":
            weights["markers"][task.name] = task.number("weight", 0) * task.switch("apply", True)
        elif task.tag == "IKCoordinateTask" and task.switch("apply", True) and task.number("weight", 0):
            source = task.word("value_type").lower()
            if source == "from_file" or task.switch("from_file"):
                task.refuse("It follows a file of coordinates. Maegeri pulls towards one value only.")
            value = task.number("value", 0) * (180 / math.pi if task.name in angles else 1)
            pull = {"weight": task.number("weight"), "value": value if source == "manual_value" else None}
            weights["coordinates"][task.name] = pull
    if not weights["markers"]:
        raise InputError("It has no IKMarkerTask, so it is not a setup file for inverse kinematics.")
    return weights
