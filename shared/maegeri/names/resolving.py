"""Puts what a document names in the place of each name, before the document is parsed.

All reading of files and of the database happens here, so parsing needs neither and compiles nothing. What was
named is copied into the document, and a stored job therefore needs nothing else. A value that is no name is
left as it is, for parsing to judge.
"""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar, cast, runtime_checkable

from pydantic import AfterValidator

from maegeri.documents import Document, Location, Named, Names, Text, check_size, field_name
from maegeri.errors import Fault, InputError
from maegeri.formats.markers.trial import MAX_SAMPLES, METRES
from maegeri.formats.models import with_base_read
from maegeri.formats.table import MAX_TABLE_BYTES, Table
from maegeri.model.model import Model
from maegeri.names.objects import with_plain_objects
from maegeri.names.places import replaced
from maegeri.names.sources import NamedTrial, Sources
from maegeri.names.start import Start

D = TypeVar("D", bound=Document)
MAX_TRIALS = 200
MAX_TABLES = 100
MAX_TABLE_VALUES = MAX_TABLE_BYTES // 2
"""In all of a document's tables. One file at its own limit can hold as many, at a digit and a comma each."""


def _must_have_been_applied(dropped: list[str] | None) -> None:
    if dropped:
        raise ValueError("This is applied when the model is looked up. Read the job with `maegeri.load_job`.")


Dropped = Annotated[list[Text] | None, AfterValidator(_must_have_been_applied)]
"""The type of a document's `drop`, which `resolve` takes out of it."""


@runtime_checkable
class HoldsJobs(Protocol):
    """The class of a document that has other jobs in it, and so knows best where its names are."""

    def resolved(self, data: Mapping[str, Any], sources: Sources) -> Document:
        """The document, with its names looked up."""

    def uploaded(self, data: Mapping[str, Any], sources: Any, upload: Callable[[Path], str]) -> Any:
        """Its plain data for a server, with ids in the place of the files that `sources` finds."""


def parse_resolved(document: type[D], data: Any, sources: Sources) -> D:
    """The document that a user's plain `data` describes."""
    check_size(data)
    data = with_plain_objects(data, document.NAMES)
    if isinstance(document, HoldsJobs) and isinstance(data, Mapping):
        return cast(D, document.resolved(data, sources))
    return document.parse_stored(resolve(data, document.NAMES, sources))


def resolve(data: Any, names: Names, sources: Sources) -> Any:
    """A copy of `data` in which each of the `names` has been looked up. The model comes first among them."""
    if not isinstance(data, Mapping):
        return data
    for path, what in names.items():
        data = replaced(data, path, _Lookup(sources, data).of(what))
        if what == "model":
            data.pop("drop", None)  # it has gone into the model
    return data


def as_name(value: Any) -> str | None:
    return os.fspath(value) if isinstance(value, str | os.PathLike) else None


def loads_named(given: Any, sources: Sources) -> Any:
    """From one name, or from those of an ExternalLoads file and its table. Anything else stays as it is."""
    names = [as_name(name) for name in (given if isinstance(given, list | tuple) else [given])]
    first, *others = names or [None]
    return given if first is None or None in others or len(others) > 1 else sources.loads(first, *others)


class _Lookup:
    """How each kind of name is looked up, for one `document`."""

    def __init__(self, sources: Sources, document: Mapping[str, Any]) -> None:
        self._sources = sources
        self._document = document
        self._tables: dict[str, Table] = {}

    def of(self, what: Named) -> Callable[[Any, Location], Any]:
        lookups: dict[Named, Callable[[Any, Location], Any]] = {
            "model": self._model,
            "table": _by_name(self._table),
            "forces": _by_name(self._table),
            "loads": self._loads,
            "markers": _by_name(lambda name: self._sources.trial(name, None).trial),
            "posture": _by_name(self._sources.posture),
            "result": self._result,
            "state": self._state,
            "weights": self._weights,
            "trials": self._trials,
        }
        return lookups[what]

    def _model(self, model: Any, location: Location) -> Any:
        model = _by_name(self._sources.model)(model, location)
        with blaming(location):
            model = with_base_read(model, self._sources.model)
        dropped = self._document.get("drop")
        if not dropped:
            return model
        model = _parsed_model(model)
        with blaming(("drop",)):
            return model.without(map(str, dropped) if isinstance(dropped, list | tuple) else [str(dropped)])

    def _table(self, name: str) -> Table:
        """Each is read once, however often it is named."""
        if name in self._tables:
            return self._tables[name]
        if len(self._tables) == MAX_TABLES:
            raise InputError(f"A document names at most {MAX_TABLES} tables.")
        self._tables[name] = self._sources.table(name)
        values = sum(len(table.times) * len(table.columns) for table in self._tables.values())
        if values > MAX_TABLE_VALUES:
            raise InputError(f"The tables up to this one pass the limit of {MAX_TABLE_VALUES:,} values.")
        return self._tables[name]

    def _loads(self, given: Any, location: Location) -> Any:
        with blaming(location):
            return loads_named(given, self._sources)

    def _result(self, result: Any, location: Location) -> Any:
        """YAML reads an id or a folder's name as a number, if it is all digits."""
        return _by_name(self._sources.job_id)(str(result) if type(result) is int else result, location)

    def _state(self, start: Any, location: Location) -> Any:
        try:
            asked = Start.parse(as_name(start) or start)
        except InputError:
            return start
        if asked.state is not None:
            return asked
        with blaming(location):
            job_id = self._sources.job_id(asked.result)
            return {"result": job_id, "time": asked.time, "state": self._sources.state(job_id, asked.time)}

    def _weights(self, weights: Any, location: Location) -> Any:
        name = as_name(weights)
        if name is None:
            return weights
        if "model" not in self._document:
            return {}  # the file cannot be read without one, and parsing will ask for it
        model = _parsed_model(self._document["model"])
        with blaming(location):
            return self._sources.weights(name, model)

    def _trials(self, given: Any, location: Location) -> Any:
        """One name, or a list. The limits are applied as they are read, before much has been."""
        listed = given if isinstance(given, list | tuple) else [given]
        if len(listed) > MAX_TRIALS:
            raise InputError([Fault(field_name(location), f"A job has at most {MAX_TRIALS} trials.")])
        names = [name for name in map(as_name, listed) if name is not None]
        units = self._document.get("units")
        if len(names) < len(listed) or units not in (None, *METRES):
            return given
        self._check_sizes(names, location)
        read: dict[str, NamedTrial] = {}  # each once, however often it is named
        samples = 0
        for index, name in enumerate(names):
            with blaming(location if len(names) == 1 else (*location, index)):
                if name not in read:
                    read[name] = self._sources.trial(name, units)
                trial = read[name].trial
                samples += trial.positions.size // 3 if trial else 0
                _check_samples(samples)
        return [read[name] for name in names]

    def _check_sizes(self, names: list[str], location: Location) -> None:
        """From what is known of the trials without reading any."""
        known = {name: self._sources.samples_in(name) for name in set(names)}
        for index, samples in enumerate(itertools.accumulate(known[name] for name in names)):
            with blaming(location if len(names) == 1 else (*location, index)):
                _check_samples(samples)


def _check_samples(samples: int) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(f"The trials up to this one pass the limit of {MAX_SAMPLES:,} samples.")


def _by_name(find: Callable[[str], Any]) -> Callable[[Any, Location], Any]:
    def look_up(value: Any, location: Location) -> Any:
        name = as_name(value)
        if name is None:
            return value
        with blaming(location):
            return find(name)

    return look_up


def _parsed_model(model: Any) -> Model:
    with blaming(("model",)):
        return model if isinstance(model, Model) else Model.parse(model)


@contextmanager
def blaming(location: Location) -> Iterator[None]:
    """Reports an `InputError` of its block at a field."""
    try:
        yield
    except InputError as error:
        raise InputError([Fault(field_name(location), str(error))]) from None
