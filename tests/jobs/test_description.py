import re

import pytest

import maegeri
from tests.support.commands import write_json
from tests.support.samples import HOLD, ROOT, small_job, thigh_job


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_an_example_loads_and_reads_back(path):
    job = maegeri.load_job(path)
    assert maegeri.load_job(job.to_dict()) == job


def test_defaults():
    job = maegeri.load_job(thigh_job())
    assert (len(job.regions), job.runs, job.seed, job.accuracy, job.stop.evaluations) == (
        4,
        1,
        1,
        "standard",
        200_000,
    )
    assert all(region.size % 16 == 0 for region in job.regions)


def test_yaml_1_2_numbers_a_byte_order_mark_and_a_model_beside_the_job(tmp_path):
    write_json(tmp_path / "mine.json", {"base": "thigh", "name": "mine"})
    text = (ROOT / "examples" / "static_thigh.yaml").read_text().replace("model: thigh", "model: mine.json")
    (tmp_path / "job.yml").write_text(
        text.replace("500000", "2e5, goal: 1e-3"), encoding="utf-8-sig", newline="\r\n"
    )
    job = maegeri.load_job(tmp_path / "job.yml")
    assert (job.model.name, job.stop.evaluations, job.stop.goal) == ("mine", 200_000, 0.001)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"duraton": 1}, "duraton: Unknown key 'duraton'. Did you mean 'duration'?"),
        (
            {"stop": {"evaluation": 5}},
            "stop.evaluation: Unknown key 'evaluation'. Did you mean 'evaluations'?",
        ),
        (
            {"model": "thig"},
            "model: Unknown model 'thig'. Did you mean 'thigh'? "
            "Valid: human, leg6, leg9, thigh, thigh-fast, walker",
        ),
        (
            {"model": {"base": "thigh", "bodies": [{"name": "thigh", "mass": -1}]}},
            "model.bodies[0].mass: Input should be",
        ),
        ({"initial": {"knee": 0}}, "initial.knee: Unknown coordinate 'knee'. Valid: hip."),
        (
            {"objective": [HOLD | {"coordinate": "hipp"}]},
            "objective[0].coordinate: Unknown coordinate 'hipp'. Did you",
        ),
        (
            {"objective": [HOLD | {"window": [0.5, 2]}]},
            "objective[0].window: [0.5, 2.0] lies outside the movement",
        ),
        ({"objective": [HOLD | {"window": [1, 0.5]}]}, "objective[0].window: A window is [start, end]"),
        (
            {"objective": [HOLD | {"target": float("nan")}]},
            "objective[0].target: Input should be a finite number",
        ),
        (
            {"objective": [HOLD | {"kind": "hodl"}]},
            "objective[0].kind: Unknown kind 'hodl'. Did you mean 'hold'?",
        ),
        ({"objective": [{"coordinate": "hip"}]}, "objective[0].kind: This is required."),
        ({"objective": [{"kind": "hold", "coordinate": "hip"}]}, "objective[0].target: This is required."),
        ({"objective": []}, "objective: Input should have at least 1 item"),
        ({"initial": {"hip": 900}}, "initial.hip: 900 is far outside the range of 'hip', -5 to 110"),
        ({"accuracy": "high"}, "accuracy: Unknown choice 'high'. Valid: fast, standard, fine."),
        ({"duration": 1e9}, "duration: Input should be less than or equal to 300"),
        (
            {"duration": 100, "encoding": {"kind": "pulses", "frequency": 5000}},
            "encoding: A genome would have 500,000",
        ),
        ({"encoding": {"kind": "pulses", "frequency": 40, "levels": 1}}, "encoding.levels: Input should be"),
        ({"regions": [{"size": 10**9}]}, "regions[0].size: Input should be less than or equal to 100000"),
        ({"regions": 10**9}, "regions: Input should be less than or equal to 128"),
        ({"regions": [{"size": 100_000}] * 12}, "regions: The regions would hold 48,000,000 bytes"),
        (
            {"regions": [{"size": 8, "elites": 9}]},
            "regions[0].elites: This should be from 0 to the region's size, 8",
        ),
        (
            {"regions": [{"selection": "rank"}]},
            "Did you mean 'ranking'? Valid: truncation, tournament, roulette, ranking",
        ),
        (
            {"regions": [{"selection": {"kind": "roulette", "size": 3}}]},
            "a setting of 'tournament', not of 'roulette'",
        ),
        ({"migration": {"topology": "star"}}, "Valid: random, ring, complete, none."),
        ({"seed": -1}, "seed: Input should be greater than or equal to 0"),
        ({"name": "a\x1b[2J"}, "name: Text should be one line"),
    ],
)
def test_a_bad_job_is_refused_by_field(changes, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.load_job(small_job(**changes))


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 8}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "should be a mapping"),
        ("model: [thigh", "line 1"),
        ("seed: 1\nseed: 2", 'duplicate key "seed"'),
        ("model: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("[" * 100_000, "nested more than 32"),
        ("a: &a [*a]", "nested more than 32"),
        (LAUGHS, "more than the limit of 400,000 values"),
        ("#" * 2_000_001, "larger than the limit of 2 MB"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(tmp_path, text, words):
    (tmp_path / "job.yaml").write_text(text)
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.load_job(tmp_path / "job.yaml")
