"""The compiled equations of a frame, and the tables of numbers that go in and come out."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from maegeri.compiler.budget import within_budget
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.compiler.trace import Array, Scalar, equals
from maegeri.dynamics.course import Course
from maegeri.dynamics.frame import Frame, Role
from maegeri.dynamics.options import Sharing
from maegeri.dynamics.outside import Outside
from maegeri.dynamics.skeleton import Skeleton
from maegeri.mechanics.loads import AppliedWrench, moments_of
from maegeri.mechanics.vectors import ZERO, Vector
from maegeri.settings.folders import kernel_cache
from maegeri.version import source_hash

_LANES = 8  # frames side by side, which fill the widest vector registers with doubles


class Bounds(NamedTuple):
    """Of a driver's control."""

    role: Role
    name: str
    low: float
    high: float


class FrameKernel:
    """For a `skeleton` with wrenches on the `loaded` bodies. Without `sharing` it gives only the moments."""

    def __init__(self, skeleton: Skeleton, loaded: Sequence[str], sharing: Sharing | None) -> None:
        self._loaded = loaded
        description = f"{source_hash()} dynamics {skeleton.signature} {loaded} {sharing!r}"
        self._kernel = Kernel.remembered(
            kernel_cache(), description, lambda: _traced(skeleton, loaded, sharing)
        )
        notes = self._kernel.notes
        self.drivers = [Bounds(*driver) for driver in json.loads(notes["drivers"])]
        self.levers = np.array(notes["levers"], int).reshape(-1, 2)
        """For each of the results under `lever`, the place of its coordinate and that of its driver."""

    def __call__(
        self, course: Course, outside: Mapping[str, Outside], controls: Array | None = None
    ) -> dict[str, dict[str, Array]]:
        """By quantity and then by name, each (rows,).

        `controls` (rows, drivers) only change the reactions.
        """
        inputs = np.zeros((len(course.q), 1, self._kernel.input_shape[1]))
        given = [*course, *(part for body in self._loaded for part in outside[body])]
        columns = np.hstack(given if controls is None else [*given, controls])
        inputs[:, 0, : columns.shape[1]] = columns
        results = iter(self._kernel(inputs)[0])
        return {
            quantity: dict(zip(names, results, strict=False))
            for quantity, names in self._kernel.notes["results"].items()
        }


@lru_cache(maxsize=8)
def frame_kernel(skeleton: Skeleton, loaded: tuple[str, ...], sharing: Sharing | None) -> FrameKernel:
    return FrameKernel(skeleton, loaded, sharing)


class _Inputs:
    """Hands out the columns of a lane's only row, one after another."""

    def __init__(self) -> None:
        self.count = 0
        self._row = np.zeros(1, int)

    def take(self, count: int) -> list[Scalar]:
        self.count += count
        return [lane_input(self._row, column) for column in range(self.count - count, self.count)]


@within_budget()
def _traced(skeleton: Skeleton, loaded: Sequence[str], sharing: Sharing | None) -> Kernel:
    mechanics = skeleton.unlocked
    names = [coordinate.name for coordinate in mechanics.tree.free]
    inputs = _Inputs()
    q, speeds, accelerations = (inputs.take(len(names)) for _ in Course._fields)
    outside = [AppliedWrench(body, ZERO, Vector(*inputs.take(3)), Vector(*inputs.take(3))) for body in loaded]
    frame = Frame(mechanics, mechanics.instant(q, speeds), accelerations, outside)

    results: dict[str, dict[Any, Scalar]] = {
        "moment": dict(zip(names, frame.moments(), strict=True)),
        "stop_moment": {names[index]: moment for index, moment in frame.stop_moments().items()},
    }
    drivers = frame.drivers(sharing, skeleton.free) if sharing else []
    levers = {
        (skeleton.free.index(names[index]), place): moment
        for place, driver in enumerate(drivers)
        for index, moment in moments_of(driver.loads).items()
        if names[index] in skeleton.free and not equals(moment, 0)
    }
    if sharing:
        idle = moments_of(load for driver in drivers for load in driver.loads_at(0.0))
        reactions = frame.reactions(drivers, inputs.take(len(drivers)))
        results |= {
            "lever": dict(enumerate(levers.values())),
            "passive_moment": {name: idle.get(names.index(name), 0.0) for name in skeleton.free},
            "force": {place: driver.force for place, driver in enumerate(drivers)},
            "passive_force": {place: driver.passive for place, driver in enumerate(drivers)},
            "reaction": {
                f"joint/{body}/reaction/{axis}": value
                for body, force in reactions.items()
                for axis, value in zip("xyz", force, strict=True)
            },
        }
    notes = {
        "results": {quantity: list(values) for quantity, values in results.items()},
        "levers": list(levers),
        "drivers": json.dumps([(driver.role, driver.name, driver.low, driver.high) for driver in drivers]),
    }
    return Kernel(
        Loop(steps=1),
        [value for values in results.values() for value in values.values()],
        input_shape=(1, inputs.count),
        lanes=_LANES,
        notes=notes,
        cache_folder=kernel_cache(),
    )
