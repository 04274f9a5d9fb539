"""Submitting a study: its conditions are tried, and finished rows are taken from an earlier one."""

import contextlib
import hashlib
import json

import numpy as np
from sqlalchemy import Connection

from maegeri.errors import Fault, InputError, NotFoundError, listed
from maegeri.optimization.kind import SearchKind
from maegeri.store import children, jobs
from maegeri.store.jobs import JobRow, State
from maegeri.study import origins
from maegeri.study.design import in_words
from maegeri.study.job import Study
from maegeri.study.rows import failure_in_words
from maegeri.study.work import study_of
from maegeri.version import engine

_MOST_TRIED = 24  # conditions; reading one can take a third of a second
_BY_THE_CLOCK = (
    "The rows stop by `seconds`, which also pass while they wait for a worker, so they may get unequal "
    "searches. Stop by `evaluations` or `generations`."
)


def check(study: Study) -> list[str]:
    """Refuses a study of which no condition is valid, as after a slip in a path. Else it only warns."""
    design = study.design
    conditions = np.unique(np.linspace(0, design.conditions - 1, _MOST_TRIED).round().astype(int))
    of_a_valid_one: list[str] | None = None
    refused: dict[str, str] = {}  # by cause, the first condition
    for place in (conditions * len(design.seeds)).tolist():
        try:
            job = study.job_at(place)
            if of_a_valid_one is None:
                of_a_valid_one = list(SearchKind().check(job))
                if job.stop.seconds:
                    of_a_valid_one.append(_BY_THE_CLOCK)
        except InputError as error:
            refused.setdefault(str(error), in_words(design.values(place)))
    if of_a_valid_one is None:
        cause, condition = next(iter(refused.items()))
        where = f"No condition is valid. With {condition}: " if condition else ""
        raise InputError([Fault("job", f"{where}{cause}")])
    return [*(failure_in_words(condition, cause) for cause, condition in refused.items()), *of_a_valid_one]


def take_finished_rows(connection: Connection, row: JobRow, study: Study, earlier_id: str) -> None:
    """Copies each finished row of the earlier study whose job is also one of this study's."""
    try:
        earlier_row = jobs.get(connection, earlier_id)
        if earlier_row.kind != row.kind:
            raise InputError(f"Job {earlier_id} is of the kind `{earlier_row.kind}`, and not a study.")
        earlier = study_of(connection, earlier_row)
        _require_the_same_basis(earlier, study)
        origins.require_the_same(connection, row.id, earlier_id)
        finished = {
            _digest(earlier, place): child.id
            for place, child in children.by_place(connection, earlier_id).items()
            if child.state == State.FINISHED
        }
        originals = {place: finished.get(_digest(study, place)) for place in range(study.design.size)}
        if not any(originals.values()):
            raise InputError("None of that study's finished rows has the job and seed of a row of this one.")
    except (InputError, NotFoundError) as error:
        raise InputError([Fault("extends", str(error))]) from None
    for place, original in originals.items():
        if original:
            children.add_copy(connection, row, place, original, study.name_at(place))
    if earlier_row.engine != engine():
        mixed = f"Some rows were found by Maegeri {earlier_row.engine}, and {engine()} may find others."
        jobs.change(connection, row.id, warnings=[*row.warnings, mixed])


def _require_the_same_basis(earlier: Study, study: Study) -> None:
    if earlier.chain != study.chain:
        raise InputError("That study has another `chain`, so its rows are not this one's.")
    changed = [
        name
        for name, answer in earlier.looked_up.items()
        if "value" in answer and study.looked_up.get(name, answer) != answer
    ]
    if changed:
        raise InputError(
            f"The {listed(changed)} has changed since that study, so its rows are not this one's."
        )


def _digest(study: Study, place: int) -> str | None:
    """The same for rows whose jobs are written alike. One that cannot even be written has none."""
    with contextlib.suppress(InputError):
        # Read back as floats, so that 1 is 1.0. A seed may be too long for that.
        job = json.loads(json.dumps(study.written(place)), parse_int=float)
        return hashlib.sha256(
            json.dumps([job, study.design.seed(place)], sort_keys=True).encode()
        ).hexdigest()
    return None
