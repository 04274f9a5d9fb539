"""What Maegeri's functions return, where a document in Python has it in the place of a name.

The layers above define those classes, so they are known here by what they hold.
"""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from maegeri.documents import Document, Location, Named, Names
from maegeri.formats.markers.arrays import as_trial, columns_of_trial
from maegeri.formats.markers.trial import Trial
from maegeri.formats.models import model_held
from maegeri.formats.motion import Motion, columns_held
from maegeri.names.places import replaced


def with_plain_objects(data: Any, names: Names) -> Any:
    """A copy of `data` in which each such object has given way to what a user could have written."""
    for path, what in names.items():
        if what in _WAYS:
            data = replaced(data, path, _WAYS[what])
    return data


def plain(data: Any) -> Any:
    """As JSON would give it back. Arrays become lists, and documents their plain data."""
    return json.loads(json.dumps(data, default=plain_value, skipkeys=True))


def plain_value(value: Any) -> Any:
    """What JSON can hold of a value that is not yet plain data."""
    if isinstance(value, Document):
        return value.to_dict()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _result(result: Any, _: Location) -> Any:
    return getattr(result, "id", result)


def _state(start: Any, location: Location) -> Any:
    return replaced(start, "result", _result) if isinstance(start, Mapping) else _result(start, location)


def _coordinates(source: Any, _: Location) -> Any:
    columns = columns_held(source)
    if isinstance(columns, Motion):
        return {name: columns[name].tolist() for name in ("time", *columns.coordinates)}
    return columns


def _ground_forces(source: Any, _: Location) -> Any:
    columns = columns_held(source)
    if isinstance(columns, Motion):
        return {
            name: values.tolist() for name, values in columns.items() if name.startswith(("time", "ground_"))
        }
    return columns


def _markers(source: Any, _: Location) -> Any:
    if source is None or isinstance(source, str | os.PathLike):
        return source
    is_written_out = (
        isinstance(source, Mapping)
        and not isinstance(source, Motion)
        and any("/" in str(key) for key in source)
    )
    is_a_recording = isinstance(source, Trial | Mapping) or hasattr(source, "motion")
    return columns_of_trial(as_trial(source)) if is_a_recording and not is_written_out else source


_WAYS: dict[Named, Callable[[Any, Location], Any]] = {
    "model": lambda source, _: model_held(source),
    "table": _coordinates,
    "forces": _ground_forces,
    "markers": _markers,
    "result": _result,
    "state": _state,
}
