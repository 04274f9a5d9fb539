"""Strategies and migration when every generation is scored under another draw."""

import numpy as np
import pytest

from maegeri.search.islands import MOST_FINALISTS, advance, evolve, start_region, start_run
from maegeri.search.noisy import AUDIT_DRAWS, Noisy, genomes_and_draws
from maegeri.search.plan import Plan
from maegeri.search.region import Space

SPACE = Space(6, None)
INTERVAL = 5
REGIONS = [
    {"strategy": "cma", "size": 16},
    {"strategy": "de", "size": 17},
    {"strategy": "genetic", "size": 24, "recombination": "blend"},
]


def bowl(genomes):
    return ((genomes - 0.3) ** 2).sum(axis=-1)


def lucky_at_first(candidates):
    """The first draw flatters everyone by far more than the bowl is deep, and later ones ever less."""
    genomes, draws = genomes_and_draws(candidates)
    return bowl(genomes) + 100.0 * np.maximum(draws, 0)


def searched(regions, evaluate, epochs, space=SPACE, migration="ring"):
    plan = Plan.parse({"regions": regions, "restart": {"after": 0}})
    strategies = [Noisy(strategy, space, INTERVAL) for strategy in plan.regions]

    class NoisyPlan(Plan):
        @property
        def strategies(self):
            return strategies

    plan = NoisyPlan.parse(plan.to_dict() | {"migration": {"interval": INTERVAL, "topology": migration}})
    run, states = start_run(plan, 0), [start_region(plan, 0, place) for place in range(len(regions))]
    barriers = []
    for _ in range(epochs):
        for _ in range(INTERVAL):
            evolve(list(zip(strategies, states, strict=True)), space, evaluate)
        barriers.append(advance(plan, run, states, 0))
    return run, states, barriers


@pytest.mark.parametrize("region", REGIONS, ids=lambda region: region["strategy"])
def test_no_strategy_keeps_a_score_from_a_lucky_draw(region):
    run, [state], _ = searched([region], lucky_at_first, epochs=16)
    assert run.best.objective == pytest.approx(bowl(run.best.genome))  # the audit's, which adds nothing
    assert run.best.objective < 2e-3
    assert state.objectives == pytest.approx(bowl(state.genomes) + 100 * (state.generation - 1))


def test_whole_genes_stay_whole():
    def ones(candidates):
        genomes, draws = genomes_and_draws(candidates)
        return (1 - genomes) @ np.linspace(1, 2, 20) + np.maximum(draws, 0)

    run, [state], _ = searched([{"size": 32}], ones, epochs=12, space=Space(20, 2))
    assert (state.genomes.dtype, run.best.genome.tolist()) == (np.uint8, [1] * 20)


def test_migrants_are_judged_on_the_draw_that_their_hosts_have_met():
    _, _, barriers = searched(REGIONS, lucky_at_first, epochs=8, migration="complete")
    for barrier in barriers:
        offset = 100 * (INTERVAL * barrier.epoch - 1)
        assert all(offset <= move.objective < offset + 6 for move in barrier.moves)
    assert {move.target for barrier in barriers for move in barrier.moves if move.accepted} == {0, 1, 2}


def test_the_best_is_the_best_on_average_and_not_the_luckiest():
    def gamble(candidates):
        """Far from the middle, a candidate wins on one draw in eight, and loses more on the others."""
        genomes, draws = genomes_and_draws(candidates)
        stake = np.abs(genomes[:, 0] - 0.3)
        return bowl(genomes) + stake * np.where(draws % 8 == 0, -5, 2)

    run, _, _ = searched(REGIONS, gamble, epochs=16)
    assert abs(run.best.genome[0] - 0.3) < 0.01
    objectives = [finalist.objective for finalist in run.finalists]
    assert objectives == sorted(set(objectives))
    assert (len(objectives), objectives[0]) == (MOST_FINALISTS, run.best.objective)


def test_cma_puts_forward_the_middle_of_its_distribution():
    seen = []

    def noting(candidates):
        seen.append(genomes_and_draws(candidates))
        return lucky_at_first(candidates)

    searched([{"strategy": "cma", "size": 2000, "step": 0.01}], noting, epochs=1)
    assert [set(draws) for _, draws in seen[:-1]] == [{0}, {1}, {2}, {3}]
    genomes, draws = seen[-1]
    samples, audited = genomes[draws >= 0], genomes[draws < 0]
    assert len(set(draws[draws < 0])) == AUDIT_DRAWS
    assert np.abs(audited - samples.mean(axis=0)).max() < 0.2 * samples.std(axis=0).min()
