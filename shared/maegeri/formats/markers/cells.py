"""The cells of a text file of markers, and the numbers in them."""

import csv
import math

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from maegeri.errors import InputError, quoted

_GAPS = {"", "-", "na", "n/a", "#n/a", "null", "-nan(ind)", "1.#qnan", "-1.#ind"}
_ROWS_AT_ONCE = 256  # few enough that an odd cell slows only its own stretch of a long trial
_NUMBERS = TypeAdapter(list[float])

Row = tuple[int, str]
"""A line's number, counted from 1, and its text."""


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " " or separator not in line:
        return line.split()
    cells = next(csv.reader([line], delimiter=separator)) if '"' in line else line.split(separator)
    return [cell.strip() for cell in cells]


def numbers_in(rows: list[Row], separator: str, columns: list[int]) -> NDArray[np.float64]:
    """(rows, columns), with NaN for a cell that is a gap or lies beyond the end of its row."""
    table = np.empty((len(rows), len(columns)))
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        stretch = slice(first, first + _ROWS_AT_ONCE)
        table[stretch] = _numbers_of_stretch(rows[stretch], separator, columns)
    return table


def _numbers_of_stretch(rows: list[Row], separator: str, columns: list[int]) -> NDArray[np.float64]:
    """Nearly all files spell their numbers as JSON does, whose parser is twice as fast as NumPy's."""
    width = max(columns) + 1
    cells = "".join([_with_commas(line, separator, width) for _, line in rows])
    if ",," in cells:
        # Neighbouring cells share a comma, so one pass fills only every other one.
        cells = cells.replace(",,", ",NaN,").replace(",,", ",NaN,")
    if "n" in cells:
        cells = cells.replace("nan", "NaN")
    try:
        numbers = _NUMBERS.validate_json(f"[{cells[:-1]}]", strict=True)
    except ValidationError:
        return np.array([_cell_by_cell(row, separator, columns) for row in rows])
    return np.fromiter(numbers, float).reshape(len(rows), width)[:, columns]


def _with_commas(line: str, separator: str, width: int) -> str:
    """Exactly `width` cells, with decimal points and a comma after each."""
    if separator == " " or separator not in line:
        line = separator.join(line.split())
    if separator != ",":
        line = line.replace(",", ".").replace(separator, ",")
    line = line.rstrip(",")
    count = line.count(",") + 1
    if count > width:
        return ",".join(line.split(",", width)[:width]) + ","
    return line + "," * (width - count + 1)


def _cell_by_cell(row: Row, separator: str, columns: list[int]) -> list[float]:
    line_number, line = row
    cells = cells_of(line, separator)
    cells += [""] * (max(columns) + 1 - len(cells))
    try:
        return [float(cells[place]) for place in columns]
    except ValueError:
        return [_number(cells[place], line_number) for place in columns]


def _number(cell: str, line: int) -> float:
    try:
        return math.nan if cell.lower() in _GAPS else float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f"It is corrupt: line {line} has {quoted(cell)} where a number should be.") from None
