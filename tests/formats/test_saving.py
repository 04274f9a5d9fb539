"""Files that belong together are replaced all, or not at all."""

import errno
import os
import resource
import stat

import pytest

import maegeri
from maegeri.formats import saving
from tests.support.commands import maegeri as command
from tests.support.samples import small_job

JOB = small_job(stop={"generations": 3})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("room", [20_000, 1_000_000], ids=["in motion.csv", "in report.html"])
def test_a_full_disk_leaves_the_old_results(database, tmp_path, room):
    maegeri.optimize(JOB).save(folder := tmp_path / "out")
    before, newer = contents(folder), maegeri.optimize(JOB | {"seed": 2})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match=r"motion\.csv|report\.html"):
            newer.save(folder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(folder) == before
    newer.save(folder)
    assert [name for name, content in contents(folder).items() if content == before[name]] == []


@pytest.mark.parametrize("failing", range(5))
def test_a_file_that_cannot_be_moved_undoes_the_others(tmp_path, monkeypatch, failing):
    for name in "ac":
        (tmp_path / name).write_text(f"old {name}")
    before, calls, replace = contents(tmp_path), [], os.replace

    def flaky(source, destination):
        calls.append(source)
        if len(calls) == failing + 1:
            raise PermissionError(errno.EACCES, "It is open in another program")
        replace(source, destination)
        seen = contents(tmp_path)
        assert "c" not in seen or {seen.get("a", b"")[:3], seen["c"][:3]} in ({b"old"}, {b"new"})

    monkeypatch.setattr(os, "replace", flaky)
    with pytest.raises(PermissionError, match="another program"):
        saving.save_together({tmp_path / name: f"new {name}" for name in "abc"})
    assert contents(tmp_path) == before


def test_links_and_permissions_stay(tmp_path):
    (real := tmp_path / "real.csv").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    saving.save_together({link: "new"})
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o640)


def test_the_command_names_the_file_and_keeps_the_others(database, tmp_path):
    result = maegeri.optimize(JOB)
    (tmp_path / "out" / "report.html").mkdir(parents=True)
    (tmp_path / "out" / "motion.csv").write_text("old")
    done = command("resume", result.id, "--out", "out")
    assert (done.returncode, "Cannot write out/report.html" in done.stderr) == (2, True)
    assert (tmp_path / "out" / "motion.csv").read_text() == "old"
    assert len(os.listdir(tmp_path / "out")) == 2
