"""Which workers and coordinators are alive."""

import os
import socket
from dataclasses import dataclass, fields
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from maegeri.store.database import clock, now
from maegeri.store.tables import processes

BEAT_SECONDS = 3.0
SILENCE_SECONDS = 4 * BEAT_SECONDS  # after which a process counts as gone


class Rates(NamedTuple):
    """A second."""

    evaluations: float = 0.0
    frames: float = 0.0


@dataclass(frozen=True)
class Process:
    """A worker or a coordinator that has been heard from in the last few seconds."""

    name: str
    """Its host and its process id, as `host:pid`."""
    role: str
    """`worker` or `coordinator`."""
    engine: str
    """Its version of Maegeri. It works only on jobs of the same one."""
    rate: float = 0.0
    """The candidates that it has scored a second, of late."""
    frame_rate: float = 0.0
    """The frames of recordings that it has fitted a second, of late."""


def own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def beat(connection: Connection, process: Process) -> None:
    values = vars(process) | {"seen_at": now(connection)}
    if not connection.execute(
        update(processes).where(processes.c.name == process.name).values(values)
    ).rowcount:
        connection.execute(insert(processes), values)
        # Each newcomer clears away those that were killed long ago, so the table stays small.
        connection.execute(delete(processes).where(processes.c.seen_at < values["seen_at"] - 3600))


def leave(connection: Connection, process: Process) -> None:
    connection.execute(delete(processes).where(processes.c.name == process.name))


def alive(connection: Connection) -> list[Process]:
    columns = [processes.c[field.name] for field in fields(Process)]
    query = select(*columns).order_by(processes.c.role, processes.c.name)
    return [
        Process(*row)
        for row in connection.execute(query.where(processes.c.seen_at > clock(connection) - SILENCE_SECONDS))
    ]
