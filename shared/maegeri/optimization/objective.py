"""A task's whole objective, traced."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from maegeri.compiler.budget import within_budget
from maegeri.compiler.functions import absolute, where
from maegeri.compiler.loop import lane_parameter, parameter
from maegeri.compiler.trace import Scalar
from maegeri.errors import Fault, InputError
from maegeri.model.parts import Accuracy
from maegeri.optimization.conditions import Conditions
from maegeri.optimization.parameters import Parameter, substituted
from maegeri.optimization.reflexes.circuit import connect, control_times
from maegeri.optimization.reflexes.controller import Reflexes
from maegeri.optimization.task import Task
from maegeri.optimization.terms.term import Score
from maegeri.simulation.movement import Movement, trace_movement

_MOST_TERM_STEPS = 30_000_000  # each term keeps a weight for every step


class Traced(NamedTuple):
    movement: Movement
    objective: Scalar  # infinite if the movement diverged or a term is undefined
    values: list[Scalar]  # of the terms, before weighting
    measures: dict[str, Scalar]
    standing: list[Scalar]  # in a trade-off: each objective, and then by how much the task is failed


def lane_parameter_names(task: Task) -> list[str]:
    """Of a traced task: its searched numbers, and then its conditions."""
    return [*task.parameter_names, *Conditions(task).names]


def window_edges(task: Task) -> list[float]:
    return [time for term in task.terms for time in term.window or ()]


def trace_task(
    task: Task, accuracy: Accuracy, instants: Sequence[float] = (), until: float | None = None
) -> Movement:
    """The task's movement, with its controllers connected and its `lane_parameter_names` in place."""
    duration = until or task.duration
    has_reflexes = isinstance(task.encoding, Reflexes)
    if isinstance(task.encoding, Reflexes):
        instants = [*instants, *control_times(task.encoding, duration)]
    at_means = replace(
        task.scenario(task.waveform(accuracy), accuracy, duration),
        instants=instants,
        has_feedback=has_reflexes,
        fall=task.fall,
    )
    conditions = Conditions(task)
    varying = [*task.parameters, *conditions.drawn_parameters]
    # All lanes share one grid. It is chosen for the means of the searched numbers, or for stiffer springs.
    grid = at_means.grid()
    if of_forces := [p for p in varying if any(place.path[1] == "forces" for place in p.places)]:
        stiffest = substituted(task, of_forces, [searched.ends[1] for searched in of_forces])
        grid = max(grid, replace(at_means, model=stiffest.model).grid(), key=lambda grid: len(grid.times))

    def traced(parameters: Sequence[Parameter]) -> Movement:
        varied = substituted(task, parameters, [lane_parameter(parameter.name) for parameter in parameters])
        scenario = replace(at_means, model=varied.model, initial=varied.starting_values, at_means=at_means)
        movement = trace_movement(conditions.of_each_lane(scenario if parameters else at_means), grid)
        longest = task.at_upper_bounds().encoding
        if isinstance(varied.encoding, Reflexes) and isinstance(longest, Reflexes):
            connect(varied.encoding, longest, movement)
        return movement

    try:
        return traced(varying)
    except TypeError:  # an equation asked a traced number for its value
        _refuse_unsearchable(varying, traced)
        raise


def _refuse_unsearchable(
    parameters: Sequence[Parameter], traced: Callable[[Sequence[Parameter]], Movement]
) -> None:
    for searched in parameters:
        try:
            traced([searched])
        except TypeError:
            is_drawn = searched.name.startswith("\n")
            key, done = ("draws.model", "drawn") if is_drawn else ("overrides", "searched")
            message = (
                f"'{searched.name.strip()}' shapes a curve or the model's structure, so it cannot be {done}."
            )
            raise InputError([Fault(key, message)]) from None


@within_budget()
def trace_objective(task: Task, accuracy: Accuracy) -> Traced:
    movement = trace_task(task, accuracy, window_edges(task))
    if movement.loop.steps * len(task.terms) > _MOST_TERM_STEPS:
        raise InputError(f"objective: Its terms times the steps pass the limit of {_MOST_TERM_STEPS:,}.")
    scores = [term.trace(movement) for term in task.terms]
    weighted = [parameter(term.weight) * score.value for term, score in zip(task.terms, scores, strict=True)]
    total: Scalar = sum(weighted)
    usable = where(absolute(total) < math.inf, movement.ending.sound, 0.0)

    # A measure that several terms report is told apart by its term's place in the objective.
    reported = Counter(name for score in scores for name in score.measures)
    measures = {
        name if reported[name] == 1 else f"{name}[{index}]": value
        for index, score in enumerate(scores)
        for name, value in score.measures.items()
    }
    objective, values = where(usable > 0.0, total, math.inf), [score.value for score in scores]
    kept = {name: movement.at_end(value) for name, value in measures.items()}
    traced = Traced(movement, movement.at_end(objective), list(map(movement.at_end, values)), kept, [])
    if not task.objectives:
        return traced
    standing = [*map(sum, task.by_objective(weighted).values()), _violation(task, movement, scores)]
    return traced._replace(standing=[movement.at_end(where(usable > 0.0, x, math.inf)) for x in standing])


def _violation(task: Task, movement: Movement, scores: Sequence[Score]) -> Scalar:
    """Above zero for a miss or a fall. Doing nothing costs no effort, but is no point of a front."""
    misses = [score.violation for term, score in zip(task.terms, scores, strict=True) if term.weight > 0]
    share_lost = 1.0 - movement.grid.times / task.duration
    return sum(misses, movement.ending.fallen * (1.0 + share_lost))
