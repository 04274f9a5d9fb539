"""Stored jobs' documents, kept in memory between slices. They never change."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar, cast

from sqlalchemy import Connection

from maegeri.documents import Document
from maegeri.store import jobs
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow

T = TypeVar("T")
Job = TypeVar("Job", bound=Document)


class Recent(Generic[T]):
    """Something of each of the `most` jobs that were last asked about."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: OrderedDict[str, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, job_id: str, make: Callable[[], T]) -> T:
        value = self._kept.get(job_id) or make()
        with self._lock:
            self._kept[job_id] = value
            self._kept.move_to_end(job_id)
            if len(self._kept) > self._most:
                self._kept.popitem(last=False)
        return value


_documents = Recent[Document](256)


def stored_job(connection: Connection, row: JobRow, document: type[Job], stored_as: Format) -> Job:
    job = _documents.get(row.id, lambda: jobs.document(connection, row, stored_as, document.parse_stored))
    return cast(Job, job)
