"""Kinds of value that the parts of a model share."""

import math
import re
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from maegeri.documents import Location, Number, Text
from maegeri.errors import unknown

_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}


def _usable_name(name: str) -> str:
    # Names head the columns of tables, where a spreadsheet would run one that starts like a formula.
    if not re.fullmatch(r"\w[\w .\-+*:#'()\[\]]{0,99}", name) or name != name.strip():
        raise ValueError(
            "A name starts with a letter, digit or '_', and has at most 100 of those, spaces and .-+*:#'()[]"
        )
    return name


def _low_to_high(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"A range runs from low to high, not from {ends[0]:g} to {ends[1]:g}.")
    return ends


def _named_direction(axis: Any) -> Any:
    if isinstance(axis, str) and axis.lower() not in _AXES:
        raise ValueError(unknown("axis", axis, [*_AXES, "[x, y, z]"]))
    return _AXES[axis.lower()] if isinstance(axis, str) else axis


def _has_direction(axis: tuple[float, float, float]) -> tuple[float, float, float]:
    if math.hypot(*axis) < 1e-9:
        raise ValueError("An axis needs a direction; this one is zero.")
    return axis


Name = Annotated[Text, AfterValidator(_usable_name)]
# The bounds are far beyond any body, and keep products of a few values finite in single precision.
Bounded = Annotated[Number, Field(ge=-1e9, le=1e9)]
NonNegative = Annotated[Number, Field(ge=0, le=1e9)]
Positive = Annotated[Number, Field(gt=0, le=1e9)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Point = tuple[Bounded, Bounded, Bounded]
Direction = Annotated[Point, BeforeValidator(_named_direction), AfterValidator(_has_direction)]
"""A vector of any length but zero, or one of `x`, `-x`, `y` and so on."""
Coefficients = Annotated[list[Bounded], Field(min_length=1, max_length=20)]
Range = Annotated[tuple[Bounded, Bounded], AfterValidator(_low_to_high)]
AngleUnit = Literal["degree", "radian"]


class Reference(NamedTuple):
    """Where one part of a model names another, such as a body or a coordinate."""

    location: Location
    kind: str
    name: str | None
