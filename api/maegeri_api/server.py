"""Listening for requests."""

import contextlib
import logging
import signal
import socket
from types import FrameType

import uvicorn

from maegeri.documents.limits import MAX_FILE_BYTES
from maegeri.errors import InputError
from maegeri.settings.environment import Settings
from maegeri.store.database import Database
from maegeri_api.access import has_personal_keys, is_loopback
from maegeri_api.app import create_app
from maegeri_api.context import Service

_DRAIN_SECONDS = 20
logger = logging.getLogger(__name__)


def listen(host: str, port: int, settings: Settings, database: Database) -> socket.socket:
    """A bound socket. Without keys it is on a loopback address, whatever `host` resolves to."""
    try:
        addresses = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, _, _, _, address = min(addresses, key=lambda entry: entry[0] != socket.AF_INET)
        if not (is_loopback(str(address[0])) or settings.keys or has_personal_keys(database)):
            raise InputError(
                f"--host: Set MAEGERI_API_KEYS or run `maegeri keys add NAME` before listening on '{host}', "
                "where others can connect."
            )
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}") from None
    # Accepted connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(service: Service, listener: socket.socket) -> None:
    """Answers until SIGTERM or Ctrl-C, and lets the quick requests that are under way finish."""

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            service.close()
            super().handle_exit(sig, frame)

    host, port = listener.getsockname()[:2]
    service.needs_key = bool(service.settings.keys) or not is_loopback(host)
    logger.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    options = uvicorn.Config(
        create_app(service),
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        ws_max_size=MAX_FILE_BYTES,
        ws_per_message_deflate=False,
    )
    # uvicorn raises the signal again once it has drained, which must not kill the process.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        Server(options).run([listener])
