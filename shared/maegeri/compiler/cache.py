"""Object code on disk, safe against racing processes and damaged entries."""

import contextlib
import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path


def cached(folder: Path | None, key: str, build: Callable[[], bytes]) -> bytes:
    """The bytes stored under `key`, built and stored first unless a sound entry is there.

    An entry starts with a checksum of its key and content, because running damaged code would
    crash the process. A folder that cannot be written only costs the time to build again.
    """
    if folder is None:
        return build()
    path = folder / f"{key}.kernel"
    with contextlib.suppress(OSError):
        entry = path.read_bytes()
        if entry[:32] == _checksum(key, entry[32:]):
            return entry[32:]
    content = build()
    partial = folder / f"{key}.{uuid.uuid4().hex}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        partial.write_bytes(_checksum(key, content) + content)
        os.replace(partial, path)  # atomic, so a reader sees a whole entry or none
    except OSError:
        with contextlib.suppress(OSError):
            partial.unlink()
    return content


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
