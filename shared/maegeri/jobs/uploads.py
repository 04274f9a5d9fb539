"""Files that documents name by id. Nothing here ever takes a user's text for a path."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from maegeri.errors import Fault, InputError, NotFoundError, quoted, unknown
from maegeri.formats.models import read_model
from maegeri.formats.table import Table, read_table
from maegeri.jobs.earlier import state_of
from maegeri.model.model import Model
from maegeri.problem.sources import Sources
from maegeri.store import files
from maegeri.store.database import Database

MAX_UPLOAD_BYTES = 32_000_000
_KINDS = {
    ".yaml": "model",
    ".yml": "model",
    ".json": "model",
    ".osim": "model",
    ".csv": "table",
    ".tsv": "table",
    ".txt": "table",
    ".sto": "table",
    ".mot": "table",
}


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    kind: str
    size: int


def describe(model: Model) -> dict[str, Any]:
    """What one needs to know of a model to write a job for it."""
    return {
        "name": model.name,
        "description": model.description,
        "coordinates": model.coordinate_names,
        "muscles": model.muscle_names,
        "markers": [marker.name for marker in model.markers],
    }


def upload(database: Database, name: str, content: bytes) -> Upload:
    """Checks a file as the kind that its extension names, and stores it."""
    path = PurePosixPath(name.replace("\\", "/"))
    if len(path.name) > 200 or not path.name.isprintable():
        raise InputError([Fault("name", "A file's name should be at most 200 printable characters.")])
    if (kind := _KINDS.get(path.suffix.lower())) is None:
        raise InputError([Fault("name", unknown("extension", path.suffix, _KINDS))])
    if kind == "model":
        summary = describe(read_model(content, path.name))
    else:
        summary = {"columns": list(read_table(content, path.name).columns)}
    with database.write() as connection:
        return Upload(files.add(connection, path.name, kind, summary, content), path.name, kind, len(content))


class UploadedSources(Sources):
    """What a document sent over HTTP may name: built-in models, uploads and stored jobs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def model(self, name: str) -> Model:
        if files.is_file_id(name):
            return read_model(*self._content(name, "model"))
        try:
            return super().model(name)
        except InputError as error:
            raise InputError(f"{error} For a file, upload it and give its id.") from None

    def table(self, name: str) -> Table:
        return read_table(*self._content(name, "table"))

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        return state_of(self._database, job_id, time)

    def _content(self, file_id: str, kind: str) -> tuple[bytes, str]:
        try:
            with self._database.read() as connection:
                row = files.get(connection, file_id)
        except NotFoundError as error:
            raise InputError(f"{error} Upload it and give its id.") from None
        if row.kind != kind:
            raise InputError(f"The file {quoted(row.name)} is a {row.kind}, not a {kind}.")
        return row.content, row.name
