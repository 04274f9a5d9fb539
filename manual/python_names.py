"""The names in `maegeri.__all__`, from their signatures and docstrings."""

import dataclasses
import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import maegeri
from maegeri.documents import Document
from manual.definitions import definition_of
from manual.markup import code, code_block, heading, paragraphs

# A job or a model has many members for Maegeri's own use. Users rely only on these.
_PUBLIC_OF_DOCUMENTS = {"save", "to_dict"}
# Other modules of Maegeri need these, so they have no underscore, but they are not promised to users.
_INTERNAL = {"IkResult.skeleton", "LabResult.gait", "Motion.of", "Trial.computed", "Trial.markers_only"}


def all_names() -> str:
    """Sections for the functions, the classes and the errors."""
    public = [getattr(maegeri, name) for name in maegeri.__all__]
    functions = [each for each in public if inspect.isfunction(each)]
    errors = [each for each in public if inspect.isclass(each) and issubclass(each, Exception)]
    classes = [each for each in public if inspect.isclass(each) and each not in errors]
    return paragraphs(
        [
            heading(2, "Functions", "functions"),
            *(_callable_section(3, function.__name__, function) for function in functions),
            heading(2, "Classes", "classes"),
            *(_class_section(each) for each in classes),
            heading(2, "Errors and warnings", "errors"),
            *(_callable_section(3, error.__name__, error) for error in errors),
        ]
    )


def _callable_section(level: int, name: str, thing: Any) -> str:
    definition = definition_of(thing)
    title = heading(level, code(name), f"maegeri.{name}")
    return paragraphs([title, code_block(definition.signature, "python"), definition.description])


def _class_section(owner: type) -> str:
    name = owner.__name__
    attributes = ", ".join(code(attribute) for attribute in _attributes(owner))
    return paragraphs(
        [
            heading(3, code(name), f"maegeri.{name}"),
            _constructor(owner),
            definition_of(owner).description,
            f"Attributes: {attributes}." if attributes else "",
            *(_callable_section(4, f"{name}.{method.__name__}", method) for method in _methods(owner)),
        ]
    )


def _constructor(owner: type) -> str:
    """How to make one, for the classes that users make themselves and do not get from a function."""
    if owner not in (maegeri.Client, maegeri.Problem):
        return ""
    return code_block(definition_of(vars(owner)["__init__"]).signature, "python")


def _attributes(owner: type) -> list[str]:
    """The public fields and properties."""
    fields = [field.name for field in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
    properties = [name for name, member in _members(owner) if isinstance(member, property | cached_property)]
    return [name for name in (*fields, *properties) if _is_public(owner, name)]


def _methods(owner: type) -> list[Any]:
    functions = {name: member for name, member in _members(owner) if inspect.isfunction(member)}
    return [function for name, function in functions.items() if _is_public(owner, name)]


def _members(owner: type) -> Iterator[tuple[str, Any]]:
    """What Maegeri's own classes define, with the bases first so that an override comes last."""
    for base in reversed(owner.__mro__):
        if base.__module__.startswith("maegeri."):
            yield from vars(base).items()


def _is_public(owner: type, name: str) -> bool:
    if issubclass(owner, Document):
        return name in _PUBLIC_OF_DOCUMENTS
    return not name.startswith("_") and f"{owner.__name__}.{name}" not in _INTERNAL
