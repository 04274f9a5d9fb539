"""Answers whichever client is attached to a segment, and notices when it is gone."""

import logging
import os
import threading
import time
from collections.abc import Callable

from maegeri.errors import InputError
from maegeri.posture.poser import Poser
from maegeri.posture.request import Goals, checked_goals
from maegeri.posture.shared_memory import messages
from maegeri.posture.shared_memory.segment import (
    ANSWERS,
    CLIENT_BEAT,
    DEAD_SECONDS,
    REQUESTS,
    SERVER_BEAT,
    Mailbox,
    counter,
    owned_segment,
    set_counter,
)

_BEAT_SECONDS = 0.1
# Waking from a sleep takes longer than a whole round trip, so it stays awake while a drag goes on.
_ALERT_SECONDS, _DOZE_SECONDS = 0.1, 0.001
_give_way: Callable[[], None] = getattr(os, "sched_yield", lambda: time.sleep(0))
logger = logging.getLogger(__name__)


def serve_postures(name: str, poser: Poser, base: Goals) -> None:
    """Until interrupted. Whatever a message does not set stays as in `base`."""
    kept = {key: getattr(base, key) for key in Goals.model_fields}
    first = [
        {**vars(found), "target": e.target}
        for e, found in zip(base.effectors, poser.find(base).effectors, strict=True)
    ]
    poser.forget()

    def respond(sequence: int, message: bytes) -> bytes:
        try:
            changes, is_reset = messages.read_request(message, poser.model)
            goals = checked_goals(kept | changes, poser.model)
        except InputError as error:
            return messages.refusal(sequence, error)
        if is_reset:
            poser.forget()
        return messages.answer(sequence, poser.find(goals))

    effectors = [{key: effector[key] for key in ("name", "body", "point", "target")} for effector in first]
    serve(name, messages.directory(poser.model, effectors), respond, poser.forget)


def serve(
    name: str, directory: bytes, respond: Callable[[int, bytes], bytes], on_leaving: Callable[[], None]
) -> None:
    stopping, left = threading.Event(), threading.Event()
    with owned_segment(name, directory) as memory:
        requests, answers, last_asked = Mailbox(memory, REQUESTS), Mailbox(memory, ANSWERS), 0.0
        (beating := threading.Thread(target=_beat, args=(memory, stopping, left), daemon=True)).start()
        logger.info("Serving postures in the shared memory '%s'", name)
        try:
            while True:
                if (message := requests.read()) is not None:
                    if left.is_set():
                        left.clear()
                        on_leaving()
                    answers.write(respond(requests.sequence, message))
                    last_asked = time.monotonic()
                elif time.monotonic() - last_asked < _ALERT_SECONDS:
                    _give_way()
                else:
                    time.sleep(_DOZE_SECONDS)
        finally:
            stopping.set()
            beating.join()


def _beat(memory: memoryview, stopping: threading.Event, left: threading.Event) -> None:
    """A client's beat is zero while none is attached."""
    heard, heard_at = 0, 0.0
    while not stopping.is_set():
        set_counter(memory, SERVER_BEAT, counter(memory, SERVER_BEAT) + 1)
        beat = counter(memory, CLIENT_BEAT)
        if beat and beat == heard and time.monotonic() - heard_at > DEAD_SECONDS:
            set_counter(memory, CLIENT_BEAT, beat := 0)
            logger.warning("The client has not beaten for %g s, so it counts as gone", DEAD_SECONDS)
        if beat != heard:
            if not beat:
                left.set()
            heard, heard_at = beat, time.monotonic()
        stopping.wait(_BEAT_SECONDS)
