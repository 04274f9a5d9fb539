"""YAML 1.2, whose size is checked before any of it is built."""

import contextlib
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from maegeri.documents.limits import MAX_NESTING, MAX_VALUES, too_deep, too_many_values

_WORTH_A_SURVEY = 50_000  # bytes; less is read in under half a second


def read_yaml(content: bytes, source: str) -> Any:
    """Raises `ValueError` if it is not valid."""
    if len(content) > _WORTH_A_SURVEY:
        _survey(content, source)
    reader = YAML(typ="safe", pure=True)
    reader.max_depth = MAX_NESTING
    try:
        root = reader.compose(content)
        if root is None:
            return None
        _values_in(root, {}, source)
        return reader.constructor.construct_document(root)
    except MaxDepthExceededError:
        raise too_deep(source) from None
    except YAMLError as error:
        raise ValueError(
            str(error).replace('in "<byte string>", ', "at ").split("\n\nTo suppress")[0]
        ) from None


def _values_in(node: Node, counted: dict[int, int], source: str) -> int:
    """With each alias counted in full. A merge copies what it names, so 22 lines can hold four million."""
    if isinstance(node, ScalarNode):
        return 0
    if id(node) not in counted:
        parts = (
            [part for pair in node.value for part in pair] if isinstance(node, MappingNode) else node.value
        )
        counted[id(node)] = len(node.value) + sum(_values_in(part, counted, source) for part in parts)
        if counted[id(node)] > MAX_VALUES:
            raise too_many_values(source)
    return counted[id(node)]


def _survey(content: bytes, source: str) -> None:
    """Finds a file too large in a twentieth of the time, with libyaml. That knows only YAML 1.1's syntax."""
    import yaml

    values = 0.0
    shares = [0.0]  # of a value, for each event in each open collection: a mapping's come in pairs
    opening = {yaml.SequenceStartEvent: 1.0, yaml.MappingStartEvent: 0.5}
    closing = (yaml.SequenceEndEvent, yaml.MappingEndEvent)
    with contextlib.suppress(yaml.YAMLError):
        for kind in map(type, iter(yaml.CSafeLoader(content).get_event, None)):
            if kind in closing:
                shares.pop()
                continue
            values += shares[-1]
            if values > MAX_VALUES:
                raise too_many_values(source)
            if kind in opening:
                shares.append(opening[kind])
                if len(shares) > MAX_NESTING + 1:
                    raise too_deep(source)
