"""Object code on disk, safe against racing processes and damaged entries."""

import contextlib
import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path

_MOST_BYTES = 500_000_000


def cached(folder: Path | None, key: str, build: Callable[[], bytes]) -> bytes:
    """The bytes stored under `key`, built and stored first unless a sound entry is there."""
    if (content := fetch(folder, key)) is None:
        store(folder, key, content := build())
    return content


def fetch(folder: Path | None, key: str) -> bytes | None:
    """An entry starts with a checksum of its key and content: running damaged code would crash."""
    if folder is not None:
        with contextlib.suppress(OSError):
            entry = (folder / f"{key}.kernel").read_bytes()
            if entry[:32] == _checksum(key, entry[32:]):
                return entry[32:]
    return None


def store(folder: Path | None, key: str, content: bytes) -> None:
    """A folder that cannot be written only costs the time to build again."""
    if folder is None:
        return
    partial = folder / f"{key}.{uuid.uuid4().hex}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        partial.write_bytes(_checksum(key, content) + content)
        os.replace(partial, folder / f"{key}.kernel")  # atomic, so a reader sees a whole entry or none
        _drop_oldest(folder)
    except OSError:
        with contextlib.suppress(OSError):
            partial.unlink()


def _drop_oldest(folder: Path) -> None:
    entries, kept = {path: path.stat() for path in folder.glob("*.kernel")}, 0
    for path in sorted(entries, key=lambda path: -entries[path].st_mtime):
        if (kept := kept + entries[path].st_size) > _MOST_BYTES:
            path.unlink()


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
