"""Postures, answered at once: one by one, or as a stream while the user drags."""

import asyncio
import contextlib
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect

from maegeri.documents import parse_document
from maegeri.errors import InputError, MaegeriError
from maegeri.names.uploads import UploadedSources
from maegeri.posture.answer import Posture
from maegeri.posture.poser import Poser
from maegeri.posture.predicting import MODEL_KEYS, PostureRequest, parse_request
from maegeri.posture.request import checked_goals
from maegeri_api.access import check_key, refuse_other_sites
from maegeri_api.bodies import JsonBody, described
from maegeri_api.context import Served, Service
from maegeri_api.errors import error_document, failures

router = APIRouter(prefix="/v1", tags=["Postures"])
sockets = APIRouter(prefix="/v1")
_EXAMPLE = {"model": "human", "effectors": [{"marker": "palm_r", "target": [0.45, 1.2, 0.2]}]}
_KEY_SECONDS, _POLICY_VIOLATION = 10, 1008
_MOST_UNREAD = 1000


@router.post(
    "/postures", responses=failures(413, 415, 429), openapi_extra=described(PostureRequest, _EXAMPLE)
)
async def predict_posture(document: JsonBody, service: Served) -> Posture:
    """Predicts a posture. For dragging, open a WebSocket at the same address."""

    def work() -> Posture:
        asked = parse_request(document, UploadedSources(service.database))
        return asked.poser().find(asked)

    return await service.compute(work)


@sockets.websocket("/postures")
async def drag(socket: WebSocket, service: Served) -> None:
    with contextlib.suppress(WebSocketDisconnect):
        if await _admitted(socket, service):
            await _converse(socket, service)


async def _admitted(socket: WebSocket, service: Service) -> bool:
    """A browser cannot set the header, so its first message may bring the key."""
    try:
        if not service.settings.keys:
            refuse_other_sites(socket)
    except HTTPException:
        await socket.close(_POLICY_VIOLATION)
        return False
    await socket.accept()
    if not service.settings.keys:
        return True
    try:
        if not (key := socket.headers.get("authorization", "").partition(" ")[2]):
            key = str(_document(await asyncio.wait_for(_receive(socket), _KEY_SECONDS)).get("key"))
        check_key(key, service)
    except (HTTPException, InputError, TimeoutError):
        await socket.close(_POLICY_VIOLATION, 'Send a valid key, as {"key": KEY} or in the header.')
        return False
    return True


async def _converse(socket: WebSocket, service: Service) -> None:
    """Reads on while it solves, so that each solve takes the newest targets."""
    unread: asyncio.Queue[bytes] = asyncio.Queue(_MOST_UNREAD)

    async def listen() -> None:
        while True:
            await unread.put(await _receive(socket))

    async def answer() -> None:
        session = _Session(UploadedSources(service.database))
        while True:
            newest = [await unread.get(), *(unread.get_nowait() for _ in range(unread.qsize()))]
            try:
                replies = await service.compute(lambda newest=newest: session.replies(newest))  # type: ignore[misc]
            except MaegeriError as error:
                replies = [error_document(str(error))]
            for reply in replies:
                await socket.send_json(reply)

    tasks = [asyncio.create_task(listen()), asyncio.create_task(answer())]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    for task in done:
        task.result()


async def _receive(socket: WebSocket) -> bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return bytes(message.get("bytes") or (message.get("text") or "").encode())


def _document(content: bytes) -> dict[str, Any]:
    if not isinstance(document := parse_document(content, "The message", as_json=True), dict):
        raise InputError("A message should be a JSON object.")
    return document


@dataclass
class _Session:
    """Each message changes some keys of the request so far. One that is refused changes nothing."""

    sources: UploadedSources
    poser: Poser | None = None
    request: dict[str, Any] | None = None

    def replies(self, messages: list[bytes]) -> list[dict[str, Any]]:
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
                    accepted.append((tag, self._apply(changes)))
            except InputError as error:
                replies.append({"id": tag} | error_document(error.faults))
        if accepted and self.poser:
            tag, goals = accepted[-1]
            posture = self.poser.find(goals).to_dict()
            capsules = [capsule.to_dict() for capsule in self.poser.flesh()]
            figure = {"capsules": capsules, "eye": self.poser.eye(), "markers": self.poser.markers()}
            replies.append({"id": tag, "skipped": len(accepted) - 1, **posture, "figure": figure})
        return replies

    def _apply(self, changes: dict[str, Any]) -> Any:
        is_reset, before = changes.pop("reset", False), self.request or {}
        request = {key: value for key, value in (before | changes).items() if value is not None}
        if self.poser is None or any(request.get(key) != before.get(key) for key in MODEL_KEYS):
            goals: Any = parse_request(request, self.sources)
            self.poser = goals.poser()
        else:
            goals = checked_goals({k: v for k, v in request.items() if k not in MODEL_KEYS}, self.poser.model)
        if is_reset:
            self.poser.forget()
        self.request = request
        return goals
