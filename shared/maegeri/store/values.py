"""Arrays, random generators, objectives and times as the plain data that columns hold."""

import io
import math
import zipfile
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.store.formats import damaged


def pack(**arrays: NDArray[Any]) -> bytes:
    """NumPy's `.npz` format, which records each array's type, byte order and shape."""
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def unpack(content: bytes, job_id: str, *required: str) -> dict[str, NDArray[Any]]:
    """The arrays of a job that `pack` was given, which must include the `required` ones."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # Reading a member to its end, as NumPy alone need not, is what verifies its checksum.
            members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
        arrays = {name: np.load(io.BytesIO(member), allow_pickle=False) for name, member in members.items()}
    except Exception as error:  # zipfile answers damage with a dozen kinds of error
        raise damaged(job_id, "arrays", f"They are damaged ({error}).") from None
    if missing := [name for name in required if name not in arrays]:
        raise damaged(job_id, "arrays", f"They are damaged, and lack '{missing[0]}'.")
    return arrays


def generator_state(rng: np.random.Generator) -> dict[str, Any]:
    state = rng.bit_generator.state
    # As text, since not every reader of JSON keeps 128-bit numbers whole.
    return {**state, "state": {name: hex(number) for name, number in state["state"].items()}}


def restore_generator(rng: np.random.Generator, state: dict[str, Any]) -> None:
    rng.bit_generator.state = {
        **state,
        "state": {name: int(text, 16) for name, text in state["state"].items()},
    }


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def finite_or_none(objective: float) -> float | None:
    return objective if math.isfinite(objective) else None


def or_infinity(objective: float | None) -> float:
    return math.inf if objective is None else objective
