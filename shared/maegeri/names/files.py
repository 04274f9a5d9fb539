"""What a document on this machine may name: files, and the results of stored jobs."""

import contextlib
import os
from pathlib import Path
from typing import Any

from maegeri.documents import read_bytes, read_document
from maegeri.errors import InputError
from maegeri.formats.models import find_model
from maegeri.formats.table import MAX_TABLE_BYTES, Table, read_table
from maegeri.model.model import Model
from maegeri.names.sources import Sources


class FileSources(Sources):
    """Paths are relative to `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str) -> Path:
        return self._folder / os.path.expanduser(name)

    def model(self, name: str) -> Model:
        return find_model(name, self._folder)

    def table(self, name: str) -> Table:
        return read_table(read_bytes(self.path(name), MAX_TABLE_BYTES), name)

    def posture(self, name: str) -> Any:
        answer = read_document(self.path(name))
        if not isinstance(answer, dict) or "coordinates" not in answer:
            raise InputError(f"{name} is not a posture. `maegeri posture REQUEST --out FILE.json` saves one.")
        return answer

    def job_id(self, result: str) -> str:
        """A result is named by its job's id, its `result.json` or that file's folder."""
        path = self.path(result)
        if not os.path.exists(path):
            return result
        saved = read_document(path / "result.json" if path.is_dir() else path)
        if not isinstance(saved, dict) or "id" not in saved:
            raise InputError(f"{path} is not a result.json.")
        return str(saved["id"])

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        # Only here does reading a document need the database, which is slow to import.
        from maegeri.optimization.work.warm_start import state_of
        from maegeri.settings.environment import load_settings
        from maegeri.store.database import Database

        with contextlib.closing(Database(load_settings())) as database:
            return state_of(database, job_id, time)
