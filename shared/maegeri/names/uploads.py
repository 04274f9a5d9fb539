"""Files that documents name by id. Nothing here ever takes a user's text for a path."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from maegeri.errors import Fault, InputError, JobError, NotFoundError, quoted, unknown
from maegeri.formats.markers import read_trial
from maegeri.formats.markers.trial import Trial
from maegeri.formats.models import read_model
from maegeri.formats.table import Table, read_table
from maegeri.formats.weights import read_weights
from maegeri.ik.job import ik_result_of
from maegeri.ik.options import Weights
from maegeri.model.model import Model
from maegeri.names.sources import Sources
from maegeri.optimization.work.warm_start import state_of
from maegeri.store import files
from maegeri.store.database import Database

MAX_UPLOAD_BYTES = 32_000_000
# Each extension's kinds, in the order in which a file is tried as them.
_KINDS = {
    **dict.fromkeys((".yaml", ".yml", ".json"), ("model", "weights")),
    ".osim": ("model",),
    ".xml": ("weights",),
    ".csv": ("table", "trial"),
    **dict.fromkeys((".tsv", ".txt", ".sto", ".mot"), ("table",)),
    **dict.fromkeys((".trc", ".c3d"), ("trial",)),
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
    if (kinds := _KINDS.get(path.suffix.lower())) is None:
        raise InputError([Fault("name", unknown("extension", path.suffix, _KINDS))])
    errors = []
    for kind in kinds:
        try:
            summary = _summary(kind, content, path.name)
            break
        except InputError as error:
            errors.append(error)
    else:
        raise errors[0]
    with database.write() as connection:
        return Upload(files.add(connection, path.name, kind, summary, content), path.name, kind, len(content))


def _summary(kind: str, content: bytes, name: str) -> dict[str, Any]:
    if kind == "model":
        return describe(read_model(content, name))
    if kind == "table":
        return {"columns": list(read_table(content, name).columns)}
    if kind == "trial":
        # Its unit may be one that the job will overrule.
        trial = read_trial(content, name, units="m")
        return {"labels": trial.labels, "frames": len(trial.times)}
    return {"markers": list(Weights.parse(read_weights(content, name, angles=())).markers)}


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
        """An upload, or the motion of a job of inverse kinematics: `ID`, or `ID/N` for its trial N."""
        if found := re.fullmatch(r"([0-9a-f]{16})(?:/(\d{1,6}))?", name):
            try:
                motion = ik_result_of(self._database, found[1], int(found[2] or 0)).motion
            except (NotFoundError, JobError) as error:
                raise InputError(str(error)) from None
            return Table(name, motion["time"], {key: motion[key] for key in motion.coordinates})
        return read_table(*self._content(name, "table"))

    def trial(self, name: str, units: str | None) -> Trial:
        return read_trial(*self._content(name, "trial"), units).markers_only()

    def weights(self, name: str, model: Model) -> Any:
        return read_weights(*self._content(name, "weights"), model.angles())

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        return state_of(self._database, job_id, time)

    def _content(self, file_id: str, kind: str) -> tuple[bytes, str]:
        try:
            with self._database.read() as connection:
                row = files.get(connection, file_id)
        except NotFoundError as error:
            raise InputError(f"{error} Upload it and give its id.") from None
        if kind not in _KINDS[PurePosixPath(row.name).suffix.lower()]:
            raise InputError(f"The file {quoted(row.name)} is a {row.kind}, not a {kind}.")
        return row.content, row.name
