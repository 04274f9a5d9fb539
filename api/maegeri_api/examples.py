"""The examples that come with Maegeri, for the pages to start from."""

import importlib
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from fastapi import APIRouter

from maegeri.documents import parse_document
from maegeri.model.library import builtin_names

router = APIRouter(prefix="/v1", tags=["Files and models"])
_SIMPLEST_MODELS = ("thigh", "leg9")


@dataclass(frozen=True)
class Example:
    """An example's file."""

    name: str
    """What the example is called."""
    text: str
    """Its document, as YAML."""
    model_text: str | None
    """If the job names a file as its model, that file's text, which must be uploaded first."""
    id: str
    """The name of its file, without the extension. A study names its job by that of the job's file."""
    description: str
    """The comment that its file begins with."""


@dataclass(frozen=True)
class Examples:
    """The examples, simplest first."""

    items: list[Example]
    """The searches."""
    studies: list[Example]
    """The studies."""
    postures: list[Example]
    """The tasks for posture prediction."""


@router.get("/examples")
def list_examples() -> Examples:
    """The example jobs and postures."""
    return _examples()


def examples_folder() -> Path:
    folder, *_ = importlib.import_module("maegeri_examples").__path__
    return Path(folder)


@cache
def _examples() -> Examples:
    folder = examples_folder()
    searches = sorted(_read_all(folder), key=_difficulty)
    return Examples(searches, _read_all(folder / "studies"), _read_all(folder / "ergonomics"))


def _read_all(folder: Path) -> list[Example]:
    return [_read(file) for file in sorted(folder.glob("*.yaml"))]


def _read(file: Path) -> Example:
    text = file.read_text("utf-8")
    document = parse_document(text.encode(), file.name)
    model = document.get("model")
    has_own_model = model and model not in builtin_names()
    comment = takewhile(lambda line: line.startswith("#"), text.splitlines())
    return Example(
        name=document.get("name", file.stem.replace("_", " ").capitalize()),
        text=text,
        model_text=(file.parent / model).read_text("utf-8") if has_own_model else None,
        id=file.stem,
        description=" ".join(line.lstrip("# ") for line in comment),
    )


def _difficulty(example: Example) -> int:
    model = parse_document(example.text.encode(), example.id)["model"]
    return _SIMPLEST_MODELS.index(model) if model in _SIMPLEST_MODELS else len(_SIMPLEST_MODELS)
