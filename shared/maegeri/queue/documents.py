"""Stored jobs' documents, kept in memory between slices. They never change."""

from typing import TypeVar, cast

from sqlalchemy import Connection

from maegeri.documents import Document
from maegeri.documents.recent import Recent
from maegeri.store import jobs
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow

Job = TypeVar("Job", bound=Document)


_documents = Recent[Document](256)


def stored_job(connection: Connection, row: JobRow, document: type[Job], stored_as: Format) -> Job:
    job = _documents.get(row.id, lambda: jobs.document(connection, row, stored_as, document.parse_stored))
    return cast(Job, job)
