"""Any results side by side, as if they were the rows of one study."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from maegeri.errors import InputError, MaegeriWarning
from maegeri.ik.batch import IkBatch
from maegeri.ik.result import IkResult, scene_of
from maegeri.optimization.result import Result
from maegeri.store.jobs import State
from maegeri.study.design import CONDITION
from maegeri.study.movements import Movement, Recorded, movement_of, places_to_show
from maegeri.study.opening import load_result
from maegeri.study.paths import leaves
from maegeri.study.result import STUDY_FORMAT, StudyResult
from maegeri.study.rows import Row, grouped, warnings_of

MAX_COMPARED = 200
_MOST_DIFFERENCES = 2  # of jobs that are plotted against those; any others go by their names
_NO_DIFFERENCE = ("name", "seed")


class _Entry(NamedTuple):
    row: Row  # its values hold the name of its `CONDITION`
    job: dict[str, Any] | None  # of a search, by path
    movement: Callable[[int], Movement] | None  # given its place


def compare(results: Iterable[Any], *, name: str = "Comparison") -> StudyResult:
    """The table, plots and report of a study, for any searches, studies and fits.

        compare(["results/gait", "results/gait_weak_calves"]).save("results/compared")

    Each is a result, its folder or its id. Searches that differ only in their seeds are one condition.
    """
    if isinstance(results, str | os.PathLike):
        raise TypeError("compare takes a list of results.")
    given = list(results)
    if not 1 <= len(given) <= MAX_COMPARED:
        raise InputError(f"Give from 1 to {MAX_COMPARED} results, not {len(given)}.")
    opened = [load_result(result) if isinstance(result, str | os.PathLike) else result for result in given]
    names = _distinct_names(opened)
    entries = [entry for result, own in zip(opened, names, strict=True) for entry in _entries(result, own)]
    rows = _told_apart(entries)
    axes = list(dict.fromkeys(axis for row in rows for axis in row.values))
    doubts = [*_repeats(rows), *warnings_of(rows, axes, [])]
    for doubt in doubts:
        warnings.warn(doubt, MaegeriWarning, stacklevel=2)
    with_movements = [
        row if entry.movement else replace(row, outcome=None)
        for row, entry in zip(rows, entries, strict=True)
    ]
    return StudyResult(
        format=STUDY_FORMAT,
        kind="study",
        id="",
        name=name,
        state=State.FINISHED,
        seconds=round(sum(row.seconds for row in rows), 3),
        evaluations=sum(row.evaluations for row in rows),
        varied=axes,
        rows=rows,
        warnings=doubts,
        movements=[make(p) for p in places_to_show(with_movements, axes) if (make := entries[p].movement)],
    )


def _entries(result: Any, name: str) -> Iterator[_Entry]:
    match result:
        case Result():
            yield _of_a_search(result, name)
        case StudyResult():
            movements = {movement.place: movement for movement in result.movements}
            for place, row in enumerate(result.rows):
                values = {axis: row.values[axis] for axis in result.varied if axis in row.values}
                values[CONDITION] = f"{name}: {values[CONDITION]}" if CONDITION in values else name
                moved = partial(_moved, movements[place]) if place in movements else None
                yield _Entry(replace(row, values=values), None, moved)
        case IkBatch():
            for trial in filter(None, result.trials):
                yield _of_a_fit(trial, f"{name}: {trial.trial}", result.id)
        case IkResult():
            yield _of_a_fit(result, name, None)
        case _:
            raise TypeError(
                f"compare takes results, their folders or their ids, not a {type(result).__name__}."
            )


def _of_a_search(result: Result, name: str) -> _Entry:
    best = result.best
    row = Row(
        values={CONDITION: name},
        seed=result.seed,
        state=result.state,
        outcome=best.outcome,
        objective=best.objective,
        verified_objective=best.verified_objective,
        measures=best.measures,
        evaluations=result.evaluations,
        seconds=result.seconds,
        job=result.id,
        warnings=result.warnings,
    )
    return _Entry(row, _by_path(result), lambda place: movement_of(place, Recorded.of(result)))


def _of_a_fit(fit: IkResult, name: str, job_id: str | None) -> _Entry:
    measures = {"marker_error": fit.rms_error, "largest_marker_error": fit.max_error}
    row = Row(
        {CONDITION: name},
        None,
        State.FINISHED,
        "completed",
        measures=measures,
        job=job_id,
        warnings=fit.warnings,
    )

    def movement(place: int) -> Movement:
        return movement_of(place, Recorded(fit.skeleton, fit.motion, None, scene_of(fit)))

    return _Entry(row, None, movement)


def _moved(movement: Movement, place: int) -> Movement:
    return replace(movement, place=place)


def _by_path(result: Result) -> dict[str, Any]:
    """Each seed of a condition may start from a result of its own, but a cold start is another condition."""
    job = {key: part for key, part in result.job.to_dict().items() if key not in _NO_DIFFERENCE}
    return dict(leaves(job | {"warm_start": bool(result.job.warm_start)}))


def _distinct_names(results: Sequence[Any]) -> list[str]:
    """Searches of the same job share the first one's name. Any other that repeats a name gets a number."""
    names: list[str] = []
    jobs: list[dict[str, Any] | None] = []
    taken = Counter[str]()
    for result in results:
        job = _by_path(result) if isinstance(result, Result) else None
        if job and job in jobs:
            names.append(names[jobs.index(job)])
        else:
            name = getattr(result, "name", None) or getattr(result, "trial", "")
            taken[name] += 1
            names.append(name if taken[name] == 1 else f"{name} ({taken[name]})")
        jobs.append(job)
    return names


def _told_apart(entries: Sequence[_Entry]) -> list[Row]:
    """By the values in which their jobs differ, if those are few, and else by their names."""
    jobs = [entry.job for entry in entries if entry.job]
    if len(jobs) == len(entries):
        paths = dict.fromkeys(path for job in jobs for path in job)
        differing = [path for path in paths if any(job.get(path) != jobs[0].get(path) for job in jobs)]
        if 0 < len(differing) <= _MOST_DIFFERENCES:
            return [
                replace(entry.row, values={path: job.get(path) for path in differing})
                for entry, job in zip(entries, jobs, strict=True)
            ]
    return [entry.row for entry in entries]


def _repeats(rows: Sequence[Row]) -> list[str]:
    axes = list(dict.fromkeys(axis for row in rows for axis in row.values))
    if all(len({row.seed for row in group}) == len(group) for group in grouped(rows, axes)):
        return []
    return ["Some results have the same job and seed, so the spread over seeds is smaller than it should be."]
