"""What a job's draws do to its simulations, and how its answer is chosen."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maegeri
from maegeri import InputError, Problem, load_job
from maegeri.optimization.conditions import Purpose, stream
from maegeri.optimization.judge import Judge
from maegeri.optimization.work.answers import chosen
from maegeri.search.region import Solution
from maegeri.simulation.disturbances import Push
from maegeri.simulation.grid import Grid
from tests.support.commands import maegeri as command
from tests.support.commands import write_json
from tests.support.gait import geyer_herr, stored_genome
from tests.support.samples import drawn_job, thigh_job

COUNT = 1024
MASS = 2
PUCK = {
    "gravity": [0, 0, 0],
    "coordinates": [{"name": "x"}, {"name": "turn"}],
    "bodies": [
        {
            "name": "puck",
            "mass": MASS,
            "inertia": [1, 1, 1],
            "joint": {
                "translations": [{"axis": "x", "coordinate": "x"}],
                "rotations": [{"axis": "z", "coordinate": "turn"}],
            },
        }
    ],
    "actuators": [{"name": "motor", "coordinate": "x", "gain": 1}],
}
PUSH = {"body": "puck", "force": [20, 0, 0], "start": 0.1, "duration": 0.1}


def puck_job(formula, reduce="final", **changes):
    objective = [{"kind": "expression", "formula": formula, "reduce": reduce}]
    return {
        "model": PUCK,
        "duration": 1,
        "encoding": {"kind": "linear", "points": 2},
        "objective": objective,
    } | changes


def under_many_draws(document, gene=0.5, accuracy="standard"):
    """The objective of a genome under each of many draws. The middle gene leaves a motor at rest."""
    judge = Judge(load_job(document | {"accuracy": accuracy}))
    genomes = np.full((COUNT, judge.task.genome_size), gene)
    return judge.under_draws(genomes, np.arange(COUNT), seed=1, run=0)


def assert_normal(values, mean, deviation):
    """Within four standard errors."""
    assert values.mean() == pytest.approx(mean, abs=4 * deviation / COUNT**0.5)
    assert values.std() == pytest.approx(deviation, rel=4 / (2 * COUNT) ** 0.5)


@pytest.mark.parametrize(
    ("formula", "mean", "deviation"),
    [
        ("turn", 10, np.hypot(3, 4)),
        ("x", 0, np.hypot(0.03, 0.04)),
        ("turn.speed", 0, 4),
        ("x.speed", 0, 0.04),
    ],
)
def test_the_start_is_drawn_about_the_stated_one(formula, mean, deviation):
    start = {"angle": 3, "distance": 0.03, "turning_rate": 4, "speed": 0.04}
    assert_normal(
        under_many_draws(puck_job(formula, initial={"turn": 10}, draws={"start": start})), mean, deviation
    )


def test_a_push_is_drawn_in_size_and_in_time():
    pushed = {"disturbances": {"pushes": [PUSH]}}
    speeds = under_many_draws(puck_job("x.speed", draws={"pushes": {"force": [6, 0, 0]}}, **pushed))
    assert_normal(speeds, 20 * 0.1 / MASS, 6 * 0.1 / MASS)
    # At 1 m/s from the middle of the push on, the place at the end tells the delay.
    delays = 0.85 - under_many_draws(puck_job("x", draws={"pushes": {"delay": 0.4}}, **pushed))
    assert np.quantile(delays, [0, 0.25, 0.5, 1]) == pytest.approx([0, 0.1, 0.2, 0.4], abs=0.025)


@settings(max_examples=30)
@given(st.floats(0, 0.5), st.floats(0.002, 0.2), st.floats(1, 3))
def test_a_push_acts_for_its_duration_wherever_the_steps_fall(start, duration, spacing):
    every = duration * spacing
    grid = Grid(2, np.empty(0), 0.00125)
    shares = Push(body="puck", force=(1, 0, 0), start=start, duration=duration, every=every).share(grid)
    end = 2 + grid.half_ahead[-1]
    expected = np.clip(end - np.arange(start, end, every), 0, duration).sum()
    assert (shares * grid.around).sum() == pytest.approx(expected, abs=1e-8)


def test_a_models_number_is_drawn_about_its_mean_and_within_its_bounds():
    def masses(**mass):
        job = puck_job(
            "x.speed", disturbances={"pushes": [PUSH]}, draws={"model": {"bodies": {"puck": {"mass": mass}}}}
        )
        return load_job(job), 20 * 0.1 / under_many_draws(job)

    job, drawn = masses(mean=3, spread=0.2)
    assert_normal(drawn, 3, 0.2)
    assert job.model.bodies[0].mass == 3
    _, bounded = masses(times={"mean": 1, "spread": 1, "bounds": [0.5, 2]})
    assert (bounded.min(), bounded.max()) == pytest.approx((0.5 * MASS, 2 * MASS), rel=1e-4)


def test_noise_is_drawn_for_each_muscle_and_interval_alike_at_any_accuracy():
    def means(formula, accuracy="standard"):
        objective = [{"kind": "expression", "formula": formula, "reduce": "mean"}]
        job = thigh_job(
            model="leg6", duration=0.2, encoding={"kind": "linear", "points": 2}, objective=objective
        )
        job |= {"disturbances": {"noise": {"base": 0.05, "interval": 0.05}}, "draws": {"noise": True}}
        return under_many_draws(job, accuracy=accuracy)

    first, second = (f"{name}.excitation" for name in maegeri.load_model("leg6").muscle_names[:2])
    of_first = means(first)
    assert_normal(of_first, 0.5, 0.05 / 2)  # the mean of four intervals
    assert_normal(means(f"{first} - {second}"), 0, 0.05 / 2 * 2**0.5)
    assert means(first, "fine") == pytest.approx(of_first, abs=0.003)


@pytest.mark.parametrize(("combine", "mean", "deviation"), [("mean", 0, 0.5), ("worst", 1.0294, 0.7012)])
def test_several_draws_count_by_their_mean_or_their_worst(combine, mean, deviation):
    """The figures of `worst` are those of the greatest of four normal numbers."""
    draws = {"start": {"angle": 1}, "per_candidate": 4, "combine": combine}
    assert_normal(under_many_draws(puck_job("turn", draws=draws)), mean, deviation)


def test_a_generation_shares_its_draw_and_no_draw_serves_two_purposes():
    problem = Problem(load_job(puck_job("turn", draws={"start": True})))
    genomes = np.random.default_rng(0).random((20, 2))
    third, fourth = problem.evaluate(genomes, draw=3), problem.evaluate(genomes, draw=4)
    assert (len(set(third)), len(set(fourth)), third[0] != fourth[0]) == (1, 1, True)
    assert not problem.evaluate(genomes).any()
    firsts = [
        stream(1, purpose, number, run).random()
        for purpose in Purpose
        for number in range(3)
        for run in range(2)
    ]
    assert len(set(firsts)) == len(firsts)


def test_draws_keep_a_search_from_the_edge_of_a_cliff(database):
    """The further the better, but to end beyond 0.2 m scores badly. Drawn starts vary by 2 cm."""
    cliff = puck_job(
        "-x + 100 * min(max(1000 * (x - 0.2), 0), 1)", regions=[{"strategy": "cma"}], stop={"generations": 60}
    )
    draws = {"start": {"angle": 0, "distance": 0.02}, "per_candidate": 8, "combine": "worst"}
    fooled, sound = (maegeri.optimize(cliff | more) for more in ({}, {"draws": draws}))
    assert fooled.motion["x"][-1] == pytest.approx(0.2, abs=0.002)
    assert 0.1 < sound.motion["x"][-1] < 0.16
    assert sum(value > 0 for value in sound.best.robustness.draws) <= 1
    assert sound.warnings == []


def test_a_stored_job_keeps_its_draws():
    job = load_job(drawn_job())
    again = load_job(json.loads(json.dumps(job.to_dict())))
    assert again == job
    assert [parameter.name for parameter in again.draws.parameters] == ["bodies.thigh.mass.times"]
    assert "draws" not in load_job(thigh_job()).to_dict()


@pytest.mark.parametrize(
    ("draws", "words"),
    [
        ({}, "draws: Nothing is drawn"),
        ({"pushes": {"delay": 1}}, "draws.pushes: There are none"),
        ({"noise": True}, "draws.noise: There is none"),
        ({"start": {"angel": 1}}, "Did you mean 'angle'"),
        ({"start": True, "per_candidate": 65}, "draws.per_candidate"),
        ({"start": True, "combine": "max"}, "Valid: mean, worst"),
        ({"model": {"bodies": {"thigh": {"mass": 3}}}}, "draws.model: Nothing is drawn"),
        ({"model": {"bodies": {"tigh": {"mass": {"mean": 3, "spread": 0.1}}}}}, "draws.model.bodies.tigh"),
        (
            {"model": {"bodies": {"thigh": {"mass": {"mean": 3, "spread": 1}}}}},
            "draws.model.bodies.thigh.mass: At its bound of -7 .* `bounds`",
        ),
    ],
)
def test_faults_of_draws_are_named(draws, words):
    with pytest.raises(InputError, match=words):
        load_job(thigh_job(draws=draws))


def test_a_number_that_is_searched_too_is_drawn_about_what_is_tried():
    def job(mean):
        searched = {"bodies": {"puck": {"mass": {"mean": 4, "spread": 0.1, "bounds": [2, 8]}}}}
        drawn = {"bodies": {"puck": {"mass": {"times": {"mean": mean, "spread": 0.05}}}}}
        return puck_job(
            "x.speed", disturbances={"pushes": [PUSH]}, overrides=searched, draws={"model": drawn}
        )

    assert_normal(20 * 0.1 / under_many_draws(job(mean=1)), 5, 0.05 * 4)  # the middle gene stands for 5 kg
    with pytest.raises(InputError, match=r"draws\.model: 'bodies\.puck\.mass\.times' is searched too"):
        load_job(job(mean=0.9))


def test_a_finalist_that_passes_verification_beats_one_that_fails_it():
    job = load_job(geyer_herr())
    walks = stored_genome("geyer_herr")
    falls = np.clip(walks + 0.1, 0, 1)
    judge = Judge(job)
    # As if the search had been fooled into scoring the first one best.
    answer = chosen(judge, job, [(0, Solution(1.0, falls)), (1, Solution(3.0, walks))])
    assert (answer.found.run, answer.found.solution.objective, answer.replay.motion.outcome) == (
        1,
        3,
        "completed",
    )
    assert chosen(judge, job, [(0, Solution(3.0, walks)), (1, Solution(4.0, falls))]).found.run == 0


def test_a_search_that_a_coarse_step_has_fooled_gives_a_finalist_that_holds(database):
    """Only the passes of `fine` accuracy meet the spike, which punishes any gain above 0.5."""
    spike = "1000 * max(1 - abs(time - 0.50125) / 0.001, 0) * min(max(100 * (motor.force - 0.5), 0), 1)"
    terms = [
        {"kind": "expression", "formula": "-x", "reduce": "final"},
        {"kind": "expression", "formula": spike, "reduce": "maximum"},
    ]
    search = {
        "regions": [{"strategy": "cma", "size": 8, "step": 0.03}],
        "migration": {"interval": 1},
        "stop": {"generations": 16},
    }
    with pytest.warns(maegeri.MaegeriWarning, match="The answer is the finalist that does best there"):
        result = maegeri.optimize(puck_job("x", objective=terms, seed=3, **search))
    assert result.runs[0].objective < result.best.objective
    assert result.best.verified_objective == pytest.approx(result.best.objective, abs=1e-3)
    assert len(result.warnings) == 1
    assert maegeri.replay(result.id)["x"][-1] == pytest.approx(-result.best.verified_objective)


def test_the_summary_says_how_many_nudged_starts_survive(own_database, tmp_path):
    stop = {"migration": {"interval": 1}, "stop": {"generations": 1}}
    job = write_json(
        tmp_path / "job.json",
        geyer_herr(
            regions=1, draws={"start": {"angle": 20}}, duration=0.3, objective=[{"kind": "balance"}], **stop
        ),
    )
    said = command("run", job, "--out", "out").stdout
    robustness = json.loads((tmp_path / "out" / "result.json").read_text())["best"]["robustness"]
    survivors = robustness["draws"].count(0)
    assert 0 < survivors < 24
    assert f"It stays up in 24 of 24 nudged starts, and in {survivors} of 24 new draws." in said
    assert (robustness["accuracy"], robustness["draws_completed"]) == ("fine", survivors)
