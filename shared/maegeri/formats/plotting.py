"""Plots for a notebook."""

import html
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import plotly.graph_objects as go


def plotly_figure(figure: Mapping[str, Any]) -> "go.Figure":
    """From a `title`, and the `data` and `layout` that plotly.js takes. A notebook shows it by itself."""
    import plotly.graph_objects as go

    layout = {key: value for key, value in figure["layout"].items() if key not in ("height", "margin")}
    layout |= {"title": {"text": html.escape(figure["title"])}, "template": "plotly_white"}
    return go.Figure(figure["data"], layout)
