"""What the slices of a team pass to each other. It lasts only as long as their leader's slice does."""

from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, String, bindparam, insert, select

from maegeri.store.tables import slices, team_scores

LEADER = 0
"""Its place among the members."""

# Every generation waits for these statements, so they are built only once.
_LEADER_ID = bindparam("leader_id", type_=slices.c.id.type)
_NEW_ROW = select(slices.c.id, bindparam("key", type_=String), bindparam("content", type_=LargeBinary))
_POST = insert(team_scores).from_select(
    ["leader", "digest", "arrays"],
    # The lock keeps the leader's slice from going in the meantime.
    _NEW_ROW.where(slices.c.id == _LEADER_ID).with_for_update(read=True, key_share=True),
)
_IS_WANTED = team_scores.c.digest.in_(bindparam("keys", expanding=True))
_NEWS = (
    select(slices.c.member, team_scores.c.digest, team_scores.c.arrays)
    .select_from(slices.outerjoin(team_scores, (team_scores.c.leader == slices.c.id) & _IS_WANTED))
    .where((slices.c.id == _LEADER_ID) | (slices.c.leader == _LEADER_ID), slices.c.lease_until.is_not(None))
)


class News(NamedTuple):
    posted: dict[str, bytes]  # by digest
    at_work: set[int]  # the members whose slices a worker holds


def post(connection: Connection, leader: int, digest: str, content: bytes) -> None:
    """Its transaction does not wait for the disk, since whatever is lost will be computed again."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
    connection.execute(_POST, {"leader_id": leader, "key": digest, "content": content})


def news(connection: Connection, leader: int, digests: list[str]) -> News:
    """With those of the `digests` that have been posted."""
    rows = connection.execute(_NEWS, {"leader_id": leader, "keys": digests}).all()
    return News({row.digest: row.arrays for row in rows if row.digest}, {row.member for row in rows})
