"""A study's document: its paths, its rows and the order of its chain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.queue import lifecycle
from maegeri.study.design import Axis, Design, Level
from maegeri.study.paths import value_at, with_change
from tests.support.studies import MASS, TARGET, short_job, small_study

JOB = {"objective": [{"kind": "hold"}, {"name": "spare", "weight": 1}], "regions": 4}


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("objective.0.target", 5, {"objective": [{"kind": "hold", "target": 5}, JOB["objective"][1]]}),
        ("objective.spare.weight", 2, {"objective": [{"kind": "hold"}, {"name": "spare", "weight": 2}]}),
        ("objective.2", {"kind": "effort"}, {"objective": [*JOB["objective"], {"kind": "effort"}]}),
        ("objective.spare", None, {"objective": [{"kind": "hold"}]}),
        ("overrides.muscles.vasti.max_force.times", None, {}),
        ("stop.generations", 3, {"stop": {"generations": 3}}),
    ],
)
def test_a_change_is_made_in_a_copy(path, value, expected):
    before = repr(JOB)
    assert with_change(JOB, path, value) == JOB | expected
    assert value_at(with_change(JOB, path, value), path) == value
    assert repr(JOB) == before


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"vary": {"objective.0.targt": [1, 2]}}, "No condition is valid.*Did you mean 'target'"),
        ({"vary": {"objective.3.target": [1]}}, "has no item 3"),
        ({"vary": {"duration.seconds": [1]}}, "`duration` is 1.0, which has no 'seconds'"),
        ({"vary": {"objective..target": [1]}}, "A path is keys"),
        ({"vary": {"seed": [1, 2]}}, "it has `seeds`"),
        ({"vary": {TARGET: [10, 10.0]}}, "listed twice"),
        ({"vary": {TARGET: 10}}, "valid list"),
        ({"vary": {TARGET: [10, float("nan")]}}, "finite"),
        ({"vary": {}}, "Give values to `vary`"),
        ({"seeds": [1, 1]}, "listed twice"),
        ({"vary": {TARGET: list(range(101)), MASS: list(range(100))}}, "10,100 rows; the limit is 10,000"),
        ({"conditions": [{"name": "a"}, {"name": "a"}]}, "a name of its own"),
        ({"conditions": [{TARGET: 5}]}, r"conditions\[0\].name: This is required"),
        ({"job": {"kind": "ik"}}, "varies a search"),
        ({"job": "missing.yaml"}, "job: Cannot read"),
        ({"job": short_job(seed="one")}, "seed"),
        ({"conditions": {"a": {TARGET: 30}}}, "would be lost"),
        ({"vary": {TARGET: [1], "objective": [[]]}}, "would be lost"),
        ({"vary": {"stop.generations": [5, 10]}, "chain": {"stop": {"generations": 5}}}, "would be lost"),
        ({"chain": "yes please"}, "chain"),
    ],
)
def test_a_study_that_cannot_work_is_refused(changes, words):
    with pytest.raises(maegeri.InputError, match=words):
        lifecycle.checked(maegeri.load_job(small_study(**changes)))


def test_conditions_can_be_written_in_several_ways():
    ways = [
        [{"name": "a"}, {"name": "b", TARGET: 20}],
        [{"name": "a", "set": {}}, {"name": "b", "set": {TARGET: 20}}],
        [{"name": "a"}, {"name": "b", "changes": {TARGET: 20}}],
        {"a": None, "b": {TARGET: 20}},
    ]
    first, *others = (maegeri.load_job(small_study(vary={}, conditions=way)) for way in ways)
    assert [first.job_at(place).objective[0].target for place in (0, 1)] == [10, 20]
    assert all(other.to_dict() == first.to_dict() for other in others)
    assert maegeri.load_job(first.to_dict()).to_dict() == first.to_dict()


def test_the_model_can_be_varied_whole_or_in_part():
    heavy = maegeri.load_model({"base": "thigh", "bodies": [{"name": "thigh", "mass": 30}]})
    vary = {"model": ["thigh", heavy], "model.muscles.rectus_femoris.max_force": np.array([4000, 5000])}
    study = maegeri.load_job(small_study(vary=vary))
    models = [study.job_at(place).model for place in range(4)]
    assert [(model.bodies[0].mass, model.muscles[0].max_force) for model in models] == [
        (16.944, 4000),
        (16.944, 5000),
        (30, 4000),
        (30, 5000),
    ]


def axis_of(values, usual=None):
    return Axis("x", [Level(value, {}) for value in values], usual)


def test_a_chain_spreads_both_ways_from_the_value_that_the_job_has():
    design = Design([axis_of([1.6, 0.8, 1.2, 1.0, 1.4], usual=1.25)], [1])
    assert design.chain(()) == {2: None, 3: 2, 4: 2, 1: 3, 0: 4}


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(1, 3), st.data())
def test_each_row_of_a_chain_starts_one_step_from_an_earlier_row_of_its_seed(sizes, seeds, data):
    design = Design(
        [axis_of(range(size))._replace(name=f"x{k}") for k, size in enumerate(sizes)], [*range(seeds)]
    )
    finished = data.draw(st.sets(st.integers(0, design.size - 1), max_size=3))
    starts = design.chain(finished)
    assert starts.keys() == set(range(design.size)) - finished
    done = set(finished)
    for place, neighbour in starts.items():
        if neighbour is None:
            assert design.seed(place) not in map(design.seed, done)
        else:
            steps = np.subtract(*(list(design.values(row).values()) for row in (place, neighbour)))
            assert (neighbour in done, np.abs(steps).sum(), design.seed(neighbour)) == (
                True,
                1,
                design.seed(place),
            )
        done.add(place)
