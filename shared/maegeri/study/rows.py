"""A study's table: a row for each condition and seed, and the spread of each measure over the seeds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from maegeri.simulation.endings import Outcome
from maegeri.store.jobs import State
from maegeri.study.design import in_words

OBJECTIVE = "verified_objective"
_MOST_WARNINGS_TOLD = 8


@dataclass(frozen=True)
class Row:
    """One search of a study: a condition with one seed. A row that has not finished has no figures."""

    values: dict[str, Any]
    """The row's value of each varied path. For a named condition it also has that name under `condition`, and
    what the condition changes.
    """

    seed: int | None
    """The seed of its search. It is null for a fit of inverse kinematics in a comparison."""

    state: str
    """The state of its search, such as `queued`, `finished` or `failed`."""

    outcome: str | None = None
    """How its best movement ended at `fine` accuracy: `completed`, `fell` or `diverged`. Only completed rows
    count in the means.
    """

    objective: float | None = None
    """The objective of its best solution, as the search scored it."""

    verified_objective: float | None = None
    """That solution's objective in a replay at `fine` accuracy. It is null if the replay diverged."""

    measures: dict[str, float] = field(default_factory=dict)
    """What the terms measured in that replay, by name, such as `speed` or `cost_of_transport`."""

    evaluations: int = 0
    """The number of candidates that its search has scored."""

    seconds: float = 0.0
    """How long its search ran, in seconds."""

    job: str | None = None
    """The id of the search behind it, which works wherever a job's id does. It is null if there is no such
    job.
    """

    error: str | None = None
    """Why the row failed, or null if it did not."""

    warnings: list[str] = field(default_factory=list)
    """The warnings of its search's result."""

    @property
    def counts(self) -> bool:
        """Whether it goes into means. After a fall or a divergence, measures are of no whole movement."""
        return self.outcome == Outcome.COMPLETED

    def figure(self, measure: str) -> float | None:
        return self.verified_objective if measure == OBJECTIVE else self.measures.get(measure)


class Spread(NamedTuple):
    mean: float
    deviation: float | None  # the sample's; one value has none

    @staticmethod
    def of(values: Sequence[float]) -> "Spread":
        deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
        return Spread(float(np.mean(values)), deviation)


def figures_of(rows: Sequence[Row], measure: str) -> list[float]:
    return [value for row in rows if row.counts and (value := row.figure(measure)) is not None]


def measure_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.measures))


def grouped(rows: Sequence[Row], axes: Sequence[str]) -> list[list[Row]]:
    """Those that have the same values on the `axes`, in the order in which they come."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(json.dumps([row.values.get(axis) for axis in axes]), []).append(row)
    return list(groups.values())


def condition_of(row: Row, axes: Sequence[str]) -> str:
    return in_words({axis: row.values.get(axis) for axis in axes})


def table_rows(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Those of `table.csv`."""
    paths, measures = _paths(rows), measure_names(rows)
    table = []
    for row in rows:
        found = {key: getattr(row, key) for key in ("seed", "state", "outcome", "objective", OBJECTIVE)}
        search = {key: getattr(row, key) for key in ("evaluations", "seconds", "job", "error")}
        measured = {name: row.measures.get(name) for name in measures}
        table.append(_varied(row, paths) | found | measured | search | {"warnings": " ".join(row.warnings)})
    return table


def summary_rows(rows: Sequence[Row], axes: Sequence[str]) -> list[dict[str, Any]]:
    """Those of `summary.csv`: for each condition, each measure's mean and standard deviation."""
    measures = [OBJECTIVE, *measure_names(rows)]
    table = []
    for group in grouped(rows, axes):
        line = _varied(group[0], axes) | {"seeds": len(group), "completed": sum(row.counts for row in group)}
        for measure in measures:
            values = figures_of(group, measure)
            mean, deviation = Spread.of(values) if values else (None, None)
            line |= {measure: mean, f"{measure}/sd": deviation}
        table.append(line)
    return table


def warnings_of(rows: Sequence[Row], axes: Sequence[str], known: Sequence[str]) -> list[str]:
    """What is wrong with the table, the gravest first. It ends with the warnings that were `known` before."""
    failed = [row for row in rows if row.state == State.FAILED]
    broken = [row for row in rows if row.outcome and not row.counts]
    waiting = [row for row in rows if row.state not in (State.FAILED, State.FINISHED)]
    counts = [
        f"{len(own):,} of the {len(rows):,} rows {what}."
        for own, what in (
            (failed, "failed"),
            (broken, "fall or diverge, and are left out of the means"),
            (waiting, "have not finished"),
        )
        if own
    ]
    first_by_cause = {row.error or "": row for row in reversed(failed)}
    told = [failure_in_words(condition_of(row, axes), cause) for cause, row in first_by_cause.items()]
    rows_by_warning: dict[str, list[Row]] = {}
    for row in rows:
        for warning in row.warnings:
            if warning not in known:
                rows_by_warning.setdefault(warning, []).append(row)
    told += [f"{_which(own, axes)}: {warning}" for warning, own in rows_by_warning.items()]
    if len(told) > _MOST_WARNINGS_TOLD:
        told[_MOST_WARNINGS_TOLD:] = [f"The table has {len(told) - _MOST_WARNINGS_TOLD:,} more warnings."]
    return list(dict.fromkeys([*counts, *told, *known]))


def failure_in_words(condition: str, cause: str) -> str:
    return f"The condition '{condition}' fails. {cause}" if condition else f"A row fails. {cause}"


def _which(rows: Sequence[Row], axes: Sequence[str]) -> str:
    seed = "" if rows[0].seed is None else f"seed {rows[0].seed}"
    first = ", ".join(filter(None, [condition_of(rows[0], axes), seed]))
    return f"With {first}" + (f", and in {len(rows) - 1:,} more rows" if len(rows) > 1 else "")


def _paths(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(path for row in rows for path in row.values))


def _varied(row: Row, paths: Sequence[str]) -> dict[str, Any]:
    """The table has an `objective` of its own."""
    return {"varied objective" if path == "objective" else path: row.values.get(path) for path in paths}
