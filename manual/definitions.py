"""A function or class as its source has it.

The source is read because a signature at run time spells out every alias, such as NumPy's `ArrayLike`.
"""

import ast
import inspect
import textwrap
from typing import Any, NamedTuple

from manual.markup import code_block, paragraphs, prose

_INDENT = "    "


class Definition(NamedTuple):
    """The `def` or `class` statement without its body, and the docstring as Markdown."""

    signature: str
    description: str


def definition_of(thing: Any) -> Definition:
    source = textwrap.dedent(inspect.getsource(thing))
    [statement] = ast.parse(source).body
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        raise TypeError(f"{thing!r} is neither a function nor a class.")
    header = source.splitlines()[statement.lineno - 1 : statement.body[0].lineno - 1]
    docstring = ast.get_docstring(statement, clean=False) or ""
    return Definition(signature="\n".join(header).removesuffix(":"), description=_as_markdown(docstring))


def _as_markdown(docstring: str) -> str:
    """A paragraph that is indented further than the docstring itself is an example."""
    lines = [line.removeprefix(_INDENT) for line in docstring.strip().splitlines()]
    blocks = "\n".join(lines).split("\n\n")
    return paragraphs(
        code_block(textwrap.dedent(block), "python") if block.startswith(_INDENT) else prose(block)
        for block in blocks
    )
