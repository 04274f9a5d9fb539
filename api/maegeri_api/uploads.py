"""Checking a file that is uploaded, and noting what it holds."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from maegeri.errors import Fault, InputError, unknown
from maegeri.formats.markers import read_trial
from maegeri.formats.models import read_model
from maegeri.formats.table import read_table
from maegeri.formats.weights import read_weights
from maegeri.ik.options import Weights
from maegeri.model.model import Model
from maegeri.names.uploads import FILE_KINDS
from maegeri.store import files
from maegeri.store.database import Database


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
    if (kinds := FILE_KINDS.get(path.suffix.lower())) is None:
        raise InputError([Fault("name", unknown("extension", path.suffix, FILE_KINDS))])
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
