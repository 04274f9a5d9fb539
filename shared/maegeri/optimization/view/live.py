"""A quick view of a search's best solution so far, which can keep up with a running search."""

from maegeri.optimization.judge import Judge
from maegeri.optimization.problem import measures_of
from maegeri.optimization.verdict import fall_warnings
from maegeri.optimization.view.measures import facts_of
from maegeri.optimization.view.numbers import shown
from maegeri.optimization.view.page import MUSCLE_LEGEND
from maegeri.optimization.view.scene import scene
from maegeri.optimization.view.summary import what_happened
from maegeri.report.view import View
from maegeri.search.region import Solution
from maegeri.store.values import finite_or_none


def live_view(name: str, judge: Judge, solution: Solution) -> View:
    """It takes one simulation. A result's trials of robustness take a hundred more."""
    task = judge.task
    recorded = judge.recorder(solution.genome)
    measures = measures_of(task, recorded)
    verified = finite_or_none(recorded.objective)
    return View(
        title=name,
        about=f"{task.model.name}, {task.duration:g} s",
        summary=what_happened(task, recorded.motion, verified, measures),
        facts={
            "Verified objective": shown(verified),
            "In the search": shown(solution.objective),
            **facts_of(measures, task),
        },
        warnings=fall_warnings(task, recorded.motion),
        movement="Best movement so far",
        legend=MUSCLE_LEGEND,
        scene=scene(task, recorded.motion, measures),
    )
