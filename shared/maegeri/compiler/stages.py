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
from maegeri.compiler.trace import Expr, Scalar

STAGE = 320  # steps; fewer would spend more on handing the state over than ended lanes cost


def staged_kernel(
    loop: Loop,
    result: Scalar,
    ended: Scalar,
    *,
    input_shape: tuple[int, int],
    lane_parameters: Sequence[str],
    precision: Precision,
    lanes: int,
    adjustable: Sequence[Expr],
    cache_folder: Path | None,
) -> Kernel:
    """For `run_in_stages`. Once a lane's flag `ended` is set, neither that nor its `result` may change.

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
        [result, ended, *loop.updates.values()],
        input_shape=input_shape,
        lane_parameters=[*lane_parameters, *handed_over],
        precision=precision,
        lanes=lanes,
        adjustable=adjustable,
        cache_folder=cache_folder,
    )


def run_in_stages(
    kernel: Kernel, inputs: NDArray[Any], parameters: NDArray[Any], nudges: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Each lane's result (n,), from its `inputs` (n, rows, channels) and `parameters` (n, parameters).

    `nudges`, (n, adjustable), move where each lane starts.
    """
    count, own = parameters.shape
    with_state = np.zeros((count, kernel.parameter_count), kernel.dtype)
    with_state[:, :own] = parameters
    results = np.empty(count)
    going = np.arange(count)
    for first in range(0, kernel.steps, STAGE):
        steps = range(first, min(first + STAGE, kernel.steps))
        if nudges is None or first:
            values, _ = kernel(inputs, parameters=with_state, steps=steps)
        else:  # after the first stage, the nudges live on in each lane's state
            values = nudged_one_by_one(kernel, inputs, with_state, nudges, steps)
        result, ended, state = values[0], values[1] > 0, values[2:]
        results[going] = result
        with_state[:, own:] = state.T
        if ended.all():
            break
        if ended.any():
            going, inputs, with_state = going[~ended], inputs[~ended], with_state[~ended]
    return results


def nudged_one_by_one(
    kernel: Kernel,
    inputs: NDArray[Any],
    parameters: NDArray[Any],
    nudges: NDArray[Any],
    steps: range | None = None,
) -> NDArray[Any]:
    """(results, n), with each lane's own nudges. A call of a kernel has just one set."""
    values = []
    for lane, own_nudges in enumerate(nudges):
        results, _ = kernel(inputs[[lane]], parameters=parameters[[lane]], nudges=own_nudges, steps=steps)
        values.append(results)
    return np.hstack(values)
