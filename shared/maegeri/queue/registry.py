"""Which kinds of job this process knows."""

import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from maegeri.documents import Document
from maegeri.errors import Fault, InputError, StoredDataError, quoted, unknown
from maegeri.settings.kinds import BUILT_IN_KINDS, DEFAULT_KIND

if TYPE_CHECKING:
    from maegeri.queue.kind import AnyKind

_loaded: dict[str, "AnyKind"] = {}


def register(kind: "AnyKind") -> None:
    """Adds a kind. Every process that is to work on its jobs or show them needs the same call."""
    _loaded[kind.name] = kind


def registered() -> list["AnyKind"]:
    """The kinds that have been added to the built-in ones, for a child process to add as well."""
    return [kind for name, kind in _loaded.items() if name not in BUILT_IN_KINDS]


def kind_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN_KINDS, *_loaded]))


def kind_named(name: str) -> "AnyKind":
    """That of a job which has been accepted, here or by another installation."""
    if name not in kind_names():
        raise StoredDataError(f"This installation has no kind of job {quoted(name)}. It may need an upgrade.")
    if name not in _loaded:
        register(pkgutil.resolve_name(BUILT_IN_KINDS[name].kind)())
    return _loaded[name]


def kind_name_in(document: Any) -> str:
    """The kind that a job's plain data asks for."""
    name = document.get("kind", DEFAULT_KIND) if isinstance(document, Mapping) else DEFAULT_KIND
    if name not in kind_names():
        raise InputError([Fault("kind", unknown("kind of job", name, kind_names()))])
    return str(name)


def document_class(name: str) -> type[Document]:
    """Of the jobs of a kind."""
    if name in _loaded:
        return _loaded[name].document
    built_in: type[Document] = pkgutil.resolve_name(BUILT_IN_KINDS[name].document)
    return built_in


def kind_of(job: Document) -> "AnyKind":
    return kind_named(vars(job)["kind"])
