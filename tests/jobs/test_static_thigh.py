"""The default search against the results of Wong (2007): 0.0224 with 40 pulses and 0.0180 with 80."""

import statistics

import pytest

import maegeri
from tests.support.samples import thigh_job


@pytest.mark.parametrize(("pulses", "in_2007", "median"), [(40, 0.0224, 0.011), (80, 0.0180, 0.006)])
def test_the_default_regions_hold_the_thigh(database, pulses, in_2007, median):
    def verified(evaluations):
        job = thigh_job(encoding={"kind": "pulses", "frequency": pulses}, stop={"evaluations": evaluations})
        return [maegeri.optimize(job | {"seed": seed}).best.verified_objective for seed in range(1, 6)]

    assert max(verified(200_000)) < in_2007
    assert statistics.median(verified(500_000)) <= median
