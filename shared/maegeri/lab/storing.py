"""Nested data with arrays in it, as the content of a job's part."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from maegeri.store.formats import Format
from maegeri.store.parts import Content

_ARRAY = ":array"  # the only key of what stands in for one; no name starts with a colon


def content_of(data: Mapping[str, Any], stored_as: Format) -> Content:
    arrays: dict[str, np.ndarray] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            key = f"array{len(arrays)}"
            arrays[key] = value
            return {_ARRAY: key}
        if isinstance(value, Mapping):
            return {key: plain(own) for key, own in value.items()}
        return list(map(plain, value)) if isinstance(value, list | tuple) else value

    return Content(stored_as.stamped(plain(data)), arrays)


def data_in(content: Content) -> dict[str, Any]:
    """With its stamp, for `Format.opened`."""

    def whole(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {_ARRAY}:
            return content.arrays[value[_ARRAY]]
        if isinstance(value, dict):
            return {key: whole(own) for key, own in value.items()}
        return list(map(whole, value)) if isinstance(value, list) else value

    return dict(whole(content.facts))
