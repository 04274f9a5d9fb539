"""Finding a model by its name or in a file, and saving one."""

import io
import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, Protocol

from maegeri.documents import parse_document, read_bytes
from maegeri.documents.limits import MAX_FILE_BYTES
from maegeri.errors import Fault, InputError, unknown
from maegeri.formats.osim import read_osim
from maegeri.formats.saving import save_together
from maegeri.model.library import builtin_document, builtin_names
from maegeri.model.model import Model
from maegeri.model.origin import MAX_XML_BYTES

MAX_BASES = 10


class HoldsAModel(Protocol):
    """Such as what `scale` returns, or a job."""

    @property
    def model(self) -> Model: ...


ModelSource = str | os.PathLike[str] | Mapping[str, Any] | Model | HoldsAModel


def load_model(source: ModelSource, *, drop: Iterable[str] | str = (), as_millard: bool = False) -> Model:
    """A model from a built-in name, a `.yaml`, `.json` or `.osim` file, or a model's document as a dict.

    `drop` names components of an OpenSim model, or their types, to go on without. With `as_millard`,
    muscles of types that are not covered are read as Millard muscles of the same forces and lengths.
    """
    given = model_held(source)
    if isinstance(given, Mapping):
        given = Model.parse(with_base_read(given, partial(find_model, folder=Path())))
    model = given if isinstance(given, Model) else find_model(os.fspath(given), Path())
    if drop:
        model = model.without([drop] if isinstance(drop, str) else drop)
    return model.with_millard_muscles() if as_millard else model


def model_held(source: Any) -> Any:
    """The model of what `scale` returns, or of a job. Anything else is returned as it is."""
    held = getattr(source, "model", None)
    return held if isinstance(held, Model) else source


def find_model(name: str, folder: Path | None, bases_left: int = MAX_BASES) -> Model:
    """The built-in model of that name, or else the file of that name in `folder`, if there is a folder."""
    if name.lower() in builtin_names():
        return _builtin(name.lower())
    if folder is None:
        raise InputError(unknown("model", name, builtin_names()))
    if not os.path.exists(path := folder / os.path.expanduser(name)):
        raise InputError(f"{unknown('model', name, builtin_names())} There is no such file either.")
    if bases_left < 0:
        raise InputError(f"The files are each other's bases, or more than {MAX_BASES} build on each other.")
    content = read_bytes(path, MAX_XML_BYTES if is_osim(name) else MAX_FILE_BYTES)
    try:
        return read_model(
            content, path.name, partial(find_model, folder=path.parent, bases_left=bases_left - 1)
        )
    except InputError as error:
        faults = [
            Fault(field if cause.startswith(path.name) else f"{path.name}: {field}".rstrip(": "), cause)
            for field, cause in error.faults
        ]
        raise InputError(faults) from None


def base_file(document: Any) -> str | None:
    """What a model's document names as its `base`, unless that is built in."""
    base = document.get("base") if isinstance(document, Mapping) else None
    name = os.fspath(base) if isinstance(base, str | os.PathLike) else None
    return None if name is None or name.lower() in builtin_names() else name


def with_base_read(document: Any, find: Callable[[str], Model]) -> Any:
    """A model's document, with the model that `find` gives in the place of a `base` that is a file."""
    if (name := base_file(document)) is None:
        return document
    try:
        return {**document, "base": find(name)}
    except InputError as error:
        raise InputError([Fault("base", str(error))]) from None


@cache
def _builtin(name: str) -> Model:
    return Model.parse(builtin_document(name))


def read_model(content: bytes, name: str, find_base: Callable[[str], Model] | None = None) -> Model:
    """From the bytes of a file called `name`. Without `find_base`, only a built-in model can be its base."""
    read = _read(content, name)
    if isinstance(read, Model):
        return read
    return Model.parse(with_base_read(read, find_base) if find_base else read)


@lru_cache(maxsize=4)
def _read(content: bytes, name: str) -> Any:
    """A model, or the plain data of one that depends on another file, which may change."""
    if is_osim(name):
        return read_osim(content)
    document = parse_document(content, name)
    return document if base_file(document) else Model.parse(document)


def model_writer(path: Path) -> Callable[[Model], None]:
    """What saves a model at `path`."""
    if (suffix := path.suffix.lower()) not in _TEXTS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, _TEXTS)}")
    return lambda model: save_together({path: _TEXTS[suffix](model)})


def _without_defaults(model: Model) -> dict[str, Any]:
    data: dict[str, Any] = {"format": model.format} | model.model_dump(mode="json", exclude_defaults=True)
    for place, force in enumerate(model.forces):  # whose kind is a default of its class
        data["forces"][place] = {"name": force.name, "kind": force.kind} | data["forces"][place]
    return data


def _json_text(model: Model) -> str:
    return json.dumps(_without_defaults(model), indent=1) + "\n"


def _yaml_text(model: Model) -> str:
    from ruamel.yaml import YAML

    writer = YAML(typ="safe", pure=True)
    writer.sort_base_mapping_type_on_output, writer.width = False, 110  # type: ignore[assignment]
    writer.dump(_without_defaults(model), text := io.StringIO())
    return text.getvalue()


def _osim_text(model: Model) -> str:
    from maegeri.formats.osim.writing import osim_text

    return osim_text(model)


_TEXTS = {".yaml": _yaml_text, ".yml": _yaml_text, ".json": _json_text, ".osim": _osim_text}


def model_text(model: Model, suffix: str) -> str:
    """That of a file with this `suffix`, such as `.osim`."""
    return _TEXTS[suffix](model)


def is_model(name: str) -> bool:
    """Whether it is a built-in model's name, or that of a kind of file that holds models."""
    return name.lower() in builtin_names() or Path(name).suffix.lower() in _TEXTS


def is_osim(name: str) -> bool:
    return name.lower().endswith(".osim")
