"""What a document sent over HTTP may name. Nothing here ever takes a user's text for a path."""

import contextlib
import re
from pathlib import PurePosixPath
from typing import Any

from maegeri.errors import InputError, NotFoundError, quoted
from maegeri.formats.load_files import File
from maegeri.formats.markers import read_trial
from maegeri.formats.models import read_model
from maegeri.formats.table import Table, read_table
from maegeri.formats.weights import read_weights
from maegeri.model.model import Model
from maegeri.names.sources import JOB_PART, NamedTrial, Sources
from maegeri.names.stored import stored_state, stored_table
from maegeri.store import contents, files
from maegeri.store.database import Database

FILE_KINDS = {
    **dict.fromkeys((".yaml", ".yml", ".json"), ("model", "weights")),
    ".osim": ("model",),
    ".xml": ("weights", "loads", "marker set", "scale setup"),
    ".csv": ("table", "trial", "loads"),
    **dict.fromkeys((".tsv", ".txt", ".sto", ".mot"), ("table", "loads")),
    ".trc": ("trial",),
    ".c3d": ("trial", "loads"),
}
"""Each extension's kinds, in the order in which a file is tried as them."""


class UploadedSources(Sources):
    """Built-in models, and uploads and stored jobs by their ids."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def model(self, name: str) -> Model:
        if files.is_file_id(name):
            return read_model(*self.file(name, "model"))
        try:
            return super().model(name)
        except InputError as error:
            raise InputError(f"{error} For a file, upload it and give its id.") from None

    def table(self, name: str) -> Table:
        if named_job := re.fullmatch(JOB_PART, name):
            return stored_table(self._database, named_job)
        return read_table(*self.file(name, "table"))

    def trial(self, name: str, units: str | None) -> NamedTrial:
        return NamedTrial(name, read_trial(*self.file(name, "trial"), units).markers_only())

    def samples_in(self, trial: str) -> int:
        with contextlib.suppress(NotFoundError), self._database.read() as connection:
            return int(files.get(connection, trial).summary.get("samples", 0))
        return 0

    def weights(self, name: str, model: Model) -> Any:
        return read_weights(*self.file(name, "weights"), model.angles())

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        return stored_state(self._database, job_id, time)

    def file(self, name: str, kind: str) -> File:
        try:
            with self._database.read() as connection:
                row = files.get(connection, name)
                content = contents.get(connection, row.digest)
        except NotFoundError as error:
            raise InputError(f"{error} Upload it and give its id.") from None
        if kind not in FILE_KINDS[PurePosixPath(row.name).suffix.lower()]:
            raise InputError(f"The file {quoted(row.name)} is a {row.kind}, not a {kind}.")
        return File(content, row.name)
