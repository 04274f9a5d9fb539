"""Curves and their axes, as the plain data that plotly.js draws."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from maegeri.formats.motion import Motion
from maegeri.mechanics.system import Mechanics
from maegeri.model.model import Model
from maegeri.model.sides import SIDE_WORDS, side_of, without_side
from maegeri.simulation.channels import JOINT_ANGLES, POSITIONS, channel_table

Figure = dict[str, Any]
_MOST_POINTS = 2000  # per curve; more would only slow the page
_FIGURES = 6
_SMALLEST, _LARGEST = 1e-15, 1e5  # between these, the powers of ten that round a value are exact
COLOURS = ["#2563eb", "#ea580c", "#16a34a", "#9333ea", "#dc2626", "#0891b2", "#ca8a04", "#db2777", "#64748b"]


class ChannelPlot(NamedTuple):
    figure: Figure
    channels: list[str]


def channel_plots(model: Model, motion: Motion) -> list[ChannelPlot]:
    """Against time, each of the motion's channels that the table of channels gives a curve.

    The joint angles come first, then the positions.
    """
    grouped: dict[tuple[str, str], dict[str, str]] = {
        (JOINT_ANGLES, "degrees"): {},
        (POSITIONS, "metres"): {},
    }
    recorded = set(motion)
    for channel in channel_table(Mechanics(model)).values():
        if channel.curve and channel.name in recorded:
            grouped.setdefault((channel.curve.title, channel.unit), {})[channel.curve.label] = channel.name
    return [
        ChannelPlot(over_time(title, unit, motion, curves), list(curves.values()))
        for (title, unit), curves in grouped.items()
        if curves and not _is_an_unused_axis(motion, curves.values())
    ]


def _is_an_unused_axis(motion: Motion, channels: Iterable[str]) -> bool:
    """Such as the sideways forces of a planar model."""
    return all(name.endswith(("/x", "/y", "/z")) and not motion[name].any() for name in channels)


def over_time(title: str, unit: str, motion: Motion, channels: dict[str, str]) -> Figure:
    times = thinned(motion["time"])
    curves = [curve(name, times, thinned(motion[own])) | of_part(name) for name, own in channels.items()]
    return plot(title, "time (s)", unit, curves)


def of_part(name: str) -> dict[str, Any]:
    """What lets a page give each joint or muscle a small plot of its own, with left and right together."""
    return {"meta": {"part": without_side(name), "side": SIDE_WORDS.get(side_of(name), "")}}


def curve(name: str, x: Sequence[Any], y: Sequence[Any], **line: Any) -> dict[str, Any]:
    """A NaN is a gap."""
    # plotly.js reads some HTML in names.
    mode = "lines" if len(x) > 1 else "markers"
    return {
        "type": "scatter",
        "mode": mode,
        "name": html.escape(name),
        "x": list(x),
        "y": [None if isinstance(value, float) and math.isnan(value) else value for value in y],
        "line": line,
    }


def plot(title: str, x_title: str, y_title: str, data: list[dict[str, Any]]) -> Figure:
    axis = {"gridcolor": "#e2e8f0", "zerolinecolor": "#cbd5e1"}
    layout = {
        "height": 280,
        "margin": {"l": 65, "r": 175, "t": 28, "b": 45, "autoexpand": False},
        "legend": {"x": 1.01, "font": {"size": 11}},
        "font": {"family": "system-ui, sans-serif", "color": "#334155"},
        "colorway": COLOURS,
        "showlegend": True,
        "xaxis": axis | {"title": {"text": x_title}},
        "yaxis": axis | {"title": {"text": y_title}},
    }
    return {"title": title, "data": data, "layout": layout}


def in_a_grid(figure: Figure) -> Figure:
    """Made small, for a `Lead`."""
    figure["layout"] |= {"height": 200, "showlegend": False}
    figure["layout"]["margin"] |= {"l": 55, "r": 14, "t": 8, "b": 40}
    return figure


def thinned(values: np.ndarray) -> list[float]:
    """Evenly spaced ones, each to six significant figures."""
    kept = np.asarray(values[:: len(values) // _MOST_POINTS + 1], float)
    sizes = np.abs(kept, where=np.isfinite(kept), out=np.ones_like(kept)).clip(_SMALLEST, _LARGEST)
    shift = 10.0 ** (_FIGURES - 1 - np.floor(np.log10(sizes)))
    return list((np.round(kept * shift) / shift).tolist())
