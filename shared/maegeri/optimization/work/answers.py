"""A search's answer: how it is chosen, and kept so that it is the same wherever and whenever it is opened."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from maegeri.formats.motion import Motion, facts_of
from maegeri.optimization.choosing import best_verified, holds_up, most_dependable
from maegeri.optimization.job import Job
from maegeri.optimization.judge import Judge
from maegeri.optimization.problem import replay_of
from maegeri.optimization.replay import Replay, TermValue
from maegeri.optimization.robustness import Robustness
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


def chosen(judge: Judge, job: Job, finalists: Sequence[tuple[int, Solution]]) -> Answer:
    """Of `finalists`, which are in the order of their objectives in the search."""
    genomes = np.array([solution.genome for _, solution in finalists])

    def replayed(place: int) -> Answer:
        return Answer(Found(*finalists[place]), replay_of(judge, genomes[place]))

    if job.draws:
        return replayed(most_dependable(judge, genomes, job.seed))
    leader = replayed(0)
    if len(finalists) == 1 or holds_up(leader.found.solution.objective, leader.replay):
        return leader
    place = best_verified(judge, genomes)
    return replayed(place) if place else leader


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


def save(connection: Connection, job_id: str, answer: Answer) -> None:
    (run, solution), replay = answer
    motion = replay.motion
    findings = {
        "run": run,
        "objective": solution.objective,
        "measures": replay.measures,
        "terms": [asdict(term) for term in replay.terms],
        "robustness": asdict(replay.robustness),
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


def stored_replay(connection: Connection, job_id: str, genome: Genomes) -> Replay | None:
    """The job's, if it is of this genome."""
    row = connection.execute(select(replays).where(replays.c.job_id == job_id)).first()
    if row is None or row.genome != genome.tolist():
        return None
    values = unpack(row.arrays, job_id, "channels")["channels"]
    with REPLAY.opened(job_id, row.findings | {"motion": row.motion}) as found:
        channels = dict(zip(found["motion"]["channels"], values, strict=True))
        return Replay(
            objective=or_infinity(row.objective),
            measures=found["measures"],
            terms=[TermValue(**term) for term in found["terms"]],
            robustness=Robustness(**found["robustness"]),
            motion=Motion(**found["motion"] | {"channels": channels}),
        )
