"""Reading a job of any kind."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from maegeri.documents import Document, read_document
from maegeri.names.files import FileSources
from maegeri.names.resolving import parse_resolved
from maegeri.queue.registry import document_class, kind_name_in, kind_names

JobSource = Document | Mapping[str, Any] | str | os.PathLike[str]


class Written(NamedTuple):
    """A job as its user wrote it, not yet checked, and where the files are that it names."""

    data: Any
    sources: FileSources


def load_job(source: JobSource) -> Any:
    """A checked job from a YAML or JSON file, or from the same document as a dict. A search is a `Job`.

    The files that it names are looked for beside the job's file, or for a dict in the working directory.
    """
    if _is_job(source):
        return source
    data, sources = read_job(source)
    return parse_resolved(document_class(kind_name_in(data)), data, sources)


def job_held(source: Any) -> Any:
    """The job of a search's result. Anything else is returned as it is."""
    held = getattr(source, "job", None)
    return held if isinstance(held, Document) else source


def read_job(source: JobSource) -> Written:
    """A job in a file that gives it no name takes the file's."""
    if isinstance(source, Document):
        if not _is_job(source):
            raise TypeError(
                f"A job is a file, a dict or what `load_job` gives, not a {type(source).__name__}."
            )
        return Written(source.to_dict(), FileSources(Path()))
    if isinstance(source, Mapping):
        return Written(source, FileSources(Path()))
    path = Path(source)
    data = read_document(path)
    if isinstance(data, dict):
        data.setdefault("name", "".join(filter(str.isprintable, path.stem))[:200])
    return Written(data, FileSources(path.parent))


def _is_job(source: JobSource) -> bool:
    return isinstance(source, Document) and vars(source).get("kind") in kind_names()
