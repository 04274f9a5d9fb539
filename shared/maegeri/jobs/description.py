"""A job: a task, and a plan for searching it."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from maegeri.documents import Text, read_document, reject
from maegeri.model.model import find_model
from maegeri.problem.task import Task
from maegeri.search.plan import Plan
from maegeri.search.region import Space

MAX_GENES_PER_RUN = 20_000_000
MAX_GENES_PER_JOB = 200_000_000


class Job(Plan, Task):
    """A checked job with every default filled in. See docs/job-file.md."""

    format: Literal[1] = 1
    name: Text = "Untitled"

    @model_validator(mode="after")
    def _populations_fit(self) -> Self:
        genes = self.population * self.genome_size
        if genes > MAX_GENES_PER_RUN:
            reject(
                ("regions",), f"The regions would hold {genes:,} genes; the limit is {MAX_GENES_PER_RUN:,}."
            )
        if self.runs * genes > MAX_GENES_PER_JOB:
            reject(
                ("runs",),
                f"The runs would hold {self.runs * genes:,} genes; the limit is {MAX_GENES_PER_JOB:,}.",
            )
        return self

    @property
    def space(self) -> Space:
        return Space(self.genome_size, self.encoding.levels)


def load_job(source: str | os.PathLike[str] | Mapping[str, Any] | Job) -> Job:
    """A job from a YAML or JSON file, or from the same document as a dict.

    A model's file is looked for beside the job's file, or for a dict in the working directory.
    """
    if isinstance(source, Job):
        return source
    if isinstance(source, Mapping):
        return Job.parse(source, find_model=partial(find_model, folder=Path()))
    return Job.parse(read_job(Path(source)), find_model=partial(find_model, folder=Path(source).parent))


def read_job(path: Path) -> Any:
    """A job file's plain data, not yet checked. A job without a name takes the file's."""
    document = read_document(path)
    if isinstance(document, dict):
        document.setdefault("name", "".join(filter(str.isprintable, path.stem))[:200])
    return document
