"""The report's plots, as the data and layouts that plotly.js draws."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np

from maegeri.formats.ground_forces import force_channel
from maegeri.formats.motion import Motion
from maegeri.mechanics.whole_body import weight_of
from maegeri.model.sides import SIDE_WORDS
from maegeri.optimization.task import Task
from maegeri.optimization.terms.hold import Hold
from maegeri.optimization.terms.track import Track
from maegeri.report.gait_figures import ground_force_figures
from maegeri.report.plots import Figure, channel_plots, curve, of_part, plot, thinned
from maegeri.store.history import Epoch, Migrant

_GUIDE = {"color": "#64748b", "width": 1, "dash": "dash"}


def motion_figures(task: Task, motion: Motion) -> list[Figure]:
    """Against time: the coordinates with their targets, the ground force, the excitations, and the forces."""
    model = task.model
    of_coordinates = []
    of_forces = []
    for figure, channels in channel_plots(model, motion):
        if channels[0] in model.coordinate_names:
            figure["data"] += _targets(task, channels)
            of_coordinates.append(figure)
        else:
            of_forces.append(figure)
    excitations = _excitations(motion, list(model.inputs))
    on_the_floor = ground_force_figures(model, motion)
    for figure in on_the_floor:
        figure["data"] += _recorded_loads(task)
    return [*of_coordinates, *on_the_floor, excitations, *of_forces]


def migration_figure(migrants: Sequence[Migrant]) -> Figure:
    """The latest migrants, by the region that they were sent to."""
    marks = []
    for name, accepted, symbol, colour in (
        ("accepted", True, "circle", "#16a34a"),
        ("declined", False, "x-thin-open", "#94a3b8"),
    ):
        own = [migrant for migrant in migrants if migrant.accepted == accepted]
        marks.append(
            curve(name, [m.epoch for m in own], [m.target for m in own])
            | {"mode": "markers", "marker": {"symbol": symbol, "color": colour, "size": 7}}
            | {"text": [f"from region {m.source}, objective {m.objective}" for m in own]}
        )
    figure = plot("Migrations", "epoch", "to region", marks)
    figure["layout"]["yaxis"] |= {
        "tickformat": "d",
        "dtick": 1 + max(m.target for m in migrants) // 8,
        "zeroline": False,
    }
    figure["layout"]["height"] = 220
    return figure


def search_figure(epochs: Sequence[Epoch]) -> Figure:
    """Each region's best objective at each migration, and the best so far."""
    evaluations = [epoch.evaluations for epoch in epochs]
    regions = list(zip(*(epoch.regions for epoch in epochs), strict=True))
    curves = [curve(f"region {place}", evaluations, bests, width=1.2) for place, bests in enumerate(regions)]
    bests = [epoch.best_objective for epoch in epochs]
    curves.append(curve("best so far", evaluations, bests, color="#0f172a", width=2.5))
    figure = plot("Progress of each region", "evaluations", "objective", curves)
    values = [value for bests in regions for value in bests if value is not None]
    if values and min(values) > 0 and max(values) > 10 * min(values):
        ticks = "D2" if max(values) < 300 * min(values) else 1
        figure["layout"]["yaxis"] |= {"type": "log", "dtick": ticks, "tickformat": "~g"}
    elif values and min(values) < 0 and max(values) > -10 * min(values):
        # A strike's misses score thousands, which would flatten its negative scores into a line.
        figure["layout"]["yaxis"]["range"] = [1.05 * min(values), 0]
    return figure


def _excitations(motion: Motion, muscles: list[str]) -> Figure:
    strips = {
        "type": "heatmap",
        "x": thinned(motion["time"]),
        "y": [html.escape(name) for name in muscles],
        "z": [thinned(motion[f"{name}/excitation"]) for name in muscles],
        "zmin": min(0.0, *(float(motion[f"{name}/excitation"].min()) for name in muscles)),
        "zmax": 1,
        "ygap": 3,
        "colorscale": [[0, "rgba(148, 163, 184, 0.15)"], [1, "rgb(37, 99, 235)"]],
        "showscale": False,
        "hovertemplate": "%{y}: %{z} at %{x} s<extra></extra>",
    }
    figure = plot("Excitation (blue is full)", "time (s)", "", [strips])
    figure["layout"]["height"] = 100 + 18 * len(muscles)
    figure["layout"]["yaxis"] |= {
        "type": "category",
        "autorange": "reversed",
        "side": "right",
        "showgrid": False,
    }
    return figure


def _targets(task: Task, coordinates: list[str]) -> list[dict[str, Any]]:
    """What the objective wants of these coordinates."""
    wanted: list[tuple[str, Sequence[float], Sequence[float]]] = []
    for term in task.terms:
        if isinstance(term, Hold):
            wanted.append((term.coordinate, term.window or (0, task.duration), [term.target] * 2))
        elif isinstance(term, Track):
            wanted += [(name, thinned(x), thinned(y)) for name, (x, y) in term.curves.items()]
    return [
        curve(f"{name} target", x, y, **_GUIDE) | of_part(name)
        for name, x, y in wanted
        if name in coordinates
    ]


def _recorded_loads(task: Task) -> list[dict[str, Any]]:
    """The vertical forces that are tracked, in body weights."""
    feet = {force_channel(side, "y"): word for side, word in SIDE_WORDS.items()}
    return [
        curve(
            f"{feet[own.channel]} target",
            thinned(own.times),
            thinned(np.asarray(own.values / weight_of(task.model))),
            **_GUIDE,
        )
        for term in task.terms
        if isinstance(term, Track)
        for own in term.tracked()
        if own.channel in feet
    ]
