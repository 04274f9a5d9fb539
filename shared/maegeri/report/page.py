"""A report: one page that carries its own scripts and data."""

import html
import importlib.resources
import importlib.util
import json
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple


class Heading(NamedTuple):
    """All plain text."""

    title: str
    about: str
    facts: dict[str, str]
    warnings: list[str]


def render_page(
    heading: Heading, movement: str, legend: str, figures: dict[str, Any], tables: list[str]
) -> str:
    """`figures` are the data that page.js draws, and `tables` are HTML."""
    return Template(_own_file("page.html")).substitute(
        title=html.escape(heading.title),
        about=html.escape(heading.about),
        facts="".join(
            f"<div><dt>{html.escape(k)}</dt><dd>{html.escape(v)}</dd></div>" for k, v in heading.facts.items()
        ),
        warnings="".join(f'<p class="warning">{html.escape(warning)}</p>' for warning in heading.warnings),
        movement=movement,
        legend=legend,
        tables="".join(tables),
        figures=json.dumps(figures, separators=(",", ":")).replace("<", "\\u003c"),
        plotly=plotly_script(),
        figure_script=_own_file("figure.js"),
        page_script=_own_file("page.js"),
    )


def _own_file(name: str) -> str:
    return importlib.resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def plotly_script() -> str:
    """plotly.js, from plotly's wheel. Finding the file is much quicker than importing the package."""
    spec = importlib.util.find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Reports need the plotly package.")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
