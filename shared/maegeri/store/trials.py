"""The trials of a job of inverse kinematics, and what was found in each."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from sqlalchemy import Connection, insert, select, update

from maegeri.compiler.trace import Array
from maegeri.formats.markers.trial import Trial
from maegeri.formats.motion import Motion, facts_of
from maegeri.store.formats import FIT, TRIAL
from maegeri.store.tables import trials
from maegeri.store.values import pack, unpack

T = TypeVar("T")


def add(connection: Connection, job_id: str, number: int, trial: Trial) -> None:
    facts = {"labels": trial.labels, "unit": trial.unit, "warnings": trial.warnings, "name": trial.name}
    markers = pack(times=trial.times, positions=trial.positions)
    row = {
        "job_id": job_id,
        "number": number,
        "facts": TRIAL.stamped(facts),
        "markers": markers,
        "solved": False,
    }
    connection.execute(insert(trials), row)


def load(connection: Connection, job_id: str, number: int) -> Trial:
    facts, markers = connection.execute(
        select(trials.c.facts, trials.c.markers).where(*_own(job_id, number))
    ).one()
    with TRIAL.opened(job_id, facts | unpack(markers, job_id, "times", "positions")) as saved:
        return Trial(**saved)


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
        update(trials).where(*_own(job_id, number)),
        {"solved": True, "fit": FIT.stamped(fit), "arrays": arrays},
    )


def load_fit(
    connection: Connection, job_id: str, number: int, parse: Callable[[dict[str, Any]], T]
) -> tuple[T, Motion, Array]:
    """What `parse` makes of the findings, the motion, and the measured markers."""
    row = connection.execute(select(trials.c.fit, trials.c.arrays).where(*_own(job_id, number))).one()
    arrays = unpack(row.arrays, job_id, "channels", "measured")
    with FIT.opened(job_id, row.fit) as fit:
        channels = dict(zip(fit["motion"]["channels"], arrays["channels"], strict=True))
        return parse(fit["findings"]), Motion(**fit["motion"] | {"channels": channels}), arrays["measured"]


def _own(job_id: str, number: int) -> list[Any]:
    return [trials.c.job_id == job_id, trials.c.number == number]
