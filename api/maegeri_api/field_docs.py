'''Descriptions of the schemas' properties, taken from the docstrings that follow the fields in the source.

    class Foot(Document):
        body: Name
        """The body that stands on the ground."""

Python does not keep such docstrings. Pydantic can read them, but does so whenever a class is created, which
would slow the start of every job, and not for plain dataclasses. Here they are read only for the description.
'''

import ast
import dataclasses
import inspect
import itertools
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

Schema = dict[str, Any]
_PACKAGES = ("maegeri", "maegeri_api")


class _Docstrings(NamedTuple):
    """Those in the body of one class, without what it inherits."""

    of_class: str
    of_fields: dict[str, str]


def describe_fields(schemas: dict[str, Schema]) -> None:
    """Gives each schema the docstring of its class, and each property that of its field."""
    records = list(_imported_records())
    for name, schema in schemas.items():
        record = _record_behind(name, schema, records)
        if record is None:
            continue
        docstrings = _with_inherited_docstrings(record)
        for key, field in schema.get("properties", {}).items():
            if key in docstrings:
                field.setdefault("description", docstrings[key])
        if about := _written_in(record).of_class:
            schema["description"] = about


def _record_behind(name: str, schema: Schema, records: list[type]) -> type | None:
    """The one model or dataclass that has the schema's name and fields, or None if that is not certain."""
    name = name.removesuffix("-Input").removesuffix("-Output")
    title = schema.get("title", name).partition("[")[0]  # `Page[Upload]` is a `Page`
    namesakes = [record for record in records if record.__name__ == title]
    for record in namesakes:
        if name == _full_name(record):
            return record
    keys = set(schema.get("properties", ()))
    fitting = [record for record in namesakes if keys <= _field_names(record)]
    if len(fitting) > 1:
        fitting = [record for record in fitting if keys == _field_names(record)]
    return fitting[0] if len(fitting) == 1 else None


def _full_name(record: type) -> str:
    """What pydantic calls a schema whose class has a namesake."""
    return f"{record.__module__}.{record.__qualname__}".replace(".", "__")


def _imported_records() -> Iterator[type]:
    """Our models and dataclasses. Each that has a schema has been imported to make it."""
    for name, module in list(sys.modules.items()):
        if not _is_ours(name):
            continue
        for value in list(vars(module).values()):
            is_defined_here = inspect.isclass(value) and value.__module__ == name
            if is_defined_here and (dataclasses.is_dataclass(value) or issubclass(value, BaseModel)):
                yield value


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in _PACKAGES


def _field_names(record: type[Any]) -> set[str]:
    if issubclass(record, BaseModel):
        return set(record.model_fields)
    return {field.name for field in dataclasses.fields(record)}


def _with_inherited_docstrings(record: type) -> dict[str, str]:
    """By the names of the fields. A class may describe anew a field that it declares anew."""
    docstrings: dict[str, str] = {}
    for base in reversed(record.__mro__):
        if _is_ours(base.__module__):
            docstrings |= _written_in(base).of_fields
    return docstrings


def _written_in(record: type) -> _Docstrings:
    return _read_module(record.__module__).get(record.__name__, _Docstrings("", {}))


@cache
def _read_module(module: str) -> dict[str, _Docstrings]:
    """By the names of its classes. None are found if the module was installed without its source."""
    try:
        source = inspect.getsource(sys.modules[module])
    except OSError:
        return {}
    found = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            of_class = _unwrapped(ast.get_docstring(node) or "")
            found[node.name] = _Docstrings(of_class, _field_docstrings(node))
    return found


def _field_docstrings(definition: ast.ClassDef) -> dict[str, str]:
    docstrings = {}
    for statement, following in itertools.pairwise(definition.body):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                docstrings[name] = _unwrapped(inspect.cleandoc(text))
    return docstrings


def _unwrapped(text: str) -> str:
    """Each paragraph on one line, since Swagger UI keeps the breaks of the source."""
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    return "\n\n".join(paragraphs)
