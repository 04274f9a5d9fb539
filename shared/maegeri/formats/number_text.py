"""Rows of numbers as text, exactly as `%.10g` writes them but several times faster.

Each number fills a cell of six words of four bytes, which are looked up by their digits:

    separator and sign | dddd | .ddd | dddd | dddd | dddd

Whatever is not written, such as a leading or a trailing zero, is a null byte, and those are removed at the
end. The few numbers that do not fit this pattern are left to Python.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_DIGITS = 10  # significant ones
_SMALLEST = 1e-4  # a smaller number is written with an exponent
_LARGEST = 9999.0  # the whole part must fit into one word, also after rounding
_DECIMALS = 15  # that a cell has room for
_GROUP = 10_000  # the values of a word of four digits
_FIRST_GROUP = 1000  # those of the word that also holds the point
_WORDS = 6
_WORD_BYTES = 4
_NEAR_A_TIE = 0.4999  # in units of the last digit; beyond it, the error of scaling could decide the rounding
_NUMBERS_AT_ONCE = 8192  # whose intermediate arrays stay in the processor's cache
_POWERS_OF_TEN = 10 ** np.arange(_DECIMALS + 1, dtype=np.int64)

Words = NDArray[np.uint32]


class _Spellings(NamedTuple):
    """The word for each value. Decimals are (2, values): without their trailing zeros, and with them."""

    whole: Words
    first_decimals: Words
    decimals: Words


def rows_text(rows: NDArray[np.float64], separator: str) -> str:
    """A line for each of the `rows` (rows, columns), with one ASCII character between its numbers."""
    row_count, column_count = rows.shape
    # Each cell begins with what parts it from the one before, so the first line's break belongs at the end.
    before_cells = ["\n", *[separator] * (column_count - 1)]
    unsigned = _words(before_cells)
    negative = _words([f"{mark}-" for mark in before_cells])
    step = _NUMBERS_AT_ONCE // column_count + 1
    parts = []
    for first in range(0, row_count, step):
        block = np.ascontiguousarray(rows[first : first + step])
        cells = _cells(np.abs(block).ravel())
        has_sign = np.signbit(block) & ~np.isnan(block)
        cells[:, 0] = np.where(has_sign, negative, unsigned).ravel()
        parts.append(cells.tobytes().translate(None, delete=b"\0").decode("ascii"))
    parts.append("\n")
    parts[0] = parts[0].removeprefix("\n")
    return "".join(parts)


def _cells(sizes: NDArray[np.float64]) -> Words:
    """(numbers, words) for numbers without their signs. The first word of each is left unset."""
    in_range = (sizes >= _SMALLEST) & (sizes < _LARGEST)
    plain = np.where(in_range, sizes, 1.0)
    places = _DIGITS - 1 - np.floor(np.log10(plain)).astype(np.int64)  # after the point
    scaled = plain * _POWERS_OF_TEN[places] * in_range
    digits = np.rint(scaled)
    # Unsigned, since 9999 with all the decimals is beyond the signed integers.
    fixed_point = digits.astype(np.uint64) * _POWERS_OF_TEN[_DECIMALS - places].astype(np.uint64)
    cells = _spelt(fixed_point)

    is_unusual = (~in_range & (sizes != 0)) | (np.abs(scaled - digits) > _NEAR_A_TIE)
    texts = [f"{size:.{_DIGITS}g}" for size in sizes[is_unusual].tolist()]
    cells[is_unusual, 1:] = _words(texts, _WORDS - 1).reshape(-1, _WORDS - 1)
    return cells


def _spelt(fixed_point: NDArray[np.uint64]) -> Words:
    """The cells of numbers that are given in units of the last decimal."""
    spellings = _spellings()
    cells = np.empty((len(fixed_point), _WORDS), np.uint32)
    rest = fixed_point
    digits_follow = np.zeros(len(fixed_point), bool)
    from_the_right = [spellings.decimals] * 3 + [spellings.first_decimals]
    for word, spelling in zip(reversed(range(_WORDS)), from_the_right, strict=False):
        _, values = spelling.shape
        higher = rest // values
        group = (rest - higher * values).astype(np.int64)
        cells[:, word] = spelling.take(group + values * digits_follow)
        digits_follow |= group > 0
        rest = higher
    cells[:, 1] = spellings.whole.take(rest.astype(np.int64))
    return cells


@cache
def _spellings() -> _Spellings:
    def without_and_with_zeros(texts: list[str]) -> Words:
        return np.stack([_words([text.rstrip("0").rstrip(".") for text in texts]), _words(texts)])

    return _Spellings(
        whole=_words([str(value) for value in range(_GROUP)]),
        first_decimals=without_and_with_zeros([f".{value:03}" for value in range(_FIRST_GROUP)]),
        decimals=without_and_with_zeros([f"{value:04}" for value in range(_GROUP)]),
    )


def _words(texts: list[str], words_each: int = 1) -> Words:
    """Each text is filled up with null bytes."""
    return np.array(texts, f"S{_WORD_BYTES * words_each}").view(np.uint32)
