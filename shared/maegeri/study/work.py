"""What the coordinator and the workers do for a study: they open its rows as child jobs, a few at a time."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from maegeri.documents.recent import Recent
from maegeri.errors import InputError, QuotaError
from maegeri.optimization.job import Job
from maegeri.optimization.kind import SearchKind
from maegeri.queue.documents import stored_job
from maegeri.queue.kind import Assignment, Computed
from maegeri.queue.progress import Progress
from maegeri.queue.quotas import Quotas
from maegeri.queue.worker import reason_for
from maegeri.settings.environment import load_settings
from maegeri.store import children, jobs, slices
from maegeri.store.children import Child
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow, State
from maegeri.store.ownership import on_behalf_of
from maegeri.study import origins
from maegeri.study.job import Study
from maegeri.version import engine

STUDY = Format("document")
_OPEN = "open"  # the one kind of slice
# Rows under way: enough that a worker, or a thread of `maegeri run`, always finds one waiting.
_FEWEST_UNDER_WAY, _UNDER_WAY_PER_WORKER = 32, 2
_ROWS_PER_QUOTA_CHECK = 32  # since a check adds up all that the owner has stored
_chains = Recent[Mapping[int, int | None]](16)


def study_of(connection: Connection, row: JobRow) -> Study:
    return stored_job(connection, row, Study, STUDY)


def plan(connection: Connection, row: JobRow, workers: int) -> None:
    study = study_of(connection, row)
    filled = children.by_place(connection, row.id)
    opening = {work.run for work in slices.of_job(connection, row.id)}
    under_way = len(opening) + sum(child.active for child in filled.values())
    starts = _chain_of(row, study, filled)

    def is_ready(place: int) -> bool:
        if place in filled or place in opening:
            return False
        neighbour = starts.get(place)
        return neighbour is None or (neighbour in filled and _has_ended(filled[neighbour]))

    room = max(_FEWEST_UNDER_WAY, _UNDER_WAY_PER_WORKER * workers) - under_way
    ready = list(itertools.islice(filter(is_ready, range(study.design.size)), max(room, 0)))
    try:
        _check_storage_if_due(connection, row.owner, begun=len(filled) + len(opening), more=len(ready))
    except QuotaError as error:
        if not under_way:
            jobs.end(connection, row, State.FAILED, f"The study stops here, and can be resumed. {error}")
        return
    for place in ready:
        slices.add(connection, row.id, _OPEN, run=place)
    if not (ready or under_way):
        _end(connection, row, {child.state for child in filled.values()})


def _check_storage_if_due(connection: Connection, owner: str, begun: int, more: int) -> None:
    """It goes by the count of rows, since an extended study opens only some of its places."""
    if any(count % _ROWS_PER_QUOTA_CHECK == 0 for count in range(begun, begun + more)):
        with on_behalf_of(connection, owner):
            Quotas.of(load_settings()).check_storage(connection)


def _end(connection: Connection, row: JobRow, states: set[str | None]) -> None:
    """`states` are those of its rows. One that was cancelled alone also holds up those that start from it."""
    if State.CANCELLED in states:
        jobs.end(connection, row, State.CANCELLED)
    elif State.FINISHED in states:
        jobs.end(connection, row, State.FINISHED)
    else:
        _, first = min(children.outcomes(connection, row.id).items())
        jobs.end(
            connection, row, State.FAILED, f"Every row failed. The first: {first.refusal or first.error}"
        )


def open_row(assignment: Assignment) -> Computed:
    place = assignment.claim.run
    with assignment.database.read() as connection:
        row = jobs.get(connection, assignment.claim.job_id)
        study = study_of(connection, row)
        neighbour = _finished_neighbour(connection, row, study, place) if study.chain else None
    try:
        job = study.job_at(place, neighbour)
        return Computed(partial(_add_child, row.id, place, job, job.input_warnings()))
    except Exception as error:  # whatever is wrong with one row must not stop the others
        return Computed(partial(children.refuse, parent=row.id, place=place, reason=reason_for(error)))


def progress(connection: Connection, row: JobRow, known: Progress) -> Progress:
    """Its `trials` say which rows have ended."""
    study = study_of(connection, row)
    filled = children.by_place(connection, row.id)
    evaluations = children.evaluations(connection, row.id)
    own = [child for child in filled.values() if child.id and not child.is_copy]
    searched = sum(evaluations.get(child.id or "", 0) for child in own)
    ended = [place in filled and _has_ended(filled[place]) for place in range(study.design.size)]
    so_far = replace(
        known,
        trials=ended,
        evaluations=sum(evaluations.values()),
        rate=searched / row.seconds if searched and row.seconds else None,
    )
    if not row.active:
        return so_far
    left = ended.count(False)
    done = sum(map(_has_ended, own))
    at_once = max(1, sum(child.active for child in own)) if study.chain else left
    return replace(so_far, usable_workers=at_once, seconds_left=left * known.seconds / done if done else None)


def _has_ended(child: Child) -> bool:
    return child.state in (None, State.FINISHED, State.FAILED)


def _chain_of(row: JobRow, study: Study, filled: Mapping[int, Child]) -> Mapping[int, int | None]:
    if not study.chain:
        return {}
    return _chains.get(
        row.id, lambda: study.design.chain({p for p, child in filled.items() if child.is_copy})
    )


def _finished_neighbour(connection: Connection, row: JobRow, study: Study, place: int) -> str | None:
    """A neighbour that has failed is passed over, for the row that it would have started from."""
    filled = children.by_place(connection, row.id)
    starts = _chain_of(row, study, filled)
    neighbour = starts[place]
    while neighbour is not None and filled[neighbour].state != State.FINISHED:
        neighbour = starts.get(neighbour)
    return None if neighbour is None else filled[neighbour].id


def _add_child(study_id: str, place: int, job: Job, warnings: list[str], connection: Connection) -> None:
    search = SearchKind()
    study = jobs.get(connection, study_id)
    try:
        # As its owner, who may start only from the results that they can see.
        with on_behalf_of(connection, study.owner), connection.begin_nested():
            child = jobs.add(
                connection, search.name, search.stored_as, job.to_dict(), engine(), warnings, parent=study
            )
            search.prepare(connection, child, job)
            if job.warm_start:
                origins.require_unchanged(connection, study_id, job.warm_start)
    except InputError as error:
        children.refuse(connection, study_id, place, str(error))
    else:
        children.add(connection, study_id, place, child)
