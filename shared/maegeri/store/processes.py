"""Which workers and coordinators are alive."""

import os
import socket
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from maegeri.store.database import clock, now
from maegeri.store.tables import processes

BEAT_SECONDS = 3.0
SILENCE_SECONDS = 4 * BEAT_SECONDS  # after which a process counts as gone


@dataclass(frozen=True)
class Process:
    name: str
    role: str
    engine: str
    rate: float = 0.0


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
    query = select(processes.c.name, processes.c.role, processes.c.engine, processes.c.rate).order_by(
        processes.c.role, processes.c.name
    )
    return [
        Process(*row)
        for row in connection.execute(query.where(processes.c.seen_at > clock(connection) - SILENCE_SECONDS))
    ]
