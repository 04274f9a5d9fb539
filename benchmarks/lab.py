"""What one person's work costs the others, on real PostgreSQL and Redis.

python -m benchmarks.lab [heavy_requests] [stopping] [fairness]
"""

import contextlib
import signal
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from sqlalchemy import select

from benchmarks.cluster import MINUTE_JOBS, THIGH, running_cluster
from benchmarks.measuring import SCRATCH, run_parts
from maegeri.store import tables
from tests.support.chains import slow_job, slow_simulation
from tests.support.cluster import Cluster, computing
from tests.support.commands import wait_for
from tests.support.samples import small_job

POSTURE = {"model": "human", "effectors": [{"marker": "palm_r", "target": [0.45, 1.2, 0.2]}]}
ENDLESS = {"stop": {"evaluations": 10**12}}
REPEATS = 7


@contextlib.contextmanager
def lone_server(threads: int = 2) -> Iterator[Cluster]:
    folder = tempfile.mkdtemp(dir=SCRATCH.name)
    with Cluster(folder, f"sqlite:///{folder}/jobs.sqlite", lease_seconds=15) as server:
        server.process = server.api("--threads", str(threads))
        yield server


def seconds_of(request: Callable[[], object]) -> float:
    started = time.perf_counter()
    request()
    return time.perf_counter() - started


def seconds_until_rest(process: object) -> float:
    """To the start of the first fifth of a second in which nothing computes."""
    return seconds_of(lambda: wait_for(lambda: not computing(process, 0.2), "rest", pause=0)) - 0.2


def heavy_requests() -> None:
    with lone_server() as server:
        job_id = server.submit(small_job())
        server.result(job_id)

        def submit() -> float:
            started = time.perf_counter()
            submitted = server.submit(small_job())
            seconds = time.perf_counter() - started
            server.await_end(submitted)
            return seconds

        requests = {
            "submit": submit,
            "progress": partial(seconds_of, lambda: server.get(job_id)),
            "result": partial(seconds_of, lambda: server.get(job_id, "result")),
            "posture": partial(
                seconds_of, lambda: server.http.post("/v1/postures", json=POSTURE).json()["reached"]
            ),
        }

        def eight_heavy_ones() -> list:
            callers = [server.post_and_stay("/v1/simulations", slow_simulation(n)) for n in range(8)]
            time.sleep(1)
            return callers

        def after_a_pause(request: Callable[[], float]) -> float:
            time.sleep(1)
            return request()

        def just_abandoned(request: Callable[[], float]) -> float:
            for caller in eight_heavy_ones():
                caller.close()
            return request()

        def medians(timed: Callable[[Callable[[], float]], float]) -> dict[str, float]:
            return {name: statistics.median(timed(r) for _ in range(REPEATS)) for name, r in requests.items()}

        idle = medians(after_a_pause)
        abandoned = medians(just_abandoned)
        callers = eight_heavy_ones()
        live = medians(after_a_pause)
        for name, seconds in idle.items():
            print(
                f"{name}: {1000 * seconds:.1f} ms idle; "
                f"{abandoned[name] / seconds:.1f} times that just after eight heavy requests are abandoned, "
                f"and {live[name] / seconds:.1f} times while their clients stay"
            )
        for caller in callers:
            caller.close()
        print(f"The heavy work ends {seconds_until_rest(server.process):.2f} s after the clients leave")
        eight_heavy_ones()
        server.process.send_signal(signal.SIGTERM)
        print(f"With eight under way, SIGTERM ends the server in {seconds_of(server.process.wait):.1f} s")


def stopping() -> None:
    def cancel(server: Cluster) -> None:
        job_id = server.submit(slow_job())
        wait_for(lambda: server.get(job_id)["compiling"], "the job to compile")
        server.http.post(f"/v1/jobs/{job_id}/cancel")

    with lone_server() as server:
        cancel(server)
        print(f"A lone server stops compiling {seconds_until_rest(server.process):.1f} s after a cancel")
    with running_cluster() as cluster:
        worker = cluster.worker()
        cancel(cluster)
        print(f"A cluster's worker stops compiling {seconds_until_rest(worker):.1f} s after a cancel")


def share_of_one(server: Cluster, job: dict, seconds: float = 30) -> float:
    """Of the workers' time, as the leases show it, beside someone with 200 jobs."""
    many, one = server.as_person("many"), server.as_person("one")
    for seed in range(200):
        many.post("/v1/jobs", json=THIGH | ENDLESS | {"seed": seed}).raise_for_status()
    job_id = one.post("/v1/jobs", json=job | ENDLESS).json()["id"]
    wait_for(lambda: one.get(f"/v1/jobs/{job_id}/progress").json()["evaluations"], "its start")
    leased = select(tables.jobs.c.owner).join(tables.slices).where(tables.slices.c.lease_until.is_not(None))
    held = Counter[str]()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with server.database.read() as connection:
            held.update(connection.scalars(leased))
        time.sleep(0.1)
    return held["one"] / held.total()


def fairness() -> None:
    regions = MINUTE_JOBS["leg9, four regions, costly epochs"]
    for workers, label, job in ((2, "the thigh", THIGH), (4, "leg9 in four regions", regions)):
        with running_cluster() as cluster:
            cluster.worker(workers)
            print(f"{workers} workers, {label}: the one gets {share_of_one(cluster, job):.0%}", flush=True)
        with lone_server(workers) as server:
            print(f"{workers} threads, {label}: the one gets {share_of_one(server, job):.0%}", flush=True)


if __name__ == "__main__":
    run_parts(heavy_requests, stopping, fairness)
