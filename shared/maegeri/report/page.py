"""A report: one page that carries a view with its own scripts, and so needs no network."""

import html
import importlib.util
from dataclasses import replace
from functools import cache
from pathlib import Path
from string import Template

from maegeri.report.view import Choices, View, json_text

_FOLDER = Path(__file__).parent
_BUILT = _FOLDER / "built"  # from api/web, when the package is installed


def report_page(view: View) -> str:
    return _page(view.title, "view", view, plotly=_text(plotly_script()))


def player_page(choices: Choices) -> str:
    """Without plots or facts, and so without the megabytes of plotly.js."""
    bare = Choices("", "", [replace(option, facts={}) for option in choices.options], choices.chosen)
    return _page("The moving body", "choices", bare, plotly="")


def plotly_script() -> Path:
    """Finding it in its wheel is much quicker than importing the package."""
    spec = importlib.util.find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Reports need the plotly package.")
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def _page(title: str, holds: str, shown: View | Choices, plotly: str) -> str:
    return Template(_text(_FOLDER / "page.html")).substitute(
        title=html.escape(title),
        holds=holds,
        data=json_text(shown).replace("<", "\\u003c"),  # so that no name can end the script
        style=_text(_BUILT / "report.css"),
        plotly=plotly,
        script=_text(_BUILT / "report.js"),
    )


@cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
