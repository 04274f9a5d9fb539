"""What the lines above `endheader` in one of OpenSim's tables say of its angles."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# A spreadsheet pads these lines with its separator.
_PADDING = ' \t,;"'
_SETTING = re.compile(r"(?P<key>\w+)[ \t=]+(?P<value>.*)")
_IN_WORDS = {"angles are in degrees.": True, "angles are in radians.": False}
_SIZES = {"nr", "nrows", "datarows"}


class AngleUnit(NamedTuple):
    in_degrees: bool
    reason: str  # completes "Its angles are read as degrees, since ..."
    is_doubtful: bool = False  # the header does not mean to OpenSim what it seems to say


NO_UNIT = AngleUnit(True, "it names no unit")


def header_length(lines: Sequence[str]) -> int:
    """The number of lines up to and with `endheader`, or zero if there is none."""
    ends = (n for n, line in enumerate(lines, start=1) if line.strip(_PADDING).lower() == "endheader")
    return next(ends, 0)


def angle_unit(header: Sequence[str], file_name: str) -> AngleUnit:
    """By the rule of OpenSim's `Storage`. A table without such a `header` is in degrees."""
    lines = [line.strip(_PADDING).lower() for line in header]
    unit = _by_the_rule(lines, file_name) if lines else NO_UNIT
    if contrary := [line for line in lines if _IN_WORDS.get(line, unit.in_degrees) != unit.in_degrees]:
        return AngleUnit(unit.in_degrees, f"{unit.reason}, although it also says `{contrary[0]}`", True)
    return unit


def _by_the_rule(lines: list[str], file_name: str) -> AngleUnit:
    settings = {found["key"]: found["value"] for line in lines if (found := _SETTING.fullmatch(line))}
    is_versioned = re.match("0*[1-9]", settings.get("version", "")) is not None
    from_simm = file_name.lower().endswith(".mot") and not is_versioned

    if (stated := settings.get("indegrees")) is not None:
        said = f"its header says `inDegrees={stated[:20]}`"
        if stated in ("yes", "y"):
            return AngleUnit(True, said)
        if stated not in ("no", "n", "false", "0"):
            return AngleUnit(False, f"{said}, and OpenSim takes only `yes` for degrees", is_doubtful=True)
        if from_simm and _SIZES & settings.keys():
            reason = f"{said}, although OpenSim's tools take any .mot without a `version` line for degrees"
            return AngleUnit(False, reason, is_doubtful=True)
        return AngleUnit(False, said)
    if from_simm:
        return AngleUnit(True, "OpenSim takes a .mot without a `version` line for degrees")
    if not is_versioned and (worded := [line for line in lines if line in _IN_WORDS]):
        return AngleUnit(_IN_WORDS[worded[-1]], "its header says so")
    return AngleUnit(False, "its header lacks `inDegrees=yes`")
