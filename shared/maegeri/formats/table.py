"""Tables of numbers over time: `.csv` as spreadsheets save it, and OpenSim's `.sto` and `.mot`."""

import csv
import itertools
import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError, quoted

MAX_TABLE_BYTES = 100_000_000
MAX_COLUMNS = 5000
_LAST_HEADER_LINE = 1000
_SEPARATORS = "\t;,| "
_DIGIT = re.compile(r"\d")
_NUMERIC = re.compile(r"[-+−.,]*\d[-+\d.,eE]* ?%?")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$|#+$)")  # but not a spreadsheet's #N/A, #DIV/0! or ####
_TIME = re.compile(r"(?:time|t)[ _]*[(\[]?(?P<unit>s|secs?|seconds?|ms|milliseconds?)?[)\]]?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    times: NDArray[np.float64]  # (rows,), in seconds, increasing
    columns: dict[str, NDArray[np.float64]]  # each (rows,), named as in the file
    text_columns: list[str]  # those without a single number, such as remarks
    lines: list[int]  # the line of the file that each row stood on


def read_table(content: bytes, source: str) -> Table:
    """The table whose header is the first line with a `time` column. `source` names it in errors.

    Lines above the header, a row of units, comments and empty rows are passed over. The separator is the one
    that sets `time` apart in the header.
    """
    from charset_normalizer import from_bytes

    lines = str(from_bytes(content).best() or "").splitlines()
    try:
        return _parse(lines)
    except (InputError, csv.Error) as error:
        raise InputError(f"{source}: {error}") from None


def _parse(lines: list[str]) -> Table:
    start, separator = _find_header(lines)
    header = next(_rows(lines, start, separator))[1]
    places = _named_places(header)
    time_name = next(name for name in places if _TIME.fullmatch(name))

    def body() -> Iterator[tuple[int, list[str]]]:
        # The header is repeated where tables were joined.
        rows = ((line, cells) for line, cells in _rows(lines, start, separator) if cells != header)
        return ((line, cells + [""] * (len(header) - len(cells))) for line, cells in rows)

    units_line, units = next(body(), (0, header))
    if any(_DIGIT.search(cell) or cell.startswith("#") for cell in units):
        units_line, units = 0, [""] * len(header)
    text = {name: place for name, place in places.items() if name != time_name}
    for _, cells in body():
        if not (
            text := {name: place for name, place in text.items() if not _NUMERIC.fullmatch(cells[place])}
        ):
            break
    numeric = {name: place for name, place in places.items() if name not in text}

    numbers, line_numbers, marks = array("d"), [], _DecimalMarks()
    for line, cells in body():
        if _has_strays(cells, header):
            hint = " Are commas used both as separators and in numbers?" if separator == "," else ""
            raise InputError(f"line {line} has a value in a column without a name.{hint}")
        if line != units_line:
            numbers.extend(marks.number(cells[place], line, name) for name, place in numeric.items())
            line_numbers.append(line)
    if not line_numbers:
        raise InputError("there are no rows below the header.")

    by_column = zip(numeric.items(), np.frombuffer(numbers).reshape(-1, len(numeric)).T, strict=True)
    columns = {name: values / 100 if "%" in units[place] else values for (name, place), values in by_column}
    times = columns.pop(time_name)
    if len(backwards := np.flatnonzero(np.diff(times) <= 0)):
        earlier, later = times[backwards[0] : backwards[0] + 2]
        line = line_numbers[backwards[0] + 1]
        raise InputError(f"line {line}: time should increase, but {later:g} follows {earlier:g}.")
    time_unit = time_name.lower().removeprefix("time") + units[places[time_name]].lower()
    return Table(
        times / 1000 if re.search("ms|milli", time_unit) else times, columns, list(text), line_numbers
    )


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The header's index and separator. Of several candidates, such as a title, the last one counts."""
    found = None
    for index, line in enumerate(lines[:_LAST_HEADER_LINE]):
        if found and len(cells := _filled_cells(line, found[1])) > 1 and all(map(_NUMERIC.fullmatch, cells)):
            break
        for separator in _SEPARATORS:
            if len(cells := _filled_cells(line, separator)) > 1 and any(map(_TIME.fullmatch, cells)):
                found = index, separator
                break
    if found is None:
        raise InputError("found no header line with a `time` column and at least one other.")
    return found


def _filled_cells(line: str, separator: str) -> list[str]:
    return [cell for _, row in _rows([line], 0, separator) for cell in row if cell]


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is neither empty nor a comment."""
    texts = (line.strip() if separator == " " else line for line in lines[start:])
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    for number, row in enumerate(reader):
        cells = [cell.strip() for cell in row]
        if cells and number == 0:
            cells[0] = cells[0].lstrip("\ufeff# ")
        if any(cells) and not _COMMENT.match(cells[0]):
            yield start + reader.line_num, cells


def _named_places(header: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    if sum(map(bool, header)) > MAX_COLUMNS:
        raise InputError(f"there are more than the limit of {MAX_COLUMNS} columns.")
    for place, name in enumerate(header):
        if name in places:
            raise InputError(f"the column {quoted(name)} appears twice.")
        if name:
            places[name] = place
    return places


def _has_strays(cells: list[str], header: list[str]) -> bool:
    # A first column without a name holds the row numbers that pandas and R write.
    return any(cell and not name for cell, name in itertools.zip_longest(cells[1:], header[1:]))


class _DecimalMarks:
    """Reads numbers with a decimal point or a decimal comma, but not both in one table."""

    def __init__(self) -> None:
        self._first_use: dict[str, str] = {}

    def number(self, cell: str, line: int, column: str) -> float:
        try:
            value = float(cell.removesuffix("%").replace(",", ".").replace("−", "-").replace("_", "?"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
            raise InputError(f"line {line}, column {quoted(column)}: {found}.")
        for mark in ".,":
            if mark in cell and mark not in self._first_use:
                self._first_use[mark] = f"{quoted(cell)} on line {line}"
        if len(self._first_use) > 1:
            uses = " and ".join(self._first_use.values())
            raise InputError(
                f"both points and commas appear in numbers ({uses}). Save it without thousands separators."
            )
        return value / 100 if cell.endswith("%") else value
