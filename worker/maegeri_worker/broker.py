"""Redis, which only wakes processes. The work itself is in the database, so a lost message loses nothing."""

import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis
from celery import Celery
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from maegeri.errors import InputError, MaegeriError
from maegeri.settings.environment import Settings
from maegeri.version import engine

WORK = "maegeri.work"


class BrokerError(MaegeriError):
    """Redis cannot be reached."""


class Broker:
    """The wake-ups of one engine. Processes of another version have their own, and cannot use these up."""

    def __init__(self, settings: Settings) -> None:
        url = settings.broker_url or ""
        self.queue, self._news = f"maegeri.work.{engine()}", f"maegeri.news.{engine()}"
        try:
            if not url.startswith(("redis://", "rediss://")):
                raise ValueError(url)
            self._redis = redis.Redis.from_url(
                url,
                password=settings.broker_password,
                socket_timeout=2,
                socket_connect_timeout=1,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:
            raise InputError(
                "MAEGERI_BROKER_URL: Set it to Redis's address, such as redis://HOST:6379/0."
            ) from None
        self.celery = _celery(url, settings.broker_password, self.queue)

    def wake_workers(self, wanted: int) -> None:
        """Tops the queue up to `wanted` wake-ups, so that it stays short even while no worker listens."""
        with _reaching_redis():
            for _ in range(wanted - self._redis.llen(self.queue)):
                self.celery.send_task(WORK)

    def wake_coordinator(self) -> None:
        """Never fails: the coordinator also looks by itself, every second."""
        with suppress(BrokerError), _reaching_redis():
            both = self._redis.pipeline()
            both.lpush(self._news, 1)
            both.ltrim(self._news, 0, 0)
            both.execute()

    def await_news(self, seconds: int) -> None:
        """Returns when the coordinator is woken, or after `seconds`."""
        try:
            with _reaching_redis():
                self._redis.blpop([self._news], seconds)
        except BrokerError:
            time.sleep(seconds)

    def reachable(self) -> bool:
        try:
            with _reaching_redis():
                return bool(self._redis.ping())
        except BrokerError:
            return False


class Doorbell:
    """Wakes the coordinator from a thread of its own, so that a frozen Redis holds up no request."""

    def __init__(self, broker: Broker) -> None:
        self._broker, self._pressed = broker, threading.Event()
        threading.Thread(target=self._ring, name="maegeri-doorbell", daemon=True).start()

    def press(self) -> None:
        self._pressed.set()

    def _ring(self) -> None:
        while self._pressed.wait():
            self._pressed.clear()
            self._broker.wake_coordinator()


@contextmanager
def _reaching_redis() -> Iterator[None]:
    try:
        yield
    except (redis.RedisError, KombuError, OSError) as error:
        raise BrokerError(f"Redis cannot be reached: {error}") from error


def _celery(url: str, password: str | None, queue: str) -> Celery:
    app = Celery("maegeri", broker=url)
    app.conf.update(
        broker_password=password,
        # Left alone, Celery would accept any certificate. Options in the address, such as `ssl_ca_certs`,
        # replace this, and the checks are then on by redis-py's default.
        broker_use_ssl=url.startswith("rediss://") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        task_default_queue=queue,
        task_ignore_result=True,
        accept_content=["json"],
        # Leases in the database bring lost work back. Celery's own redelivery would rerun long tasks.
        task_acks_late=False,
        # A busy worker must not hold a wake-up that an idle one could use.
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=60,
        worker_redirect_stdouts=False,
        # Publishing fails within seconds; consuming waits for Redis for ever.
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_timeout": 2, "socket_connect_timeout": 1, "max_retries": 0},
    )
    return app
