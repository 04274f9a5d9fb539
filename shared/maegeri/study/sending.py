"""Moving a study's names from one place to another: out of its job's file, or onto a server."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from maegeri.client.loading import job_held, read_job
from maegeri.client.sending import with_uploads
from maegeri.documents import Document, Names, check_size
from maegeri.errors import Fault, InputError
from maegeri.names.files import FileSources
from maegeri.names.objects import plain, with_plain_objects
from maegeri.names.resolving import as_name
from maegeri.names.sources import Sources
from maegeri.optimization.job import Job
from maegeri.study.paths import value_at, with_change


def with_job_inlined(study: Mapping[str, Any], sources: Sources) -> Any:
    """As plain data, with the job itself in the place of its file's name."""
    job = job_held(study.get("job"))
    if (name := as_name(job)) is not None:
        job = _job_in_file(name, sources)
    elif isinstance(job, Document):
        job = job.to_dict()
    if not isinstance(job, Mapping):
        return plain(study)
    return plain(_in_each_job({**study, "job": job}, lambda own: with_plain_objects(own, Job.NAMES)))


def with_study_uploaded(
    study: Mapping[str, Any], names: Names, sources: FileSources, upload: Callable[[Path], str]
) -> Any:
    """With ids in the place of the files that it names. One that has been read holds them all already."""
    study = with_uploads(with_job_inlined(study, sources), names, sources, upload)
    if study.get("looked_up") or not isinstance(study.get("job"), Mapping):
        return study
    return _in_each_job(study, lambda own: with_uploads(own, Job.NAMES, sources, upload))


def _job_in_file(name: str, sources: Sources) -> Any:
    """What the job names beside its own file is named again, from where the study is."""
    if not isinstance(sources, FileSources):
        raise InputError([Fault("job", "Give the job itself. Only a study in a file can name another file.")])
    try:
        job, beside_the_job = read_job(sources.path(name))
        check_size(job)
        if not isinstance(job, Mapping):
            return job
        return with_uploads(
            job, Job.NAMES, beside_the_job, lambda path: os.path.relpath(path, sources.path(""))
        )
    except InputError as error:
        raise InputError([Fault("job", str(error))]) from None


def _in_each_job(study: Mapping[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    """`convert` takes a whole job. Each change is converted as a part of the job that it would make."""
    job = convert(study["job"])

    def of_value(path: Any, value: Any) -> Any:
        if type(value) not in (int, float):
            with contextlib.suppress(InputError):  # a wrong path is told of when the study is checked
                converted = value_at(convert(with_change(job, str(path), value)), str(path))
                return value if converted is None else converted
        return value

    def of_changes(changes: Any) -> Any:
        if not isinstance(changes, Mapping):
            return changes
        return {
            path: of_changes(value) if path in ("set", "changes") else of_value(path, value)
            for path, value in changes.items()
        }

    converted = {**study, "job": job}
    if "set" in study:
        converted["set"] = of_changes(study["set"])
    if isinstance(conditions := study.get("conditions"), Mapping):
        converted["conditions"] = {name: of_changes(changes) for name, changes in conditions.items()}
    elif isinstance(conditions, list | tuple):
        converted["conditions"] = list(map(of_changes, conditions))
    if isinstance(vary := study.get("vary"), Mapping):
        converted["vary"] = {
            path: [of_value(path, value) for value in values] if isinstance(values, list | tuple) else values
            for path, values in vary.items()
        }
    return converted
