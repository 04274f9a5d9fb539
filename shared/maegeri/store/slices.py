"""The queue of work. A slice is claimed under a lease, and its fencing token decides who may commit it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Subquery, case, delete, func, insert, select, update

from maegeri.search.region import Genomes, Objectives
from maegeri.store.database import clock
from maegeri.store.jobs import ACTIVE, State, in_family
from maegeri.store.ownership import is_visible
from maegeri.store.tables import jobs, people, slices
from maegeri.store.values import pack, unpack

# A slice counts for this much from the moment that it is claimed, or workers that claim together would all
# choose the same person.
_ADVANCE_SECONDS = 1.0
_PARENTS = jobs.alias("parents")


class Membership(NamedTuple):
    """A slice's place in a team. Only the `leader`, whose place is 0, keeps what they find."""

    leader: int  # the id of its slice
    member: int
    members: int

    @property
    def helps(self) -> bool:
        return self.member > 0


@dataclass(frozen=True)
class Claim:
    id: int
    token: int
    job_id: str
    job_kind: str
    kind: str  # a word of the job's own kind, for what there is to do
    run: int
    region: int
    share: bytes | None  # unpacked by the worker, so that damage fails its job and does not block the queue
    starts_job: bool
    membership: Membership | None = None

    def candidates(self) -> Genomes | None:
        return None if self.share is None else _values(self.share, self.job_id)


def _values(content: bytes, job_id: str) -> Genomes | Objectives:
    return unpack(content, job_id, "values")["values"]


def add(
    connection: Connection, job_id: str, kind: str, run: int | None = None, region: int | None = None
) -> None:
    connection.execute(insert(slices), _new(job_id, kind, run, region))


def add_shares(
    connection: Connection, job_id: str, kind: str, run: int, region: int, shares: Sequence[Genomes]
) -> None:
    rows = [_new(job_id, kind, run, region) | {"candidates": pack(values=share)} for share in shares]
    connection.execute(insert(slices), rows)


def add_team(connection: Connection, job_id: str, kind: str, members: int, run: int | None = None) -> None:
    """Two or more slices. The leader's is the first to be claimed."""
    each = _new(job_id, kind, run, None) | {"members": members}
    leader = connection.scalar(insert(slices).values(each | {"member": 0}).returning(slices.c.id))
    connection.execute(insert(slices), [each | {"leader": leader, "member": k} for k in range(1, members)])


def drop_idle_helpers(connection: Connection, job_id: str) -> None:
    """Those that still wait for a worker, although their leader has ended."""
    own = slices.c.job_id == job_id
    is_needless = slices.c.leader.not_in(select(slices.c.id).where(own).scalar_subquery().correlate(None))
    helper = own, slices.c.leader.is_not(None)
    connection.execute(delete(slices).where(*helper, is_needless, slices.c.lease_until.is_(None)))


def _new(job_id: str, kind: str, run: int | None, region: int | None) -> dict[str, Any]:
    return {
        "job_id": job_id,
        "kind": kind,
        "run": run,
        "region": region,
        "token": 0,
        "losses": 0,
        "done": False,
    }


def of_job(connection: Connection, job_id: str) -> list[Row[Any]]:
    """`kind`, `run`, `region` and `done` of each of a job's slices, other than those that only help."""
    query = select(slices.c.kind, slices.c.run, slices.c.region, slices.c.done)
    return list(connection.execute(query.where(slices.c.job_id == job_id, slices.c.leader.is_(None))))


def take_shares(
    connection: Connection, job_id: str, run: int, region: int
) -> list[tuple[Genomes, Objectives]]:
    """Removes a region's scored shares, and returns them in the order in which they were added."""
    own = slices.c.job_id == job_id, slices.c.run == run, slices.c.region == region
    rows = connection.execute(
        select(slices.c.candidates, slices.c.objectives).where(*own).order_by(slices.c.id)
    ).all()
    connection.execute(delete(slices).where(*own))
    return [(_values(candidates, job_id), _values(objectives, job_id)) for candidates, objectives in rows]


def count_waiting(connection: Connection, engine: str, only: str | None = None) -> int:
    return connection.execute(
        select(func.count()).select_from(slices.join(jobs)).where(*_waiting(engine, only))
    ).scalar_one()


def count_leased(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(slices.c.lease_until.is_not(None))).scalar_one()


def under_way(connection: Connection) -> list[Row[Any]]:
    """Of each leased slice: its `worker`, its `seconds` so far, whether it is `compiling`, and its job's
    `id`, `name` and `owner`, which the connection's person may read only if it `is_visible`."""
    seconds = (clock(connection) - slices.c.claimed_at).label("seconds")
    of_job = jobs.c.id, jobs.c.name, jobs.c.owner, is_visible(connection, jobs).label("is_visible")
    query = select(slices.c.worker, seconds, slices.c.compiling, *of_job).select_from(slices.join(jobs))
    leased = query.where(slices.c.lease_until >= clock(connection))
    return list(connection.execute(leased.order_by(slices.c.id)))


def claim(
    connection: Connection, engine: str, worker: str, lease: float, only: str | None = None
) -> Claim | None:
    """Leases for `lease` seconds the oldest waiting slice of the least-served person's least-served job.

    Children count as their parent, and the oldest goes first, so that few are under way at a time.
    """
    under_way = _seconds_under_way(connection)
    query = (
        select(slices, jobs.c.state, jobs.c.kind.label("job_kind"))
        .select_from(slices.join(jobs))
        .join(people, people.c.name == jobs.c.owner)
        .outerjoin(under_way, under_way.c.owner == jobs.c.owner)
        .outerjoin(_PARENTS, _PARENTS.c.id == jobs.c.parent)
        .where(*_waiting(engine, only))
        .order_by(
            people.c.served + func.coalesce(under_way.c.seconds, 0.0),
            func.coalesce(_PARENTS.c.served, jobs.c.served),
            case((jobs.c.parent.is_not(None), jobs.c.number), else_=0),
            slices.c.id,
        )
    )
    row = connection.execute(query.limit(1).with_for_update(skip_locked=True, of=slices)).first()
    if row is None:
        return None
    leased = {
        "token": row.token + 1,
        "claimed_at": clock(connection),
        "lease_until": clock(connection) + lease,
        "worker": worker,
        "compiling": False,
    }
    connection.execute(update(slices).where(slices.c.id == row.id).values(leased))
    return Claim(
        id=row.id,
        token=row.token + 1,
        job_id=row.job_id,
        job_kind=row.job_kind,
        kind=row.kind,
        run=row.run,
        region=row.region,
        share=row.candidates,
        starts_job=row.state == State.QUEUED,
        membership=Membership(row.leader or row.id, row.member, row.members) if row.members else None,
    )


def _seconds_under_way(connection: Connection) -> Subquery:
    """By `owner`, the workers' `seconds` that have gone into slices which are not yet committed."""
    seconds = func.sum(clock(connection) - slices.c.claimed_at + _ADVANCE_SECONDS).label("seconds")
    leased = select(jobs.c.owner, seconds).join(slices).where(slices.c.lease_until.is_not(None))
    return leased.group_by(jobs.c.owner).subquery()


def _waiting(engine: str, only: str | None) -> list[ColumnElement[bool]]:
    waiting = [
        jobs.c.state.in_(ACTIVE),
        jobs.c.engine == engine,
        ~slices.c.done,
        slices.c.lease_until.is_(None),
    ]
    return [*waiting, in_family(only)] if only else waiting


def renew(connection: Connection, held: Claim, lease: float, compiling: bool = False) -> bool:
    """Extends the lease, unless the claim no longer holds."""
    extended = {"lease_until": clock(connection) + lease, "compiling": compiling}
    return connection.execute(update(slices).where(*_held(held)).values(extended)).rowcount == 1


def release(connection: Connection, held: Claim, objectives: Objectives | None = None) -> bool:
    """Ends a slice, unless the claim no longer holds. A share stays, with its `objectives`."""
    if objectives is None:
        return connection.execute(delete(slices).where(*_held(held))).rowcount == 1
    scored = {"done": True, "lease_until": None, "objectives": pack(values=objectives)}
    return connection.execute(update(slices).where(*_held(held)), scored).rowcount == 1


def _held(held: Claim) -> list[ColumnElement[bool]]:
    return [slices.c.id == held.id, slices.c.token == held.token, ~slices.c.done]


def jobs_under_lease(connection: Connection, only: str | None = None) -> set[str]:
    """With the parents of those that have one."""
    query = select(jobs.c.id, jobs.c.parent).join(slices).where(slices.c.lease_until >= clock(connection))
    rows = connection.execute(query.where(in_family(only)) if only else query)
    return {job_id for row in rows for job_id in row if job_id}


def is_compiling(connection: Connection, job_id: str) -> bool:
    """Whether any of the job's workers is."""
    leased = in_family(job_id), slices.c.lease_until >= clock(connection)
    query = select(func.count()).select_from(slices.join(jobs))
    return bool(connection.scalar(query.where(*leased, slices.c.compiling)))


def jobs_with_lapsed_leases(connection: Connection, only: str | None = None) -> list[str]:
    query = select(slices.c.job_id).join(jobs).where(slices.c.lease_until < clock(connection)).distinct()
    return list(connection.scalars(query.where(in_family(only)) if only else query))


def reclaim(connection: Connection, job_id: str) -> list[Row[Any]]:
    """Puts a job's lapsed slices back in the queue. Returns their `kind`, `losses` and last `worker`."""
    lapsed = update(slices).where(slices.c.job_id == job_id, slices.c.lease_until < clock(connection))
    taken_back = lapsed.values(token=slices.c.token + 1, lease_until=None, losses=slices.c.losses + 1)
    return list(connection.execute(taken_back.returning(slices.c.kind, slices.c.losses, slices.c.worker)))
