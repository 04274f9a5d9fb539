"""Checking a file that is uploaded, and noting what it holds."""

from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from maegeri.documents import YAML_SUFFIXES
from maegeri.errors import Fault, InputError, unknown
from maegeri.formats.load_files import File, is_loads_setup, loads_setup_in, read_loads
from maegeri.formats.markers import read_trial
from maegeri.formats.models import read_model
from maegeri.formats.osim.marker_sets import read_marker_set
from maegeri.formats.osim.scale_setups import scale_tool_in
from maegeri.formats.table import read_table
from maegeri.formats.weights import read_weights
from maegeri.ik.options import Weights
from maegeri.model.model import Model
from maegeri.names.sources import Sources
from maegeri.names.uploads import FILE_KINDS
from maegeri.queue.quotas import Quotas
from maegeri.store import files
from maegeri.store.database import Database
from maegeri.store.files import Upload
from maegeri_api.bodies import check_yaml_size


class Examined(NamedTuple):
    kind: str
    summary: dict[str, Any]


def describe(model: Model) -> dict[str, Any]:
    """What one needs to know of a model to write a job for it."""
    return {
        "name": model.name,
        "description": model.description,
        "coordinates": model.coordinate_names,
        "muscles": model.muscle_names,
        "markers": [marker.name for marker in model.markers],
    }


def checked_name(name: str, content: bytes) -> str:
    """Without any folder. A file that its name and size already rule out is refused here."""
    path = PurePosixPath(name.replace("\\", "/"))
    if len(path.name) > 200 or not path.name.isprintable():
        raise InputError([Fault("name", "A file's name should be at most 200 printable characters.")])
    if path.suffix.lower() not in FILE_KINDS:
        raise InputError([Fault("name", unknown("extension", path.suffix, FILE_KINDS))])
    if path.suffix.lower() in YAML_SUFFIXES:
        check_yaml_size(content)
    return path.name


def examine(name: str, content: bytes) -> Examined:
    """Reads a file as the first of its extension's kinds that it can be."""
    kinds = FILE_KINDS[PurePosixPath(name).suffix.lower()]
    errors = {}
    # A Scale setup holds marker weights too, but is not meant as those.
    for kind in sorted(kinds, key=lambda kind: kind != "scale setup"):
        try:
            return Examined(kind, _summary(kind, content, name))
        except InputError as error:
            errors[kind] = error
    raise errors[kinds[0]]


def store(database: Database, name: str, examined: Examined, content: bytes, quotas: Quotas) -> Upload:
    with database.write() as connection:
        file_id = files.add(connection, name, examined.kind, examined.summary, content)
        quotas.check_storage(connection)
        return files.upload_of(files.get(connection, file_id))


def _summary(kind: str, content: bytes, name: str) -> dict[str, Any]:
    if kind == "model":
        return describe(read_model(content, name))
    if kind == "table":
        return {"columns": list(read_table(content, name).columns)}
    if kind == "trial":
        # Its unit may be one that the job will overrule.
        trial = read_trial(content, name, units="m")
        samples = len(trial.times) * trial.kinds.count("marker")
        return {"labels": trial.labels, "frames": len(trial.times), "samples": samples}
    if kind == "loads" and is_loads_setup(name):
        return {"forces": len(loads_setup_in(File(content, name)).forces)}
    if kind == "loads":
        return {"forces": len(read_loads(File(content, name), partial(Sources().file_beside, name)).items)}
    if kind == "marker set":
        return {"markers": [marker["name"] for marker in read_marker_set(content, name)]}
    if kind == "scale setup":
        scale_tool_in(content)  # the rest can be judged only beside a model
        return {}
    return {"markers": list(Weights.parse(read_weights(content, name, angles=())).markers)}
