"""The keys of jobs, models and posture requests, from their JSON schemas."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from unittest.mock import Mock

from pydantic.json_schema import models_json_schema

from maegeri.model.forces import FORCE_KINDS
from maegeri_api.app import create_app
from manual.markup import code, heading, paragraphs, prose, table
from manual.value_types import Schema, default_of, described, references

# These schemas have pages of their own, beside the pages that link to them.
_OWN_PAGES = {"Model": "model.md", "ForcePart": "forces.md"}
_COLUMNS = ("Key", "Type and limits", "Default", "Description")
# These keys choose among the alternatives of a list or a key, as in `kind: strike`.
_CHOOSING_KEYS = ("kind", "strategy")
_START_OF_LATER_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])")


def document_keys(*names: str) -> str:
    """A section for each of the named schemas of the OpenAPI description, and for all that they hold."""
    return _KeysPage(_openapi_schemas(), names).markdown()


def force_keys() -> str:
    """The same for every kind of force. Kinds plug in, so the OpenAPI description does not list them."""
    kinds = list(FORCE_KINDS.values())
    _, definitions = models_json_schema([(kind, "validation") for kind in kinds])
    return _KeysPage(definitions["$defs"], [kind.__name__ for kind in kinds]).markdown()


@cache
def _openapi_schemas() -> dict[str, Schema]:
    app = create_app(Mock())  # describing the routes needs no database
    schemas: dict[str, Schema] = app.openapi()["components"]["schemas"]
    return schemas


class _KeysPage:
    """The sections of some root schemas, followed by those of the schemas that they lead to."""

    def __init__(self, schemas: Mapping[str, Schema], roots: Sequence[str]) -> None:
        self._schemas = schemas
        self._names = list(roots)
        for root in roots:
            self._add_parts_of(root)

    def markdown(self) -> str:
        return paragraphs(self._section(name) for name in self._names)

    def _add_parts_of(self, name: str) -> None:
        for part in references(self._schemas[name]):
            if part not in self._names and part not in _OWN_PAGES:
                self._names.append(part)
                self._add_parts_of(part)

    def _section(self, name: str) -> str:
        schema = self._schemas[name]
        rows = [self._row(key, schema) for key in _required_first(schema)]
        return paragraphs(
            [
                heading(2, self._title(name), _anchor(name)),
                prose(schema.get("description", "")),
                self._places_of(name),
                table(_COLUMNS, rows),
            ]
        )

    def _row(self, key: str, owner: Schema) -> list[str]:
        value = owner["properties"][key]
        default = "required" if key in owner.get("required", ()) else default_of(value)
        return [code(key), described(value, self._link), default, prose(value.get("description", ""))]

    def _places_of(self, name: str) -> str:
        """A sentence that names the keys under which this schema is written."""
        places = [
            f"{code(key)} of {self._link(owner)}"
            for owner in self._names
            for key, value in self._schemas[owner].get("properties", {}).items()
            if name in references(value)
        ]
        return f"Written under {', '.join(places)}." if places else ""

    def _link(self, name: str) -> str:
        target = f"#{_anchor(name)}" if name in self._names else _OWN_PAGES[name]
        return f"[{self._title(name)}]({target})"

    def _title(self, name: str) -> str:
        """What a user writes to choose the schema, such as `strike`, or else its class's name in words."""
        schema = self._schemas[name]
        for key in _CHOOSING_KEYS:
            choice = schema.get("properties", {}).get(key, {}).get("const")
            if choice:
                return code(choice)
        return _START_OF_LATER_WORD.sub(" ", schema["title"]).capitalize()


def _required_first(schema: Schema) -> list[str]:
    required = schema.get("required", [])
    optional = [key for key in schema.get("properties", ()) if key not in required]
    return [*required, *optional]


def _anchor(name: str) -> str:
    return name.lower().replace("__", "-")
