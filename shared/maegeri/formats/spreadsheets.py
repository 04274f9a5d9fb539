"""Rows of numbers and text, for a spreadsheet or for pandas."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from maegeri.errors import MaegeriError

if TYPE_CHECKING:
    import pandas as pd

Rows = Sequence[Mapping[str, Any]]
"""Each by column. A row need not have every column."""
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def spreadsheet_text(rows: Rows) -> str:
    """As CSV. Numbers keep every digit, and an apostrophe guards text that a spreadsheet would run."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def data_frame(data: Rows | Mapping[str, Any]) -> "pd.DataFrame":
    """From rows, or from columns by name."""
    try:
        import pandas as pd
    except ModuleNotFoundError:
        raise MaegeriError("This needs pandas. Install it with `pip install pandas`.") from None
    return pd.DataFrame(dict(data) if isinstance(data, Mapping) else list(data))


def _cell(value: Any) -> Any:
    if isinstance(value, bool | list | dict):
        return json.dumps(value)
    is_risky = isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA)
    return f"'{value}" if is_risky else value
