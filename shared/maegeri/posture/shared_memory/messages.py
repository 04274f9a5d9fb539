"""Requests and answers as little-endian bytes."""

import json
import struct
from typing import Any

from maegeri.errors import InputError
from maegeri.model.model import Model
from maegeri.posture.answer import Posture
from maegeri.posture.request import MEASURES

_REQUEST = struct.Struct(f"<II3d{len(MEASURES)}d")  # flags, effectors, look_at, the measures' weights
_EFFECTOR = struct.Struct("<iI3d3d3dd")  # body, flags, point, target, orientation, load
_ANSWER = struct.Struct("<QII")  # the request's sequence number, status, effectors
_LOOK, _AVOID, _RESET = 1, 2, 4
_IN_SPACE, _ORIENTED = -1, 1
_REACHED, _MISSED, _REFUSED = range(3)


def directory(model: Model, effectors: list[dict[str, Any]]) -> bytes:
    """The names behind the numbers, and the `effectors` of the request that the server began with."""
    names = {"coordinates": model.coordinate_names, "bodies": [body.name for body in model.bodies]}
    markers = [marker.to_dict() for marker in model.markers]
    return json.dumps(names | {"markers": markers, "measures": MEASURES, "effectors": effectors}).encode()


def read_request(message: bytes, model: Model) -> tuple[dict[str, Any], bool]:
    """The keys that the message sets in a request, and whether to forget the last posture."""
    count = _REQUEST.unpack_from(message)[1] if len(message) >= _REQUEST.size else 0
    if len(message) != (size := _REQUEST.size + count * _EFFECTOR.size):
        raise InputError(f"A request with {count} effectors has {size} bytes, not {len(message)}.")
    flags, _, x, y, z, *weights = _REQUEST.unpack_from(message)
    effectors = []
    for index, (body, own_flags, *values) in enumerate(_EFFECTOR.iter_unpack(message[_REQUEST.size :])):
        if not _IN_SPACE <= body < len(model.bodies):
            raise InputError(f"effectors[{index}].body: {body} is not from -1 to {len(model.bodies) - 1}.")
        effectors.append(
            {
                "body": None if body == _IN_SPACE else model.bodies[body].name,
                "point": values[:3],
                "target": values[3:6],
                "orientation": values[6:9] if own_flags & _ORIENTED else None,
                "load": values[9],
            }
        )
    changes: dict[str, Any] = {"effectors": effectors}
    changes |= {"look_at": (x, y, z)} if flags & _LOOK else {}
    changes |= {"avoid_collisions": True} if flags & _AVOID else {}
    changes |= {"measures": dict(zip(MEASURES, weights, strict=True))} if any(weights) else {}
    return changes, bool(flags & _RESET)


def answer(sequence: int, posture: Posture) -> bytes:
    values = [*posture.coordinates.values(), *(x for e in posture.effectors for x in (*e.position, e.error))]
    head = _ANSWER.pack(sequence, _REACHED if posture.reached else _MISSED, len(posture.effectors))
    return head + struct.pack(f"<{len(values)}d", *values)


def refusal(sequence: int, error: InputError) -> bytes:
    return _ANSWER.pack(sequence, _REFUSED, 0) + str(error)[:4000].encode()
