"""Queries on whole jobs. Whoever changes anything of a job locks its row first.

They find only the jobs that the connection's person may see. A child job is locked before its parent, never
after it, so that no two transactions wait for each other.
"""

import logging
import re
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, case, delete, exists, func, insert, select, update

from maegeri.errors import NotFoundError, quoted
from maegeri.store import contents, formats, parts, tables
from maegeri.store.database import now
from maegeri.store.ownership import LAB, is_visible, person_of, require_own
from maegeri.store.searching import have_words
from maegeri.store.tables import best_solutions, documents, jobs, people, populations, replays

T = TypeVar("T")
logger = logging.getLogger(__name__)


class State(StrEnum):
    """Where a job stands: it is `queued`, then `running`, and ends as `finished`, `cancelled` or `failed`."""

    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    FAILED = "failed"


ACTIVE = (State.QUEUED, State.RUNNING)


@dataclass(frozen=True)
class JobRow:
    """The columns that `tables.jobs` describes."""

    number: int
    id: str
    kind: str
    name: str
    state: str
    error: str | None
    engine: str
    stop: dict[str, Any]
    warnings: list[str]
    created_at: float
    seconds: float
    clock_at: float | None
    served: float
    cost: float | None
    needs_planning: bool
    owner: str
    shared: bool
    parent: str | None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    def seconds_at(self, time: float) -> float:
        """How long the job has been running by then, pauses left out."""
        return self.seconds + (0.0 if self.clock_at is None else max(0.0, time - self.clock_at))


class Receipt(NamedTuple):
    """Tells a repeated request from a new one: the sender's idempotency key, and a hash of what it sent."""

    idempotency_key: str
    request_digest: str


_COLUMNS = [jobs.c[field.name] for field in fields(JobRow)]


def add(
    connection: Connection,
    kind: str,
    stored_as: formats.Format,
    document: dict[str, Any],
    engine: str,
    warnings: list[str],
    receipt: Receipt | None = None,
    parent: JobRow | None = None,
) -> str:
    """Queues a job for the connection's person or as a child of `parent`, and returns its id."""
    job_id = _new_id()
    owner = person_of(connection)
    described = {
        "id": job_id,
        "kind": kind,
        "name": document["name"],
        "engine": engine,
        "stop": formats.STOP_RULES.stamped(document.get("stop", {})),
        "warnings": warnings,
        "owner": owner,
    }
    if receipt:
        described["idempotency_key"] = _own_key(connection, receipt.idempotency_key)
        described["request_digest"] = receipt.request_digest
    started = {"created_at": now(connection), "seconds": 0.0}
    # A child is likely to cost what its siblings do, which spares it a first slice that only measures.
    inherited = _of_a_child(parent) | {"cost": parent.cost} if parent else {}
    connection.execute(insert(jobs), described | started | _queued(connection, owner) | inherited)
    connection.execute(
        insert(documents), {"job_id": job_id, "format": stored_as.latest, "document": document}
    )
    return job_id


def add_copy(connection: Connection, original: JobRow, parent: JobRow, name: str) -> str:
    """Of its row alone, as a child of `parent`."""
    job_id = _new_id()
    row = {key: value for key, value in vars(original).items() if key != "number"}
    connection.execute(insert(jobs), row | _of_a_child(parent) | {"id": job_id, "name": name})
    return job_id


def _new_id() -> str:
    return secrets.token_hex(8)


def _of_a_child(parent: JobRow) -> dict[str, Any]:
    return {"parent": parent.id, "owner": parent.owner, "shared": parent.shared}


def in_family(job_id: str) -> ColumnElement[bool]:
    """Whether a job is that one, or a child of it."""
    return (jobs.c.id == job_id) | (jobs.c.parent == job_id)


def lock_family(connection: Connection, job_id: str) -> tuple[JobRow, list[JobRow]]:
    """A job and its children. One that is added while this waits for the job's own lock is not among them."""
    require_own(connection, get(connection, job_id).owner, "job")
    query = select(*_COLUMNS).where(jobs.c.parent == job_id).order_by(jobs.c.number)
    own_children = list(map(row_of, connection.execute(query.with_for_update(key_share=True))))
    return get(connection, job_id, lock=True), own_children


def requeue(connection: Connection, job: JobRow, **changes: Any) -> None:
    change(connection, job.id, error=None, clock_at=None, **_queued(connection, job.owner), **changes)
    logger.info("The job is resumed", extra={"job": job.id})


def _queued(connection: Connection, owner: str) -> dict[str, Any]:
    # A newcomer starts level with its owner's least-served job, or it would have all their workers until it
    # caught up.
    others = jobs.c.state.in_(ACTIVE), jobs.c.owner == owner, jobs.c.parent.is_(None)
    level = connection.scalar(select(func.min(jobs.c.served)).where(*others))
    return {"state": State.QUEUED, "needs_planning": True, "served": level or 0.0}


def get(connection: Connection, job_id: str, lock: bool = False) -> JobRow:
    """To `lock` a job is to change it, which only its owner and the lab may."""
    # NO KEY UPDATE, since the stronger lock would also hold up inserts of the job's other rows.
    query = select(*_COLUMNS).where(jobs.c.id == job_id, is_visible(connection, jobs))
    query = query.with_for_update(key_share=True) if lock else query
    row = connection.execute(query).first() if re.fullmatch("[0-9a-f]{16}", job_id) else None
    if row is None:
        raise NotFoundError(f"There is no job {quoted(job_id)}.")
    if lock:
        require_own(connection, row.owner, "job")
    return row_of(row)


def row_of(found: Row[Any]) -> JobRow:
    """From a query that starts with its columns."""
    return JobRow(*found[: len(_COLUMNS)])


def document(
    connection: Connection, job: JobRow, stored_as: formats.Format, parse: Callable[[dict[str, Any]], T]
) -> T:
    """What `parse` makes of the job's document, once that is upgraded to the latest version."""
    row = connection.execute(select(documents).where(documents.c.job_id == job.id)).first()
    if row is None:
        raise formats.damaged(job.id, "document", "It is missing.")
    with stored_as.opened(job.id, row.document, row.format) as upgraded:
        return parse(upgraded)


def keep_as_asked(connection: Connection, job_id: str, asked: dict[str, Any]) -> None:
    connection.execute(update(documents).where(documents.c.job_id == job_id), {"asked": asked})


def as_asked(connection: Connection, job: JobRow) -> dict[str, Any] | None:
    """Its document before names were looked up and the model was changed, if it was sent to a server."""
    asked: dict[str, Any] | None = connection.scalar(
        select(documents.c.asked).where(documents.c.job_id == job.id)
    )
    return asked


def change(connection: Connection, job_id: str, **values: Any) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(values))


def set_shared(connection: Connection, job_id: str, shared: bool) -> None:
    """Its children follow it."""
    connection.execute(update(jobs).where(in_family(job_id)), {"shared": shared})


def start(connection: Connection, job_id: str) -> None:
    """Marks a queued job as running, and starts its clock. So it does for its parent."""
    queued = update(jobs).where(jobs.c.id == job_id, jobs.c.state == State.QUEUED)
    started = queued.values(state=State.RUNNING, clock_at=now(connection))
    if parent := connection.scalar(started.returning(jobs.c.parent)):
        start(connection, parent)


def end(connection: Connection, job: JobRow, state: State, error: str | None = None) -> None:
    """Stops the job's clock and withdraws its work."""
    seconds = job.seconds_at(now(connection))
    change(connection, job.id, state=state, error=error, seconds=seconds, clock_at=None, needs_planning=False)
    logger.info("The job is %s", state, extra={"job": job.id, "reason": error})
    withdraw_work(connection, job.id)
    if job.parent:
        change(connection, job.parent, needs_planning=True)


def charge_parent(connection: Connection, parent_id: str, seconds: float, cost: float | None) -> None:
    """For a slice of one of its children, which took `seconds`. The last `cost` measured becomes its own."""
    time_now = now(connection)
    is_running = jobs.c.clock_at.is_not(None)
    change(
        connection,
        parent_id,
        served=jobs.c.served + seconds,
        seconds=jobs.c.seconds + case((is_running, time_now - jobs.c.clock_at), else_=0.0),
        clock_at=case((is_running, time_now)),
        **({"cost": cost} if cost else {}),
    )


def withdraw_work(connection: Connection, job_id: str) -> None:
    """Ends all claims on a job's slices, so that whatever is still being computed is dropped."""
    # Shares stay: their region has drawn them already, and needs them if the job is resumed.
    own = tables.slices.c.job_id == job_id
    connection.execute(delete(tables.slices).where(own, tables.slices.c.candidates.is_(None)))
    connection.execute(
        update(tables.slices).where(own).values(token=tables.slices.c.token + 1, lease_until=None, losses=0)
    )


def remove(connection: Connection, job_id: str) -> None:
    """With its children."""
    digests = parts.digests(connection, job_id)
    connection.execute(delete(jobs).where(in_family(job_id)))
    contents.release(connection, digests)


def with_idempotency_key(connection: Connection, key: str) -> Any:
    """The `id` and `request_digest` of the job that this person submitted under this key."""
    same_key = jobs.c.idempotency_key == _own_key(connection, key)
    return connection.execute(select(jobs.c.id, jobs.c.request_digest).where(same_key)).first()


def _own_key(connection: Connection, key: str) -> str:
    """A key has a single line, so no two people's can be the same."""
    person = person_of(connection)
    return key if person == LAB else f"{person}\n{key}"


def count_by_state(connection: Connection) -> dict[str, int]:
    query = select(jobs.c.state, func.count()).where(is_visible(connection, jobs)).group_by(jobs.c.state)
    return dict.fromkeys(State, 0) | {row[0]: row[1] for row in connection.execute(query)}


def active_by_owner(connection: Connection) -> Counter[str]:
    """How many jobs each person has queued or running, whoever asks. One with its children counts once."""
    families = func.count(func.coalesce(jobs.c.parent, jobs.c.id).distinct())
    query = select(jobs.c.owner, families).where(jobs.c.state.in_(ACTIVE)).group_by(jobs.c.owner)
    return Counter({row[0]: row[1] for row in connection.execute(query)})


def active_by_parent(connection: Connection) -> Counter[str]:
    """How many children each job has queued or running."""
    are_active_children = jobs.c.state.in_(ACTIVE), jobs.c.parent.is_not(None)
    query = select(jobs.c.parent, func.count()).where(*are_active_children).group_by(jobs.c.parent)
    return Counter({row[0]: row[1] for row in connection.execute(query)})


def total_evaluations(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(populations.c.evaluations))) or 0)


def awaiting_plans(connection: Connection, engine: str, limit: int, only: str | None = None) -> list[str]:
    """Jobs with news for the coordinator, the least-served person's first.

    Those under way come before the rest, so that new ones cannot stall them.
    """
    query = select(jobs.c.id).where(jobs.c.state.in_(ACTIVE), jobs.c.needs_planning, jobs.c.engine == engine)
    query = query.where(in_family(only)) if only else query
    query = query.join(people, people.c.name == jobs.c.owner)
    in_turn = query.order_by(people.c.served, jobs.c.state == State.QUEUED, jobs.c.number)
    return list(connection.scalars(in_turn.limit(limit)))


def awaits_plan_beside_other_people(connection: Connection, job_id: str) -> bool:
    """Whether the job has news for the coordinator, while someone else has an active job."""
    other = jobs.alias()
    is_contested = exists().where(other.c.state.in_(ACTIVE), other.c.owner != jobs.c.owner)
    awaits_plan = jobs.c.id == job_id, jobs.c.needs_planning
    return connection.scalar(select(jobs.c.id).where(*awaits_plan, is_contested)) is not None


def engines_of_active(connection: Connection) -> list[str]:
    return list(connection.scalars(select(jobs.c.engine).where(jobs.c.state.in_(ACTIVE)).distinct()))


def active_of_engines(connection: Connection, engines: Sequence[str], limit: int) -> list[str]:
    """The oldest first."""
    query = select(jobs.c.id).where(jobs.c.state.in_(ACTIVE), jobs.c.engine.in_(engines))
    return list(connection.scalars(query.order_by(jobs.c.number).limit(limit)))


def summaries(
    connection: Connection,
    limit: int | None = None,
    before: int | None = None,
    state: State | None = None,
    parent: str | None = None,
    search: str | None = None,
) -> list[Row[Any]]:
    """Jobs numbered below `before`, newest first, with their `evaluations` and best objectives.

    They are the children of `parent`, or else the jobs that are nobody's children. Each word of a `search`
    is in their name, owner, kind or id.
    """

    def over(table: Any, value: Any, label: str) -> Any:
        return select(value).where(table.c.job_id == jobs.c.id).scalar_subquery().label(label)

    child = jobs.alias()
    of_children = select(func.sum(populations.c.evaluations)).join(child).where(child.c.parent == jobs.c.id)
    own = over(populations, func.sum(populations.c.evaluations), "own_evaluations")
    query = select(
        *_COLUMNS,
        func.coalesce(own, of_children.scalar_subquery()).label("evaluations"),
        over(populations, func.min(populations.c.best_objective), "best_in_regions"),
        over(best_solutions, func.min(best_solutions.c.objective), "best_at_barriers"),
        over(replays, replays.c.objective, "verified_objective"),
        over(replays, replays.c.motion["outcome"].as_string(), "outcome"),
    ).where(is_visible(connection, jobs), jobs.c.parent == parent)
    query = query.where(*have_words(search, jobs.c.name, jobs.c.owner, jobs.c.kind, jobs.c.id))
    query = query if before is None else query.where(jobs.c.number < before)
    query = query if state is None else query.where(jobs.c.state == state)
    return list(connection.execute(query.order_by(jobs.c.number.desc()).limit(limit)))
