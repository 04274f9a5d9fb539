"""Where the things that a document names come from."""

from dataclasses import dataclass, field
from typing import Any

from maegeri.errors import InputError, quoted
from maegeri.formats.captures import Capture, capture_from
from maegeri.formats.load_files import File, read_loads
from maegeri.formats.loads import Loads
from maegeri.formats.markers.trial import Trial
from maegeri.formats.models import find_model
from maegeri.formats.table import Table
from maegeri.model.model import Model

JOB_PART = r"(?P<job>[0-9a-f]{16})(?:/(?P<number>\d{1,6}))?"
"""How a stored job is named in place of a file: `ID`, or `ID/N` for its part N."""


@dataclass(frozen=True)
class NamedTrial:
    """A recording, with the `name` that finds it again. A stored job has only the name."""

    name: str
    trial: Trial | None = field(default=None, repr=False, compare=False)


class Sources:
    """Only the built-in models. Subclasses add files or uploads, and stored jobs.

    A name that cannot be found is an `InputError`.
    """

    def model(self, name: str) -> Model:
        return find_model(name, folder=None)

    def table(self, name: str) -> Table:
        """A table, or the motion of a stored job."""
        raise InputError(f"There is no table {quoted(name)}.")

    def trial(self, name: str, units: str | None) -> NamedTrial:
        """A recording's markers."""
        raise InputError(f"There is no recording {quoted(name)}.")

    def samples_in(self, trial: str) -> int:
        """Frames × markers of a recording, if that is known without reading it, and else 0."""
        return 0

    def weights(self, name: str, model: Model) -> Any:
        """A file of weights for inverse kinematics, as plain data."""
        raise InputError(f"There is no file of weights {quoted(name)}.")

    def capture(self, name: str, units: str | None) -> Capture:
        """A recording's markers, with its plates and events."""
        return capture_from(*self.file(name, "trial"), units)

    def loads(self, name: str, data: str | None = None) -> Loads:
        """Measured forces. `data` names the table of an ExternalLoads file, in place of what that says."""

        def data_file(stated: str) -> File:
            return self.file(data, "table") if data else self.file_beside(name, stated)

        return read_loads(self.file(name, "loads"), data_file)

    def lasting_name(self, name: str) -> str:
        """One that finds the same file from anywhere."""
        return name

    def file(self, name: str, kind: str) -> File:
        """`kind` says what it should hold."""
        raise InputError(f"There is no file {quoted(name)}.")

    def file_beside(self, name: str, stated: str) -> File:
        """One that the file `name` refers to."""
        raise InputError(
            f"It refers to {quoted(stated)}, which a server cannot look for. For loads, give the ids of both "
            "files as a list. `maegeri run --server` sees to that by itself."
        )

    def posture(self, name: str) -> Any:
        """A saved answer of posture prediction, as plain data."""
        raise InputError(f"Give coordinates and their values, or a predicted posture, not {quoted(name)}.")

    def job_id(self, result: str) -> str:
        """The id of the job that gave an earlier result."""
        return result

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        """The whole state of a job's best movement at a time, or at its end."""
        raise InputError(f"There is no job {quoted(job_id)}.")
