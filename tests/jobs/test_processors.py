"""A job and its seed give the same result on a processor with AVX-512 and on one without."""

import json
import os
import platform
import subprocess

import pytest

from tests.support.cluster import patched
from tests.support.commands import essence, write_json
from tests.support.gait import geyer_herr
from tests.support.samples import real_job

# Has the kernels, NumPy and its BLAS all work as they would on a Haswell.
HASWELL_KERNELS = """
from maegeri.compiler import machine
haswell = machine.Target(machine.host().triple, "haswell", "+avx")
machine.host = lambda: haswell
"""
HASWELL_LIBRARIES = {
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
JOBS = {
    "every strategy": real_job(stop={"generations": 30}),
    "a spline in double precision": real_job(accuracy="fine", stop={"generations": 10}),
    "gait": geyer_herr(duration=1.5, migration={"interval": 5}, stop={"generations": 15})
    | {"objective": [{"kind": "gait", "weight": 100}, {"kind": "cost_of_transport"}]},
}


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="It imitates an x86-64 processor")
@pytest.mark.parametrize("name", JOBS)
def test_a_search_does_not_depend_on_the_processor(own_database, tmp_path, name):
    job, results = write_json(tmp_path / "job.json", JOBS[name]), []
    for code, environment in (("", {}), (HASWELL_KERNELS, HASWELL_LIBRARIES)):
        command = [*patched(code), "run", job, "--json"]
        results.append(essence(json.loads(subprocess.check_output(command, env=os.environ | environment))))
    assert results[0] == results[1]
