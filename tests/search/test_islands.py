import numpy as np
import pytest

from maegeri.search.islands import advance, evolve, start_region, start_run
from maegeri.search.plan import Plan
from maegeri.search.region import Space

SPACE = Space(60, 2)
WEIGHTS = np.random.default_rng(0).uniform(1, 2, 60)


def weighted_ones(genomes):
    return (genomes * WEIGHTS).sum(axis=1)


def search(evaluate=weighted_ones, number=0, seconds=0.0, **settings):
    plan = Plan.parse({"regions": [{"size": 16}] * 4, "stop": {"generations": 10}} | settings)
    run, regions = (
        start_run(plan, number),
        [start_region(plan, number, place) for place in range(len(plan.regions))],
    )
    barriers = []
    while not run.stopped_by:
        for _ in range(plan.migration.interval):
            evolve(list(zip(plan.regions, regions, strict=True)), SPACE, evaluate)
        barriers.append(advance(plan, run, regions, seconds))
    return run, regions, barriers


@pytest.mark.parametrize("selection", ["truncation", "tournament", "roulette", "ranking"])
@pytest.mark.parametrize("recombination", ["discrete", "uniform", "crossover"])
def test_every_operator_finds_a_known_optimum(selection, recombination):
    regions = [{"size": 32, "selection": selection, "recombination": recombination}] * 2
    run, _, _ = search(regions=regions, stop={"goal": 0, "generations": 200})
    assert run.stopped_by == "goal"
    assert not run.best.genome.any()


@pytest.mark.parametrize(
    ("topology", "routes"),
    [
        ("none", set()),
        ("ring", {(0, 1), (1, 2), (2, 3), (3, 0)}),
        ("complete", {(a, b) for a in range(4) for b in range(4) if a != b}),
    ],
)
def test_migrants_follow_the_topology(topology, routes):
    _, regions, [barrier] = search(migration={"topology": topology, "interval": 10, "migrants": 2})
    assert sorted((move.source, move.target) for move in barrier.moves) == sorted([*routes] * 2)
    for source, target in routes:
        assert barrier.region_bests[source] in regions[target].objectives
    assert sum(accepted for _, accepted in barrier.traffic) == 2 * len(routes)


def test_random_migration_sends_each_best_to_one_other_region():
    _, _, barriers = search(migration={"interval": 1}, restart={"after": 0}, stop={"generations": 60})
    for barrier in barriers:
        assert sorted((move.source, move.objective) for move in barrier.moves) == list(
            enumerate(barrier.region_bests)
        )
    routes = {(move.source, move.target) for barrier in barriers for move in barrier.moves}
    assert routes == {(a, b) for a in range(4) for b in range(4) if a != b}


@pytest.mark.parametrize(
    ("stop", "rule", "epochs"),
    [
        ({"evaluations": 641}, "evaluations", 3),
        ({"evaluations": 640, "generations": 11}, "evaluations", 2),
        ({"generations": 11}, "generations", 3),
        ({"streak": 4}, "streak", 5),
        ({"seconds": 7, "generations": 99}, "seconds", 1),
        ({"goal": 1, "evaluations": 1}, "goal", 1),
    ],
)
def test_the_first_rule_met_stops_the_run(stop, rule, epochs):
    run, _, _ = search(lambda genomes: np.ones(len(genomes)), seconds=8, stop=stop)
    assert (run.stopped_by, run.epoch) == (rule, epochs)


def test_a_restart_forgets_the_populations_but_not_the_best():
    run, _, barriers = search(restart={"after": 2}, stop={"generations": 200})
    leaders = [min(barrier.region_bests) for barrier in barriers]
    solved = leaders.index(0)
    assert leaders[solved : solved + 3] == [0, 0, 0]
    assert leaders[solved + 3] > 10
    assert [barrier.best for barrier in barriers] == np.minimum.accumulate(leaders).tolist()
    assert weighted_ones(run.best.genome[None]) == 0


def test_seeds_and_runs_differ_but_each_repeats():
    bests = [
        search(seed=seed, number=number)[0].best.objective
        for seed, number in [(1, 0), (1, 0), (2, 0), (1, 1)]
    ]
    assert bests[0] == bests[1]
    assert len(set(bests)) == 3
