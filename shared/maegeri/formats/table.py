"""Tables of numbers over time: `.csv` as spreadsheets save it, and OpenSim's `.sto` and `.mot`."""

import csv
import itertools
import math
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError, quoted
from maegeri.formats.opensim_header import AngleUnit, angle_unit, header_length

MAX_TABLE_BYTES = 100_000_000
MAX_COLUMNS = 5000
_LINES_SURVEYED = 1000  # for the header, and then for which columns hold text
_SEPARATORS = "\t;,| "
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)? ?%?")
_SPREADSHEET_ERROR = re.compile(r"#([A-Z/0]+[!?]?|#+)")
_TIME = re.compile(r"(?:time|t)[ _]*(?:[(\[](?P<unit>[^()\[\]]*)[)\]]|(?P<suffix>m?s|m?sec))?", re.IGNORECASE)
_SECONDS = {"", "-", "s", "sec", "secs", "second", "seconds"}
_MILLISECONDS = {"ms", "msec", "millisecond", "milliseconds"}

Row = tuple[int, list[str]]
"""A line's number in the file, and its trimmed cells."""


@dataclass(frozen=True)
class Table:
    source: str  # its name in messages
    times: NDArray[np.float64]  # (rows,), in seconds, increasing
    columns: dict[str, NDArray[np.float64]]  # each (rows,), named as in the file
    text_columns: list[str] = field(default_factory=list)  # mostly without numbers, such as remarks
    lines: list[int] = field(default_factory=list)  # the line of the file that each row stood on
    units: dict[str, str] = field(default_factory=dict)  # by column, from a row of units
    angle_unit: AngleUnit | None = None  # None, for a table that is no file, stands for degrees
    has_opensim_header: bool = False
    # OpenSim's tables repeat headings and hold NaN, which matters only to whoever wants those columns.
    faults: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # The columns that are among the `faults` only because they hold NaN.
    with_gaps: dict[str, NDArray[np.float64]] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        return [*self.columns, *self.text_columns, *self.faults]

    def column(self, heading: str) -> NDArray[np.float64]:
        """The numbers under one of the `headings`, or an `InputError` that says why there are none."""
        if heading in self.columns:
            return self.columns[heading]
        cause = self.faults.get(heading, f"the column {quoted(heading)} holds text or nothing, not numbers.")
        raise InputError(f"{self.source}: {cause}")


@lru_cache(maxsize=1024)  # matching a model to a file asks for each name several times
def loose_name(name: str) -> str:
    """The same for a name however people head a column with it: `Rectus Femoris`, `rectus_femoris`."""
    return re.sub(r"[\s_-]+", "_", name.casefold())


def read_table(content: bytes, source: str) -> Table:
    """The table below the line that names a `time` column. `source` names it in errors.

    Lines above the header, a row of units, comments and empty rows are passed over. The separator
    is the one that sets `time` apart in the header.
    """
    from charset_normalizer import from_bytes

    lines = str(from_bytes(content).best() or "").splitlines()
    try:
        return _parse(_Layout(lines, source), source)
    except (InputError, csv.Error) as error:
        raise InputError(f"{source}: {error}") from None


class _Layout:
    """Where a table's header, units and rows are."""

    def __init__(self, lines: list[str], source: str) -> None:
        self._lines, skipped = lines, header_length(lines[:_LINES_SURVEYED])
        start, self.separator, self.time_place = _find_header(lines[skipped : skipped + _LINES_SURVEYED])
        self._start, self.has_opensim_header = skipped + start, skipped > 0
        self.first_line = self._start + 2  # below the header, counted from 1
        self.angle_unit = angle_unit(lines[:skipped] or _settings_in(lines[:start]), source)
        self.header = _cells(lines[self._start].lstrip("\ufeff# "), self.separator)
        self._by_white_space = self.has_opensim_header and self.separator.isspace()
        if self._by_white_space and self.header[0]:
            self.time_place -= self.header[: self.time_place].count("")
            self.header = list(filter(None, self.header))
        self.units, self._units_line = [""] * len(self.header), 0
        for line, cells in itertools.islice(self.rows(), 1):
            if not any(_NUMERIC.fullmatch(cell) or _SPREADSHEET_ERROR.fullmatch(cell) for cell in cells):
                self.units, self._units_line = [cell.strip("()[]").lower() for cell in cells], line

    def rows(self) -> Iterator[Row]:
        """The rows of values, each at least as long as the header."""
        reader = _reader(self._lines[self._start + 1 :], self.separator)
        for row in reader:
            line = self._start + 1 + reader.line_num
            if self._by_white_space and len(words := self._lines[line - 1].split()) == len(self.header):
                row = [word.strip('"') for word in words]  # OpenSim parts values by any white space
            cells = [cell.strip() for cell in row] + [""] * (len(self.header) - len(row))
            is_comment = cells[0].startswith("#") and not _SPREADSHEET_ERROR.fullmatch(cells[0])
            is_comment = is_comment and not _NUMERIC.fullmatch(cells[self.time_place])
            # The header is repeated where tables were joined.
            if any(cells) and not is_comment and line != self._units_line and cells != self.header:
                yield line, cells

    def plain_rows(self) -> NDArray[np.float64] | None:
        """(rows, columns), if each line below the header is nothing but finite numbers.

        This is far quicker.
        """
        lines = self._lines[self._start + 1 :]
        if not (lines and all(map(str.strip, lines)) and all(self.header)):
            return None
        try:
            separator = None if self._by_white_space else self.separator
            rows = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
        except ValueError:
            return None
        return rows if rows.shape[1] == len(self.header) and np.isfinite(rows).all() else None

    def in_milliseconds(self) -> bool:
        heading = _TIME.fullmatch(self.header[self.time_place])
        stated = heading and (heading["unit"] or heading["suffix"])
        if (unit := (stated or self.units[self.time_place]).strip().lower()) not in _SECONDS | _MILLISECONDS:
            raise InputError(f"time is in {quoted(unit)}. Give it in seconds (s) or milliseconds (ms).")
        return unit in _MILLISECONDS


def _settings_in(title: list[str]) -> list[str]:
    """A unit that is stated counts even without an `endheader`."""
    return [line for line in title if line.strip().lower().startswith("indegrees")]


def _parse(layout: _Layout, source: str) -> Table:
    places, in_milliseconds = _named_places(layout.header), layout.in_milliseconds()
    time, faults = layout.header[layout.time_place], dict[str, str]()

    def note_fault(name: str, cause: str) -> None:
        if name == time or not layout.has_opensim_header:
            raise InputError(cause) from None
        faults.setdefault(name, cause)

    for name, count in Counter(filter(None, layout.header)).items():
        if count > 1:
            note_fault(name, f"the column {quoted(name)} appears twice.")
    plain = None if in_milliseconds or faults else layout.plain_rows()
    if plain is None:
        rows, numeric, lines = _cell_by_cell(layout, places, note_fault)
    else:
        rows, numeric, lines = plain, list(places), [layout.first_line + row for row in range(len(plain))]
    text = sorted(places.keys() - numeric, key=places.__getitem__)

    kept, warnings = _rows_to_keep(rows, numeric.index(time), lines)
    columns = dict(zip(numeric, (rows if kept.all() else rows[kept]).T, strict=True))
    times = columns.pop(time)
    return Table(
        source=source,
        times=times / 1000 if in_milliseconds else times,
        columns={name: values for name, values in columns.items() if name not in faults},
        text_columns=[name for name in text if name not in faults],
        lines=list(itertools.compress(lines, kept)),
        units=dict(zip(layout.header, layout.units, strict=False)),
        angle_unit=layout.angle_unit,
        has_opensim_header=layout.has_opensim_header,
        faults=faults,
        warnings=[f"{source}: {warning}" for warning in warnings],
        with_gaps={name: columns[name] for name in faults.keys() & columns if layout.header.count(name) == 1},
    )


def _cell_by_cell(
    layout: _Layout, places: dict[str, int], note_fault: Callable[[str, str], None]
) -> tuple[NDArray[np.float64], list[str], list[int]]:
    """The numbers (rows, columns), the names of the columns that hold numbers, and each row's line."""
    surveyed = [cells for _, cells in itertools.islice(layout.rows(), _LINES_SURVEYED)]
    if not surveyed:
        raise InputError("there are no rows below the header.")
    time = layout.header[layout.time_place]
    if layout.has_opensim_header:  # where NaN stands for a number that is unknown
        surveyed = [["0" if cell.lower().lstrip("-") == "nan" else cell for cell in row] for row in surveyed]
    text = [n for n, place in places.items() if n != time and _is_text([row[place] for row in surveyed])]
    numeric = {name: place for name, place in places.items() if name not in text}

    numbers, lines, reader = array("d"), [], _NumberReader(note_fault)
    for line, cells in layout.rows():
        # A first column without a name holds the row numbers that pandas and R write.
        if any(cell and not name for cell, name in itertools.zip_longest(cells[1:], layout.header[1:])):
            hint = " Are commas used both as separators and in numbers?" if layout.separator == "," else ""
            raise InputError(f"line {line} has a value in a column without a name.{hint}")
        numbers.extend(reader.read(cells[p], layout.units[p], line, name) for name, p in numeric.items())
        lines.append(line)
    if layout.in_milliseconds():  # where a thousand is a likely time, and its separator a likely misreading
        reader.require_a_clear_decimal_mark()
    return np.frombuffer(numbers).reshape(-1, len(numeric)), list(numeric), lines


def _rows_to_keep(
    rows: NDArray[np.float64], time_place: int, lines: list[int]
) -> tuple[NDArray[np.bool_], list[str]]:
    """Of the rows of one time the last counts, as in OpenSim. Also gives a warning if that loses values."""
    times = rows[:, time_place]
    if len(backwards := np.flatnonzero(times[1:] < times[:-1])):
        row = backwards[0] + 1
        raise InputError(
            f"line {lines[row]}: time should increase, but {times[row]:g} follows {times[row - 1]:g}."
        )
    kept = np.append(times[1:] > times[:-1], True)
    lost = [
        row for row in np.flatnonzero(~kept) if not np.array_equal(rows[row], rows[row + 1], equal_nan=True)
    ]
    if not lost:
        return kept, []
    others = f", as do {len(lost) - 1:,} more lines" if len(lost) > 1 else ""
    repeat = f"line {lines[lost[0] + 1]} repeats the time {times[lost[0]]:g} with other values{others}"
    return kept, [f"{repeat}. The last row of each time is used."]


def _find_header(lines: list[str]) -> tuple[int, str, int]:
    """The header's index, its separator and the place of `time`.

    A title may mention time too, so the last candidate before the first row of values counts.
    """
    found = None
    for index, line in enumerate(lines):
        if found and line.startswith("#"):
            continue
        cells = _cells(line, found[1]) if found else []
        if (
            found
            and sum(map(bool, cells)) > 1
            and any(map(_NUMERIC.fullmatch, cells[found[2] : found[2] + 1]))
        ):
            break
        for separator in _SEPARATORS:
            cells = _cells(line.lstrip("\ufeff# "), separator)
            places = [place for place, cell in enumerate(cells) if _TIME.fullmatch(cell)]
            if places and sum(map(bool, cells)) > 1:
                found = index, separator, places[0]
                break
    if found is None:
        raise InputError("found no header line with a `time` column and at least one other.")
    return found


def _reader(lines: list[str], separator: str) -> Any:
    return csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for row in _reader([line], separator) for cell in row]


def _named_places(header: list[str]) -> dict[str, int]:
    if sum(map(bool, header)) > MAX_COLUMNS:
        raise InputError(f"there are more than the limit of {MAX_COLUMNS} columns.")
    return {name: place for place, name in enumerate(header) if name}


def _is_text(cells: list[str]) -> bool:
    numbers = sum(_NUMERIC.fullmatch(cell) is not None for cell in cells)
    return numbers == 0 or 2 * numbers < sum(map(bool, cells))


class _NumberReader:
    """Reads numbers with a decimal point or a decimal comma, but not both in one table."""

    def __init__(self, note_fault: Callable[[str, str], None]) -> None:
        self._note_fault = note_fault
        self._first_use: dict[str, str] = {}
        self._mark_is_decimal = False

    def read(self, cell: str, unit: str, line: int, column: str) -> float:
        try:
            value = float(cell.removesuffix("%").replace(",", ".").replace("−", "-").replace("_", "?"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
            self._note_fault(column, f"line {line}, column {quoted(column)}: {found}.")
            return math.nan
        if mark := "." if "." in cell else "," if "," in cell else None:
            self._mark_is_decimal = self._mark_is_decimal or not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell)
            if mark not in self._first_use:
                self._first_use[mark] = f"{quoted(cell)} on line {line}"
            if len(self._first_use) > 1:
                self._refuse("both points and commas appear in numbers")
        return value / 100 if unit == "%" or cell.endswith("%") else value

    def require_a_clear_decimal_mark(self) -> None:
        if self._first_use and not self._mark_is_decimal:
            self._refuse("a number may have a decimal mark or a thousands separator")

    def _refuse(self, cause: str) -> None:
        uses = " and ".join(self._first_use.values())
        raise InputError(f"{cause} ({uses}). Give time in seconds, without thousands separators.")
