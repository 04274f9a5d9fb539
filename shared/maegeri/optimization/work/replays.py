"""The winning trajectory, kept so that it is the same wherever and whenever it is opened."""

from dataclasses import asdict

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from maegeri.formats.motion import Motion, facts_of
from maegeri.optimization.replay import Replay, Robustness, TermValue
from maegeri.search.region import Genomes
from maegeri.store.formats import Format
from maegeri.store.tables import replays
from maegeri.store.values import finite_or_none, or_infinity, pack, unpack

REPLAY = Format("best movement")


def save(connection: Connection, job_id: str, genome: Genomes, replay: Replay) -> None:
    motion = replay.motion
    findings = {
        "measures": replay.measures,
        "terms": [asdict(term) for term in replay.terms],
        "robustness": asdict(replay.robustness),
    }
    row = {
        "job_id": job_id,
        "genome": genome.tolist(),
        "objective": finite_or_none(replay.objective),
        "findings": REPLAY.stamped(findings),
        "motion": {"channels": list(motion)} | facts_of(motion),
        "arrays": pack(channels=np.array(list(motion.values()))),
    }
    connection.execute(delete(replays).where(replays.c.job_id == job_id))
    connection.execute(insert(replays), row)


def load(connection: Connection, job_id: str, genome: Genomes) -> Replay | None:
    """The job's stored replay, if it is of this genome."""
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
