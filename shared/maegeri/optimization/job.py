"""A job: a task, and a plan for searching it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from maegeri.documents import Text, read_document, reject, rejecting
from maegeri.names.files import FileSources
from maegeri.names.sources import sources_of
from maegeri.optimization.task import Task
from maegeri.search.plan import Plan
from maegeri.search.region import Space

MAX_BYTES_PER_RUN = 40_000_000
MAX_BYTES_PER_JOB = 400_000_000


class Job(Plan, Task):
    """A checked job with every default filled in. See docs/job-file.md."""

    format: Literal[1] = 1
    name: Text = "Untitled"
    warm_start: Text | None = None  # the result whose populations and strategy state it begins with

    @field_validator("warm_start")
    @classmethod
    def _as_job_id(cls, result: str | None, info: ValidationInfo) -> str | None:
        with rejecting(()):
            return result and sources_of(info).job_id(result)

    @classmethod
    def _space_of(cls, fields: Mapping[str, Any]) -> Space:
        if not {"model", "duration", "encoding"} <= fields.keys():
            return super()._space_of(fields)  # the job will be refused anyway
        return Task.model_construct(**{key: fields[key] for key in Task.model_fields if key in fields}).space

    @model_validator(mode="after")
    def _populations_fit(self) -> Self:
        self.check_strategies(self.space)
        # A whole gene takes a byte and a real one eight, and CMA-ES keeps two square matrices.
        matrices = sum(2 * self.genome_size for region in self.regions if region.strategy == "cma")
        stored = (self.population + matrices) * self.genome_size * (1 if self.space.levels else 8)
        if stored > MAX_BYTES_PER_RUN:
            reject(
                ("regions",), f"The regions would hold {stored:,} bytes; the limit is {MAX_BYTES_PER_RUN:,}."
            )
        if self.runs * stored > MAX_BYTES_PER_JOB:
            reject(
                ("runs",),
                f"The runs would hold {self.runs * stored:,} bytes; the limit is {MAX_BYTES_PER_JOB:,}.",
            )
        return self


def load_job(source: str | os.PathLike[str] | Mapping[str, Any] | Job) -> Job:
    """A job from a YAML or JSON file, or from the same document as a dict.

    The files that it names are looked for beside the job's file, or for a dict in the working directory.
    """
    if isinstance(source, Job):
        return source
    if isinstance(source, Mapping):
        return Job.parse(source, sources=FileSources(Path()))
    return Job.parse(read_job(Path(source)), sources=FileSources(Path(source).parent))


def read_job(path: Path) -> Any:
    """A job file's plain data, not yet checked. A job without a name takes the file's."""
    document = read_document(path)
    if isinstance(document, dict):
        document.setdefault("name", "".join(filter(str.isprintable, path.stem))[:200])
    return document
