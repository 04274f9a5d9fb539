"""The numbered places of a job that has child jobs. A place is filled once, by a child or by a refusal."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, insert, literal, select

from maegeri.store import jobs, tables
from maegeri.store.jobs import ACTIVE, JobRow
from maegeri.store.tables import children

# All that a finished search has stored under its id.
_OF_A_SEARCH = (
    tables.documents,
    tables.runs,
    tables.populations,
    tables.best_solutions,
    tables.history,
    tables.migrations,
    tables.replays,
)


class Child(NamedTuple):
    """What fills a place. One that was refused has neither `id` nor `state`."""

    id: str | None
    state: str | None
    is_copy: bool  # of a child of an earlier job

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


def add(connection: Connection, parent: str, place: int, child: str, copied: bool = False) -> None:
    connection.execute(insert(children), {"job_id": parent, "place": place, "child": child, "copied": copied})


def refuse(connection: Connection, parent: str, place: int, reason: str) -> None:
    connection.execute(
        insert(children), {"job_id": parent, "place": place, "refusal": reason, "copied": False}
    )


def add_copy(connection: Connection, parent: JobRow, place: int, original: str, name: str) -> None:
    """Of a finished search, so that neither parent depends on the other from then on."""
    copy = jobs.add_copy(connection, jobs.get(connection, original), parent, name)
    for table in _OF_A_SEARCH:
        values = [literal(copy) if column.key == "job_id" else column for column in table.c]
        connection.execute(
            insert(table).from_select(list(table.c), select(*values).where(table.c.job_id == original))
        )
    add(connection, parent.id, place, copy, copied=True)


def by_place(connection: Connection, parent: str) -> dict[int, Child]:
    query = select(children.c.place, children.c.child, tables.jobs.c.state, children.c.copied)
    query = query.outerjoin(tables.jobs, tables.jobs.c.id == children.c.child).where(
        children.c.job_id == parent
    )
    return {place: Child(*rest) for place, *rest in connection.execute(query)}


def evaluations(connection: Connection, parent: str) -> Mapping[str, int]:
    """So far, by child."""
    populations = tables.populations
    query = select(populations.c.job_id, func.sum(populations.c.evaluations)).join(tables.jobs)
    query = query.where(tables.jobs.c.parent == parent).group_by(populations.c.job_id)
    return {child: int(count) for child, count in connection.execute(query)}


def outcomes(connection: Connection, parent: str) -> dict[int, Row[Any]]:
    """By place: `child` and `refusal`, the child's `state`, `error`, `warnings` and `seconds`, and its
    replay's `objective`, `findings` and `outcome`."""
    of_job = [tables.jobs.c[name] for name in ("state", "error", "warnings", "seconds")]
    of_replay = [tables.replays.c[name] for name in ("objective", "findings")]
    outcome = tables.replays.c.motion["outcome"].as_string().label("outcome")
    query = (
        select(children.c.place, children.c.child, children.c.refusal, *of_job, *of_replay, outcome)
        .outerjoin(tables.jobs, tables.jobs.c.id == children.c.child)
        .outerjoin(tables.replays, tables.replays.c.job_id == children.c.child)
        .where(children.c.job_id == parent)
    )
    return {row.place: row for row in connection.execute(query)}
