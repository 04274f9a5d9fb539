"""The holders of personal keys, and how much of the workers' time each has had."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, case, func, insert, select, update

from maegeri.errors import InputError, NotFoundError, quoted, unknown
from maegeri.store.database import now, take_turn
from maegeri.store.tables import people
from maegeri.store.values import iso_time

KEY_PREFIX = "mk_"
_LONGEST_NAME = 64
# Workers' seconds by which a person can fall behind the best-served one. It makes up for the moments in
# which a job has no slice to offer, but nobody can save up to have the cluster alone later.
_MOST_CREDIT = 10.0


@dataclass(frozen=True)
class KeyHolder:
    name: str
    created: str


def add_key(connection: Connection, name: str) -> str:
    """A new key, of which only a hash is kept. Someone whose key was removed gets their work back with it."""
    name = name.strip()
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"A name should be 1 to {_LONGEST_NAME} printable characters, not {quoted(name)}.")
    take_turn(connection, "people")
    known = _named(connection, name)
    if known and known.key_digest:
        raise InputError(f"{known.name} has a key already. To replace it, remove it first.")
    key = KEY_PREFIX + secrets.token_hex(24)
    given = {"key_digest": _digest(key), "key_created_at": now(connection)}
    if known:
        connection.execute(update(people).where(people.c.name == known.name), given)
    else:
        connection.execute(insert(people), given | {"name": name, "served": 0.0})
    return key


def remove_key(connection: Connection, name: str) -> None:
    """The person's jobs and files stay."""
    known = _named(connection, name.strip())
    if not (known and known.key_digest):
        raise NotFoundError(unknown("holder of a key", name, (each.name for each in key_holders(connection))))
    connection.execute(update(people).where(people.c.name == known.name), {"key_digest": None})


def key_holders(connection: Connection) -> list[KeyHolder]:
    query = select(people).where(people.c.key_digest.is_not(None)).order_by(people.c.name)
    return [KeyHolder(row.name, iso_time(row.key_created_at)) for row in connection.execute(query)]


def has_keys(connection: Connection) -> bool:
    return bool(connection.scalar(select(func.count(people.c.key_digest))))


def holder_of(connection: Connection, key: str) -> str | None:
    holder: str | None = connection.scalar(select(people.c.name).where(people.c.key_digest == _digest(key)))
    return holder


def charge(connection: Connection, person: str, seconds: float) -> None:
    """Counts workers' time as this person's."""
    floor = connection.execute(select(func.max(people.c.served))).scalar_one() - _MOST_CREDIT
    before = case((people.c.served < floor, floor), else_=people.c.served)
    connection.execute(update(people).where(people.c.name == person).values(served=before + seconds))


def _named(connection: Connection, name: str) -> Row[Any] | None:
    """Whatever the letter case, which the two databases would fold differently."""
    everyone = connection.execute(select(people)).all()
    return next((row for row in everyone if row.name.casefold() == name.casefold()), None)


def _digest(key: str) -> str:
    """A key has 192 random bits, so unlike a password it needs no salt and no slow hash."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
