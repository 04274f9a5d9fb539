"""What a second thread or worker adds to a whole search for a gait, beside what the machine allows.

python -m benchmarks.two_cores [planar] [spatial]

Two virtual cores may be halves of one real core, so two separate searches are also run at once. No way of
sharing one search can gain more than those do.
"""

import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from benchmarks.cluster import running_cluster, timed_job
from benchmarks.measuring import run_parts, timed_run
from tests.support.commands import essence
from tests.support.gait import example

_BRIEF = {"stop": {"generations": 1}}  # enough to compile all that a job needs


def _compare(name: str) -> None:
    job = example(name)
    timed_run(job | _BRIEF)
    alone, on_threads = (timed_run(job, "--threads", count) for count in ("1", "2"))
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(timed_run, job, "--threads"), ["1", "1"]))
    allowed = 2 * alone.seconds / (time.perf_counter() - started)
    print(f"{name}: {alone.seconds:.0f} s on one thread. Two searches at once gain {allowed:.2f}", flush=True)
    print(f"  two threads: {alone.seconds / on_threads.seconds:.2f} times faster", flush=True)
    (one_worker, first), (two_workers, second) = _on_workers(job)
    print(f"  one worker: {one_worker:.0f} s; two: {one_worker / two_workers:.2f} times faster", flush=True)
    if any(essence(result) != essence(alone.result) for result in (on_threads.result, first, second)):
        sys.exit("The results differ.")


def _on_workers(job: dict[str, Any]) -> list[tuple[float, dict[str, Any]]]:
    """The seconds and the result on one worker, and on two."""
    timed = []
    with running_cluster() as cluster:
        for count in (1, 2):
            cluster.worker()
            cluster.await_workers(count)
            timed_job(cluster, job | _BRIEF)
            timed.append(timed_job(cluster, job))
    return timed


def planar() -> None:
    _compare("gait")


def spatial() -> None:
    _compare("gait_3d")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_parts(planar, spatial)
