"""A search's answer: how it is chosen, and kept so that it is the same wherever and whenever it is opened."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from maegeri.formats.motion import Motion, facts_of
from maegeri.optimization.choosing import best_verified, holds_up, most_dependable
from maegeri.optimization.front import FrontPoint, verified_front
from maegeri.optimization.job import Job
from maegeri.optimization.judge import Judge
from maegeri.optimization.problem import replay_of
from maegeri.optimization.replay import Replay, TermValue
from maegeri.optimization.robustness import Robustness
from maegeri.search.fronts import Standings
from maegeri.search.region import Genomes, Solution
from maegeri.store import runs
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow, State
from maegeri.store.tables import replays
from maegeri.store.values import finite_or_none, or_infinity, pack, unpack

REPLAY = Format("best movement")


class Found(NamedTuple):
    """A solution, with its objective in the search, and the number of the run that found it."""

    run: int
    solution: Solution


class Answer(NamedTuple):
    found: Found
    replay: Replay
    front: Sequence[FrontPoint] = ()
    doubts_of_front: Sequence[str] = ()


class Members(NamedTuple):
    """Of all the regions of all the runs of a trade-off."""

    genomes: Genomes
    standings: Standings
    runs: list[int]


def replayed(judge: Judge, found: Found) -> Answer:
    return Answer(found, replay_of(judge, found.solution.genome))


def chosen(judge: Judge, job: Job, finalists: Sequence[tuple[int, Solution]]) -> Answer:
    """Of `finalists`, which are in the order of their objectives in the search."""
    genomes = np.array([solution.genome for _, solution in finalists])
    found = [Found(*finalist) for finalist in finalists]
    if job.draws:
        return replayed(judge, found[most_dependable(judge, genomes, job.seed)])
    leader = replayed(judge, found[0])
    if len(finalists) == 1 or holds_up(leader.found.solution.objective, leader.replay):
        return leader
    place = best_verified(judge, genomes)
    return replayed(judge, found[place]) if place else leader


def members_of(connection: Connection, job_id: str, job: Job) -> Members:
    """Those that each region would send out, if it could send its whole front."""
    found = [
        Found(number, solution)
        for number in range(job.runs)
        for strategy, region in zip(
            job.strategies, runs.load_regions(connection, job_id, job, number).values(), strict=True
        )
        if region.generation
        for solution in strategy.emigrants(region, strategy.size)
    ]
    genomes = np.array([solution.genome for _, solution in found])
    table = np.array([solution.standing for _, solution in found])
    return Members(genomes, Standings.of(table), [run for run, _ in found])


def of_a_trade_off(judge: Judge, members: Members) -> Answer:
    """The front, with its compromise as the best solution."""
    points, place, doubts = verified_front(judge, members.genomes, members.standings)
    solution = Solution(float(members.standings.sums[place]), members.genomes[place])
    return replayed(judge, Found(members.runs[place], solution))._replace(
        front=points, doubts_of_front=doubts
    )


def best_of(connection: Connection, row: JobRow) -> Found | None:
    """What a finished job has chosen, or else the best so far."""
    if row.state == State.FINISHED:
        query = select(replays.c.genome, replays.c.findings).where(replays.c.job_id == row.id)
        if stored := connection.execute(query).first():
            with REPLAY.opened(row.id, stored.findings) as findings:
                if "run" in findings:  # older releases always took the search's best
                    return Found(findings["run"], Solution(findings["objective"], np.array(stored.genome)))
    best = runs.best_so_far(connection, row.id)
    return Found(*best) if best else None


def save(connection: Connection, job_id: str, answer: Answer, doubts: list[str]) -> None:
    """The `doubts` are kept for a study's table, which cannot afford to judge each of its rows anew."""
    run, solution = answer.found
    replay = answer.replay
    motion = replay.motion
    findings = {
        "run": run,
        "objective": solution.objective,
        "measures": replay.measures,
        "terms": [asdict(term) for term in replay.terms],
        "robustness": asdict(replay.robustness),
        "front": [asdict(point) for point in answer.front],
        "doubts_of_front": list(answer.doubts_of_front),
        "doubts": doubts,
    }
    row = {
        "job_id": job_id,
        "genome": solution.genome.tolist(),
        "objective": finite_or_none(replay.objective),
        "findings": REPLAY.stamped(findings),
        "motion": {"channels": list(motion)} | facts_of(motion),
        "arrays": pack(channels=np.array(list(motion.values()))),
    }
    connection.execute(delete(replays).where(replays.c.job_id == job_id))
    connection.execute(insert(replays), row)


def stored_answer(connection: Connection, job: JobRow, best: Found) -> Answer | None:
    """The job's, if it is of this solution and its front is not out of date."""
    job_id = job.id
    row = connection.execute(select(replays).where(replays.c.job_id == job_id)).first()
    if row is None or row.genome != best.solution.genome.tolist():
        return None
    values = unpack(row.arrays, job_id, "channels")["channels"]
    with REPLAY.opened(job_id, row.findings | {"motion": row.motion}) as found:
        channels = dict(zip(found["motion"]["channels"], values, strict=True))
        front = [FrontPoint(**point) for point in found.get("front", [])]
        if front and job.state != State.FINISHED:
            return None
        replay = Replay(
            objective=or_infinity(row.objective),
            measures=found["measures"],
            terms=[TermValue(**term) for term in found["terms"]],
            robustness=Robustness(**found["robustness"]),
            motion=Motion(**found["motion"] | {"channels": channels}),
        )
        return Answer(best, replay, front, found.get("doubts_of_front", []))
