"""The schema. A change here needs a revision in `maegeri_migrations`.

Times are seconds since 1970 by the database's clock. An objective is NULL where none is finite.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    false,
)

metadata = MetaData()
# SQLite numbers rows by itself only for this exact type.
_Serial = BigInteger().with_variant(Integer, "sqlite")


def _job_id(primary_key: bool = True) -> Column[str]:
    return Column(
        "job_id",
        String(32),
        ForeignKey("jobs.id", ondelete="CASCADE"),
        primary_key=primary_key,
        nullable=False,
    )


def _key(name: str, kind: Any = Integer) -> Column[int]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def _owner() -> Column[str]:
    """A name in `people`."""
    return Column("owner", Text, nullable=False, server_default="")


def _content(name: str, nullable: bool = False) -> Column[str]:
    return Column(name, String(64), ForeignKey("contents.digest"), nullable=nullable)


people = Table(
    "people",
    metadata,
    Column("name", Text, primary_key=True),  # the lab's is empty
    Column("key_digest", String(64), unique=True),  # none once the key is removed
    Column("key_created_at", Double),
    _required("served", Double),  # workers' seconds; the least-served person goes first
)

contents = Table(
    "contents",
    metadata,
    Column("digest", String(64), primary_key=True),  # SHA-256
    _required("size", BigInteger),
    _required("content", LargeBinary),
)

jobs = Table(
    "jobs",
    metadata,
    Column("number", _Serial, primary_key=True),  # in order of submission
    Column("id", String(32), nullable=False, unique=True),
    _required("kind", String(16)),
    _required("name", Text),
    _required("state", String(16)),
    Column("error", Text),
    _required("engine", String(64)),  # only processes with this engine work on the job
    _required("stop", JSON),  # apart from the document, since resuming may change it
    _required("warnings", JSON),
    _required("created_at", Double),
    _required("seconds", Double),  # spent running, up to `clock_at`
    Column("clock_at", Double),
    _required("served", Double),  # workers' seconds; of a person's jobs, the least-served goes first
    Column("cost", Double),  # one thread's seconds per evaluation, once measured
    _required("needs_planning", Boolean),
    Column("idempotency_key", Text, unique=True),
    Column("request_digest", String(64)),
    _owner(),
    _flag("shared"),
    Column("parent", String(32)),  # the id of the job that it is a child of
    Index("jobs_by_state", "state", "number"),
    Index("jobs_by_parent", "parent", "number"),
    sqlite_autoincrement=True,
)

documents = Table(
    "documents",
    metadata,
    _job_id(),
    _required("format", Integer),
    _required("document", JSON),  # with every default and built-in value filled in
    Column("asked", JSON(none_as_null=True)),  # as it was sent to a server, in the same format
)

children = Table(
    "children",
    metadata,
    _job_id(),
    _key("place"),
    Column("child", String(32)),  # a job's id, unless there is a `refusal`
    Column("refusal", Text),
    _required("copied", Boolean),  # from an earlier job, and so finished from the start
)

runs = Table(
    "runs",
    metadata,
    _job_id(),
    _key("run"),
    _required("epoch", BigInteger),
    Column("stopped_by", String(16)),
    _required("state", JSON),
)

populations = Table(
    "populations",
    metadata,
    _job_id(),
    _key("run"),
    _key("region"),
    _required("generation", BigInteger),
    _required("evaluations", BigInteger),
    Column("best_objective", Double),
    _required("state", JSON),
    _required("arrays", LargeBinary),
)

best_solutions = Table(
    "best_solutions",
    metadata,
    _job_id(),
    _key("run"),
    _required("epoch", BigInteger),
    _required("objective", Double),
    _required("genome", JSON),
)

history = Table(
    "history",
    metadata,
    _job_id(),
    _key("run"),
    _key("epoch", BigInteger),
    _key("region"),
    Column("objective", Double),
    Column("run_best", Double),
    _required("arrivals", BigInteger),
    _required("accepted", BigInteger),
)

migrations = Table(
    "migrations",
    metadata,
    _job_id(),
    _key("run"),
    _key("number", BigInteger),
    _required("epoch", BigInteger),
    _required("source", Integer),
    _required("target", Integer),
    Column("objective", Double),
    _required("accepted", Boolean),
)

replays = Table(
    "replays",
    metadata,
    _job_id(),
    _required("genome", JSON),
    Column("objective", Double),
    _required("findings", JSON),  # measures, terms and robustness
    _required("motion", JSON),  # names and outcome; the numbers are in `arrays`
    _required("arrays", LargeBinary),
)

# The parts of any kind of batch. Its names in the database are those that suit a trial's markers and their
# fit.
parts = Table(
    "trials",
    metadata,
    _job_id(),
    _key("number"),
    Column("facts", JSON, key="given", nullable=False),
    _content("given_digest"),
    _required("solved", Boolean),
    Column("fit", JSON, key="found"),
    _content("found_digest", nullable=True),
    Index("trials_by_given_digest", "given_digest"),
    Index("trials_by_found_digest", "found_digest"),
)

slices = Table(
    "slices",
    metadata,
    Column("id", _Serial, primary_key=True),  # never reused, or a late worker could commit another's slice
    _job_id(primary_key=False),
    _required("kind", String(16)),
    Column("run", Integer),
    Column("region", Integer),
    _required("token", Integer),  # grows with each claim; only its holder may commit
    _required("losses", Integer),  # claims that ran out of lease
    Column("lease_until", Double),
    Column("worker", Text),
    Column("claimed_at", Double),
    _flag("compiling"),  # as its worker last said
    _required("done", Boolean),
    Column("candidates", LargeBinary),
    Column("objectives", LargeBinary),
    Column("leader", _Serial),  # the slice that it helps
    Column("member", Integer),  # its place in a team of so many `members`; the leader's is 0
    Column("members", Integer),
    Index("slices_by_job", "job_id"),
    Index("slices_by_leader", "leader"),
    sqlite_autoincrement=True,
)

team_scores = Table(
    "team_scores",
    metadata,
    Column("leader", _Serial, ForeignKey("slices.id", ondelete="CASCADE"), nullable=False),
    _required("digest", String(64)),  # of what was scored; two members may both post it
    _required("arrays", LargeBinary),
    Index("team_scores_by_digest", "leader", "digest"),
)

files = Table(
    "files",
    metadata,
    Column("number", _Serial, primary_key=True),
    Column("id", String(64), nullable=False, unique=True),  # a hash of the owner, the name and the content
    _required("name", Text),
    _required("kind", String(16)),
    _required("summary", JSON),
    _content("digest"),
    _required("created_at", Double),
    _owner(),
    _flag("shared"),
    Index("files_by_digest", "digest"),
    sqlite_autoincrement=True,
)

processes = Table(
    "processes",
    metadata,
    Column("name", Text, primary_key=True),  # host:pid
    _required("role", String(16)),
    _required("engine", String(64)),
    _required("seen_at", Double),
    _required("rate", Double),  # evaluations per second
    Column("frame_rate", Double, nullable=False, server_default="0"),  # frames of recordings per second
)
