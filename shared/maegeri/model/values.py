"""Kinds of value that the parts of a model share."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from maegeri.documents import Number, Text


def _usable_name(name: str) -> str:
    # Names head the columns of tables, where a spreadsheet would run one that starts like a formula.
    if not re.fullmatch(r"\w[\w .\-]{0,99}", name) or name != name.strip():
        raise ValueError(
            "A name starts with a letter, digit or '_', and has at most 100 of those, spaces, '.' and '-'."
        )
    return name


Name = Annotated[Text, AfterValidator(_usable_name)]
# The bounds are far beyond any body, and keep products of a few values finite in single precision.
Bounded = Annotated[Number, Field(ge=-1e9, le=1e9)]
NonNegative = Annotated[Number, Field(ge=0, le=1e9)]
Positive = Annotated[Number, Field(gt=0, le=1e9)]
Point = tuple[Bounded, Bounded, Bounded]
Coefficients = Annotated[list[Bounded], Field(min_length=1, max_length=12)]
AngleUnit = Literal["degree", "radian"]
