"""A JSON schema's type and limits in words, such as "number (above 0, at most 300)"."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from manual.markup import code

Schema = dict[str, Any]
Linker = Callable[[str], str]  # from the name of a schema to a link to its section

# Most numbers have this bound only to keep them finite. The pages say so once, and not in every row.
_GENERAL_BOUND = 1e9

_TYPE_WORDS = {
    "boolean": "boolean",
    "integer": "whole number",
    "number": "number",
    "string": "text",
}
# Pydantic writes some bounds with its own short keywords.
_BOUND_WORDS = {
    "minimum": "at least",
    "ge": "at least",
    "exclusiveMinimum": "above",
    "gt": "above",
    "maximum": "at most",
    "le": "at most",
    "exclusiveMaximum": "below",
    "lt": "below",
}
# The keywords for the least and the greatest size, by what they count.
_SIZE_KEYWORDS = {
    "items": ("minItems", "maxItems"),
    "keys": ("minProperties", "maxProperties"),
    "characters": ("minLength", "maxLength"),
}


def described(schema: Schema, link: Linker) -> str:
    """What a value may be. `null` is left unsaid, since it means the same as leaving the key out."""
    if "$ref" in schema:
        return link(_name_referred_to(schema))
    if "const" in schema:
        return code(schema["const"])
    if "enum" in schema:
        return _one_of([code(choice) for choice in schema["enum"]])
    if "prefixItems" in schema:
        return _fixed_list(schema["prefixItems"], link)
    words = _type_in_words(schema, link)
    limits = _limits(schema)
    return f"{words} ({limits})" if limits else words


def references(schema: object) -> Iterator[str]:
    """The names of the schemas that this one refers to, in its own order."""
    if isinstance(schema, list):
        for item in schema:
            yield from references(item)
    elif isinstance(schema, dict):
        if "$ref" in schema:
            yield _name_referred_to(schema)
        yield from references(list(schema.values()))


def default_of(schema: Schema) -> str:
    """The default as it would be written in a file, or nothing if there is none or it is empty."""
    default = schema.get("default")
    if default in (None, "", [], {}):
        return ""
    return code(default if isinstance(default, str) else json.dumps(default))


def _name_referred_to(schema: Schema) -> str:
    return str(schema["$ref"]).rpartition("/")[2]


def _type_in_words(schema: Schema, link: Linker) -> str:
    alternatives = schema.get("anyOf") or schema.get("oneOf")
    if alternatives:
        return _one_of([described(each, link) for each in alternatives if each.get("type") != "null"])
    if schema.get("type") == "array":
        items = schema.get("items")
        return f"list of {described(items, link)}" if items else "list"
    if schema.get("type") == "object":
        values = schema.get("additionalProperties")
        return f"mapping to {described(values, link)}" if isinstance(values, dict) else "mapping"
    return _TYPE_WORDS.get(schema.get("type", ""), "any value")


def _fixed_list(items: list[Schema], link: Linker) -> str:
    words = [described(item, link) for item in items]
    if len(set(words)) == 1:
        return f"list of {len(words)} × {words[0]}"
    return f"list of {', then '.join(words)}"


def _one_of(choices: list[str]) -> str:
    *others, last = dict.fromkeys(choices)
    return f"{', '.join(others)} or {last}" if others else last


def _limits(schema: Schema) -> str:
    return ", ".join([*_bounds(schema), *_sizes(schema)])


def _bounds(schema: Schema) -> Iterator[str]:
    for keyword, words in _BOUND_WORDS.items():
        if keyword in schema and abs(schema[keyword]) != _GENERAL_BOUND:
            yield f"{words} {_number(schema[keyword])}"


def _sizes(schema: Schema) -> Iterator[str]:
    for things, (least_keyword, most_keyword) in _SIZE_KEYWORDS.items():
        least = schema.get(least_keyword)
        most = schema.get(most_keyword)
        if least and most:
            yield f"{least:,} to {most:,} {things}"
        elif least:
            yield f"{least:,} or more {things}"
        elif most:
            yield f"up to {most:,} {things}"


def _number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else f"{value:g}"
