"""`python -m benchmarks.limits` times these refusals."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

import maegeri
from maegeri.compiler import budget
from maegeri.documents import parse_document, yaml_text
from maegeri.names.files import FileSources
from tests.support.chains import chain
from tests.support.excesses import EXCESSES, MERGES, fitting


@pytest.mark.parametrize("name", EXCESSES)
def test_an_input_just_past_a_limit_is_refused(name, tmp_path):
    prepare, words = EXCESSES[name]
    with pytest.raises(maegeri.InputError, match=words):
        prepare(tmp_path)()


def test_merges_are_counted_before_any_is_made(monkeypatch):
    monkeypatch.setattr(YAML().Constructor.__mro__[1], "flatten_mapping", None)
    # libyaml does not know such an anchor, so the survey of a long file cannot see the merges.
    for text in (MERGES, f"odd: &x.y {'a' * 60_000}\n{MERGES}"):
        with pytest.raises(maegeri.InputError, match="400,000 values"):
            parse_document(text.encode(), "job.yaml")


def test_merges_within_the_limit_are_made():
    text = b"left: &leg {mass: 3, length: 0.4}\nright: {<<: *leg, mass: 4}"
    assert parse_document(text, "m.yaml")["right"] == {"mass": 4, "length": 0.4}


def values_in(data):
    below = data.values() if isinstance(data, dict) else data if isinstance(data, list) else None
    return 0 if below is None else len(below) + sum(map(values_in, below))


@given(st.recursive(st.integers(), lambda s: st.lists(s) | st.dictionaries(st.sampled_from("abcde"), s)))
def test_the_survey_refuses_exactly_what_has_too_many_values(data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(yaml_text, "MAX_VALUES", values_in(data))
        yaml_text._survey(repr(data).encode(), "file")
        patch.setattr(yaml_text, "MAX_VALUES", values_in(data) - 1)
        with pytest.raises(maegeri.InputError, match="values"):
            yaml_text._survey(repr(data).encode(), "file")


def test_a_trial_is_read_once_however_often_it_is_named(tmp_path, monkeypatch):
    reads, read = [], FileSources.trial
    monkeypatch.setattr(FileSources, "trial", lambda *arguments: reads.append(1) or read(*arguments))
    with pytest.raises(maegeri.InputError, match=r"trial\[199\].*20,000,000 samples"):
        fitting(tmp_path, trials=200, frames=1001)()
    assert reads == [1]


def test_a_graph_that_grows_past_its_budget_is_refused_and_the_next_starts_afresh(monkeypatch):
    monkeypatch.setattr(budget, "MAX_OPERATIONS", 5000)
    with pytest.raises(maegeri.InputError, match="model: Its equations would pass the limit of 5,000"):
        maegeri.simulate(chain(40), 0.01)
    assert maegeri.simulate(chain(3), 0.01).outcome == "completed"
