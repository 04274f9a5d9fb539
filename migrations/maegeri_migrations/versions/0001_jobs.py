"""Jobs, the state of their searches, the queue of slices, uploaded files and live processes."""

from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Text,
)

revision = "0001"
down_revision = None

_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def _columns(nullable: bool, **kinds: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=nullable) for name, kind in kinds.items()]


def _table_of_job(name: str, key: dict[str, Any], *columns: Column[Any]) -> None:
    job_id = Column("job_id", String(32), ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    keys = [Column(part, kind, primary_key=True, autoincrement=False) for part, kind in key.items()]
    op.create_table(name, job_id, *keys, *columns)


def upgrade() -> None:
    op.create_table(
        "jobs",
        Column("number", _SERIAL, primary_key=True),
        Column("id", String(32), nullable=False, unique=True),
        *_columns(False, kind=String(16), name=Text, state=String(16)),
        *_columns(False, engine=String(64), stop=JSON, warnings=JSON),
        *_columns(False, created_at=Double, seconds=Double, served=Double, needs_planning=Boolean),
        *_columns(True, error=Text, clock_at=Double, cost=Double, request_digest=String(64)),
        Column("idempotency_key", Text, unique=True),
        sqlite_autoincrement=True,
    )
    op.create_index("jobs_by_state", "jobs", ["state", "number"])
    _table_of_job("documents", {}, *_columns(False, format=Integer, document=JSON))
    _table_of_job(
        "runs",
        {"run": Integer},
        *_columns(False, epoch=BigInteger, state=JSON),
        *_columns(True, stopped_by=String(16)),
    )
    _table_of_job(
        "populations",
        {"run": Integer, "region": Integer},
        *_columns(True, best_objective=Double),
        *_columns(False, generation=BigInteger, evaluations=BigInteger, state=JSON, arrays=LargeBinary),
    )
    _table_of_job(
        "best_solutions", {"run": Integer}, *_columns(False, epoch=BigInteger, objective=Double, genome=JSON)
    )
    _table_of_job(
        "history",
        {"run": Integer, "epoch": BigInteger, "region": Integer},
        *_columns(True, objective=Double, run_best=Double),
        *_columns(False, arrivals=BigInteger, accepted=BigInteger),
    )
    _table_of_job(
        "migrations",
        {"run": Integer, "number": BigInteger},
        *_columns(False, epoch=BigInteger, source=Integer, target=Integer, accepted=Boolean),
        *_columns(True, objective=Double),
    )
    _table_of_job(
        "replays",
        {},
        *_columns(True, objective=Double),
        *_columns(False, genome=JSON, findings=JSON, motion=JSON, arrays=LargeBinary),
    )
    _table_of_job(
        "trials",
        {"number": Integer},
        *_columns(False, facts=JSON, markers=LargeBinary, solved=Boolean),
        *_columns(True, fit=JSON, arrays=LargeBinary),
    )
    op.create_table(
        "slices",
        Column("id", _SERIAL, primary_key=True),
        Column("job_id", String(32), ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
        *_columns(False, kind=String(16), token=Integer, losses=Integer, done=Boolean),
        *_columns(True, run=Integer, region=Integer, lease_until=Double, worker=Text),
        *_columns(True, candidates=LargeBinary, objectives=LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_index("slices_by_job", "slices", ["job_id"])
    op.create_table(
        "files",
        Column("number", _SERIAL, primary_key=True),
        Column("id", String(64), nullable=False, unique=True),
        *_columns(False, name=Text, kind=String(16), summary=JSON, content=LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "processes",
        Column("name", Text, primary_key=True),
        *_columns(False, role=String(16), engine=String(64), seen_at=Double, rate=Double),
    )
