"""A loop whose lanes can end early. It runs in stages, and between them the survivors close ranks."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.functions import where
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_constant
from maegeri.compiler.series import Precision
from maegeri.compiler.trace import Expr, Scalar

STAGE = 320  # steps; fewer would spend more on handing the state over than ended lanes cost


def staged_kernel(
    loop: Loop,
    result: Scalar,
    ended: Scalar,
    *,
    input_shape: tuple[int, int],
    precision: Precision,
    lanes: int,
    adjustable: Sequence[Expr],
    cache_folder: Path | None,
) -> Kernel:
    """For `run_in_stages`. Once a lane's flag `ended` is set, neither that nor its `result` may change."""
    (rows, channels), resumable = input_shape, Loop(loop.steps)
    is_first = np.arange(loop.steps) == 0
    resumable.updates = loop.updates
    resumable.starts = {
        state: where(is_first, start, lane_constant(rows * channels + place))
        for place, (state, start) in enumerate(loop.starts.items())
    }
    return Kernel(
        resumable,
        [result, ended, *loop.updates.values()],
        input_shape=(rows + math.ceil(len(loop.starts) / channels), channels),
        precision=precision,
        lanes=lanes,
        adjustable=adjustable,
        cache_folder=cache_folder,
    )


def run_in_stages(kernel: Kernel, inputs: NDArray[Any], nudges: NDArray[Any] | None = None) -> NDArray[Any]:
    """(n, rows, channels) -> each lane's result, (n,). `nudges`, (n, adjustable), move where each starts."""
    count, own = len(inputs), inputs[0].size
    table = np.zeros((count, np.prod(kernel.input_shape)), kernel.dtype)
    table[:, :own] = inputs.reshape(count, own)
    results, going = np.empty(count), np.arange(count)
    for first in range(0, kernel.steps, STAGE):
        steps = range(first, min(first + STAGE, kernel.steps))
        lanes = table.reshape(len(going), *kernel.input_shape)
        if nudges is None or first:
            values = kernel(lanes, None, steps)[0]
        else:  # a call has one set of nudges, but after this stage they live on in each lane's state
            values = np.hstack([kernel(lanes[[k]], nudges[k], steps)[0] for k in range(count)])
        results[going], table[:, own : own + len(values) - 2] = values[0], values[2:].T
        if (ended := values[1] > 0).any():
            going, table = going[~ended], table[~ended]
            if not len(going):
                break
    return results
