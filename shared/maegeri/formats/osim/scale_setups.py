"""The setup files of OpenSim's Scale tool, as the plain data of Maegeri's own."""

from collections.abc import Callable
from typing import Any

from maegeri.errors import InputError, unknown
from maegeri.formats.osim.tasks import weights_in
from maegeri.formats.osim.xml import Element, read_xml
from maegeri.model.model import Model

Data = dict[str, Any]
Beside = Callable[[str], bytes]
"""Reads a file that the setup refers to."""


def read_scale_setup(content: bytes, model: Model, beside: Beside) -> tuple[Data, str]:
    """And the name of its MarkerSet file, if it has one.

    The model and the trial that it names play no part.
    """
    tool = scale_tool_in(content)
    setup: Data = {"fit": False, "symmetric": False}
    if scaler := _applied(tool, "ModelScaler"):
        setup["mass"] = max(tool.number("mass", 0), 0) or None
        setup["sizes"] = _sizes(scaler, {body.name for body in model.bodies}, beside)
        setup["time_range"] = _time_range(scaler)
        setup["keep_mass_distribution"] = scaler.switch("preserve_mass_distribution")
    if placer := _applied(tool, "MarkerPlacer"):
        weights = weights_in(_whole(placer, "IKTaskSet", beside), model.angles())
        setup["placing"] = {"weights": weights, "time_range": _time_range(placer)}
    maker = tool.child("GenericModelMaker")
    return setup, maker.stated("marker_set_file") if maker else ""


def scale_tool_in(content: bytes) -> Element:
    tool = read_xml(content).first("ScaleTool")
    if tool is None:
        raise InputError("It has no <ScaleTool>, so it is not a setup file for scaling.")
    return tool


def _applied(tool: Element, tag: str) -> Element | None:
    step = tool.child(tag)
    return step if step and step.children and step.switch("apply", True) else None


def _whole(holder: Element, tag: str, beside: Beside) -> Element:
    """A set, which may be kept in a file of its own. One that is left out is empty."""
    found = holder.child(tag)
    if found and found.attributes.get("file") and not found.members("objects"):
        found = read_xml(beside(found.attributes["file"])).first(tag)
    return found or Element(tag, {}, None, holder.line)


def _sizes(scaler: Element, bodies: set[str], beside: Beside) -> list[Data]:
    """In their order, in which a later one overrules an earlier.

    Segments that the model lacks are passed over.
    """
    readers = {"measurements": ("MeasurementSet", _measured), "manualScale": ("ScaleSet", _manual)}
    sizes = []
    for step in scaler.word("scaling_order").split():
        if step not in readers:
            scaler.refuse(unknown("<scaling_order>", step, readers))
        tag, read = readers[step]
        for entry in _whole(scaler, tag, beside).members("objects"):
            sizes += read(entry) if entry.switch("apply", True) else []
    return [size for size in sizes if size["segments"][0] in bodies]


def _measured(measurement: Element) -> list[Data]:
    pairs = [pair.word("markers").split() for pair in measurement.members("MarkerPairSet")]
    return [
        {"segments": [body.name], "axes": "".join(body.word("axes").lower().split()), "pairs": pairs}
        for body in measurement.members("BodyScaleSet")
        if pairs and body.word("axes")
    ]


def _manual(scale: Element) -> list[Data]:
    return [{"segments": [scale.word("segment")], "factor": scale.numbers("scales", (1, 1, 1))}]


def _time_range(step: Element) -> list[float] | None:
    """OpenSim writes −1 −1 for none."""
    start, end = step.numbers("time_range", (-1, -1), infinite=True)
    return None if end < 0 else [max(start, 0), min(end, 1e9)]
