import os
import subprocess
import sys

import pytest

import maegeri
from maegeri.compiler.cache import cached
from tests.support.samples import HOLD, thigh_job

SCORE = f"""
import maegeri
print(maegeri.Problem(maegeri.load_job({thigh_job()!r})).evaluate([[1, 0] * 20]).tolist())
"""


def never():
    raise AssertionError("built again")


def test_an_entry_is_built_once(tmp_path):
    assert cached(tmp_path, "key", lambda: b"code") == cached(tmp_path, "key", never) == b"code"


@pytest.mark.parametrize(
    "damage", [lambda e: b"", lambda e: e[:-1], lambda e: e[:-1] + b"X", lambda e: bytes(len(e))]
)
def test_a_damaged_entry_is_replaced(tmp_path, damage):
    cached(tmp_path, "key", lambda: b"code")
    [path] = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cached(tmp_path, "key", lambda: b"fresh") == cached(tmp_path, "key", never) == b"fresh"


def test_another_kernel_under_this_name_is_not_used(tmp_path):
    cached(tmp_path, "other", lambda: b"other code")
    (tmp_path / "other.kernel").rename(tmp_path / "key.kernel")
    assert cached(tmp_path, "key", lambda: b"code") == b"code"


def test_a_folder_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    assert cached(tmp_path / "file" / "kernels", "key", lambda: b"code") == b"code"


def test_processes_that_race_for_one_entry_agree(tmp_path):
    environment = os.environ | {"MAEGERI_HOME": str(tmp_path)}
    racers = [
        subprocess.Popen([sys.executable, "-c", SCORE], env=environment, stdout=subprocess.PIPE)
        for _ in range(4)
    ]
    answers = {racer.communicate()[0].decode().strip() for racer in racers}
    assert answers == {str(maegeri.Problem(maegeri.load_job(thigh_job())).evaluate([[1, 0] * 20]).tolist())}
    assert [path.suffix for path in (tmp_path / "kernels").iterdir()] == [".kernel"]


def test_targets_windows_pulses_and_starts_need_no_new_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("MAEGERI_HOME", str(tmp_path))
    other = {
        "objective": [HOLD | {"target": 0, "weight": 3, "window": [0, 2]}],
        "duration": 2,
        "initial": {"hip": 20},
    }
    for job in (thigh_job(), thigh_job(encoding={"kind": "pulses", "frequency": 33, "levels": 5}, **other)):
        maegeri.Problem(maegeri.load_job(job))
    assert len(list((tmp_path / "kernels").iterdir())) == 1


def test_a_thread_that_outlives_the_main_one_can_compile(tmp_path):
    late = f"lambda: (threading.main_thread().join(), exec({SCORE!r}))"
    imports = "import threading; from maegeri import Problem, load_job"
    script = f"{imports}; threading.Thread(target={late}).start()"
    environment = os.environ | {"MAEGERI_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).startswith(b"[")
