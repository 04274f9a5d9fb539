"""Choosing a search's answer among its finalists, by scores that played no part in making them finalists."""

import math
from collections.abc import Sequence

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.optimization.conditions import Purpose, stream
from maegeri.optimization.judge import Judge, each_under_each
from maegeri.optimization.replay import Replay
from maegeri.optimization.scoring import LANES
from maegeri.search.region import Genomes
from maegeri.simulation.endings import Outcome

# The search's objective and the verified one agree if they differ by no more than the sum of these.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 0.05, 0.002
_FIRST_ROUND_DRAWS = 48
_SECOND_ROUND_FINALISTS = 4  # `fine` accuracy costs some twenty times as much


def tolerance(verified: float) -> float:
    """By how much the search's objective may differ from the `verified` one."""
    return _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * abs(verified)


def holds_up(objective: float, replay: Replay) -> bool:
    """Whether a solution with this `objective` in the search goes to its end at `fine`, and does as well."""
    is_whole = replay.motion.outcome == Outcome.COMPLETED and math.isfinite(replay.objective)
    return is_whole and replay.objective <= objective + tolerance(replay.objective)


def best_verified(judge: Judge, finalists: Genomes) -> int:
    """The place of the best at `fine` accuracy. Any that goes to the end beats all that fall or diverge."""
    scores = judge.at_fine(finalists, judge.conditions.as_stated(len(finalists)))
    return int(np.lexsort((scores.objectives, ~scores.completed))[0])


def most_dependable(judge: Judge, finalists: Genomes, seed: int) -> int:
    """The place of the best under new draws: at the search's accuracy, and then the leaders at `fine`."""
    rng = stream(seed, Purpose.CHOICE)
    conditions = judge.conditions
    as_searched = each_under_each(judge.as_searched, finalists, _draws(judge, rng, _FIRST_ROUND_DRAWS))
    first_round = _mean_score(judge, as_searched.objectives)
    # The movement that the user will see is the one with nothing drawn, so that must go to its end.
    verified = judge.at_fine(finalists, conditions.as_stated(len(finalists)))
    leaders = _ranked(verified.completed, first_round)[:_SECOND_ROUND_FINALISTS]

    at_fine = each_under_each(judge.at_fine, finalists[leaders], _draws(judge, rng, LANES))
    both_rounds = first_round[leaders] + _mean_score(judge, at_fine.objectives)
    return int(leaders[_ranked(verified.completed[leaders], both_rounds)[0]])


def _draws(judge: Judge, rng: np.random.Generator, at_least: int) -> Array:
    """In whole sets of the job's `per_candidate`."""
    assert judge.task.draws
    count = judge.task.draws.per_candidate
    return judge.conditions.drawn(rng, count * math.ceil(at_least / count))


def _mean_score(judge: Judge, objectives: Array) -> Array:
    """(finalists, draws) -> (finalists,): the mean of what the search would have made of each set."""
    assert judge.task.draws
    sets = objectives.reshape(len(objectives), -1, judge.task.draws.per_candidate)
    return np.asarray(judge.combined(sets).mean(axis=1))


def _ranked(completed: Sequence[bool] | np.ndarray, scores: Array) -> np.ndarray:
    return np.lexsort((scores, np.logical_not(completed)))
