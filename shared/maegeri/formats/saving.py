"""Writing files that belong together, so that a failure leaves the old ones as they were."""

import contextlib
import errno
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any


def save_together(texts: Mapping[Path, str]) -> None:
    """Replaces all of the files or, with an `OSError`, none.

    The last file vouches for the others: it is the first to go and the last to come, so not even a killed
    process leaves it beside the files of another set.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            with _naming(path):
                target = Path(os.path.realpath(path))  # a link stays a link
                if target.exists() and not target.is_file():
                    _write(target, text)  # a pipe or a device cannot be replaced; a folder refuses
                else:
                    drafts[target] = _beside(target, "new")
                    _draft(target, drafts[target], text)
        _swap(drafts)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def save_result(
    folder: str | os.PathLike[str], findings: Mapping[str, Any], files: Mapping[str, Callable[[], str]]
) -> None:
    """`result.json` with the `findings`, which vouches for the `files` beside it. Each makes its own text."""
    texts = {name: text() for name, text in files.items()}
    texts["result.json"] = json.dumps(findings, indent=2) + "\n"
    save_together({Path(folder, name): text for name, text in texts.items()})


def folder_names(files: Sequence[str | None], taken: Iterable[str]) -> list[str | None]:
    """A different one after each file that there is, in letters that are safe on any system."""
    used = {name.casefold() for name in taken}
    folders: list[str | None] = []
    for number, file in enumerate(files):
        if file is None:
            folders.append(None)
            continue
        name = re.sub(r"[^\w. -]", "_", PurePath(file).stem).strip(". ") or "trial"
        while name.casefold() in used:
            name = f"{name}-{number}"
        used.add(name.casefold())
        folders.append(name)
    return folders


def _draft(target: Path, draft: Path, text: str) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target.parent.mkdir(parents=True, exist_ok=True)
    _write(draft, text)
    if target.exists():
        shutil.copymode(target, draft)


def _write(path: Path, text: str) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(text)


def _swap(drafts: Mapping[Path, Path]) -> None:
    """Windows refuses to move a file that a spreadsheet has open, so even this may have to be undone."""
    olds = {target: _beside(target, "old") for target in reversed(list(drafts)) if target.exists()}
    moves = [(target, old, target) for target, old in olds.items()] if len(drafts) > 1 else []
    moves += [(draft, target, target) for target, draft in drafts.items()]
    with contextlib.ExitStack() as undo:
        for source, destination, named in moves:
            with _naming(named):
                os.replace(source, destination)
            undo.callback(os.replace, destination, source)
        undo.pop_all()
    for old in olds.values():
        old.unlink(missing_ok=True)


def _beside(target: Path, state: str) -> Path:
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.{state}")


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Has an error name the user's file, and not its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
