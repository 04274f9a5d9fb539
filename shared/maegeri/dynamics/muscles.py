"""Shares each row's joint moments among the muscles, and finds what the joints then bear."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.course import Course
from maegeri.dynamics.kernel import FrameKernel
from maegeri.dynamics.least_effort import independent_blocks, least_effort
from maegeri.dynamics.outside import Outside

Results = Mapping[str, Mapping[str, Array]]
# What the control and the force of each kind of driver are called.
_CHANNELS = {
    "muscle": ("activation", "tendon_force"),
    "motor": ("excitation", "force"),
    "reserve": (None, "reserve"),
    "loop": (None, None),
}


def muscle_channels(
    kernel: FrameKernel, results: Results, course: Course, outside: Mapping[str, Outside]
) -> dict[str, Array]:
    """Those of the drivers and the joint reactions. `results` are the kernel's for the same rows."""
    controls = _controls(kernel, results)
    per_control = np.array(list(results["force"].values()))
    forces = controls.T * per_control + np.array(list(results["passive_force"].values()))
    channels: dict[str, Array] = {}
    for driver, *values in zip(kernel.drivers, controls.T, forces, strict=True):
        named = zip(_CHANNELS[driver.role], values, strict=True)
        channels |= {f"{driver.name}/{word}": own for word, own in named if word}
    return channels | kernel(course, outside, controls)["reaction"]


def _controls(kernel: FrameKernel, results: Results) -> Array:
    """(rows, drivers)."""
    demands = np.column_stack(
        [results["moment"][name] - idle for name, idle in results["passive_moment"].items()]
    )
    levers = np.column_stack(list(results["lever"].values()))
    low = np.array([driver.low for driver in kernel.drivers])
    high = np.array([driver.high for driver in kernel.drivers])
    controls = np.tile(np.clip(0.0, low, high), (len(demands), 1))  # of a driver that moves nothing
    for coordinates, drivers in _blocks(kernel):
        [own] = np.nonzero(np.isin(kernel.levers[:, 1], drivers))
        rows = np.searchsorted(coordinates, kernel.levers[own, 0])
        columns = np.searchsorted(drivers, kernel.levers[own, 1])
        matrix = np.zeros((len(demands), len(coordinates), len(drivers)))
        matrix[:, rows, columns] = levers[:, own]
        controls[:, drivers] = least_effort(matrix, demands[:, coordinates], low[drivers], high[drivers])
    return controls


@lru_cache(maxsize=8)
def _blocks(kernel: FrameKernel) -> list[tuple[np.ndarray, np.ndarray]]:
    """Such as each leg. A load that is unknown on one then leaves the others their answers."""
    return list(independent_blocks(kernel.levers))
