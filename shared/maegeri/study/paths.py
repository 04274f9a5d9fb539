"""Changing a job's plain data at a path, such as `objective.0.speed` or `add.actuators.exo_r.gain`."""

from collections.abc import Iterator, Mapping
from typing import Any

from maegeri.errors import InputError, quoted, unknown


def with_change(data: Any, path: str, value: Any) -> Any:
    """A copy of `data` with `value` in the place of whatever is at `path`. None removes that, with any
    mapping that it leaves empty.

    Missing keys are added. An item of a list goes by its place or its name. The place after the last
    adds one.
    """

    def below(part: Any, keys: list[str], above: list[str]) -> Any:
        key, *rest = keys
        if part is None or isinstance(part, Mapping):
            changed: Any = dict(part or {})
            place: Any = key
            old = changed.get(key)
        elif isinstance(part, list):
            changed = list(part)
            place = _place_in(part, key, ".".join(above))
            if place == len(part):
                changed.append(None)
            old = changed[place]
        else:
            raise InputError(f"The job's `{'.'.join(above)}` is {quoted(part)}, which has no {quoted(key)}.")
        changed[place] = below(old, rest, [*above, key]) if rest else value
        is_emptied = value is None and changed[place] == {}
        if changed[place] is None or is_emptied:
            del changed[place]
        return changed

    return below(data, path.split("."), [])


def value_at(data: Any, path: str) -> Any:
    """None where there is nothing."""
    for key in path.split("."):
        try:
            data = data[_place_in(data, key, "") if isinstance(data, list) else key]
        except (InputError, LookupError, TypeError):
            return None
    return data


def leaves(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Each number or text in `data`, with its path. Items of a list go by their names if they have any."""
    if isinstance(data, Mapping):
        for key, part in data.items():
            yield from leaves(part, (*path, str(key)))
    elif isinstance(data, list):
        for place, part in enumerate(data):
            yield from leaves(part, (*path, _name_of(part) or str(place)))
    else:
        yield ".".join(path), data


def _place_in(items: list[Any], key: str, path: str) -> int:
    if key.isdecimal():
        if int(key) > len(items):
            raise InputError(f"The job's `{path}` has no item {key}. Its {len(items)} are numbered from 0.")
        return int(key)
    names = list(map(_name_of, items))
    if key not in names:
        places = [name or str(place) for place, name in enumerate(names)]
        raise InputError(unknown(f"item of `{path}`", key, places))
    return names.index(key)


def _name_of(item: Any) -> str:
    return str(item.get("name") or "") if isinstance(item, Mapping) else ""
