"""Celery and the coordinator have connections of their own to Redis. Both must check its certificate."""

import contextlib

import pytest
from kombu.exceptions import OperationalError

from maegeri.settings.environment import Settings
from maegeri_worker.broker import Broker
from tests.support.servers import Certificate, Redis

pytestmark = pytest.mark.server


def connects(url):
    """As the coordinator, and as a worker."""
    broker = Broker(Settings(broker_url=url))
    with contextlib.suppress(OperationalError), broker.celery.connection_for_read() as connection:
        connection.ensure_connection(max_retries=0)
        return broker.reachable(), True
    return broker.reachable(), False


@pytest.mark.parametrize("named", ["127.0.0.1", "other.example"])
def test_only_a_trusted_certificate_for_the_right_host_is_accepted(tmp_path, monkeypatch, named):
    certificate = Certificate(tmp_path, named)
    redis = Redis(certificate=certificate)
    plain, is_right = redis.url.partition("?")[0], named == "127.0.0.1"
    try:
        assert connects(plain) == (False, False)
        assert connects(f"{plain}?ssl_ca_certs={Certificate(tmp_path, 'third.example').authority}") == (
            False,
            False,
        )
        assert connects(redis.url) == (is_right, is_right)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate.authority))
        assert connects(plain) == (is_right, is_right)
    finally:
        redis.stop()
