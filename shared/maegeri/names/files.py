"""What a document on this machine may name: built-in models, files, and the results of stored jobs."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from maegeri.documents import read_bytes, read_document
from maegeri.documents.limits import MAX_FILE_BYTES
from maegeri.errors import InputError, quoted
from maegeri.formats.excitations import table_of_columns
from maegeri.formats.load_files import File
from maegeri.formats.markers import MAX_TRIAL_BYTES, open_trial
from maegeri.formats.models import find_model
from maegeri.formats.motion import columns_held
from maegeri.formats.table import MAX_TABLE_BYTES, Table, read_table
from maegeri.formats.weights import read_weights
from maegeri.model.model import Model
from maegeri.names.sources import JOB_PART, NamedTrial, Sources

if TYPE_CHECKING:
    from maegeri.store.database import Database

_MOST_FINDINGS_BYTES = 100_000_000
_MOST_BYTES = {".c3d": MAX_TRIAL_BYTES, ".trc": MAX_TRIAL_BYTES, ".xml": MAX_FILE_BYTES}


class FileSources(Sources):
    """Paths are relative to `folder`. The database is slow to import, so that waits until a job is named."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str) -> Path:
        return self._folder / os.path.expanduser(name)

    def model(self, name: str) -> Model:
        return find_model(name, self._folder)

    def table(self, name: str) -> Table:
        named_job = re.fullmatch(JOB_PART, name)
        if named_job and not os.path.exists(self.path(name)):
            from maegeri.names.stored import stored_table

            with _database() as database:
                return stored_table(database, named_job)
        return read_table(read_bytes(self.path(name), MAX_TABLE_BYTES), name)

    def table_of(self, source: Any, label: str) -> Table:
        """From a name, from columns by name, or from what holds such columns. `label` names it in errors."""
        if isinstance(source, str | os.PathLike):
            return self.table(os.fspath(source))
        columns = columns_held(source)
        if not isinstance(columns, Mapping):
            raise TypeError(
                f"`{label}` takes a file, columns by name or a result, not a {type(source).__name__}."
            )
        return table_of_columns(columns, label)

    def trial(self, name: str, units: str | None) -> NamedTrial:
        path = self.path(name)
        return NamedTrial(os.path.abspath(path), open_trial(path, units).markers_only())

    def weights(self, name: str, model: Model) -> Any:
        path = self.path(name)

        def beside(other: str) -> bytes:
            return read_bytes(path.parent / other, MAX_FILE_BYTES)

        return read_weights(read_bytes(path, MAX_FILE_BYTES), path.name, model.angles(), beside)

    def lasting_name(self, name: str) -> str:
        return os.path.abspath(self.path(name))

    def file(self, name: str, kind: str) -> File:
        path = self.path(name)
        return File(read_bytes(path, _MOST_BYTES.get(path.suffix.lower(), MAX_TABLE_BYTES)), path.name)

    def file_beside(self, name: str, stated: str) -> File:
        return self.file(self.name_beside(name, stated), "table")

    def name_beside(self, name: str, stated: str) -> str:
        """OpenSim's files often keep a path from another machine, so the bare name is tried too."""
        if not stated:
            raise InputError("It names no data file.")
        written = PureWindowsPath(stated)  # which takes either kind of slash
        folder = Path(name).parent
        candidates = [os.fspath(folder / written.as_posix()), os.fspath(folder / written.name)]
        found = next((each for each in candidates if os.path.isfile(self.path(each))), None)
        if found is None:
            raise InputError(f"It refers to {quoted(stated)}, which is neither there nor beside it.")
        return found

    def posture(self, name: str) -> Any:
        answer = read_document(self.path(name))
        if not isinstance(answer, dict) or "coordinates" not in answer:
            raise InputError(f"{name} is not a posture. `maegeri posture REQUEST --out FILE.json` saves one.")
        return answer

    def job_id(self, result: str) -> str:
        """A result is named by its job's id, its `result.json` or that file's folder."""
        path = self.path(result)
        if not result or not os.path.exists(path):
            return result
        saved = read_findings(path)
        if not isinstance(saved, dict) or not saved.get("id"):
            raise InputError(f"{path} is not a result.json.")
        return str(saved["id"])

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        from maegeri.names.stored import stored_state

        with _database() as database:
            return stored_state(database, job_id, time)


def read_findings(result: Path) -> Any:
    """The plain data in a `result.json`, given that or its folder. It may be larger than what users write."""
    path = result / "result.json" if result.is_dir() else result
    content = read_bytes(path, _MOST_FINDINGS_BYTES)
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(f"{path} is not a result.json.") from None


def _database() -> contextlib.closing["Database"]:
    from maegeri.settings.environment import load_settings
    from maegeri.store.database import Database

    return contextlib.closing(Database(load_settings()))
