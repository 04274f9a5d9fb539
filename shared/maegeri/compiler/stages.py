"""A loop whose lanes can end early. It runs in stages, and between them the survivors close ranks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.functions import where
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_parameter
from maegeri.compiler.series import Precision
from maegeri.compiler.trace import Scalar

STAGE = 320  # steps; fewer would spend more on handing the state over than ended lanes cost


def staged_kernel(
    loop: Loop,
    results: Sequence[Scalar],
    ended: Scalar,
    *,
    input_shape: tuple[int, int],
    lane_parameters: Sequence[str],
    precision: Precision,
    lanes: int,
    cache_folder: Path | None,
) -> Kernel:
    """For `run_in_stages`. Once a lane's flag `ended` is set, neither that nor its `results` may change.

    The state that one stage leaves comes back to the next as further lane parameters.
    """
    is_first = np.arange(loop.steps) == 0
    handed_over = [f"\nstate {place}" for place in range(len(loop.starts))]  # no other name has two lines
    resumable = Loop(loop.steps)
    resumable.updates = loop.updates
    resumable.starts = {
        state: where(is_first, start, lane_parameter(name))
        for name, (state, start) in zip(handed_over, loop.starts.items(), strict=True)
    }
    return Kernel(
        resumable,
        [ended, *results, *loop.updates.values()],
        input_shape=input_shape,
        lane_parameters=[*lane_parameters, *handed_over],
        precision=precision,
        lanes=lanes,
        notes={"results": len(results)},
        cache_folder=cache_folder,
    )


def run_in_stages(kernel: Kernel, inputs: NDArray[Any], parameters: NDArray[Any]) -> NDArray[Any]:
    """(results, n), from each lane's `inputs` (n, rows, channels) and `parameters` (n, parameters)."""
    count, own = parameters.shape
    with_state = np.zeros((count, kernel.parameter_count), kernel.dtype)
    with_state[:, :own] = parameters
    results = np.empty((kernel.notes["results"], count))
    going = np.arange(count)
    for first in range(0, kernel.steps, STAGE):
        steps = range(first, min(first + STAGE, kernel.steps))
        values, _ = kernel(inputs, parameters=with_state, steps=steps)
        ended = values[0] > 0
        so_far, state = np.split(values[1:], [len(results)])
        results[:, going] = so_far
        with_state[:, own:] = state.T
        if ended.all():
            break
        if ended.any():
            going, inputs, with_state = going[~ended], inputs[~ended], with_state[~ended]
    return results
