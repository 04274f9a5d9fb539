"""The trials of a job of inverse kinematics, and what was found in each."""

from typing import Any

import numpy as np
from sqlalchemy import Connection, insert, select, update

from maegeri.compiler.trace import Array
from maegeri.formats.markers.trial import Trial
from maegeri.formats.motion import Motion, facts_of
from maegeri.store.tables import trials
from maegeri.store.values import pack, unpack


def add(connection: Connection, job_id: str, number: int, trial: Trial) -> None:
    facts = {"labels": trial.labels, "unit": trial.unit, "warnings": trial.warnings, "name": trial.name}
    markers = pack(times=trial.times, positions=trial.positions)
    row = {"job_id": job_id, "number": number, "facts": facts, "markers": markers, "solved": False}
    connection.execute(insert(trials), row)


def load(connection: Connection, job_id: str, number: int) -> Trial:
    facts, markers = connection.execute(
        select(trials.c.facts, trials.c.markers).where(*_own(job_id, number))
    ).one()
    return Trial(**facts | unpack(markers))


def solved(connection: Connection, job_id: str) -> list[bool]:
    """For each trial, in order."""
    return list(
        connection.scalars(select(trials.c.solved).where(trials.c.job_id == job_id).order_by(trials.c.number))
    )


def save_fit(
    connection: Connection,
    job_id: str,
    number: int,
    findings: dict[str, Any],
    motion: Motion,
    measured: Array,
) -> None:
    fit = {"findings": findings, "motion": {"channels": list(motion)} | facts_of(motion)}
    arrays = pack(channels=np.array(list(motion.values())), measured=measured)
    connection.execute(
        update(trials).where(*_own(job_id, number)), {"solved": True, "fit": fit, "arrays": arrays}
    )


def load_fit(connection: Connection, job_id: str, number: int) -> tuple[dict[str, Any], Motion, Array]:
    fit, packed = connection.execute(select(trials.c.fit, trials.c.arrays).where(*_own(job_id, number))).one()
    arrays = unpack(packed)
    channels = dict(zip(fit["motion"]["channels"], arrays["channels"], strict=True))
    return fit["findings"], Motion(**fit["motion"] | {"channels": channels}), arrays["measured"]


def _own(job_id: str, number: int) -> list[Any]:
    return [trials.c.job_id == job_id, trials.c.number == number]
