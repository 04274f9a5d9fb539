"""Which release this is, and which arithmetic it does."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

VERSION = "0.1.0"
"""Three numbers and no suffix such as `rc1`, since engines are ordered by them."""
NUMERICS = 6
"""Raise it with any change to the answer that a job gives. `tests/numerics` fails until you do."""
_TRACED = ("compiler", "dynamics", "ik", "mechanics", "model", "optimization", "posture", "simulation")


class Engine(NamedTuple):
    """What a job belongs to. A later one compares as greater."""

    release: tuple[int, ...]
    numerics: int

    @staticmethod
    def named(name: str) -> "Engine":
        """The first release named its numerics by a hash, which counts as 0."""
        release, _, arithmetic = name.partition("+")
        stated = re.fullmatch(r"numerics\.(\d+)", arithmetic)
        numbers = tuple(int(number) for number in re.findall(r"\d+", release))
        return Engine(numbers, int(stated[1]) if stated else 0)


def engine() -> str:
    """This installation's engine by name, such as `0.1.0+numerics.1`."""
    return f"{VERSION}+numerics.{NUMERICS}"


@cache
def source_hash() -> str:
    """Of all the code that is traced into kernels. Cached ones are kept under it, so none is ever stale."""
    digest = hashlib.sha256()
    for package in _TRACED:
        for path in sorted((Path(__file__).parent / package).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes())
    return digest.hexdigest()
