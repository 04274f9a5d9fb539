"""The versions of each kind of stored document, and the steps that lead from an old one to the latest.

What is stored is never rewritten; it is upgraded each time that it is read. To change what a kind of
document holds, append an upgrader to its `Format`. Upgraders work on plain data alone, since the classes
that read it will have moved on. Each kind of job keeps the formats of what only it stores.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from maegeri.errors import StoredDataError

Data = dict[str, Any]
Upgrader = Callable[[Data], Data]


class Format(NamedTuple):
    """A kind of stored document. Its first upgrader leads from version 1 to 2, the next to 3, and so on."""

    what: str  # its name in messages
    upgraders: tuple[Upgrader, ...] = ()

    @property
    def latest(self) -> int:
        return len(self.upgraders) + 1

    def stamped(self, data: Mapping[str, Any]) -> Data:
        """For a document whose table has no column for the version."""
        return {**data, "version": self.latest}

    @contextmanager
    def opened(self, job_id: str, stored: Mapping[str, Any], version: int | None = None) -> Iterator[Data]:
        """The document in the latest version. If the block cannot make sense of it, the error says so.

        Without a `version` the document's stamp counts, and one without a stamp is of version 1.
        """
        try:
            data = dict(stored)
            version = data.pop("version", 1) if version is None else version
            if version > self.latest:
                raise StoredDataError(f"Job {job_id} is from a newer Maegeri. Upgrade this installation.")
            for upgrade in self.upgraders[version - 1 :]:
                data = upgrade(data)
            yield data
        except (KeyError, TypeError, ValueError) as error:
            cause = f"It lacks {error}." if isinstance(error, KeyError) else str(error)
            raise damaged(job_id, self.what, cause) from None


def damaged(job_id: str, what: str, cause: str) -> StoredDataError:
    return StoredDataError(
        f"The stored {what} of job {job_id} cannot be read. Restore the database from a backup, or delete "
        f"the job. The cause: {cause[:500]}"
    )


def _triangular_factor(region: Data) -> Data:
    """Version 1 kept CMA-ES's covariance as axes B and spreads D; version 2 keeps L, with LLᵀ = BD²Bᵀ."""
    region = dict(region)
    if "memory.axes" not in region:
        return region
    axes, spreads = region.pop("memory.axes"), region.pop("memory.spreads")
    # BD = LQᵀ, so Q turns a step that D⁻¹Bᵀ has whitened into one that L⁻¹ has.
    q, r = np.linalg.qr((axes * spreads).T)
    signs = np.sign(r.diagonal())
    q, region["memory.factor"] = q * signs, r.T * signs
    region["memory.p_sigma"] = region["memory.p_sigma"] @ axes @ q
    if "memory.steps" in region:  # of a generation that was under way
        region["memory.whitened"] = region["memory.steps"] @ axes / spreads @ q
    return region


STOP_RULES = Format("stop rules")
RUN = Format("state of a run")
REGION = Format("population", (_triangular_factor,))
