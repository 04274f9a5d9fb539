"""A task's whole objective, traced."""

import math
from collections import Counter
from typing import NamedTuple

from maegeri.compiler.functions import absolute, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.errors import InputError
from maegeri.model.model import Accuracy
from maegeri.physics.movement import Movement
from maegeri.physics.recording import check_recording_size
from maegeri.problem.task import Task

_MOST_TERM_STEPS = 10_000_000  # each term keeps a weight for every step


class Traced(NamedTuple):
    movement: Movement
    objective: Scalar  # infinite if the movement diverged or a term is undefined
    values: list[Scalar]  # of the terms, before weighting
    measures: dict[str, Scalar]


def trace_objective(task: Task, accuracy: Accuracy) -> Traced:
    instants = [time for term in task.objective for time in term.window or ()]
    movement = task.movement(task.encoding.waveform(task.duration, accuracy), accuracy, instants)
    if movement.loop.steps * len(task.objective) > _MOST_TERM_STEPS:
        raise InputError(f"objective: Its terms times the steps pass the limit of {_MOST_TERM_STEPS:,}.")
    scores = [term.trace(movement) for term in task.objective]
    total: Scalar = sum(
        parameter(t.weight) * score.value for t, score in zip(task.objective, scores, strict=True)
    )
    usable = where(absolute(total) < math.inf, movement.sound, 0.0)

    # A measure that several terms report is told apart by its term's place in the objective.
    reported = Counter(name for score in scores for name in score.measures)
    measures = {
        name if reported[name] == 1 else f"{name}[{index}]": value
        for index, score in enumerate(scores)
        for name, value in score.measures.items()
    }
    return Traced(movement, where(usable > 0.0, total, math.inf), [score.value for score in scores], measures)


def trace_replay(task: Task) -> Traced:
    """Raises `InputError`, without compiling anything, if the task could not be simulated or recorded."""
    traced = trace_objective(task, "fine")
    check_recording_size(traced.movement)
    return traced
