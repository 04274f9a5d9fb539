"""Finding a model by its name or in a file."""

import io
import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from maegeri.documents import parse_document, read_bytes
from maegeri.documents.limits import MAX_FILE_BYTES
from maegeri.errors import Fault, InputError, unknown
from maegeri.formats.osim import read_osim
from maegeri.formats.osim.xml import MAX_XML_BYTES
from maegeri.formats.saving import save_together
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
        return _builtin(name.lower())
    if folder is None:
        raise InputError(unknown("model", name, builtin_names()))
    if not os.path.exists(path := folder / os.path.expanduser(name)):
        raise InputError(f"{unknown('model', name, builtin_names())} There is no such file either.")
    content = read_bytes(path, MAX_XML_BYTES if _is_osim(name) else MAX_FILE_BYTES)
    try:
        return read_model(content, path.name)
    except InputError as error:
        faults = [
            Fault(field if cause.startswith(path.name) else f"{path.name}: {field}".rstrip(": "), cause)
            for field, cause in error.faults
        ]
        raise InputError(faults) from None


@cache
def _builtin(name: str) -> Model:
    return Model.parse(builtin_document(name))


@lru_cache(maxsize=4)
def read_model(content: bytes, name: str) -> Model:
    """From the bytes of a file called `name`."""
    return read_osim(content) if _is_osim(name) else Model.parse(parse_document(content, name))


def model_writer(path: Path) -> Callable[[Model], None]:
    """What saves a model at `path`, without the values that are defaults."""
    if (suffix := path.suffix.lower()) not in (choices := (".yaml", ".yml", ".json")):
        raise InputError(f"{path}: {unknown('extension', path.suffix, choices)}")

    def write(model: Model) -> None:
        from ruamel.yaml import YAML

        data = {"format": model.format} | model.model_dump(mode="json", exclude_defaults=True)
        text = io.StringIO()
        if suffix == ".json":
            text.write(json.dumps(data, indent=1) + "\n")
        else:
            writer = YAML(typ="safe", pure=True)
            writer.sort_base_mapping_type_on_output, writer.width = False, 110  # type: ignore[assignment]
            writer.dump(data, text)
        save_together({path: text.getvalue()})

    return write


def _is_osim(name: str) -> bool:
    return name.lower().endswith(".osim")
