"""A cluster at work, and what can go wrong with it."""

import contextlib
import os
import signal
import time
from dataclasses import dataclass
from functools import cache

from sqlalchemy import select

import maegeri
from maegeri.errors import DatabaseError
from maegeri.queue.coordinator import MOST_LOSSES
from maegeri.store.tables import slices
from tests.support.cluster import Cluster, log_lines
from tests.support.commands import essence, wait_for
from tests.support.samples import thigh_job
from tests.support.servers import Certificate, PgBouncer, Postgres, Redis

LEG = thigh_job(model="leg9")
FINE_LEG = LEG | {"accuracy": "fine"}
# Each takes about ten seconds of one core, and its shape leads two workers to the named kind of slice.
JOBS = {
    "epochs": thigh_job(stop={"evaluations": 2_500_000}),
    "region": LEG
    | {"regions": [{"size": 32}] * 4, "migration": {"interval": 600}, "stop": {"generations": 3000}},
    "team": FINE_LEG
    | {"regions": [{"size": 64}], "migration": {"interval": 4}, "stop": {"generations": 120}},
    "share": FINE_LEG
    | {"regions": [{"size": 2048}], "migration": {"interval": 1}, "stop": {"generations": 5}},
}


@cache
def unbroken(kind):
    return essence(maegeri.optimize(JOBS[kind]).to_dict())


@dataclass
class Scene:
    cluster: Cluster
    redis: Redis
    postgres: Postgres
    pooler: PgBouncer | None
    api: object
    coordinator: object
    workers: list
    outage: float = 3  # seconds; longer than a slice, so that a wake-up is needed meanwhile

    def holder(self, kind=None):
        """A live worker that is computing a slice, of this kind or any, and its pool process's id."""

        def leased():
            query = select(slices.c.worker).where(slices.c.lease_until > 0)
            with (
                contextlib.suppress(DatabaseError, ProcessLookupError),
                self.cluster.database.read() as connection,
            ):
                for name in connection.scalars(query.where(slices.c.kind == kind) if kind else query):
                    pid = int(name.split(":")[1])
                    found = [worker for worker in self.workers if worker.pid == os.getpgid(pid)]
                    if found and found[0].poll() is None:
                        return found[0], pid
            return None

        return wait_for(leased, f"a slice of kind {kind}")

    def spare_battered_slices(self):
        """Waits until one more fault cannot bring a slice to the losses that rightly fail its job."""
        # The last fault's loss may be uncounted as yet, and the next fault adds another.
        battered = select(slices.c.id).where(~slices.c.done, slices.c.losses + 2 >= MOST_LOSSES)

        def none_is_left():
            with contextlib.suppress(DatabaseError), self.cluster.database.read() as connection:
                return connection.execute(battered).first() is None
            return False

        wait_for(none_is_left, "the battered slices to be committed")

    def commits(self):
        lines = [line for worker in self.workers for line in log_lines(worker)]
        return [line for line in lines if line["message"] == "Committed a slice"]


@contextlib.contextmanager
def staged(folder, postgres, guarded):
    """Two workers, a coordinator and the API. If `guarded`, through PgBouncer and over TLS throughout."""
    with contextlib.ExitStack() as stack:
        pooler = PgBouncer(postgres) if guarded else None
        if pooler:
            stack.callback(pooler.remove)
        password = "p@ss/word" if guarded else ""
        redis = Redis(certificate=Certificate(folder) if guarded else None, password=password)
        stack.callback(redis.stop)
        database_url = (pooler or postgres).new_database()
        cluster = stack.enter_context(Cluster(folder, database_url, redis.url, broker_password=password))
        workers, coordinator = [cluster.worker(), cluster.worker()], cluster.coordinator()
        scene = Scene(cluster, redis, postgres, pooler, cluster.api(), coordinator, workers)
        cluster.await_workers(2)
        yield scene


def kill_worker(scene, worker, pid):
    scene.cluster.kill(worker)
    scene.workers.append(scene.cluster.worker())


def kill_pool_child(scene, worker, pid):
    with contextlib.suppress(ProcessLookupError):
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
    time.sleep(scene.outage)
    scene.redis.start()


def flush_redis(scene, worker, pid):
    for _ in range(round(70 * scene.outage)):
        scene.redis.client.flushall()
        time.sleep(0.01)


def restart_postgres(scene, worker, pid):
    scene.postgres.stop()
    time.sleep(scene.outage)
    scene.postgres.start()


def restart_pooler(scene, worker, pid):
    scene.pooler.stop()
    time.sleep(scene.outage)
    scene.pooler.start()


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
