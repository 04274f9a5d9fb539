"""Readies a job for a server, which cannot see this machine's files."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from maegeri.documents import Location, Named, Names
from maegeri.model.library import builtin_names
from maegeri.names.files import FileSources
from maegeri.names.resolving import replaced, resolve
from maegeri.store.files import is_file_id


def with_uploads(
    job: dict[str, Any], names: Names, sources: FileSources, upload: Callable[[Path], str]
) -> Any:
    """The job with ids in place of whatever it names on this machine. The server judges all other names."""

    upload_once = cache(upload)

    def sent(name: Any) -> Any:
        is_file = isinstance(name, str) and os.path.isfile(sources.path(name))
        return upload_once(sources.path(name)) if is_file else name

    def model(name: Any, _: Location) -> Any:
        return name if str(name).lower() in builtin_names() else sent(name)

    def files(given: Any, _: Location) -> Any:
        return [sent(name) for name in given] if isinstance(given, list) else sent(given)

    def weights(name: Any, _: Location) -> Any:
        """OpenSim's setup file may name another beside it, so it is read here if the model can be."""
        is_file = isinstance(name, str) and os.path.isfile(sources.path(name))
        if not is_file or is_file_id(str(job.get("model"))):
            return sent(name)
        own = {"model": job.get("model"), "weights": name}
        return resolve(own, {"model": "model", "weights": "weights"}, sources)["weights"]

    def posture(given: Any, _: Location) -> Any:
        return sources.posture(given) if isinstance(given, str) else given

    def result(given: Any, _: Location) -> Any:
        return sources.job_id(given) if isinstance(given, str) else given

    def state(given: Any, location: Location) -> Any:
        return replaced(given, "result", result) if isinstance(given, dict) else result(given, location)

    ways: dict[Named, Callable[[Any, Location], Any]] = {
        "model": model,
        "table": files,
        "trials": files,
        "weights": weights,
        "posture": posture,
        "result": result,
        "state": state,
    }
    ready = job
    for path, what in names.items():
        ready = replaced(ready, path, ways[what])
    return ready
