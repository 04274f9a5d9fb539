"""The built-in models and fibre types, and how a document builds on one of them."""

import copy
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from maegeri.documents import read_document

_FOLDER = Path(__file__).parent
_NAMED_LISTS = ("coordinates", "bodies", "markers", "muscles", "fiber_types")


def builtin_names() -> list[str]:
    return sorted(path.stem for path in (_FOLDER / "builtin").glob("*.yaml"))


def builtin_document(name: str) -> dict[str, Any]:
    """The plain data of one of `builtin_names`."""
    document: dict[str, Any] = copy.deepcopy(_read(_FOLDER / "builtin" / f"{name}.yaml"))
    return document


def builtin_fiber_types() -> dict[str, dict[str, Any]]:
    return {fiber["name"]: dict(fiber) for fiber in _read(_FOLDER / "fiber_types.yaml")}


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it.

    Mappings merge by key and a model's lists of parts by name; anything else is replaced. Changed
    parts keep their places and new ones follow, so that a genome's muscles keep their order.
    """
    merged = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            merged[key] = overlay(old, value)
        elif key in _NAMED_LISTS and isinstance(old, list) and isinstance(value, list):
            merged[key] = _overlay_parts(old, value)
        else:
            merged[key] = value
    return merged


def _overlay_parts(base: list[Any], changes: list[Any]) -> list[Any]:
    parts = list(base)
    places = {part["name"]: place for place, part in enumerate(base)}
    for change in changes:
        place = places.pop(str(change.get("name")), None) if isinstance(change, Mapping) else None
        if place is None:
            parts.append(change)
        else:
            parts[place] = overlay(parts[place], change)
    return parts


_read = cache(read_document)
