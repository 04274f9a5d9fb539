"""Kinds of value that the parts of a model share."""

import re
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from maegeri.documents import Location, Number, Text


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


Name = Annotated[Text, AfterValidator(_usable_name)]
# The bounds are far beyond any body, and keep products of a few values finite in single precision.
Bounded = Annotated[Number, Field(ge=-1e9, le=1e9)]
NonNegative = Annotated[Number, Field(ge=0, le=1e9)]
Positive = Annotated[Number, Field(gt=0, le=1e9)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Point = tuple[Bounded, Bounded, Bounded]
Coefficients = Annotated[list[Bounded], Field(min_length=1, max_length=20)]
Range = Annotated[tuple[Bounded, Bounded], AfterValidator(_low_to_high)]
AngleUnit = Literal["degree", "radian"]


class Reference(NamedTuple):
    """Where one part of a model names another, such as a body or a coordinate."""

    location: Location
    kind: str
    name: str | None
