"""The built-in models and fibre types, and how a document builds on another."""

import copy
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from maegeri.documents import Location, read_document, reject
from maegeri.model.human import Build, human_document

_FOLDER = Path(__file__).parent
PARTS = (
    "bodies",
    "muscles",
    "coordinates",
    "markers",
    "fiber_types",
    "surfaces",
    "actuators",
    "limits",
    "contacts",
    "forces",
    "constraints",
    "controllers",
    "idle_paths",
)
"""A model's lists of named parts."""
_PER_ANGLE = ("stiffness", "damping", "terms")
_FORMS_OF_FUNCTION = {"polynomial", "spline", "formula"}
# Keys that give way when a change brings the other way of saying the same thing.
_ALTERNATIVES = {
    "max_relative_fiber_length": "max_path_length",
    "max_path_length": "max_relative_fiber_length",
}


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(["human", *(path.stem for path in (_FOLDER / "builtin").glob("*.yaml"))]))


def builtin_document(name: str) -> dict[str, Any]:
    """The plain data of one of `builtin_names`."""
    if name == "human":
        return human_document(Build())
    document: dict[str, Any] = copy.deepcopy(_read(_FOLDER / "builtin" / f"{name}.yaml"))
    return document


def builtin_fiber_types() -> dict[str, dict[str, Any]]:
    return {fiber["name"]: dict(fiber) for fiber in _read(_FOLDER / "fiber_types.yaml")}


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any], location: Location = ()) -> dict[str, Any]:
    """`base` with `changes` laid over it.

    Mappings merge by key and a model's lists of parts by name; anything else is replaced. Changed
    parts keep their places and new ones follow, so that a genome's muscles keep their order.
    """
    merged = {key: value for key, value in base.items() if _ALTERNATIVES.get(key) not in changes}
    _check_angle_unit(base, changes, location)
    for key, value in changes.items():
        old = base.get(key)
        if key == "terms" and changes.get("per") != base.get("per"):
            merged[key] = value  # the old ones are in another unit
        elif key != "path" and isinstance(value, Mapping) and _is_another_function(old, value):
            merged[key] = value
        elif key == "path" and isinstance(value, Mapping) and {"points", "coordinates"} & value.keys():
            merged[key] = value  # perhaps another kind of path
        elif isinstance(old, Mapping) and isinstance(value, Mapping):
            merged[key] = overlay(old, value, (*location, key))
        elif key in (*PARTS, "reflexes") and isinstance(old, list) and isinstance(value, list):
            merged[key] = _overlay_parts(old, value, (*location, key))
        else:
            merged[key] = value
    return merged


def _is_another_function(old: Any, new: Mapping[str, Any]) -> bool:
    """Whether a formula takes the place of a spline, say, so that none of the old keys should stay."""
    if not isinstance(old, Mapping):
        return False
    old_form, new_form = (_FORMS_OF_FUNCTION & function.keys() for function in (old, new))
    return bool(old_form and new_form and old_form != new_form)


def _check_angle_unit(base: Mapping[str, Any], changes: Mapping[str, Any], location: Location) -> None:
    """Degrees are the default but the built-in constants are per radian, and a mix-up is a factor of 57."""
    constants = [key for key in _PER_ANGLE if key in base]
    if base.get("per") != "radian" or changes.get("per") == "radian":
        return
    if "per" not in changes and any(key in changes for key in constants):
        reject(
            (*location, "per"),
            "The base's values are per radian. Say `per: radian` or `per: degree` of yours.",
        )
    if "per" in changes and not all(key in changes for key in constants):
        reject((*location, "per"), f"To change the unit, give {' and '.join(constants)} anew.")


def _overlay_parts(base: list[Any], changes: list[Any], location: Location) -> list[Any]:
    parts = list(base)
    places = {part["name"]: place for place, part in enumerate(base)}
    for change in changes:
        place = places.pop(str(change.get("name")), None) if isinstance(change, Mapping) else None
        if place is None:
            parts.append(change)
        else:
            parts[place] = overlay(parts[place], change, (*location, place))
    return parts


_read = cache(read_document)
