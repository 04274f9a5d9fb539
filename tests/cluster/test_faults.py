"""Each fault strikes in the middle of a job, which must still end as `maegeri run` ends it."""

import os
import signal
import time
from dataclasses import dataclass
from functools import cache

import pytest
from sqlalchemy import select

import maegeri
from maegeri.store.tables import slices
from tests.support.cluster import Cluster, log_lines
from tests.support.commands import essence, wait_for
from tests.support.samples import thigh_job
from tests.support.servers import Postgres, Redis

LEG = thigh_job(model="leg9")
# Each takes about ten seconds of one core, and its shape leads two workers to the named kind of slice.
JOBS = {
    "epochs": thigh_job(stop={"evaluations": 2_500_000}),
    "region": LEG
    | {"regions": [{"size": 32}] * 4, "migration": {"interval": 600}, "stop": {"generations": 3000}},
    "share": LEG
    | {
        "accuracy": "fine",
        "regions": [{"size": 1024}],
        "migration": {"interval": 4},
        "stop": {"generations": 16},
    },
}


@cache
def unbroken(kind):
    return essence(maegeri.optimize(JOBS[kind]).to_dict())


@dataclass
class Scene:
    cluster: Cluster
    redis: Redis
    postgres: Postgres
    api: object
    coordinator: object
    workers: list

    def holder(self, kind):
        """The worker that is computing a slice of this kind, and its pool process's id."""

        def leased():
            with self.cluster.database.read() as connection:
                return connection.scalar(
                    select(slices.c.worker).where(slices.c.kind == kind, slices.c.lease_until > 0)
                )

        pid = int(wait_for(leased, f"a slice of kind {kind}").split(":")[1])
        return next(worker for worker in self.workers if worker.pid == os.getpgid(pid)), pid


def kill_worker(scene, worker, pid):
    scene.cluster.kill(worker)
    scene.workers.append(scene.cluster.worker())


def kill_pool_child(scene, worker, pid):
    os.kill(pid, signal.SIGKILL)


def freeze_worker(scene, worker, pid):
    def losses():
        return scene.coordinator.log.read_text().count("Took back a lost slice")

    before = losses()
    os.killpg(worker.pid, signal.SIGSTOP)
    deadline = time.monotonic() + 15  # in case it was frozen just between two slices
    wait_for(lambda: losses() > before or time.monotonic() > deadline, "the lease to run out")
    time.sleep(1)
    os.killpg(worker.pid, signal.SIGCONT)


def kill_coordinator(scene, worker, pid):
    scene.cluster.kill(scene.coordinator)
    scene.coordinator = scene.cluster.coordinator()


def kill_api(scene, worker, pid):
    scene.cluster.kill(scene.api)
    scene.api = scene.cluster.api()


def restart_redis(scene, worker, pid):
    scene.redis.stop()
    time.sleep(3)  # longer than a slice, so that a wake-up is needed while it is away
    scene.redis.start()


def flush_redis(scene, worker, pid):
    for _ in range(200):
        scene.redis.client.flushall()
        time.sleep(0.01)


def restart_postgres(scene, worker, pid):
    scene.postgres.stop()
    time.sleep(3)
    scene.postgres.start()


FAULTS = [
    kill_worker,
    kill_pool_child,
    freeze_worker,
    kill_coordinator,
    kill_api,
    restart_redis,
    flush_redis,
    restart_postgres,
]
QUICK = {("epochs", freeze_worker)}


@pytest.mark.parametrize(
    ("kind", "fault"),
    [pytest.param(k, f, marks=[] if (k, f) in QUICK else [pytest.mark.long]) for k in JOBS for f in FAULTS],
)
def test_a_fault_changes_nothing(cluster, redis, postgres, kind, fault):
    workers, coordinator = [cluster.worker(), cluster.worker()], cluster.coordinator()
    scene = Scene(cluster, redis, postgres, cluster.api(), coordinator, workers)
    cluster.await_workers(2)
    going = unbroken(kind)["evaluations"] / 20
    job_id = cluster.submit(JOBS[kind])
    wait_for(lambda: cluster.get(job_id)["evaluations"] > going, "the job to get going")
    fault(scene, *scene.holder(kind))
    assert essence(cluster.result(job_id)) == unbroken(kind)
    committed = [
        line
        for worker in scene.workers
        for line in log_lines(worker)
        if line["message"] == "Committed a slice"
    ]
    assert len({line["slice"] for line in committed}) == len(committed)
    assert {line["job"] for line in committed} == {job_id}
