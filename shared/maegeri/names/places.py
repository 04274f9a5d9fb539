"""The places of a document at which it may have names."""

from collections.abc import Callable, Mapping
from typing import Any

from maegeri.documents import Location


def replaced(data: Any, path: str, replace: Callable[[Any, Location], Any]) -> Any:
    """A copy of `data` with what is at `path`, a key of some `Names`, passed through `replace`."""

    def below(value: Any, keys: list[str], location: Location) -> Any:
        if not keys:
            return replace(value, location)
        key, *rest = keys
        if key.startswith("[") and isinstance(value, list | tuple):
            items = list(value)
            for index, item in enumerate(items):
                if isinstance(item, Mapping) and item.get("kind") == key.strip("[]"):
                    items[index] = below(item, rest, (*location, index))
            return items
        if isinstance(value, Mapping):
            meant = [own for own in value if key in (own, "*")]
            return {**value, **{own: below(value[own], rest, (*location, own)) for own in meant}}
        return value

    return below(data, path.split("."), ())
