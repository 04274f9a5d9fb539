"""Finding all the faults of a document at once, although a parser stops at the first few."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from maegeri.errors import Fault, InputError

T = TypeVar("T")
_MOST_ROUNDS = 12
_PLACE = re.compile(r"([^.\[]+)(?:\[(\d+)\])?")


class Mended(NamedTuple, Generic[T]):
    """The `document` that is left once its `faults` are out of the way, if any is."""

    document: T | None
    faults: list[Fault]


def mended(
    parse: Callable[[dict[str, Any]], T], data: Mapping[str, Any], stand_ins: Mapping[str, Any]
) -> Mended[T]:
    """Parses again and again, each time without the keys that were at fault.

    A key that has a stand-in takes that in place of its value. If the stand-in is a list, its one item takes
    the place of just the faulty item, so that the others keep their numbers.
    """
    data = dict(data)
    faults: list[Fault] = []
    replaced: set[str] = set()  # what is said of these from now on is about their stand-ins
    for _ in range(_MOST_ROUNDS):
        try:
            return Mended(parse(data), faults)
        except InputError as error:
            new = [fault for fault in error.faults if _place_of(fault) not in replaced]
        faults += new
        places = {_place_of(fault) for fault in new}
        if not places - {""}:
            break
        keys = set(data)
        for place in places - {""}:
            _replace(data, place, stand_ins)
        replaced |= places | (keys - data.keys())
    return Mended(None, list(dict.fromkeys(faults)))


def _place_of(fault: Fault) -> str:
    """Such as `duration` or `objective[1]`. It is empty if the whole document is at fault."""
    place = _PLACE.match(fault.field)
    return place[0] if place else ""


def _replace(data: dict[str, Any], place: str, stand_ins: Mapping[str, Any]) -> None:
    key, _, number = place.removesuffix("]").partition("[")
    items = data.get(key)
    if key not in stand_ins:
        data.pop(key, None)
    elif number and isinstance(items, list) and isinstance(stand_ins[key], list):
        data[key] = [stand_ins[key][0] if k == int(number) else item for k, item in enumerate(items)]
    else:
        data[key] = stand_ins[key]
