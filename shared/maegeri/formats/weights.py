"""Files of weights for inverse kinematics, as plain data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from maegeri.documents import check_size, parse_document
from maegeri.errors import InputError
from maegeri.formats.osim.tasks import read_tasks

_KEYS = {"markers", "segments", "coordinates", "default"}
_EMPTY = "It holds no weights. Give `markers`, `segments`, `coordinates` or `default`, or name no file."


def read_weights(
    content: bytes, name: str, angles: Iterable[str], beside: Callable[[str], bytes] | None = None
) -> Any:
    """From OpenSim's `.xml`, or from YAML or JSON, which may be just the markers' weights by name."""
    try:
        if not content.strip():
            raise InputError(_EMPTY)
        if name.lower().endswith(".xml"):
            return read_tasks(content, angles, beside)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    check_size(data := parse_document(content, name))
    if empty := next(_keys_without_values(data), None):
        raise InputError(f"{name}: `{empty}` has no value. Give it one, or leave the key out.")
    if not data or (isinstance(data, Mapping) and all(value == {} for value in data.values())):
        raise InputError(f"{name}: {_EMPTY}")
    return {"markers": data} if isinstance(data, Mapping) and _is_flat(data) else data


def _keys_without_values(data: Any) -> Iterator[str]:
    """Such as `coordinates.knee.value`."""
    for key, value in data.items() if isinstance(data, Mapping) else ():
        if value is None:
            yield str(key)[:70]
        yield from (f"{str(key)[:70]}.{below}" for below in _keys_without_values(value))


def _is_flat(data: Mapping[Any, Any]) -> bool:
    return (
        not _KEYS & data.keys() and bool(data) and all(type(value) in (int, float) for value in data.values())
    )
