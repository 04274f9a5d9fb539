"""The service on real Redis and PostgreSQL: what workers add, and what a full database costs.

python -m benchmarks.cluster [workers] [scaling] [teams] [queries]
"""

import contextlib
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import insert, select

from benchmarks.measuring import SCRATCH, example, run_parts, timed_run
from maegeri.store import tables
from tests.support.cluster import Cluster, log_lines, patched
from tests.support.commands import essence, wait_for
from tests.support.servers import Postgres, Redis

THIGH = example("static_thigh")
LEG = THIGH | {"model": "leg9"}
MINUTE_JOBS = {
    "thigh, two runs": THIGH | {"runs": 2, "stop": {"evaluations": 8_000_000}},
    "leg9, four regions, costly epochs": LEG
    | {"migration": {"interval": 300}, "stop": {"generations": 3000}},
    "leg9, one region, costly generations": LEG
    | {"accuracy": "fine", "regions": [{"size": 8192}], "stop": {"generations": 20}},
}
_GAIT_SECONDS = 0.0044
# Sleeps instead of simulating, so that two cores can stand in for many.
STAND_IN = """
import time
from maegeri.optimization.work.computing import Computation
def costly(computation, genomes):
    time.sleep({seconds} * len(genomes))
    return genomes.sum(axis=1, dtype=float)
Computation._score = costly
"""


@contextlib.contextmanager
def running_cluster() -> Iterator[Cluster]:
    """With its API and coordinator, but no worker yet."""
    with contextlib.ExitStack() as stack:
        stack.callback((redis := Redis()).stop)
        stack.callback((postgres := Postgres()).remove)
        folder = tempfile.mkdtemp(dir=SCRATCH.name)
        cluster = stack.enter_context(Cluster(folder, postgres.new_database(), redis.url, lease_seconds=15))
        cluster.coordinator()
        cluster.api()
        yield cluster


def timed_job(cluster: Cluster, job: dict[str, Any]) -> tuple[float, dict[str, Any]]:
    """Seconds from posting a job to having its result."""
    started, job_id = time.perf_counter(), cluster.submit(job)
    wait_for(
        lambda: cluster.get(job_id)["state"] not in ("queued", "running"), "the job", seconds=900, pause=0.25
    )
    return time.perf_counter() - started, cluster.result(job_id)


def workers() -> None:
    for label, job in MINUTE_JOBS.items():
        local = timed_run(job, "--threads", "1")
        with running_cluster() as cluster:
            seconds, started = [], []
            for count in (1, 2):
                started.append(cluster.worker())
                cluster.await_workers(count)
                taken, result = timed_job(cluster, job)
                seconds.append(taken)
                if essence(result) != essence(local.result):
                    sys.exit(f"{label}: {count} workers gave another result than `maegeri run`.")
            kinds = Counter(line["kind"] for line in log_lines(started[1]) if "kind" in line)
        print(
            f"{label}: maegeri run {local.seconds:.1f} s; "
            f"one worker {local.seconds / seconds[0]:.0%} of its rate; "
            f"two workers {seconds[0] / seconds[1]:.2f} times faster, in {kinds.most_common(1)[0][0]} slices",
            flush=True,
        )


def scaling() -> None:
    for count, cost, generations in [(16, 0.03, 30), (16, 0.005, 60), (64, 0.03, 30), (64, 0.12, 20)]:
        with running_cluster() as cluster:
            cluster.worker(count, patched(STAND_IN.format(seconds=cost)))
            cluster.await_workers(count)
            seconds, result = timed_job(cluster, THIGH | {"stop": {"generations": generations}})
        efficiency = result["evaluations"] * cost / count / seconds
        print(
            f"4 regions of 256 at {1000 * cost:g} ms each, {count} workers: {efficiency:.0%} efficient",
            flush=True,
        )


def teams() -> None:
    """With the population of the gait example, and as long a sleep as one of its evaluations takes."""
    job = THIGH | {"regions": [{"size": 32}], "migration": {"interval": 20}, "stop": {"generations": 200}}
    seconds = {}
    for count in (1, 2, 4):
        with running_cluster() as cluster:
            cluster.worker(count, patched(STAND_IN.format(seconds=_GAIT_SECONDS)))
            cluster.await_workers(count)
            timed_job(
                cluster, job | {"runs": count, "stop": {"generations": 1}}
            )  # so that each has loaded it
            seconds[count], _ = timed_job(cluster, job)
        print(
            f"{count} workers: {seconds[count]:.1f} s, {seconds[1] / seconds[count]:.2f} times faster",
            flush=True,
        )


def queries() -> None:
    quick = THIGH | {"regions": [{"size": 16}] * 4, "migration": {"interval": 1}}
    with running_cluster() as small, running_cluster() as large:
        routes = {}
        for cluster, count in ((small, 100), (large, 10_000)):
            worker = cluster.worker()
            model_id = timed_job(cluster, quick | {"stop": {"generations": 1}})[1]["id"]
            _copy_job(cluster, model_id, count - 2)
            job_id = timed_job(cluster, quick | {"stop": {"generations": count}})[1]["id"]
            cluster.kill(worker)
            routes[cluster] = {
                "progress": f"/v1/jobs/{job_id}/progress",
                "list": "/v1/jobs",
                "job": f"/v1/jobs/{job_id}",
            }
        for name in routes[small]:
            times = [[_request_seconds(c, routes[c][name]) for c in (small, large)] for _ in range(300)]
            few, many = map(statistics.median, zip(*times, strict=True))
            print(f"{name}: {1000 * few:.1f} ms with 100 stored, {many / few:.2f} times that with 10,000")


def _copy_job(cluster: Cluster, job_id: str, copies: int) -> None:
    """Stores a finished job again under new ids, with every row but its motion."""
    with cluster.database.write() as connection:
        for table in (t for t in tables.metadata.sorted_tables if t is tables.jobs or "job_id" in t.c):
            key = "id" if table is tables.jobs else "job_id"
            rows = [row._asdict() for row in connection.execute(select(table).where(table.c[key] == job_id))]
            if rows and table is not tables.replays:
                rows = [
                    {k: v for k, v in row.items() if (table.name, k) != ("jobs", "number")} for row in rows
                ]
                connection.execute(
                    insert(table), [row | {key: f"{n:016x}"} for n in range(copies) for row in rows]
                )


def _request_seconds(cluster: Cluster, route: str) -> float:
    started = time.perf_counter()
    cluster.http.get(route).raise_for_status()
    return time.perf_counter() - started


if __name__ == "__main__":
    run_parts(workers, scaling, teams, queries)
