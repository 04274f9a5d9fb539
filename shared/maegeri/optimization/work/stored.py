"""A stored search's description and compiled kernels, kept in memory between slices."""

from sqlalchemy import Connection

from maegeri.documents.recent import Recent
from maegeri.optimization.job import Job
from maegeri.optimization.judge import Judge
from maegeri.queue.documents import stored_job
from maegeri.search.stopping import Stop
from maegeri.store.formats import STOP_RULES, Format
from maegeri.store.jobs import JobRow

SEARCH_JOB = Format("document")
_judges = Recent[Judge](8)


def job_of(connection: Connection, row: JobRow) -> Job:
    """The job with its current stop rules. All the rest of a stored job never changes."""
    job = stored_job(connection, row, Job, SEARCH_JOB)
    with STOP_RULES.opened(row.id, row.stop) as rules:
        return job.model_copy(update={"stop": Stop.parse_stored(rules)})


def judge_of(row: JobRow, job: Job) -> Judge:
    return _judges.get(row.id, lambda: Judge(job))
