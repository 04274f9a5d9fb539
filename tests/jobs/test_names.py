"""Names are resolved before a document is parsed, and parsing then needs nothing outside the document."""

import copy

import pytest

import maegeri
from maegeri.compiler import machine
from maegeri.names.files import FileSources
from maegeri.names.resolving import resolve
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
    with pytest.raises(maegeri.InputError, match=r"start\.state: This is required"):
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


def test_a_search_may_say_its_kind_but_is_stored_as_older_clients_read_it():
    job = maegeri.load_job(real_job(kind="search"))
    assert job == maegeri.load_job(real_job())
    assert "kind" not in job.to_dict()
