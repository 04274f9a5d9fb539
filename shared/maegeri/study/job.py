"""A study's document: a job, and how it is varied."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from maegeri.documents import Count, Document, Names, Text, optional, reject
from maegeri.errors import InputError, quoted
from maegeri.names.files import FileSources
from maegeri.names.resolving import parse_resolved, resolve
from maegeri.names.sources import Sources
from maegeri.optimization.job import Job
from maegeri.search.stopping import Stop
from maegeri.study.design import CONDITION, Axis, Design, Level, in_words, is_number, labelled
from maegeri.study.looked_up import Answers, LookedUp
from maegeri.study.paths import value_at, with_change
from maegeri.study.sending import with_job_inlined, with_study_uploaded

MAX_ROWS = 10_000
MAX_PATHS = 16  # that are varied
_MOST_LOOKED_UP = 100_000_000  # characters of JSON
_LONGEST_NAME = 200


def _may_be_changed(path: str) -> str:
    if "" in path.split("."):
        raise ValueError("A path is keys with a dot between each two, such as `objective.0.speed`.")
    if path in ("kind", "name", "seed"):
        raise ValueError(f"A study cannot change the job's `{path}`. For seeds, it has `seeds`.")
    return path


def _distinct(values: list[Any]) -> list[Any]:
    seen = set()
    for value in values:
        text = json.dumps(float(value) if is_number(value) and abs(value) < 2**53 else value, sort_keys=True)
        if text in seen:
            raise ValueError(f"{quoted(value)} is listed twice.")
        seen.add(text)
    return values


JobPath = Annotated[Text, AfterValidator(_may_be_changed)]
Values = Annotated[list[Any], Field(min_length=1, max_length=MAX_ROWS), AfterValidator(_distinct)]
Seeds = Annotated[
    list[Annotated[Count, Field(ge=0, lt=2**63)]], Field(max_length=MAX_ROWS), AfterValidator(_distinct)
]


class Condition(Document):
    """Its changes may also stand directly beside its name."""

    name: Text
    set: dict[JobPath, Any] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _changes_gathered(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        beside = {key: value for key, value in data.items() if key not in ("name", "set", "changes")}
        nested = data.get("set") or data.get("changes") or {}
        changes = {**nested, **beside} if isinstance(nested, Mapping) else nested
        return {key: data[key] for key in data.keys() & {"name"}} | {"set": changes}


class Chain(Document):
    """Starts each row of a study from the search of its neighbour, which is a row with the next values."""

    stop: Stop | None = None
    """The stop rules of the rows that start from a neighbour, which need far less search than the first. By
    default they keep the job's.
    """

    @property
    def keys_set(self) -> list[str]:
        """Those of a row's job that the chain replaces."""
        return ["warm_start", "stop"] if self.stop else ["warm_start"]


class Study(Document):
    """One search that is run under many conditions and seeds, for a table and a report of them all.

    A path is the job's keys with dots between them, such as `objective.0.target`. A value replaces whatever
    is at its path, and null removes it.
    """

    NAMES: ClassVar[Names] = {"extends": "result"}

    kind: Literal["study"] = "study"
    """`study` selects this kind of job."""

    format: Literal[1] = 1
    """The version of the job file's format."""

    name: Text = "Study"
    """The study's name in lists and reports, with which the names of its rows begin. A study that is read
    from a file takes the file's name by default.
    """

    job: dict[str, Any]
    """The search to vary: its file, or the job itself. It is kept as it was written, so that each condition
    is read as it would be alone.
    """

    set: dict[JobPath, Any] = optional({})
    """Changes to the job for every condition, as values by path. They are made before all others."""

    conditions: Annotated[list[Condition], Field(max_length=MAX_ROWS)] = optional([])
    """Named sets of changes: a list in which each has its `name` beside its values by path, or a mapping from
    names to those. Each is combined with every combination of `vary`.
    """

    vary: Annotated[dict[JobPath, Values], Field(max_length=MAX_PATHS)] = optional({})
    """For each of up to 16 paths, a list of values. Every combination of them is a condition."""

    seeds: Seeds = optional([])
    """The seeds with which each condition is searched, one row for each. By default there is only the job's
    own.
    """

    chain: Chain | None = None
    """If true, each row starts from the search of a neighbouring one, and `{stop: ...}` also gives those rows
    stop rules of their own. Without it, each row is searched by itself.
    """

    extends: Text | None = None
    """An earlier study, by its id or its folder. Its finished rows with the same job and seed are copied, and
    not searched again.
    """

    looked_up: Answers = Field(default={})
    """The content of the files that the conditions name. Maegeri fills this in when it reads the study, so
    leave it out.
    """

    @classmethod
    def parse(cls, data: Any, **context: Any) -> Self:
        """From plain data that names no more than built-in models. `maegeri.load_job` finds files too."""
        return parse_resolved(cls, data, Sources())

    @classmethod
    def resolved(cls, data: Mapping[str, Any], sources: Sources) -> Self:
        """With its job in place, and all that any of its conditions names."""
        study = cls.parse_stored(resolve(with_job_inlined(data, sources), cls.NAMES, sources))
        looked_up = LookedUp(study.looked_up, sources)
        for changes in study._changes_of_names():
            with contextlib.suppress(InputError):  # that condition's row will say why
                resolve(study._changed(changes, looked_up), Job.NAMES, looked_up)
            if looked_up.characters > _MOST_LOOKED_UP:
                raise InputError(
                    f"The files that the study names pass the limit of {_MOST_LOOKED_UP / 1e6:g} MB in all."
                )
        return study.model_copy(update={"looked_up": looked_up.answers})

    @classmethod
    def uploaded(cls, data: Mapping[str, Any], sources: FileSources, upload: Callable[[Path], str]) -> Any:
        return with_study_uploaded(data, cls.NAMES, sources, upload)

    @field_validator("job", mode="before", json_schema_input_type=str | dict[str, Any])
    @classmethod
    def _is_a_search(cls, job: Any) -> Any:
        if isinstance(job, Mapping) and job.get("kind", "search") != "search":
            reject(("kind",), f"A study varies a search, not a job of the kind {quoted(job['kind'])}.")
        return job

    @field_validator("conditions", mode="before", json_schema_input_type=list[Any] | dict[str, Any])
    @classmethod
    def _by_name_or_listed(cls, conditions: Any) -> Any:
        if isinstance(conditions, Mapping):
            return [{"name": name, "set": changes} for name, changes in conditions.items()]
        return conditions

    @field_validator("chain", mode="before", json_schema_input_type=bool | Chain | None)
    @classmethod
    def _chain_as_a_switch(cls, chain: Any) -> Any:
        return ({} if chain else None) if isinstance(chain, bool) else chain

    @model_validator(mode="after")
    def _can_be_carried_out(self) -> Self:
        if not (self.vary or self.conditions or self.seeds):
            reject(("vary",), "Give values to `vary`, named `conditions`, or `seeds`.")
        for key in ("job", "set", "conditions", "vary"):
            try:
                json.dumps(getattr(self, key), default=vars, allow_nan=False)
            except ValueError:
                reject((key,), "Every number should be finite.")
        names = [condition.name for condition in self.conditions]
        if len(dict.fromkeys(names)) < len(names):
            reject(("conditions",), "Each condition needs a name of its own.")
        if (size := self._design().size) > MAX_ROWS:
            reject(("vary",), f"The study would have {size:,} rows; the limit is {MAX_ROWS:,}.")
        return self

    @model_validator(mode="after")
    def _no_change_is_undone(self) -> Self:
        """Or else the table would label a row with a value that its job does not have."""
        of_conditions = list(dict.fromkeys(path for condition in self.conditions for path in condition.set))
        of_chain = self.chain.keys_set if self.chain else []
        varied = list(self.vary)
        for key, paths, later in [
            ("conditions", of_conditions, varied),
            *(("vary", [path], varied[place + 1 :]) for place, path in enumerate(varied)),
            ("chain", [*of_conditions, *varied], of_chain),
        ]:
            for path, other in itertools.product(paths, later):
                if f"{path}.".startswith(f"{other}."):
                    reject((key,), f"The change of `{path}` would be lost, since `{other}` is set after it.")
        return self

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [
            ("name", self.name),
            ("conditions", self.design.conditions),
            ("seeds", len(self.design.seeds)),
        ]

    def to_dict(self) -> dict[str, Any]:
        """A change to None removes a key, so it must be kept."""
        return self.model_dump(mode="json")

    @cached_property
    def design(self) -> Design:
        return self._design()

    def written(self, place: int) -> dict[str, Any]:
        """A row's job as its user would write it, without its name."""
        job = self._changed(self.design.changes(place), self._sources)
        return {key: value for key, value in job.items() if key != "name"} | {"seed": self.design.seed(place)}

    def job_at(self, place: int, neighbour: str | None = None) -> Job:
        """A row's job, which in a chain starts from the job `neighbour`. It may raise `InputError`."""
        job = resolve(self.written(place), Job.NAMES, self._sources) | {"name": self.name_at(place)}
        if neighbour and self.chain:
            job |= {"warm_start": neighbour} | ({"stop": self.chain.stop} if self.chain.stop else {})
        return Job.parse_stored(job)

    def warm_start_at(self, place: int) -> str | None:
        """The id of the job that a row starts from, unless a chain gives it a neighbour."""
        own = {"warm_start": self.written(place).get("warm_start")}
        origin = resolve(own, {"warm_start": "result"}, self._sources)["warm_start"]
        return origin if isinstance(origin, str) else None

    def name_at(self, place: int) -> str:
        row = in_words(self.design.values(place) | {"seed": self.design.seed(place)})
        return f"{self.name}: {row}"[-_LONGEST_NAME:]

    @cached_property
    def _sources(self) -> LookedUp:
        return LookedUp(self.looked_up)

    def _design(self) -> Design:
        named = [Level(condition.name, condition.set) for condition in self.conditions]
        axes = [Axis(CONDITION, named)] if named else []
        for path, values in self.vary.items():
            usual = self.set.get(path, value_at(self.job, path))
            if usual is None and path.endswith(".times"):
                usual = 1
            levels = [Level(labelled(value, k), {path: value}) for k, value in enumerate(values, start=1)]
            axes.append(Axis(path, levels, usual))
        own_seed = self.job.get("seed", Job.model_fields["seed"].default)
        return Design(axes, self.seeds or [own_seed])

    def _changed(self, changes: list[tuple[str, Any]], sources: Sources) -> dict[str, Any]:
        job = self.job
        for path, value in [*self.set.items(), *changes]:
            if path.startswith("model.") and isinstance(job.get("model"), str):
                job = job | {"model": sources.model(job["model"]).to_dict()}
            try:
                job = with_change(job, path, value)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
        return job

    def _changes_of_names(self) -> Iterator[list[tuple[str, Any]]]:
        """Of enough conditions to meet every name. Numbers name nothing, except the time of a `start`."""
        levels = [
            axis.levels[:1] if axis.is_numeric and not axis.name.startswith("start") else axis.levels
            for axis in self._design().axes
        ]
        for combination in itertools.product(*levels):
            yield [change for level in combination for change in level.changes.items()]
