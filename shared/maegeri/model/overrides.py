"""Changing a model's properties for one experiment."""

from collections.abc import Mapping
from typing import Any

from maegeri.documents import Location, reject, rejecting, require_known
from maegeri.errors import InputError
from maegeri.model.library import PARTS, overlay
from maegeri.model.model import Model
from maegeri.model.sides import without_side

_EVERY = "all"


def overridden(model: Model, overrides: Any, location: Location) -> Model:
    """The model with `overrides` applied, such as `{muscles: {vasti: {max_force: {times: 0.5}}}}`."""
    document = model.to_dict()
    for key, changes in _mapping(overrides, location).items():
        require_known((*location, key), "key", key, [*PARTS, "gravity", "steps", "figure"])
        if key not in PARTS:
            document = overlay(document, {key: _scaled(document[key], changes, (*location, key))})
            continue
        names = [part["name"] for part in document.get(key, [])]
        by_name = _mapping(changes, (*location, key))
        places = _places_by_name(names)
        for name in by_name:
            require_known((*location, key, name), "name", name, places)
        # What is said of all comes first, then that of both sides, so a part's own entry has the last word.
        for name in sorted(by_name, key=lambda name: (name != _EVERY, name in names)):
            where = (*location, key, name)
            for place in places[name]:
                part = document[key][place]
                change = _scaled(part, _mapping(by_name[name], where), where)
                document[key][place] = overlay(part, change, where)
    with rejecting(location):
        return parse_naming_parts(document)


def _places_by_name(names: list[str]) -> dict[str, list[int]]:
    """The parts that each name means: `all`, a name without its side, or a part's own."""
    both_sides: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        if without_side(name) != name:
            both_sides.setdefault(without_side(name), []).append(place)
    own = {name: [place] for place, name in enumerate(names)}
    return {_EVERY: list(range(len(names)))} | own | {n: p for n, p in both_sides.items() if n not in own}


def _mapping(value: Any, location: Location) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        reject(location, "Input should be a mapping, as in `overrides: {bodies: {thigh: {mass: 20}}}`.")
    return {str(key): entry for key, entry in value.items()}


def _scaled(old: Any, new: Any, location: Location) -> Any:
    """`new`, with each `{times: factor}` in it replaced by that multiple of the old value."""
    if not isinstance(new, Mapping):
        return new
    if new.keys() != {"times"}:
        olds = old if isinstance(old, Mapping) else {}
        return {key: _scaled(olds.get(key), value, (*location, str(key))) for key, value in new.items()}
    numbers = [new["times"], *(old if isinstance(old, list) else [old])]
    if not all(type(number) in (int, float) and abs(number) < 1e30 for number in numbers):
        reject(location, "`times` takes a number, and scales a property that is a number or a list of them.")
    return [new["times"] * value for value in old] if isinstance(old, list) else new["times"] * old


def parse_naming_parts(document: dict[str, Any]) -> Model:
    """For a document that the user did not write, whose parts they know by name and not by place."""
    try:
        return Model.parse(document)
    except InputError as error:
        message = str(error)
    for key in PARTS:
        for place, part in enumerate(document.get(key, [])):
            message = message.replace(f"{key}[{place}]", f"{key}.{str(part['name'])[:100]}")
    raise InputError(message)
