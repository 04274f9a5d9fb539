"""The example kicks, as the default search finds them and as they hold at `fine`."""

import pytest

import maegeri
from tests.support.samples import ROOT

SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in (2, 3, 4, 5))]


def best_kick(name, seed):
    best = maegeri.optimize(
        maegeri.load_job(ROOT / "examples" / f"{name}.yaml").to_dict() | {"seed": seed}
    ).best
    assert best.measures["contact"] == 1
    assert best.verified_objective == pytest.approx(best.objective, rel=0.02)
    return best.measures


@pytest.mark.parametrize("seed", SEEDS)
def test_the_quickest_kick(database, seed):
    assert best_kick("front_kick", seed)["contact_time"] <= 0.35


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS)
def test_the_hardest_kick(database, seed):
    assert best_kick("front_kick_hardest", seed)["contact_speed"] >= 5.7


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS)
def test_the_high_kick(database, seed):
    assert best_kick("front_kick_high", seed)["contact_time"] <= 0.5
