import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from maegeri.errors import DatabaseError
from maegeri.settings.environment import load_settings
from maegeri.store import schema
from maegeri.store.database import Database
from maegeri.store.tables import metadata
from maegeri_migrations import REVISIONS
from tests.support.commands import MAEGERI


def test_the_revisions_build_the_declared_schema(each_database):
    with each_database.read() as connection:
        assert (
            compare_metadata(MigrationContext.configure(connection, opts={"compare_type": True}), metadata)
            == []
        )
        for table in metadata.tables.values():
            built = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert built == table.primary_key.columns.keys()


def test_the_list_of_revisions_is_current():
    config = Config()
    config.set_main_option("script_location", "maegeri_migrations:")
    assert [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()] == list(
        REVISIONS[::-1]
    )


def test_a_newer_database_is_left_alone(each_database):
    with each_database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DatabaseError, match="newer Maegeri"):
        Database(load_settings()).read()


def test_processes_may_meet_at_an_empty_database(each_database):
    racers = [
        subprocess.Popen([*MAEGERI, "jobs", "--json"], stdout=subprocess.PIPE, text=True) for _ in range(4)
    ]
    assert [racer.communicate()[0] for racer in racers] == ["[]\n"] * 4


def test_a_shared_database_is_upgraded_only_on_request(each_database, monkeypatch):
    with each_database.read():
        monkeypatch.setattr(schema, "REVISIONS", (*REVISIONS, "next"))
    with each_database.write() as connection, pytest.raises(DatabaseError, match="Run `maegeri migrate`"):
        schema.ensure_schema(connection, may_upgrade=False)
