"""Numbers as text, against Python's own way of writing and reading each one."""

import math

import numpy as np
import pytest

from maegeri.errors import InputError
from maegeri.formats.markers.cells import numbers_in
from maegeri.formats.number_text import rows_text

RNG = np.random.default_rng(0)
POWERS = 10.0 ** np.arange(-7, 12)
SIZES = {
    "any size": 10 ** RNG.uniform(-8, 12, 20_000),
    "few digits": RNG.integers(0, 10**5, 5000) / 10.0 ** RNG.integers(0, 9, 5000),
    "ties": (RNG.integers(10**9, 10**10, 5000) + 0.5) / 10.0 ** RNG.integers(5, 15, 5000),
    "around powers of ten": np.outer(POWERS, 1 + np.array([-6e-11, -4e-11, -2e-16, 0, 3e-16, 6e-10])).ravel(),
    "extremes": np.array([0, np.nan, np.inf, 5e-324, 1.234567891e-300, 1.797e308, 9998.99999999, 9999]),
}


@pytest.mark.parametrize("name", SIZES)
def test_numbers_are_written_with_ten_digits(name):
    rows = np.column_stack([SIZES[name], -SIZES[name]])
    assert rows_text(rows, ",").split("\n") == [*(f"{a:.10g},{b:.10g}" for a, b in rows.tolist()), ""]


def test_no_rows_give_no_text():
    assert rows_text(np.empty((0, 3)), "\t") == ""


@pytest.mark.parametrize(("separator", "mark"), [("\t", "."), ("\t", ","), (";", ","), (",", ".")])
@pytest.mark.parametrize("gap", ["", " ", "NaN", "n/a"])
def test_gaps_and_short_rows_are_read_anywhere_in_a_long_file(separator, mark, gap):
    table = RNG.normal(0, 1000, (700, 7))
    table[300:, 1:][RNG.random((400, 6)) < 0.4] = np.nan
    lines = [
        separator.join(gap if math.isnan(value) else repr(value).replace(".", mark) for value in row)
        for row in table.tolist()
    ]
    lines[600:] = [line.rstrip(separator) for line in lines[600:]]
    np.testing.assert_array_equal(numbers_in(list(enumerate(lines, 1)), separator, [*range(7)]), table)


def test_a_separator_between_quotes_shifts_no_column():
    np.testing.assert_array_equal(numbers_in([(1, '1,"a,5,b",2')], ",", [0, 2]), [[1, 2]])


def test_a_corrupt_cell_is_named_by_its_line():
    rows = [(number, "1\tx" if number == 400 else "1\t2") for number in range(7, 600)]
    with pytest.raises(InputError, match="line 400 has 'x'"):
        numbers_in(rows, "\t", [0, 1])
