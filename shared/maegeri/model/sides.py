"""Telling right from left by a part's name."""

import re
from typing import Literal

SIDES = ("_r", "_l")
SideWord = Literal["right", "left"]
SIDE_WORDS: dict[str, SideWord] = {"_r": "right", "_l": "left"}
# As in soleus_r, Soleus.L, r_elbow and R.ASIS, or before a last word, as in knee_r_limit.
_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"[_.](r|l|right|left)$", r"[_.](r|l|right|left)(?=_[^_]+$)", r"^(r|l|right|left)[_.]")
]


def side_of(name: str) -> str:
    """One of the `SIDES`, or nothing."""
    mark = _mark_in(name)
    return f"_{mark[1][0].lower()}" if mark else ""


def without_side(name: str) -> str:
    mark = _mark_in(name)
    return name[: mark.start()] + name[mark.end() :] if mark else name


def _mark_in(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(name) for pattern in _MARKS)), None)
