"""Reasons to distrust a search's answer."""

import math
from collections.abc import Sequence

from maegeri.optimization.choosing import tolerance
from maegeri.optimization.genome import Genome
from maegeri.optimization.replay import Replay
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict
from maegeri.queue.progress import RunProgress
from maegeri.search.region import Solution
from maegeri.store.values import or_infinity


def doubts_of(task: Task, solution: Solution, replay: Replay, each_run: Sequence[RunProgress]) -> list[str]:
    """The gravest first."""
    # A stored replay is judged anew, so that older results get every warning too.
    solved = Genome(task).task_with(solution.genome)
    faults = replay.warnings or verdict(
        solved, replay.motion, replay.objective, replay.measures, replay.robustness
    )
    # Under draws the search's objective is a mean over those, which the verified one need not match.
    as_stated = or_infinity(replay.robustness.unchanged) if task.draws else solution.objective
    too_coarse = [
        *_disagreement(solved, as_stated, replay.objective),
        *_passed_over(task, each_run, solution.objective),
    ]
    if too_coarse and solved.start_warnings():
        # A bad start, which is among the faults, sets the accuracies apart. A finer one would not mend it.
        return faults
    return [*faults, *too_coarse]


def _disagreement(solved: Task, objective: float, verified: float) -> list[str]:
    if math.isinf(verified) or abs(verified - objective) <= tolerance(verified):
        return []
    return [
        f"The search at `{solved.accuracy}` accuracy scored the best solution {objective:.4g}, but at "
        f"`fine` it scores {verified:.4g}. Trust the second, and search at a finer accuracy if the "
        "difference matters."
    ]


def _passed_over(task: Task, each_run: Sequence[RunProgress], objective: float) -> list[str]:
    """A plain search's answer scores worse than its best only if that failed its verification."""
    best = min(or_infinity(run.best_objective) for run in each_run)
    if task.draws or task.objectives or objective - best <= tolerance(objective):
        return []
    return [
        f"The search at `{task.accuracy}` accuracy scored its best solution {best:.4g}, but at `fine` it "
        "scores worse or ends early. The answer is the finalist that does best there. A search at a finer "
        "accuracy, or with `draws`, may find a better one."
    ]
