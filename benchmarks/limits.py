"""What it costs to refuse an input that is just past a limit, and to compile deep trees and long gaits.

python -m benchmarks.limits [refusals] [chains] [long_gait]
"""

import multiprocessing
import os
import re
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import maegeri
from benchmarks.measuring import SCRATCH, run_parts
from tests.support.chains import chain
from tests.support.excesses import EXCESSES
from tests.support.gait import at_means, geyer_herr

CAP_BYTES = 2_000_000_000


def in_a_capped_process(measure: Callable[..., Any], *arguments: Any) -> Any:
    """With an empty cache of kernels."""
    with multiprocessing.get_context("fork").Pool(1, _cap) as pool:
        return pool.apply(measure, arguments)


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    os.environ["MAEGERI_HOME"] = tempfile.mkdtemp(dir=SCRATCH.name)
    warnings.simplefilter("ignore", maegeri.MaegeriWarning)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def _refusal(name: str) -> tuple[float, str]:
    prepare, _ = EXCESSES[name]
    call = prepare(Path(os.environ["MAEGERI_HOME"]))
    started = time.process_time()
    try:
        call()
    except maegeri.InputError as error:
        return time.process_time() - started, str(error)
    return time.process_time() - started, "It was accepted."


def refusals() -> None:
    for name in maegeri.__all__:  # a process that is refusing has imported its code already
        getattr(maegeri, name)
    seconds = {}
    for name, (_, words) in EXCESSES.items():
        seconds[name], message = in_a_capped_process(_refusal, name)
        if not re.search(words, message):
            sys.exit(f"{name}: {message}")
    slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:6]
    print(
        f"Of {len(seconds)} refusals, the slowest:", *(f"{seconds[n]:.2f} s {n}" for n in slowest), sep="\n"
    )


def _compiling(model: dict[str, Any]) -> tuple[float, float]:
    started = time.perf_counter()
    maegeri.simulate(model, 0.01)
    return time.perf_counter() - started, _peak_megabytes()


def chains() -> None:
    for label, shape in (("planar", {}), ("spatial, with stops", {"axes": "xyz", "stops": True})):
        for hinges in (50, 100, 200):
            seconds, megabytes = in_a_capped_process(_compiling, chain(hinges, **shape))
            print(f"{hinges} hinges, {label}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


def _replaying(duration: float) -> str:
    """Without `fall`, the movement is recorded to its end whatever the walker does."""
    started = time.perf_counter()
    job = maegeri.load_job(geyer_herr() | {"duration": duration, "fall": 0})
    motion = maegeri.Problem(job).replay(at_means(job)).motion
    rows = f"{len(motion['time']):,} rows {1000 * motion['time'][1]:g} ms apart, {motion.outcome}"
    return f"{time.perf_counter() - started:.0f} s, {_peak_megabytes():.0f} MB; {rows}"


def long_gait() -> None:
    for duration in (45, 100, 300):
        print(f"A gait of {duration} s: {in_a_capped_process(_replaying, duration)}", flush=True)


if __name__ == "__main__":
    run_parts(refusals, chains, long_gait)
