"""The earlier searches that a study's rows start from. If one changed, the rows would not compare."""

import contextlib

from sqlalchemy import Connection

from maegeri.errors import Fault, InputError
from maegeri.optimization.work.warm_start import stored_best
from maegeri.store import parts, runs
from maegeri.store.parts import Content
from maegeri.study.job import Study


def note(connection: Connection, study_id: str, study: Study) -> None:
    """Keeps how far each has come. Refuses a study of which every condition would start from none."""
    origins = set()
    for place in range(0, study.design.size, len(study.design.seeds)):
        with contextlib.suppress(InputError):  # that condition's row will say why
            origins.add(study.warm_start_at(place))
    evaluations, faults = {}, []
    for origin in filter(None, origins):
        try:
            stored_best(connection, origin)
            evaluations[origin] = _evaluations(connection, origin)
        except InputError as error:
            faults.append(Fault("warm_start", str(error)))
    if faults and len(faults) == len(origins):
        raise InputError(faults[:1])
    parts.add(connection, study_id, 0, Content(evaluations, {}))


def require_unchanged(connection: Connection, study_id: str, origin: str) -> None:
    """Since the study was submitted. A job that it did not name, such as one of its own rows, passes."""
    noted = parts.given(connection, study_id, 0).facts
    if origin in noted and noted[origin] != _evaluations(connection, origin):
        raise InputError(
            f"Job {origin}, which rows start from, has changed since study {study_id} was submitted."
        )


def require_the_same(connection: Connection, study_id: str, earlier_id: str) -> None:
    for origin in parts.given(connection, study_id, 0).facts:
        require_unchanged(connection, earlier_id, origin)


def _evaluations(connection: Connection, job_id: str) -> int:
    return sum(region.evaluations for region in runs.region_rows(connection, job_id).values())
