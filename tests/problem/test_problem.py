import re

import numpy as np
import pytest

import maegeri
from tests.support.samples import HOLD, pulse_table, thigh_job

# Sound at rest, but its step is far too long for the stop that the muscle pulls it into.
FRAGILE = {
    "base": "thigh",
    "coordinates": [
        {"name": "hip", "range": [-5, 2], "stop": {"stiffness": 1e9, "damping": 0, "per": "radian"}}
    ],
    "steps": {"standard": 0.0025},
}


def problem_of(**changes):
    return maegeri.Problem(maegeri.load_job(thigh_job(**changes)))


def test_a_score_does_not_depend_on_the_batch_or_its_type():
    problem = problem_of()
    genomes = np.random.default_rng(0).integers(0, 2, (2100, problem.size))
    scores = problem.evaluate(genomes)
    assert len(set(scores)) > 2000
    np.testing.assert_array_equal(problem.evaluate(genomes[::-1])[::-1], scores)
    for few in (
        genomes[5:8].astype(float),
        genomes[5:8].astype(bool),
        genomes[5:8].tolist(),
        np.asfortranarray(genomes[5:8]),
    ):
        np.testing.assert_array_equal(problem.evaluate(few), scores[5:8])
    assert problem.evaluate(genomes[:0]).shape == (0,)


@pytest.mark.filterwarnings("ignore:Graded excitation")
def test_a_genome_lists_muscle_after_muscle():
    problem = problem_of(model="leg6", encoding={"kind": "pulses", "frequency": 4, "levels": 3})
    genome = np.random.default_rng(1).integers(0, 3, 24)
    pulses = dict(zip(maegeri.load_model("leg6").muscle_names, genome.reshape(6, 4) / 2, strict=True))
    expected = maegeri.simulate("leg6", 1, pulse_table(1, **pulses), accuracy="fine")
    for name, channel in problem.replay(genome).motion.items():
        np.testing.assert_allclose(channel, expected[name], atol=1e-6)


def test_terms_are_weighted_sums_over_the_rows_of_the_motion():
    terms = [HOLD | {"weight": 2}, {"kind": "hold", "coordinate": "hip", "target": -3, "weight": -0.5}]
    replay = problem_of(objective=terms, initial={"hip": 15}).replay([1, 0] * 20)
    hip = replay.motion["hip"]
    late, whole = (
        np.sqrt(0.001 * np.sum((hip[750:1000] - 10) ** 2)),
        np.sqrt(0.001 * np.sum((hip[:1000] + 3) ** 2)),
    )
    assert hip[0] == pytest.approx(15)
    assert replay.objective == pytest.approx(2 * late - 0.5 * whole)
    assert replay.measures == pytest.approx({"rms_error[0]": late / 0.5, "rms_error[1]": whole})


@pytest.mark.parametrize("weight", [1, -1])
def test_a_diverging_candidate_scores_infinity_and_leaves_its_neighbours_alone(weight):
    term = HOLD | {"window": [0, 0.005], "weight": weight}  # over before anything goes wrong
    problem = problem_of(model=FRAGILE, duration=0.5, objective=[term])
    calm, wild = np.zeros(problem.size), np.ones(problem.size)
    alone = problem.evaluate([calm])[0]
    assert np.isfinite(alone)
    assert problem.evaluate([wild, calm, wild]).tolist() == [np.inf, alone, np.inf]


def test_a_diverging_simulation_is_named_and_keeps_only_sound_rows():
    with pytest.warns(maegeri.MaegeriWarning, match="diverged after"):
        motion = maegeri.simulate(FRAGILE, 0.5, {"rectus_femoris": 1})
    assert motion.outcome == "diverged"
    assert 0 < motion["time"][-1] < 0.5
    assert all(np.isfinite(channel).all() for channel in motion.values())


@pytest.mark.parametrize("model", ["leg6", "leg9"])
def test_the_legs_never_diverge(model):
    problem = problem_of(model=model)
    rng = np.random.default_rng(2)
    genomes = rng.random((10_000, problem.size)) < np.linspace(0, 1, 10_000)[:, None]
    assert genomes[-1].all()
    assert np.isfinite(problem.evaluate(genomes)).all()


@pytest.mark.parametrize(
    ("genomes", "words"),
    [
        (np.zeros(40), "shape (n, 40)"),
        (np.zeros((2, 39)), "shape (n, 40)"),
        ([[0] * 40, [0]], "40 genes"),
        ([["1"] * 40], "numbers"),
        *(
            ([[0] * 40, [0] * 39 + [gene]], f"genomes[1, 39] is {gene}")
            for gene in (np.nan, 0.5, 2, -1, 256, np.inf)
        ),
        (np.full((1, 40), 2, np.uint8), "from 0 to 1"),
    ],
)
def test_bad_genomes_are_refused(genomes, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        problem_of().evaluate(genomes)
