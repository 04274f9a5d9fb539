"""Readies a job for a server, which cannot see this machine's files."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from maegeri.documents import Location, Named, Names, read_document
from maegeri.formats.load_files import is_loads_setup, loads_setup_in
from maegeri.formats.models import base_file, is_osim
from maegeri.model.library import builtin_names
from maegeri.names.files import FileSources
from maegeri.names.objects import plain, with_plain_objects
from maegeri.names.places import replaced
from maegeri.names.resolving import resolve
from maegeri.store.files import is_file_id


def with_uploads(
    job: Mapping[str, Any], names: Names, sources: FileSources, upload: Callable[[Path], str]
) -> Any:
    """The job with ids in place of whatever it names on this machine. The server judges all other names."""

    def sent(name: Any) -> Any:
        is_file = isinstance(name, str) and os.path.isfile(sources.path(name))
        return upload(sources.path(name)) if is_file else name

    def model(name: Any, _: Location) -> Any:
        if base := base_file(name):
            return {**name, "base": model(base, _)}
        if str(name).lower() in builtin_names():
            return name
        # A file that builds on another would not find it on the server.
        return sources.model(name).to_dict() if _builds_on_a_file(name, sources) else sent(name)

    def files(given: Any, _: Location) -> Any:
        return [sent(name) for name in given] if isinstance(given, list) else sent(given)

    def loads(given: Any, location: Location) -> Any:
        return files(with_its_table(given, sources), location)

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
        "forces": files,
        "loads": loads,
        "markers": files,
        "trials": files,
        "weights": weights,
        "posture": posture,
        "result": result,
        "state": state,
    }
    ready = job = plain(with_plain_objects(job, names))
    for path, what in names.items():
        ready = replaced(ready, path, ways[what])
    return ready


def with_its_table(loads: Any, sources: FileSources) -> Any:
    """The name of an ExternalLoads file with that of its table, which a server could not find by itself."""
    if not (isinstance(loads, str) and is_loads_setup(loads) and os.path.isfile(sources.path(loads))):
        return loads
    stated = loads_setup_in(sources.file(loads, "loads")).data_file
    return [loads, sources.name_beside(loads, stated)]


def _builds_on_a_file(name: Any, sources: FileSources) -> bool:
    if not isinstance(name, str) or is_osim(name) or not os.path.isfile(sources.path(name)):
        return False
    return base_file(read_document(sources.path(name))) is not None
