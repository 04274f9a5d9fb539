"""Who may use the API: holders of a key, or, where there are no keys, programs on this machine."""

import hmac
import ipaddress
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from maegeri_api.context import Served, Service

_BEARER = HTTPBearer(auto_error=False, scheme_name="key", description="One of the server's MAEGERI_API_KEYS.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


async def admit(
    request: Request,
    service: Served,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> None:
    """Runs before any body is read."""
    if service.settings.keys:
        check_key(credentials.credentials if credentials else "", service)
    else:
        refuse_other_sites(request)


def check_key(offered: str, service: Service) -> None:
    if not any(
        hmac.compare_digest(offered.encode(errors="replace"), k.encode()) for k in service.settings.keys
    ):
        message = "Send a valid key as `Authorization: Bearer KEY`."
        raise HTTPException(401, message, headers={"WWW-Authenticate": "Bearer"})


def refuse_other_sites(request: HTTPConnection) -> None:
    """Any page that the user visits can make their browser send requests to this machine."""
    headers = request.headers
    host = headers.get("host", "")
    # A site can point its own name at 127.0.0.1. Its pages then count as ours, but the name gives them away.
    name, colon, port = host.rpartition(":")
    if not is_loopback(name if colon and port.isdigit() else host):
        raise HTTPException(403, "A server without keys answers only as localhost or a loopback address.")
    followed_link = request.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not followed_link
    if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "A server without keys does not answer other sites' pages.")
