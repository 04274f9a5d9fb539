"""What the report of a trade-off adds: the front, whose points can be played."""

import html
from dataclasses import replace
from itertools import combinations

import numpy as np

from maegeri.optimization.front import FrontPoint, compromise_of
from maegeri.optimization.replaying import Recorder
from maegeri.optimization.task import Task
from maegeri.optimization.view.measures import facts_of
from maegeri.optimization.view.numbers import shown
from maegeri.optimization.view.scene import glimpse
from maegeri.report.plots import COLOURS, Figure, curve, plot
from maegeri.report.view import Choice, Choices, View


def with_front(view: View, task: Task, front: list[FrontPoint]) -> View:
    """The rest of the `view` is of the compromise."""
    traded = " against ".join(task.objectives)
    did = view.summary[0].lower() + view.summary[1:]
    summary = f"The search found {len(front)} movements that trade {traded}. In the compromise, {did}"
    return replace(view, choices=front_choices(task, front), movement="The compromise", summary=summary)


def front_choices(task: Task, front: list[FrontPoint]) -> Choices:
    recorder = Recorder(task)
    options = []
    for number, point in enumerate(front):
        motion = recorder(np.array(point.genome)).motion
        objectives = {f"Objective: {name}": shown(value) for name, value in point.objectives.items()}
        scene = glimpse(task, motion, point.measures)
        options.append(Choice(f"Point {number}", scene, objectives | facts_of(point.measures, task)))
    note = (
        "No point beats another in every objective, and lower is better in each. Click one to play it. The "
        "compromise is the point nearest to the best of every objective, and the rest of this page shows it."
    )
    return Choices(
        f"The front: {len(front)} points", note, options, compromise_of(front), front_figures(front)
    )


def front_figures(front: list[FrontPoint]) -> list[Figure]:
    """One for each two objectives. A mark's `customdata` is its point's number."""
    figures = []
    pairs = list(combinations(front[0].objectives, 2))
    for across, up in pairs:
        x, y = ([point.objectives[name] for point in front] for name in (across, up))
        marks = curve("front", x, y) | {
            "mode": "markers",
            "marker": {"color": COLOURS[0], "size": 8},
            "customdata": list(range(len(front))),
            "hovertemplate": "point %{customdata}: %{x:.4g}, %{y:.4g}<extra></extra>",
        }
        figure = plot(f"{up} against {across}", html.escape(across), html.escape(up), [marks])
        figure["layout"] |= {
            "showlegend": False,
            "hovermode": "closest",
            "height": 420 if len(pairs) == 1 else 240,
        }
        figure["layout"]["margin"] |= {"r": 14, "t": 8}
        figures.append(figure)
    return figures
