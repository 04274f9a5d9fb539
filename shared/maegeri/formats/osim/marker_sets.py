"""OpenSim's MarkerSet files."""

from typing import Any

from maegeri.errors import InputError
from maegeri.formats.osim.xml import Element, read_xml


def read_marker_set(content: bytes, name: str) -> list[dict[str, Any]]:
    """The markers as plain data, from the bytes of a file called `name`."""
    try:
        marker_set = read_xml(content).first("MarkerSet")
        markers = marker_set.members("objects") if marker_set else []
        if not markers:
            raise InputError("It has no <MarkerSet> with markers in it.")
        return list(map(_marker, markers))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _marker(marker: Element) -> dict[str, Any]:
    frame = marker.word("socket_parent_frame", "socket_parent_frame_connectee_name", "body")
    if not frame:
        marker.refuse("It names no body.")
    return {
        "name": marker.name,
        "body": frame.rpartition("/")[2],
        "location": marker.numbers("location", (0, 0, 0)),
        "fixed": marker.switch("fixed"),
    }
