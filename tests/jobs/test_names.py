"""Names are resolved before a document is parsed, and parsing then needs nothing outside the document."""

import copy

import numpy as np
import pytest

import maegeri
from maegeri.compiler import machine
from maegeri.formats.table import Table
from maegeri.ik.job import IkJob
from maegeri.names import resolving
from maegeri.names.files import FileSources
from maegeri.names.resolving import parse_resolved, resolve
from maegeri.names.sources import Sources
from maegeri.queue import lifecycle
from maegeri.store.database import Database
from tests.support.commands import write_json
from tests.support.samples import real_job


def forbidden(*_, **__):
    raise AssertionError("Parsing reached outside its document.")


def test_parsing_opens_no_database_reads_no_file_and_compiles_nothing(database, tmp_path, monkeypatch):
    maegeri.optimize(real_job(stop={"generations": 1})).save(tmp_path / "2024")
    write_json(tmp_path / "light.json", {"base": "thigh", "bodies": [{"name": "thigh", "mass": 9}]})
    track = {"kind": "track", "motion": "2024/motion.mot"}
    written = real_job(model="light.json", start="2024", warm_start=2024, objective=[track])
    before = copy.deepcopy(written)
    expected = maegeri.load_job(written)
    resolved = resolve(written, maegeri.Job.NAMES, FileSources(tmp_path))
    assert written == before

    monkeypatch.setattr(Database, "__init__", forbidden)
    monkeypatch.setattr(machine, "compiled", forbidden)
    monkeypatch.setattr(machine, "load", forbidden)
    (tmp_path / "2024").rename(tmp_path / "elsewhere")
    (tmp_path / "light.json").unlink()
    assert maegeri.Job.parse(resolved) == expected
    assert maegeri.Job.parse(expected.to_dict()) == expected
    with pytest.raises(maegeri.InputError, match="start: There is no job '2024'"):
        maegeri.Job.parse(resolved | {"start": "2024"})


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"model": "nowhere.osim"}, "model"),
        ({"drop": ["strap"]}, "drop"),
        ({"initial": "nowhere.json"}, "initial"),
        ({"start": "0" * 16}, "start"),
        ({"start": {"result": "0" * 16, "time": -1}}, "start.time"),
        (
            {"objective": [{"kind": "effort"}, {"kind": "track", "motion": "nowhere.mot"}]},
            "objective[1].motion",
        ),
        ({"objective": [{"kind": "track", "motion": "0" * 16}]}, "objective[0].motion"),
        ({"objective": [{"kind": "track", "motion": 7}]}, "objective[0].motion"),
        ({"kind": "serch"}, "kind"),
        ({"kind": ["search"]}, "kind"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_name_that_leads_nowhere_is_refused_at_its_field(own_database, changes, field):
    with pytest.raises(maegeri.InputError) as refusal:
        maegeri.load_job(real_job(**changes))
    assert [fault.field for fault in refusal.value.faults] == [field]


class CountedTables(Sources):
    """Every name is a table of 20 values."""

    def __init__(self):
        self.read = []

    def table(self, name):
        self.read.append(name)
        return Table(name, np.linspace(0, 5, 20), {"hip": np.zeros(20)})


def tracking(names, kind="track"):
    return real_job(objective=[{"kind": kind, "motion": name} for name in names])


def test_a_table_is_read_once_however_often_it_is_named():
    sources = CountedTables()
    job = parse_resolved(maegeri.Job, tracking(["a", "b"] * 50), sources)
    assert len(job.objective) == 100
    assert sources.read == ["a", "b"]


@pytest.mark.parametrize(
    ("job", "most_values", "reads", "refusal"),
    [
        (tracking(["a"] * 5000), 1e6, 1, "objective: Input should have at most 100 items"),
        (tracking(map(str, range(5000))), 1e6, 100, r"objective\[100\].motion: .* at most 100 tables"),
        (tracking("abcdef"), 50, 3, r"objective\[2\].motion: The tables up to this one pass the limit"),
        (tracking("a", kind="effort"), 1e6, 0, r"objective\[0\].motion: Unknown key"),
    ],
    ids=["terms", "tables", "values", "another term"],
)
def test_too_much_is_refused_before_it_is_read(job, most_values, reads, refusal, monkeypatch):
    monkeypatch.setattr(resolving, "MAX_TABLE_VALUES", most_values)
    sources = CountedTables()
    with pytest.raises(maegeri.InputError, match=refusal):
        parse_resolved(maegeri.Job, job, sources)
    assert len(sources.read) == reads


def test_a_job_parses_with_a_built_in_model_and_never_ignores_drop():
    job = maegeri.load_job(real_job())
    assert maegeri.Job.parse(real_job(model="thigh")) == job
    with pytest.raises(maegeri.InputError, match=r"drop: .*strap"):
        maegeri.Job.parse(real_job(model=job.model, drop=["strap"]))
    with pytest.raises(maegeri.InputError, match="drop: This is applied when the model is looked up"):
        maegeri.Job.parse_stored(real_job(model=job.model, drop=["strap"]))


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        (
            {"model": "leg9", "trial": {"walk.trc"}},
            "trial: Input should be the name of a recording, or a list",
        ),
        (
            {"modle": "leg9", "weights": "tasks.xml", "trial": []},
            "modle: Unknown key .* Did you mean 'model'",
        ),
    ],
    ids=["a set", "no model"],
)
def test_a_fit_is_refused_for_its_real_fault(changes, refusal):
    with pytest.raises(maegeri.InputError, match=refusal):
        maegeri.load_job({"kind": "ik"} | changes)


def test_a_fit_whose_recordings_were_not_read_is_not_queued(database):
    unread = IkJob.parse({"model": maegeri.load_model("leg9"), "trial": "walk.trc"})
    with pytest.raises(maegeri.InputError, match="trial: The recordings have not been read"):
        lifecycle.submit(database, unread)


def test_a_model_is_no_job():
    with pytest.raises(TypeError, match="not a Model"):
        maegeri.load_job(maegeri.load_model("thigh"))


def test_a_search_may_say_its_kind_but_is_stored_as_older_clients_read_it():
    job = maegeri.load_job(real_job(kind="search"))
    assert job == maegeri.load_job(real_job())
    assert "kind" not in job.to_dict()
