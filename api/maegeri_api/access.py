"""Who may use the API: holders of a key, or, where there are no keys, programs on this machine."""

import hmac
import ipaddress
from typing import Annotated

from anyio import to_thread
from fastapi import Depends, HTTPException, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from maegeri.errors import DatabaseError
from maegeri.store import people
from maegeri.store.database import Database
from maegeri.store.ownership import LAB
from maegeri_api.context import Caller, Served, Service

_BEARER = HTTPBearer(
    auto_error=False,
    scheme_name="key",
    description="A personal key from `maegeri keys add`, or one of the server's MAEGERI_API_KEYS.",
)
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


async def admit(request: Request, service: Served, credentials: Credentials) -> Caller:
    """Runs before any body is read."""
    key = credentials.credentials if credentials else ""
    if await needs_key(service):
        person = await holder_of(key, service)
    else:
        refuse_other_sites(request)
        person = LAB
    return Caller(service, request, service.database.for_person(person), key)


Called = Annotated[Caller, Depends(admit)]


async def needs_key(service: Service) -> bool:
    """The first personal key counts from the next request on."""
    if not service.needs_key:
        has_keys = await to_thread.run_sync(has_personal_keys, service.database, abandon_on_cancel=True)
        service.needs_key |= has_keys
    return service.needs_key


def has_personal_keys(database: Database) -> bool:
    with database.read() as connection:
        return people.has_keys(connection)


async def holder_of(offered: str, service: Service) -> str:
    encoded = offered.encode(errors="replace")
    if any(hmac.compare_digest(encoded, key.encode()) for key in service.settings.keys):
        return LAB

    def look_up() -> str | None:
        with service.database.read() as connection:
            return people.holder_of(connection, offered)

    if offered.startswith(people.KEY_PREFIX) and (person := await to_thread.run_sync(look_up)):
        return person
    message = "Send a valid key as `Authorization: Bearer KEY`."
    raise HTTPException(401, message, headers={"WWW-Authenticate": "Bearer"})


async def is_still_admitted(key: str, service: Service) -> bool:
    """For a stream, which may outlast its key. While the database is away, it can read nothing anyway."""
    try:
        if await needs_key(service):
            await holder_of(key, service)
    except HTTPException:
        return False
    except DatabaseError:
        pass
    return True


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
