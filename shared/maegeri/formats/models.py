"""Finding a model by its name or in a file."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from maegeri.documents import MAX_FILE_BYTES, parse_document, read_bytes
from maegeri.errors import Fault, InputError, unknown
from maegeri.formats.osim import read_osim
from maegeri.formats.osim.xml import MAX_XML_BYTES
from maegeri.model.library import builtin_document, builtin_names
from maegeri.model.model import Model

ModelSource = str | os.PathLike[str] | Mapping[str, Any] | Model


def load_model(source: ModelSource, *, drop: Iterable[str] | str = ()) -> Model:
    """A model from a built-in name, a `.yaml`, `.json` or `.osim` file, or a model's document as a dict.

    `drop` names unsupported components of an OpenSim model, or their types, to go on without.
    """
    if isinstance(source, Mapping):
        source = Model.parse(source)
    model = source if isinstance(source, Model) else find_model(os.fspath(source), Path())
    return model.without([drop] if isinstance(drop, str) else drop) if drop else model


def find_model(name: str, folder: Path | None) -> Model:
    """The built-in model of that name, or else the file of that name in `folder`, if there is a folder."""
    if name.lower() in builtin_names():
        return Model.parse(builtin_document(name.lower()))
    if folder is None:
        raise InputError(unknown("model", name, builtin_names()))
    if not os.path.exists(path := folder / os.path.expanduser(name)):
        raise InputError(f"{unknown('model', name, builtin_names())} There is no such file either.")
    return read_model(read_bytes(path, MAX_XML_BYTES if _is_osim(name) else MAX_FILE_BYTES), path.name)


def read_model(content: bytes, name: str) -> Model:
    """From the bytes of a file called `name`."""
    data = None if _is_osim(name) else parse_document(content, name)
    try:
        return read_osim(content) if _is_osim(name) else Model.parse(data)
    except InputError as error:
        raise InputError(
            [Fault(f"{name}: {field}".rstrip(": "), cause) for field, cause in error.faults]
        ) from None


def _is_osim(name: str) -> bool:
    return name.lower().endswith(".osim")
