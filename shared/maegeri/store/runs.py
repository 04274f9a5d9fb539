"""The state of runs and their regions. What has no row yet is as the seed starts it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Table, delete, insert, select

from maegeri.search.islands import MOST_FINALISTS, Run, start_region, start_run
from maegeri.search.plan import Plan
from maegeri.search.region import Region, Solution
from maegeri.store.formats import REGION, RUN
from maegeri.store.tables import best_solutions, populations, runs
from maegeri.store.values import finite_or_none, generator_state, or_infinity, pack, restore_generator, unpack


def load_run(connection: Connection, job_id: str, plan: Plan, number: int) -> Run:
    run = start_run(plan, number)
    if row := connection.execute(select(runs).where(*_of(runs, job_id, number))).first():
        run.epoch, run.stopped_by = row.epoch, row.stopped_by
        with RUN.opened(job_id, row.state) as state:
            run.attempt_best = or_infinity(state["attempt_best"])
            run.attempt_best_epoch = state["attempt_best_epoch"]
            # Older releases kept none.
            run.finalists = [
                Solution(f["objective"], np.array(f["genome"])) for f in state.get("finalists", [])
            ]
            restore_generator(run.rng, state["rng"])
    if best := connection.execute(select(best_solutions).where(*_of(best_solutions, job_id, number))).first():
        run.best, run.best_epoch = Solution(best.objective, np.array(best.genome)), best.epoch
    return run


def save_run(connection: Connection, job_id: str, number: int, run: Run) -> None:
    key = {"job_id": job_id, "run": number}
    state = {
        "rng": generator_state(run.rng),
        "attempt_best": finite_or_none(run.attempt_best),
        "attempt_best_epoch": run.attempt_best_epoch,
        "finalists": [{"objective": f.objective, "genome": f.genome.tolist()} for f in run.finalists],
    }
    connection.execute(delete(runs).where(*_of(runs, job_id, number)))
    connection.execute(
        insert(runs), key | {"epoch": run.epoch, "stopped_by": run.stopped_by, "state": RUN.stamped(state)}
    )
    if run.best.objective < np.inf:
        best = {"epoch": run.best_epoch, "objective": run.best.objective, "genome": run.best.genome.tolist()}
        connection.execute(delete(best_solutions).where(*_of(best_solutions, job_id, number)))
        connection.execute(insert(best_solutions), key | best)


def load_regions(
    connection: Connection, job_id: str, plan: Plan, number: int, places: list[int] | None = None
) -> dict[int, Region]:
    """The regions at `places` of a run, or all of them, in order."""
    regions = {place: start_region(plan, number, place) for place in places or range(len(plan.regions))}
    query = select(populations).where(*_of(populations, job_id, number), populations.c.region.in_(regions))
    for row in connection.execute(query):
        region = regions[row.region]
        region.generation = row.generation
        with REGION.opened(job_id, row.state | unpack(row.arrays, job_id)) as saved:
            region.genomes, region.objectives = saved["genomes"], saved["objectives"]
            region.memory = {
                k.removeprefix("memory."): v for k, v in saved.items() if k.startswith("memory.")
            }
            region.best = Solution(or_infinity(row.best_objective), saved["best"])
            if "nominee" in saved:
                region.nominee = Solution(float(saved["nominee_objective"]), saved["nominee"])
            region.arrivals, region.accepted = saved["arrivals"], saved["accepted"]
            restore_generator(region.rng, saved["rng"])
    return regions


def save_regions(
    connection: Connection, job_id: str, plan: Plan, number: int, regions: Mapping[int, Region]
) -> None:
    rows = [
        {
            "job_id": job_id,
            "run": number,
            "region": place,
            "generation": region.generation,
            "evaluations": region.generation * plan.regions[place].size,
            "best_objective": finite_or_none(region.best.objective),
            "state": REGION.stamped(
                {"rng": generator_state(region.rng), "arrivals": region.arrivals, "accepted": region.accepted}
            ),
            "arrays": pack(
                genomes=region.genomes,
                objectives=region.objectives,
                best=region.best.genome,
                **_nominee_of(region),
                **{f"memory.{name}": values for name, values in region.memory.items()},
            ),
        }
        for place, region in regions.items()
    ]
    connection.execute(
        delete(populations).where(*_of(populations, job_id, number), populations.c.region.in_(regions))
    )
    connection.execute(insert(populations), rows)


def _nominee_of(region: Region) -> dict[str, Any]:
    objective, genome, _ = region.nominee
    return {"nominee": genome, "nominee_objective": np.array(objective)} if len(genome) else {}


def run_rows(connection: Connection, job_id: str) -> dict[int, Row[Any]]:
    """`epoch`, `stopped_by` and `best_objective` of each run that has been saved."""
    same_run = (best_solutions.c.job_id == runs.c.job_id) & (best_solutions.c.run == runs.c.run)
    query = select(
        runs.c.run, runs.c.epoch, runs.c.stopped_by, best_solutions.c.objective.label("best_objective")
    )
    query = query.outerjoin(best_solutions, same_run).where(runs.c.job_id == job_id)
    return {row.run: row for row in connection.execute(query)}


def region_rows(connection: Connection, job_id: str) -> dict[tuple[int, int], Row[Any]]:
    """`generation`, `evaluations` and `best_objective` of each (run, region) that has been saved."""
    columns = [
        populations.c[name] for name in ("run", "region", "generation", "evaluations", "best_objective")
    ]
    return {
        (row.run, row.region): row
        for row in connection.execute(select(*columns).where(populations.c.job_id == job_id))
    }


def best_so_far(connection: Connection, job_id: str) -> tuple[int, Solution] | None:
    """The best solution of any run and that run's number, even if it has not yet reached a barrier."""
    query = select(best_solutions).where(best_solutions.c.job_id == job_id)
    kept = connection.execute(
        query.order_by(best_solutions.c.objective, best_solutions.c.run).limit(1)
    ).first()
    objective = populations.c.best_objective
    better = objective < kept.objective if kept else objective.is_not(None)
    query = select(populations).where(populations.c.job_id == job_id, better)
    if fresh := connection.execute(
        query.order_by(objective, populations.c.run, populations.c.region).limit(1)
    ).first():
        return fresh.run, Solution(fresh.best_objective, unpack(fresh.arrays, job_id, "best")["best"])
    return (kept.run, Solution(kept.objective, np.array(kept.genome))) if kept else None


def finalists(connection: Connection, job_id: str, plan: Plan) -> list[tuple[int, Solution]]:
    """The best of all runs' finalists, in order, each with its run's number. The best so far is the first."""
    best = best_so_far(connection, job_id)
    found = {best[1].objective: best} if best else {}
    for number in range(plan.runs):
        for solution in load_run(connection, job_id, plan, number).finalists:
            found.setdefault(solution.objective, (number, solution))
    return [found[objective] for objective in sorted(found)[:MOST_FINALISTS]]


def _of(table: Table, job_id: str, number: int) -> tuple[Any, Any]:
    return table.c.job_id == job_id, table.c.run == number
