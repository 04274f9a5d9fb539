"""Where the things that a document names come from."""

from typing import TYPE_CHECKING, Any

from pydantic import ValidationInfo

from maegeri.errors import InputError, quoted
from maegeri.formats.models import find_model
from maegeri.formats.table import Table
from maegeri.model.model import Model

if TYPE_CHECKING:
    from maegeri.formats.markers.trial import Trial


class Sources:
    """Only what is built in. Subclasses add files, or uploads, and stored jobs.

    Whatever a document names is copied into it, so that a stored job needs nothing else.
    """

    def model(self, name: str) -> Model:
        return find_model(name, folder=None)

    def table(self, name: str) -> Table:
        raise InputError(f"There is no table {quoted(name)}.")

    def trial(self, name: str, units: str | None) -> "Trial":
        raise InputError(f"There is no recording {quoted(name)}.")

    def weights(self, name: str, model: Model) -> Any:
        """A file of weights for inverse kinematics, as plain data."""
        raise InputError(f"There is no file of weights {quoted(name)}.")

    def posture(self, name: str) -> Any:
        """A saved answer of posture prediction, as plain data."""
        raise InputError(f"Give coordinates and their values, or a predicted posture, not {quoted(name)}.")

    def job_id(self, result: str) -> str:
        """The id of the job that gave an earlier result."""
        return result

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        """The whole state of a job's best movement at a time, or at its end."""
        raise InputError(f"There is no job {quoted(job_id)}.")


def sources_of(info: ValidationInfo) -> Sources:
    """Those that were passed to `parse` as `sources`."""
    sources: Sources = (info.context or {}).get("sources", Sources())
    return sources
