"""Files of weights for inverse kinematics, as plain data."""

from collections.abc import Callable, Container, Mapping
from typing import Any

from maegeri.documents import parse_document
from maegeri.errors import InputError
from maegeri.formats.osim.tasks import read_tasks

_KEYS = {"markers", "segments", "coordinates", "default"}


def read_weights(
    content: bytes, name: str, angles: Container[str], beside: Callable[[str], bytes] | None = None
) -> Any:
    """From OpenSim's `.xml`, or from YAML or JSON, which may be just the markers' weights by name."""
    if not name.lower().endswith(".xml"):
        data = parse_document(content, name)
        return {"markers": data} if isinstance(data, Mapping) and _is_flat(data) else data
    try:
        return read_tasks(content, angles, beside)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _is_flat(data: Mapping[Any, Any]) -> bool:
    return (
        not _KEYS & data.keys() and bool(data) and all(type(value) in (int, float) for value in data.values())
    )
