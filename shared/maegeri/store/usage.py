"""How much a person has stored."""

from typing import Any

from sqlalchemy import Column, Connection, Text, cast, func, select, union

from maegeri.store import tables
from maegeri.store.ownership import person_of


def stored_bytes(connection: Connection) -> int:
    """Of their uploads, and of their jobs' documents, recordings, populations and motions."""
    person = person_of(connection)
    own_jobs = select(tables.jobs.c.id).where(tables.jobs.c.owner == person)

    def of_own_jobs(column: Column[Any], value: Any) -> Any:
        return select(value).where(column.table.c.job_id.in_(own_jobs))

    digests = union(
        select(tables.files.c.digest).where(tables.files.c.owner == person),
        *(
            of_own_jobs(digest, digest)
            for digest in (tables.parts.c.given_digest, tables.parts.c.found_digest)
        ),
    )
    document = tables.documents.c.document
    asked = tables.documents.c.asked
    totals = [
        select(func.sum(tables.contents.c.size)).where(tables.contents.c.digest.in_(digests)),
        of_own_jobs(document, func.sum(func.length(cast(document, Text)))),
        of_own_jobs(asked, func.sum(func.length(cast(asked, Text)))),
        *(
            of_own_jobs(arrays, func.sum(func.length(arrays)))
            for arrays in (tables.populations.c.arrays, tables.replays.c.arrays)
        ),
    ]
    return sum(int(connection.scalar(total) or 0) for total in totals)
