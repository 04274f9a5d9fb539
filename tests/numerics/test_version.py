"""Answers change only together with the stated version of the numerics. Jobs belong to that version."""

import json
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maegeri
from maegeri.version import NUMERICS, VERSION, Engine
from tests.numerics.answers import EXACT, RECORD, ROUNDED

RECORDED = json.loads(RECORD.read_text())
ADVICE = (
    "An answer has changed. If that is meant, raise NUMERICS in maegeri/version.py, "
    "and run `python -m tests.numerics.answers`."
)
pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


def test_the_record_is_of_this_version():
    assert RECORDED["numerics"] == NUMERICS, "Run `python -m tests.numerics.answers`."
    assert RECORDED["answers"].keys() == (EXACT | ROUNDED).keys()


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"),
    reason="The bits are those of x86-64 Linux",
)
@pytest.mark.parametrize("name", EXACT)
def test_searches_and_objectives_keep_their_bits(name):
    assert EXACT[name]() == RECORDED["answers"][name], ADVICE


@pytest.mark.parametrize("name", ROUNDED)
def test_fits_and_replays_keep_their_digits(name):
    assert ROUNDED[name]() == pytest.approx(RECORDED["answers"][name], rel=1e-7), ADVICE


def test_a_changed_comment_renews_the_kernels_but_not_the_engine(tmp_path):
    package = shutil.copytree(Path(maegeri.__file__).parent, tmp_path / "maegeri")
    show = [sys.executable, "-c", "from maegeri.version import *; print(engine(), source_hash())"]
    engine_before, hash_before = subprocess.check_output(show, cwd=tmp_path).split()
    with (package / "mechanics" / "dynamics.py").open("a") as file:
        file.write("# A comment.\n")
    engine_after, hash_after = subprocess.check_output(show, cwd=tmp_path).split()
    assert engine_after == engine_before
    assert hash_after != hash_before


def test_engines_are_ordered_by_release_and_then_by_numerics():
    names = [
        "0.1.0+3f9c2a7be01d",
        "0.1.0+numerics.2",
        "0.1.0+numerics.10",
        "0.2.0+numerics.10",
        "0.10.0+numerics.10",
    ]
    assert sorted(set(names), key=Engine.named) == names
    assert re.fullmatch(r"\d+\.\d+\.\d+", VERSION), "A suffix would sort after the release itself."
