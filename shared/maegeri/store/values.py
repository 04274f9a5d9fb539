"""Arrays, random generators and objectives as the plain data that columns hold."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(**arrays: NDArray[Any]) -> bytes:
    """NumPy's `.npz` format, which records each array's type, byte order and shape."""
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def unpack(content: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return dict(arrays)


def generator_state(rng: np.random.Generator) -> dict[str, Any]:
    state = rng.bit_generator.state
    # As text, since not every reader of JSON keeps 128-bit numbers whole.
    return {**state, "state": {name: hex(number) for name, number in state["state"].items()}}


def restore_generator(rng: np.random.Generator, state: dict[str, Any]) -> None:
    rng.bit_generator.state = {
        **state,
        "state": {name: int(text, 16) for name, text in state["state"].items()},
    }


def finite_or_none(objective: float) -> float | None:
    return objective if math.isfinite(objective) else None


def or_infinity(objective: float | None) -> float:
    return math.inf if objective is None else objective
