"""Stored documents are upgraded as they are read, and what cannot be read gives a plain error."""

import numpy as np
import pytest
from sqlalchemy import select, text, update

import maegeri
from maegeri.optimization.work import planning, stored
from maegeri.optimization.work.cutting import Cut
from maegeri.optimization.work.results import result_of
from maegeri.queue import coordinator, documents, lifecycle
from maegeri.queue.status import progress_of
from maegeri.search.stopping import Stop
from maegeri.store import formats, tables
from maegeri.store.values import pack, unpack
from tests.support.commands import maegeri as command
from tests.support.driving import drive
from tests.support.samples import small_job

JOB = small_job(stop={"generations": 6})


def alter(database, column, change):
    with database.write() as connection:
        value = connection.scalars(select(column).where(column.is_not(None))).first()
        connection.execute(update(column.table).values({column: change(value)}))
    documents._documents._kept.clear()


def progress(database, job_id):
    with database.read() as connection:
        return progress_of(connection, job_id)


def test_a_retired_key_is_the_work_of_one_upgrader(each_database, monkeypatch):
    before = maegeri.optimize(JOB)
    alter(each_database, tables.documents.c.document, lambda job: job | {"retired": 1})
    known = progress(each_database, before.id)
    assert (known.state, known.evaluations) == ("finished", before.evaluations)
    assert "cannot be read" in known.warnings[0]
    with pytest.raises(maegeri.StoredDataError, match=f"job {before.id} .* Unknown key 'retired'"):
        result_of(each_database, before.id)

    upgraders = (*stored.SEARCH_JOB.upgraders, lambda job: {k: job[k] for k in job.keys() - {"retired"}})
    monkeypatch.setattr(stored, "SEARCH_JOB", formats.Format("document", upgraders))
    assert result_of(each_database, before.id) == before


def test_upgraders_run_in_order_from_the_stored_version():
    steps = tuple(lambda data, letter=letter: {"seen": data["seen"] + letter} for letter in "ab")
    kind = formats.Format("thing", steps)
    for data, expected in (({}, "ab"), ({"version": 2}, "b"), (kind.stamped({}), "")):
        with kind.opened("1", data | {"seen": ""}) as upgraded:
            assert upgraded == {"seen": expected}
    with pytest.raises(maegeri.StoredDataError, match="newer Maegeri"), kind.opened("1", {"version": 4}):
        pass


def test_an_old_state_of_cma_es_keeps_its_distribution_and_its_path():
    rng = np.random.default_rng(0)
    axes, spreads = np.linalg.qr(rng.normal(size=(6, 6)))[0], np.logspace(-5, 0, 6)
    root = axes * spreads @ axes.T
    steps, path = rng.normal(size=(4, 6)) @ root, rng.normal(size=6)
    old = {"axes": axes, "spreads": spreads, "steps": steps, "p_sigma": path}
    with formats.REGION.opened("1", {f"memory.{key}": value for key, value in old.items()}) as new:
        factor = new["memory.factor"]
    assert np.array_equal(factor, np.tril(factor))
    assert factor.diagonal().min() > 0
    np.testing.assert_allclose(factor @ factor.T, root @ root, atol=1e-12)
    np.testing.assert_allclose(new["memory.whitened"] @ factor.T, steps, atol=1e-10)
    np.testing.assert_allclose(factor @ new["memory.p_sigma"], root @ path, atol=1e-10)


def test_damage_to_any_byte_of_stored_arrays_is_an_error_or_changes_nothing():
    arrays = {"genomes": np.arange(600.0).reshape(30, 20), "best": np.arange(3, dtype=np.uint8)}
    content, refused = pack(**arrays), 0
    places = [*range(220), *range(len(content) - 400, len(content)), 2000]
    flipped = [content[:k] + bytes([content[k] ^ bit]) + content[k + 1 :] for k in places for bit in (1, 32)]
    for damaged in [b"", content[:-30], *flipped]:
        try:
            found = unpack(damaged, "1", *arrays)
        except maegeri.StoredDataError:
            refused += 1
        else:
            assert all(np.array_equal(found[name], arrays[name]) for name in arrays)
    assert refused > len(places)


@pytest.mark.parametrize(
    ("column", "change", "flags"),
    [
        (tables.replays.c.arrays, lambda content: content[:500], []),
        (tables.replays.c.findings, lambda findings: findings | {"robustness": {"retired": 1}}, []),
        (tables.populations.c.arrays, lambda content: content[::-1], ["--generations", 12]),
        (tables.runs.c.state, lambda _: {}, ["--generations", 12]),
    ],
    ids=["replay", "findings", "population", "run"],
)
def test_the_command_names_a_damaged_job(database, column, change, flags):
    job_id = maegeri.optimize(JOB).id
    alter(database, column, change)
    done = command("resume", job_id, *flags)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert f"of job {job_id} cannot be read" in done.stderr


def test_text_that_is_no_longer_json_is_a_plain_error(database):
    job_id = maegeri.optimize(JOB).id
    with database.write() as connection:
        connection.execute(text("UPDATE replays SET findings = substr(findings, 1, 20)"))
    with pytest.raises(maegeri.StoredDataError, match="is damaged"):
        result_of(database, job_id)


def test_a_damaged_share_fails_its_job_and_holds_up_no_other(database, monkeypatch):
    monkeypatch.setattr(planning, "choose_cut", lambda *_: Cut.SHARE)
    damaged = lifecycle.submit(database, maegeri.load_job(JOB))
    coordinator.Coordinator(database).plan()
    alter(database, tables.slices.c.candidates, lambda content: content[:50])
    sound = lifecycle.submit(database, maegeri.load_job(JOB).model_copy(update={"stop": Stop(generations=1)}))
    drive(database)
    assert "damaged" in progress(database, damaged).error
    assert progress(database, sound).state == "finished"
