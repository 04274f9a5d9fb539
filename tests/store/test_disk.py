"""What is stored takes no more room than it must, and gives it back. A full disk is said, and mended."""

import contextlib
import os
import sqlite3
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import psycopg
import pytest
from sqlalchemy import func, select, text, update

import maegeri
from maegeri.errors import DiskFullError, ReadOnlyError
from maegeri.formats.markers.text import trc_text
from maegeri.queue import lifecycle
from maegeri.queue.status import progress_for_a_user
from maegeri.settings.environment import Settings
from maegeri.store import files, tables
from maegeri.store.database import Database
from tests.support.cluster import Cluster
from tests.support.commands import essence, maegeri_json, wait_for
from tests.support.commands import maegeri as command
from tests.support.driving import drive
from tests.support.excesses import ARM
from tests.support.samples import small_job
from tests.support.walking import moving, trial_of

MB = 1_000_000


def add_file(database, megabytes, name="a.c3d", seed=0):
    with database.write() as connection:
        return files.add(
            connection, name, "trial", {}, np.random.default_rng(seed).bytes(int(megabytes * MB))
        )


def bytes_on_disk(database, folder):
    if database.is_sqlite:
        return sum(path.stat().st_size for path in folder.glob("jobs.sqlite*"))
    with database.read() as connection:
        return connection.scalar(text("SELECT pg_database_size(current_database())"))


def contents(database):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(tables.contents))


@pytest.fixture
def small_disk(tmp_path):
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("mounting a small disk needs root on Linux")
    (folder := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with contextlib.suppress(OSError), (folder / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_equal_files_are_stored_once_and_deleting_the_last_gives_the_space_back(each_database, tmp_path):
    contents(each_database)
    empty = bytes_on_disk(each_database, tmp_path)
    ids = [add_file(each_database, 8, f"copy {number}.c3d") for number in range(8)]
    assert contents(each_database) == 1
    assert 8 * MB < bytes_on_disk(each_database, tmp_path) - empty < 12 * MB
    for file_id in ids:
        assert contents(each_database) == 1
        files.delete(each_database, file_id)
    # SQLite has filled its reserve meanwhile.
    assert bytes_on_disk(each_database, tmp_path) - empty < (2.1 if each_database.is_sqlite else 0.2) * MB


@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
def test_a_trial_that_jobs_name_eight_times_is_stored_once_with_its_fit(each_database, tmp_path):
    arm = maegeri.load_model(ARM)
    (tmp_path / "reach.trc").write_text(trc_text(trial_of(arm, moving(arm, 20))))
    job = {"kind": "ik", "model": str(ARM), "trial": ["reach.trc"] * 4}
    first, second = (maegeri.optimize(job) for _ in range(2))
    assert (len(second.trials), contents(each_database)) == (4, 2)
    lifecycle.delete(each_database, first.id)
    assert maegeri_json("resume", second.id)["state"] == "finished"
    lifecycle.delete(each_database, second.id)
    assert contents(each_database) == 0


def test_deleting_by_age_spares_what_is_new_or_active_and_a_wrong_id_deletes_nothing(database):
    ended, active, new = (lifecycle.submit(database, maegeri.load_job(small_job())) for _ in range(3))
    old_file, new_file = add_file(database, 0.001), add_file(database, 0.002)
    with database.write() as connection:
        for table, ids in ((tables.jobs, [ended, active]), (tables.files, [old_file])):
            connection.execute(
                update(table).where(table.c.id.in_(ids)).values(created_at=table.c.created_at - 9e5)
            )
    for job_id in (ended, new):
        lifecycle.cancel(database, job_id)

    for wrong in ([new, "0" * 16], [], [new, "--older-than", "1"], ["--older-than", "3 moons"]):
        assert command("delete", *wrong).returncode == 2
    assert command("delete", "--older-than", "2W").stdout == ""
    assert command("delete", "--older-than", "240 hours", "--dry-run").stdout.count("Would delete") == 2
    assert [line.split()[1] for line in command("delete", "--older-than", "10").stdout.splitlines()] == [
        ended,
        old_file,
    ]
    [listed] = maegeri_json("files")
    assert (listed["id"], listed["name"], listed["size"]) == (new_file, "a.c3d", 2000)
    assert command("delete", active, new, new_file).returncode == 0
    assert maegeri_json("jobs") == []


@pytest.mark.parametrize("in_a_cluster", [False, True], ids=["write-ahead log", "journal"])
def test_the_commands_list_and_delete_on_a_full_disk(small_disk, monkeypatch, in_a_cluster):
    monkeypatch.setenv("MAEGERI_HOME", str(small_disk))
    if in_a_cluster:
        monkeypatch.setenv("SLURM_JOB_ID", "1")
    with contextlib.closing(Database(Settings())) as database:
        first, second = add_file(database, 7), add_file(database, 7, seed=1)
        with pytest.raises(DiskFullError):
            add_file(database, 17, seed=2)
    fill(small_disk)
    assert [upload["id"] for upload in maegeri_json("files")] == [second, first]
    fill(small_disk)
    assert command("delete", first).returncode == 0
    assert psutil.disk_usage(str(small_disk)).free > 6.5 * MB
    assert [upload["id"] for upload in maegeri_json("files")] == [second]


@pytest.mark.server
def test_a_full_disk_is_said_and_after_deleting_the_job_ends_unharmed(small_disk, tmp_path, own_database):
    job = small_job(stop={"evaluations": 10**12})
    with Cluster(tmp_path, f"sqlite:///{small_disk / 'jobs.sqlite'}") as server:
        file_id = add_file(server.database, 8)
        server.api("--threads", "1")
        job_id = server.submit(job)
        wait_for(lambda: server.get(job_id)["rate"], "the job to get going")
        fill(small_disk)
        ready, progress = server.http.get("/readyz"), server.get(job_id)
        assert (ready.status_code, "disk is full" in ready.json()["detail"]) == (503, True)
        assert (progress["rate"], progress["seconds_left"], "disk is full" in progress["waiting_for"]) == (
            None,
            None,
            True,
        )
        table = "time,u\n" + "".join(f"{k},0.123456789\n" for k in range(150_000))
        assert server.http.post("/v1/files", files={"file": ("u.csv", table)}).status_code == 507

        fill(small_disk)
        assert server.http.delete(f"/v1/files/{file_id}").status_code == 204
        assert server.http.get("/readyz").status_code == 200
        stalled_at = server.get(job_id)["evaluations"]
        wait_for(lambda: server.get(job_id)["evaluations"] > stalled_at, "the job to go on")
        server.http.post(f"/v1/jobs/{job_id}/cancel")
        stop = {"evaluations": server.get(job_id)["evaluations"] + 1000}
        server.http.post(f"/v1/jobs/{job_id}/resume", json={"stop": stop})
        assert essence(server.result(job_id)) == essence(maegeri.optimize(job | {"stop": stop}).to_dict())


def test_a_read_only_postgresql_is_said_and_read_and_written_again_once_it_can_be(postgres, own_database):
    url = postgres.new_database()

    def set_read_only(switch):
        with psycopg.connect(postgres.url(), autocommit=True) as connection:
            connection.execute(
                f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_read_only = {switch}"
            )

    with contextlib.closing(Database(Settings(database_url=url))) as database:
        job_id = lifecycle.submit(database, maegeri.load_job(small_job(stop={"evaluations": 10**9})))
        drive(database, slices=2)
    set_read_only("on")
    with contextlib.closing(Database(Settings(database_url=url))) as database:
        with pytest.raises(ReadOnlyError):
            database.check_writable()
        progress = progress_for_a_user(database, job_id)
        assert (progress.rate, progress.waiting_for) == (None, "its database. The database is read-only")
        set_read_only("off")
        assert progress_for_a_user(database, job_id).rate > 0


def test_a_read_only_sqlite_is_said_and_read(database, tmp_path):
    file_id = add_file(database, 0.001)
    url = f"sqlite:///file:{tmp_path / 'jobs.sqlite'}?mode=ro&uri=true"
    with contextlib.closing(Database(Settings(database_url=url))) as read_only:
        for writing in (read_only.check_writable, lambda: files.delete(read_only, file_id)):
            with pytest.raises(ReadOnlyError):
                writing()
        assert contents(read_only) == 1


def test_reading_does_not_wait_for_a_writer(database, tmp_path):
    add_file(database, 0.001)
    with database.write() as connection:
        files.add(connection, "b.c3d", "trial", {}, b"not yet committed")
        assert contents(database) == 1


def test_deleting_does_not_wait_for_a_long_reader_and_the_next_deletion_shrinks_the_file(database, tmp_path):
    large, small = add_file(database, 8), add_file(database, 0.001)
    with database.read() as backup:
        files.get(backup, large)
        with ThreadPoolExecutor(1) as other:
            other.submit(files.delete, database, large).result(timeout=20)  # SQLite would wait for 30 s
    files.delete(database, small)
    assert bytes_on_disk(database, tmp_path) < 2.5 * MB


def test_a_log_that_must_go_but_is_in_use_is_named_as_the_cause(database, monkeypatch):
    add_file(database, 0.001)
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    assert "Stop that process once" in command("jobs").stderr


def journal_after_use(path):
    with contextlib.closing(Database(Settings(database_url=f"sqlite:///{path}"))) as database:
        add_file(database, 0.001)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize("sign", ["nfs4", "lustre", "fuse.sshfs", "a job of Slurm", "a login node"])
def test_a_database_that_other_hosts_may_open_has_no_write_ahead_log(sign, tmp_path, monkeypatch):
    path = tmp_path / "jobs.sqlite"
    assert journal_after_use(path) == "wal"
    with monkeypatch.context() as patch:
        if sign == "a job of Slurm":
            patch.setenv("SLURM_JOB_ID", "1")
        elif sign == "a login node":
            (tmp_path / "sbatch").touch(mode=0o755)
            patch.setenv("PATH", str(tmp_path))
        else:
            mount = namedtuple("Mount", "mountpoint fstype")
            patch.setattr(
                psutil, "disk_partitions", lambda all: [mount("/", "ext4"), mount(str(tmp_path), sign)]
            )
        assert journal_after_use(path) == "delete"
    assert journal_after_use(path) == "delete", "The host that exports the folder must not switch it back"


def test_a_database_in_memory_still_works(monkeypatch):
    monkeypatch.setenv("MAEGERI_DATABASE_URL", "sqlite://")
    assert maegeri.optimize(small_job()).state == "finished"
