"""A stored job's description and compiled problem, kept in memory between slices."""

import threading
from collections import OrderedDict
from typing import TypeVar

from sqlalchemy import Connection

from maegeri.errors import JobError
from maegeri.optimization.job import Job
from maegeri.optimization.problem import Problem
from maegeri.search.stopping import Stop
from maegeri.store import formats, jobs
from maegeri.store.jobs import JobKind, JobRow

T = TypeVar("T")
_KEPT_JOBS, _KEPT_PROBLEMS = 256, 8
_jobs: OrderedDict[str, Job] = OrderedDict()
_problems: OrderedDict[str, Problem] = OrderedDict()
_lock = threading.Lock()


def job_of(connection: Connection, row: JobRow) -> Job:
    """The job with its current stop rules. All the rest of a stored job never changes."""
    if row.kind != JobKind.SEARCH:
        raise JobError(f"Job {row.id} is inverse kinematics, and this is only for searches.")
    job = _jobs.get(row.id) or jobs.document(connection, row, Job.parse_stored)
    _keep(_jobs, row.id, job, _KEPT_JOBS)
    with formats.STOP_RULES.opened(row.id, row.stop) as rules:
        return job.model_copy(update={"stop": Stop.parse_stored(rules)})


def problem_of(job_id: str, job: Job) -> Problem:
    problem = _problems.get(job_id) or Problem(job)
    _keep(_problems, job_id, problem, _KEPT_PROBLEMS)
    return problem


def _keep(recent: OrderedDict[str, T], key: str, value: T, most: int) -> None:
    with _lock:
        recent[key] = value
        recent.move_to_end(key)
        if len(recent) > most:
            recent.popitem(last=False)
