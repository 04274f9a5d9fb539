"""Which release this is, and which arithmetic it does."""

import hashlib
from functools import cache
from pathlib import Path

VERSION = "0.1.0"
_COMPUTING = ("compiler", "ik", "model", "physics", "posture", "problem", "search")


@cache
def engine() -> str:
    """Equal for two installations exactly when they share the release and the code that computes a search."""
    digest = hashlib.sha256()
    for package in _COMPUTING:
        for path in sorted((Path(__file__).parent / package).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{VERSION}+{digest.hexdigest()[:12]}"
