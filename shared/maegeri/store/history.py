"""What happened at the barriers, thinned so that a job's storage stays bounded as it runs."""

import itertools
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from maegeri.search.islands import Barrier
from maegeri.search.plan import Plan
from maegeri.store.tables import history, migrations
from maegeri.store.values import finite_or_none

_MOST_EPOCHS, _FEWEST_EPOCHS = 512, 16
_MOST_ROWS = 20_000
_KEPT_MIGRATIONS = 1000  # per run


@dataclass(frozen=True)
class Epoch:
    """Where a run stood at the end of one epoch, which is when its regions exchange migrants."""

    run: int
    """The run, counted from 0."""

    epoch: int
    """The number of epochs that the run had finished, so the first is 1."""

    evaluations: int
    """The number of candidates that the run had scored by then."""

    best_objective: float | None
    """The run's best objective so far, or null if it had no finite one."""

    regions: list[float | None]
    """Each region's best objective since the last restart, before this migration. It is null for a region
    that had no finite one.
    """

    arrivals: list[int]
    """For each region, the number of migrants that had been sent to it since the start."""

    accepted: list[int]
    """For each region, how many of those migrants it had taken in."""


@dataclass(frozen=True)
class Migrant:
    """A copy of a good solution that one region sent to another."""

    run: int
    """The run in which it was sent, counted from 0."""

    epoch: int
    """The epoch at whose end it was sent, counted from 1."""

    source: int
    """The region that sent it, counted from 0."""

    target: int
    """The region that it was sent to, counted from 0."""

    objective: float | None
    """Its objective, or null if that is not finite."""

    accepted: bool
    """Whether the target took it in. A region declines a solution that it has already, for example."""


def append(connection: Connection, job_id: str, plan: Plan, run: int, barriers: list[Barrier]) -> None:
    if barriers:
        _append_epochs(connection, job_id, plan, run, barriers)
        _append_migrants(connection, job_id, run, barriers)


def _append_epochs(
    connection: Connection, job_id: str, plan: Plan, run: int, barriers: list[Barrier]
) -> None:
    """Keeps the latest epoch and every 2ᵏ-th, which does not depend on how the work was sliced."""
    latest = barriers[-1].epoch
    room = min(_MOST_EPOCHS, max(_FEWEST_EPOCHS, _MOST_ROWS // (plan.runs * len(plan.regions))))
    stride = 1 << ((latest - 1) // room).bit_length()
    own = history.c.job_id == job_id, history.c.run == run
    connection.execute(delete(history).where(*own, history.c.epoch % stride != 0))
    rows = [
        {
            "job_id": job_id,
            "run": run,
            "epoch": barrier.epoch,
            "region": region,
            "objective": finite_or_none(barrier.region_bests[region]),
            "run_best": finite_or_none(barrier.best),
            "arrivals": arrivals,
            "accepted": accepted,
        }
        for barrier in barriers
        if barrier.epoch % stride == 0 or barrier.epoch == latest
        for region, (arrivals, accepted) in enumerate(barrier.traffic)
    ]
    connection.execute(insert(history), rows)


def _append_migrants(connection: Connection, job_id: str, run: int, barriers: list[Barrier]) -> None:
    total = sum(arrivals for arrivals, _ in barriers[-1].traffic)
    newest_first = (
        (barrier.epoch, move) for barrier in reversed(barriers) for move in reversed(barrier.moves)
    )
    rows = [
        {"job_id": job_id, "run": run, "number": total - age, "epoch": epoch}
        | {"source": source, "target": target, "objective": finite_or_none(objective), "accepted": accepted}
        for age, (epoch, (source, target, objective, accepted)) in zip(
            range(_KEPT_MIGRATIONS), newest_first, strict=False
        )
    ]
    if rows:
        own = migrations.c.job_id == job_id, migrations.c.run == run
        connection.execute(delete(migrations).where(*own, migrations.c.number <= total - _KEPT_MIGRATIONS))
        connection.execute(insert(migrations), rows)


def epochs(
    connection: Connection, job_id: str, plan: Plan, run: int | None = None, after: int = 0
) -> list[Epoch]:
    """The epochs kept beyond `after`, of one run or of all, in order."""
    query = select(history).where(history.c.job_id == job_id, history.c.epoch > after)
    query = query if run is None else query.where(history.c.run == run)
    rows = connection.execute(query.order_by(history.c.run, history.c.epoch, history.c.region))
    per_epoch, found = plan.migration.interval * plan.population, []
    for (number, epoch), regions in itertools.groupby(rows, key=lambda row: row[1:3]):
        *_, objectives, run_bests, arrivals, accepted = map(list, zip(*regions, strict=True))
        found.append(Epoch(number, epoch, epoch * per_epoch, run_bests[0], objectives, arrivals, accepted))
    return found


def migrants(connection: Connection, job_id: str, run: int | None = None) -> list[Migrant]:
    """The latest migrants of one run or of all, in order."""
    query = select(*(migrations.c[name] for name in Migrant.__annotations__)).where(
        migrations.c.job_id == job_id
    )
    query = query if run is None else query.where(migrations.c.run == run)
    return [
        Migrant(*row) for row in connection.execute(query.order_by(migrations.c.run, migrations.c.number))
    ]
