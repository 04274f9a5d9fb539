"""The few pieces of Markdown that the generated pages are made of."""

import html
import re
from collections.abc import Iterable, Sequence

_CODE_SPAN = re.compile(r"(`[^`]*`)")


def code(text: object) -> str:
    return f"`{text}`"


def code_block(text: str, language: str) -> str:
    return f"```{language}\n{text}\n```"


def heading(level: int, text: str, anchor: str) -> str:
    return f"{'#' * level} {text} {{#{anchor}}}"


def paragraphs(parts: Iterable[str]) -> str:
    """The parts that are not empty, with a blank line between them."""
    return "\n\n".join(part for part in parts if part)


def prose(text: str) -> str:
    """Text from the code, in which `<`, `*` and `|` mean themselves. Its code spans stay as they are."""
    pieces = _CODE_SPAN.split(text)
    return "".join(piece if _CODE_SPAN.fullmatch(piece) else _escaped(piece) for piece in pieces)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table, or nothing if it would have no rows."""
    if not rows:
        return ""
    rule = ["---"] * len(headings)
    return "\n".join(_table_row(cells) for cells in (headings, rule, *rows))


def _table_row(cells: Sequence[str]) -> str:
    on_one_line = [" ".join(cell.split()) for cell in cells]
    return f"| {' | '.join(on_one_line)} |"


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("*", "&#42;").replace("|", "&#124;")
