"""Standard output is for answers; progress, warnings and errors go to standard error."""

import contextlib
import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from maegeri.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def say(message: str) -> None:
    # `print` writes its `end` separately, and Ctrl-C just before that newline would join two messages.
    print(f"{message}\n", end="", file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False))


def show_warnings_plainly() -> None:
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")


def refuse_to_overwrite(out: Path, *inputs: Path | None) -> None:
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out: {out} is also an input; writing to it would lose it.")


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"--out: Cannot write {error.filename or path}: {error.strerror}.") from None
