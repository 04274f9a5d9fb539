"""A study's plots: each measure against what was varied, and the conditions' curves laid over each other."""

import html
from collections.abc import Sequence
from typing import Any

from maegeri.optimization.view.measures import title_of, unit_of
from maegeri.report.plots import COLOURS, Figure, curve, plot
from maegeri.study.design import CONDITION, is_number, shown
from maegeri.study.movements import Movement
from maegeri.study.rows import Row, Spread, condition_of, figures_of, grouped

MOST_LINES = 9
# From dark to light, for conditions that are in an order. They are steps of the Viridis scale.
_IN_ORDER = [
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#e8d51f",
]
_FEW = 3  # lines, which are better told apart by unlike colours


def colours(count: int) -> list[str]:
    if count <= _FEW:
        return COLOURS[:count]
    return [_IN_ORDER[round(k * (len(_IN_ORDER) - 1) / (count - 1))] for k in range(count)]


def lines_of(rows: Sequence[Row], axes: Sequence[str], against: str) -> dict[str, list[Row]]:
    """By name: the rows of each combination of the other axes, or all as one line if there are too many."""
    others = [axis for axis in axes if axis != against]
    groups = grouped(rows, others)
    if len(groups) > MOST_LINES:
        return {"all": list(rows)}
    return {condition_of(group[0], others) or "mean ± SD": group for group in groups}


def measure_figure(rows: Sequence[Row], axes: Sequence[str], measure: str, against: str) -> Figure:
    """The mean with one standard deviation, and a dot for each row."""
    is_numeric = all(is_number(row.values.get(against)) for row in rows)

    def x_of(row: Row) -> Any:
        return row.values[against] if is_numeric else html.escape(shown(row.values.get(against)))

    data = []
    lines = lines_of(rows, axes, against)
    for (name, own), colour in zip(lines.items(), colours(len(lines)), strict=True):
        counted = [row for row in own if figures_of([row], measure)]
        groups = grouped(sorted(counted, key=x_of) if is_numeric else counted, [against])
        spreads = [Spread.of(figures_of(group, measure)) for group in groups]
        means = curve(name, [x_of(group[0]) for group in groups], [s.mean for s in spreads], color=colour)
        means["customdata"] = [group[0].job for group in groups]  # a click plays it
        has_spread = len(counted) > len(groups)
        means["mode"] = "lines+markers" if is_numeric else "markers"
        means["showlegend"] = len(lines) > 1 or has_spread
        data.append(means)
        if has_spread:  # bars of no length would claim that there is no spread
            means["error_y"] = {"array": [s.deviation for s in spreads], "color": colour, "thickness": 1.5}
            dots = curve(name, list(map(x_of, counted)), figures_of(counted, measure))
            marker = {"color": colour, "size": 5, "opacity": 0.35}
            data.append(dots | {"mode": "markers", "marker": marker, "showlegend": False})
            data[-1]["customdata"] = [row.job for row in counted]
    x_title = "" if against == CONDITION else html.escape(against)
    figure = plot(title_of(measure), x_title, unit_of(measure), data)
    if not is_numeric:
        labels = list(dict.fromkeys(map(x_of, rows)))
        in_order = {"categoryorder": "array", "categoryarray": labels, "range": [-0.5, len(labels) - 0.5]}
        figure["layout"]["xaxis"] |= {"type": "category", **in_order}
    return figure


def overlay_figures(movements: Sequence[Movement], names: Sequence[str]) -> dict[str, Figure]:
    """By gait quantity or coordinate. Each of the `movements` has one of the `names`."""
    figures: dict[str, Figure] = {}
    for movement, name, colour in zip(movements, names, colours(len(movements)), strict=True):
        for key, own in movement.curves.items():
            figure = figures.setdefault(key, plot(own.title, own.x_title, own.unit, []))
            figure["data"].append(curve(name, own.x, own.y, color=colour, width=1.8))
    return figures
