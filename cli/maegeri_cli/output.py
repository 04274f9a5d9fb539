"""Standard output is for answers; progress, warnings and errors go to standard error."""

import contextlib
import json
import sys
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from maegeri.compiler.activity import is_compiling
from maegeri.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
_PATIENCE_SECONDS = 1.5


def say(message: str) -> None:
    # `print` writes its `end` separately, and Ctrl-C just before that newline would join two messages.
    print(f"{message}\n", end="", file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False))


def short_time(iso: str) -> str:
    """`2026-03-01 14:05`."""
    return iso[:16].replace("T", " ")


def belonging(owner: str | None, shared: bool) -> str:
    """What follows a name in a list, such as ` (anna, shared)`."""
    words = ", ".join(filter(None, [owner, "shared" if shared else None]))
    return f" ({words})" if words else ""


@contextlib.contextmanager
def telling_of_compiling() -> Iterator[None]:
    """Says so once, if its block is still compiling after a moment."""
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_PATIENCE_SECONDS):
            if is_compiling():
                say("Compiling the model. The result is kept, so the next use will start sooner.")
                return

    threading.Thread(target=watch, name="maegeri-notice", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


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
