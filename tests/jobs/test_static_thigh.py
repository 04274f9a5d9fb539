"""The default search against the results of Wong (2007): 0.0224 with 40 pulses and 0.0180 with 80."""

import statistics

import pytest

import maegeri
from tests.support.samples import thigh_job


def verified(pulses, evaluations):
    job = thigh_job(encoding={"kind": "pulses", "frequency": pulses}, stop={"evaluations": evaluations})
    return [maegeri.optimize(job | {"seed": seed}).best.verified_objective for seed in range(1, 6)]


@pytest.mark.parametrize(("pulses", "in_2007"), [(40, 0.0224), (80, 0.0180)])
def test_the_default_regions_beat_the_results_of_2007(database, pulses, in_2007):
    assert max(verified(pulses, 200_000)) < in_2007


@pytest.mark.long
@pytest.mark.parametrize(("pulses", "median"), [(40, 0.011), (80, 0.006)])
def test_a_longer_search_holds_the_thigh_closely(database, pulses, median):
    assert statistics.median(verified(pulses, 500_000)) <= median
