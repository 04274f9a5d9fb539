"""Whether a solution does what was asked of it, in words."""

import math
from collections.abc import Mapping

from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths.departures import halting_warnings, wrap_warnings
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.optimization.robustness import Robustness
from maegeri.optimization.task import Task
from maegeri.optimization.terms.term import Achieved
from maegeri.simulation.endings import Outcome
from maegeri.simulation.plausibility import beyond_ranges, free_coordinates, open_loops
from maegeri.simulation.thinning import thinning_warning

_COLLAPSED = 0.5  # of its first height, at which a body has fallen although no `fall` was watched for


def verdict(
    task: Task, motion: Motion, objective: float, measures: Mapping[str, float], robustness: Robustness
) -> list[str]:
    """Reasons to distrust a replay, the gravest first. The `task` has the solution's numbers in place."""
    if not math.isfinite(objective):
        diverges = "The best solution diverges when it is replayed at `fine` accuracy. Do not rely on it."
        return [*task.start_warnings(), diverges]
    tree = Tree(task.model)
    achieved = Achieved(tree, motion, free_coordinates(tree, motion), measures)
    return [
        *task.start_warnings(),
        *(fall_warnings(task, motion) or [*_misses(task, achieved), *robustness.warnings()]),
        *doubts_of_motion(task, motion),
        *thinning_warning(interval_of(motion)),
    ]


def doubts_of_motion(task: Task, motion: Motion) -> list[str]:
    """Where it leaves what the model can be trusted for."""
    tree = Tree(task.model)
    q = free_coordinates(tree, motion)
    return [
        *open_loops(task.model, motion),
        *beyond_ranges(task.model, motion),
        *wrap_warnings(tree, motion["time"], q),
        *halting_warnings(tree, q),
    ]


def interval_of(motion: Motion) -> float:
    """Its rows start at zero."""
    return float(motion["time"][:2].max())


def fall_warnings(task: Task, motion: Motion) -> list[str]:
    if motion.outcome == Outcome.FELL:
        return [
            f"The body falls after {motion['time'][-1]:.3g} of the {task.duration:g} s, and the movement "
            "ends there."
        ]
    is_a_jump = any(term.kind == "jump" for term in task.terms)  # of which no landing is asked
    if not (task.fall or is_a_jump) and floor_contacts(task.model):
        first, last = motion["com/y"][[0, -1]]
        if first > 0 and last < _COLLAPSED * first:
            return [f"The body falls: its centre of mass sinks from {first:.2f} m to {last:.2f} m."]
    return []


def _misses(task: Task, achieved: Achieved) -> list[str]:
    misses = []
    for index, term in enumerate(task.terms):
        # A measure that several terms report has its term's place after its name.
        own = {name.removesuffix(f"[{index}]"): value for name, value in achieved.measures.items()}
        if term.weight > 0 and (miss := term.shortfall(achieved._replace(measures=own))):
            misses.append(f"The movement misses its target: {miss}.")
    return misses
