"""Finding rows by the words that a user types."""

from typing import Any

from sqlalchemy import ColumnElement, or_


def have_words(search: str | None, *columns: ColumnElement[Any]) -> list[ColumnElement[bool]]:
    """That each word is in one of the `columns`, in any letter case. `%` and `_` stand for themselves."""
    words = (search or "").split()
    return [or_(*(column.icontains(word, autoescape=True) for column in columns)) for word in words]
