"""Postures as a stream, while the user drags."""

import contextlib
import sys
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import anyio
from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect
from pydantic_core import to_jsonable_python

from maegeri.documents import parse_document
from maegeri.errors import DatabaseError, InputError, MaegeriError
from maegeri.isolation.pool import Borrower
from maegeri.names.uploads import UploadedSources
from maegeri.posture.poser import Poser
from maegeri.posture.predicting import MODEL_KEYS, parse_request
from maegeri.posture.request import checked_goals
from maegeri.posture.staging import posture_scene
from maegeri.store.ownership import LAB
from maegeri_api.access import holder_of, is_still_admitted, needs_key, refuse_other_sites
from maegeri_api.context import Served, Service
from maegeri_api.desks import Sort
from maegeri_api.errors import error_document, words_for

sockets = APIRouter(prefix="/v1")
Data = dict[str, Any]
_KEY_SECONDS = 10
_ASKING_FOR_A_KEY = 'Send a valid key, as {"key": KEY} or in the header.'
_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013  # codes for closing a WebSocket
_KEY_HOLDS_SECONDS = 1.0  # to look it up for every step of a drag would slow that down
_MOST_UNREAD_BYTES = 20_000_000


class _Guest(NamedTuple):
    person: str
    key: str


class _Inbox:
    """Messages that have arrived during a solve."""

    def __init__(self) -> None:
        self._messages: list[bytes] = []
        self._has_any = anyio.Event()
        self.size = 0  # bytes

    def put(self, message: bytes) -> None:
        self._messages.append(message)
        self.size += sys.getsizeof(message)
        self._has_any.set()

    async def take_all(self) -> list[bytes]:
        await self._has_any.wait()
        messages = self._messages
        self._messages = []
        self._has_any = anyio.Event()
        self.size = 0
        return messages


@sockets.websocket("/postures")
async def drag(socket: WebSocket, service: Served) -> None:
    with contextlib.suppress(WebSocketDisconnect):
        try:
            guest = await _admitted(socket, service)
        except DatabaseError as error:
            return await socket.close(_TRY_AGAIN_LATER, words_for(error))
        if guest is None:
            return None
        place = service.drags.take_if_free(guest.person)
        if place is None:
            return await socket.close(_TRY_AGAIN_LATER, "Too many postures are being dragged at once.")
        with place:
            await _converse(socket, service, guest)
    return None


async def _admitted(socket: WebSocket, service: Service) -> _Guest | None:
    """A browser cannot set the header, so its first message may bring the key."""
    if not await needs_key(service):
        try:
            refuse_other_sites(socket)
        except HTTPException:
            await socket.close(_POLICY_VIOLATION)
            return None
        await socket.accept()
        return _Guest(LAB, "")
    await socket.accept()
    try:
        if not (key := socket.headers.get("authorization", "").partition(" ")[2]):
            with anyio.fail_after(_KEY_SECONDS):
                key = str(_document(await _receive(socket)).get("key"))
        return _Guest(await holder_of(key, service), key)
    except (HTTPException, InputError, TimeoutError):
        await socket.close(_POLICY_VIOLATION, _ASKING_FOR_A_KEY)
        return None


async def _converse(socket: WebSocket, service: Service, guest: _Guest) -> None:
    """Reads on while it solves, to give each solve the newest targets, and to end if the client leaves."""
    inbox = _Inbox()

    async def listen() -> None:
        while inbox.size < _MOST_UNREAD_BYTES:
            inbox.put(await _receive(socket))
        await socket.close(_TRY_AGAIN_LATER, "Messages arrive faster than they can be answered.")

    async def until_either_ends(half: Callable[[], Awaitable[None]]) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            await half()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(until_either_ends, listen)
        tasks.start_soon(until_either_ends, partial(_answer, socket, inbox, service, guest))


async def _answer(socket: WebSocket, inbox: _Inbox, service: Service, guest: _Guest) -> None:
    sources = UploadedSources(service.database.for_person(guest.person))
    session = uuid.uuid4()
    request: Data = {}
    key_checked_at = time.monotonic()
    with contextlib.closing(Borrower(service.desks.processes(Sort.DRAGS))) as own_process:
        while messages := await inbox.take_all():
            if time.monotonic() > key_checked_at + _KEY_HOLDS_SECONDS:
                if not await is_still_admitted(guest.key, service):
                    return await socket.close(_POLICY_VIOLATION, _ASKING_FOR_A_KEY)
                key_checked_at = time.monotonic()
            work = partial(_turn, session, request, messages, sources)
            try:
                request, replies = await service.desks.compute(Sort.DRAGS, guest.person, work, own_process)
            except MaegeriError as error:
                replies = [error_document(words_for(error))]
                session = uuid.uuid4()  # the process may have got ahead of the request
            for reply in replies:
                await socket.send_json(reply)
    return None


async def _receive(socket: WebSocket) -> bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return bytes(message.get("bytes") or (message.get("text") or "").encode())


def _document(content: bytes) -> Data:
    if not isinstance(document := parse_document(content, "The message", as_json=True), dict):
        raise InputError("A message should be a JSON object.")
    return document


class _Turn(NamedTuple):
    request: Data  # so far
    replies: list[Data]


def _turn(session: uuid.UUID, request: Data, messages: list[bytes], sources: UploadedSources) -> _Turn:
    """The server keeps the request, so a process that is stopped loses only the posture to go on from."""
    state = _state_of(session)
    state.request = request
    replies = state.replies(messages, sources)
    return _Turn(state.request, replies)


@dataclass
class _Session:
    """Each message changes some keys of the request so far. One that is refused changes nothing."""

    request: Data
    poser: Poser | None = None

    def replies(self, messages: list[bytes], sources: UploadedSources) -> list[Data]:
        """A refusal for each bad message, and one posture for the last good one."""
        replies, accepted = [], []
        for content in messages:
            tag = None
            try:
                changes = _document(content)
                tag, key = changes.pop("id", None), changes.pop("key", None)
                if not isinstance(tag, str | int | None) or not str(tag).isascii():
                    tag = None
                    raise InputError("id: Give a whole number or ASCII text.")
                if changes or key is None:
                    accepted.append((tag, self._apply(changes, sources)))
            except InputError as error:
                replies.append({"id": tag} | error_document(error.faults))
        if accepted and self.poser:
            tag, goals = accepted[-1]
            posture = self.poser.find(goals)
            capsules = [capsule.to_dict() for capsule in self.poser.flesh()]
            figure = {"capsules": capsules, "eye": self.poser.eye(), "markers": self.poser.markers()}
            reply = {"id": tag, "skipped": len(accepted) - 1, **posture.to_dict(), "figure": figure}
            if self.request.get("scene"):
                reply["scene"] = to_jsonable_python(posture_scene(goals, posture, self.poser))
            replies.append(reply)
        return replies

    def _apply(self, changes: Data, sources: UploadedSources) -> Any:
        is_reset, before = changes.pop("reset", False), self.request
        request = {key: value for key, value in (before | changes).items() if value is not None}
        asked = {key: value for key, value in request.items() if key != "scene"}  # which is about the answer
        if self.poser is None or any(request.get(key) != before.get(key) for key in MODEL_KEYS):
            goals: Any = parse_request(asked, sources)
            last_poser = self.poser
            self.poser = goals.poser()
            if last_poser is not None:
                self.poser.take_over_points(last_poser)
        else:
            goals = checked_goals({k: v for k, v in asked.items() if k not in MODEL_KEYS}, self.poser.model)
        if is_reset:
            self.poser.forget()
        self.request = request
        return goals


@lru_cache(maxsize=1)
def _state_of(session: uuid.UUID) -> _Session:
    """A process serves one session at a time."""
    return _Session({})
