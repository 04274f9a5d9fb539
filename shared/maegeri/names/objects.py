"""What Maegeri's functions return, where a document in Python has it in the place of a name.

The layers above define those classes, so they are known here by what they hold.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from maegeri.documents import Document, Location, Named, Names
from maegeri.formats.markers.arrays import as_trial, columns_of_trial
from maegeri.formats.markers.trial import Trial
from maegeri.formats.models import model_held
from maegeri.formats.motion import Motion, columns_held
from maegeri.names.places import replaced

_FEET = ("ground_r/", "ground_l/")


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
    """Of all a motion's channels, only `time` and the coordinates have no slash."""
    if (channels := _channels(source)) is None:
        return source
    return {name: values for name, values in channels.items() if "/" not in name}


def _ground_forces(source: Any, _: Location) -> Any:
    if (channels := _channels(source)) is None:
        return source
    has_feet = any(name.startswith(_FEET) for name in channels)
    return {
        name: values for name, values in channels.items() if name.startswith(("time", *_FEET)) or not has_feet
    }


def _markers(source: Any, _: Location) -> Any:
    is_by_label = isinstance(source, Mapping) and not any("/" in str(key) for key in source)
    if is_by_label or isinstance(source, Trial) or _channels(source) is not None:
        return columns_of_trial(as_trial(source))
    return source


def _channels(source: Any) -> dict[str, list[float]] | None:
    """Of a motion, a result, a fit or a data frame."""
    columns = columns_held(source)
    if columns is source and not isinstance(source, Motion):
        return None
    return {str(name): np.asarray(values).tolist() for name, values in columns.items()}


_WAYS: dict[Named, Callable[[Any, Location], Any]] = {
    "model": lambda source, _: model_held(source),
    "table": _coordinates,
    "forces": _ground_forces,
    "markers": _markers,
    "result": _result,
    "state": _state,
}
