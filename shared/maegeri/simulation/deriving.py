"""Works out the channels of a motion file from what was recorded, with a row of the file in each lane."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_parameter
from maegeri.compiler.trace import Array, Expr, Scalar, in_order
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.simulation.movement import Movement
from maegeri.simulation.sample import Sample

# The names of records. They have two lines, which no searched number's name has.
TIME, POSITION, SPEED, ACCELERATION = "row\ntime", "row\nq", "row\nspeed", "row\nacceleration"
OUTSIDE, MUSCLES, _READING = "row\noutside", "row\nmuscles", "row\nreading/"
_LANES = 8  # rows side by side, which fill the widest vector registers with doubles
_ROWS_AT_ONCE = 1024


def deriving_kernel(movement: Movement, cache_folder: Path | None) -> Kernel:
    """For `channels_from`. The movement's own lane parameters, such as a searched mass, are among its own."""
    sample = _recorded_sample(movement)
    values = {name: channel.read(sample) for name, channel in movement.channels.items() if channel.in_files}
    as_given = {
        name: value.data for name, value in values.items() if isinstance(value, Expr) and _is_given(value)
    }
    derived = {name: value for name, value in values.items() if name not in as_given}
    needed = list(dict.fromkeys(node.data for node in in_order(list(derived.values())) if _is_given(node)))
    return Kernel(
        Loop(1),
        list(derived.values()),
        input_shape=(1, 0),
        lane_parameters=needed,
        lanes=_LANES,
        notes={"channels": list(values), "as_given": as_given, "derived": list(derived), "needed": needed},
        cache_folder=cache_folder,
    )


def channels_from(
    kernel: Kernel, given: Mapping[str, Array], readings: Mapping[str, Array]
) -> dict[str, Array]:
    """In the order of a file. `given` are the other records and the lane parameters. Each is (rows,)."""
    known = {**given, **{_READING + name: values for name, values in readings.items()}}
    notes, count = kernel.notes, len(given[TIME])
    channels = {name: np.ascontiguousarray(known[source]) for name, source in notes["as_given"].items()}
    derived = [np.empty(count) for _ in notes["derived"]]
    for first in range(0, count, _ROWS_AT_ONCE):
        rows = slice(first, min(first + _ROWS_AT_ONCE, count))
        size = rows.stop - rows.start
        needed = np.array([known[name][rows] for name in notes["needed"]]).reshape(-1, size)
        results, _ = kernel(np.empty((size, 1, 0)), parameters=needed.T)
        for whole, part in zip(derived, results, strict=True):
            whole[rows] = part
    channels |= zip(notes["derived"], derived, strict=True)
    return {name: channels[name] for name in notes["channels"]}


def _is_given(node: Expr) -> bool:
    return node.op == "lane_parameter"


def _recorded_sample(movement: Movement) -> Sample:
    """With a lane parameter in the place of each record."""
    at_pass, tree = movement.sample, movement.tree

    def of_each_coordinate(quantity: str) -> Sequence[Scalar]:
        return [lane_parameter(f"{quantity}/{index}") for index in range(len(tree.free))]

    def forces(source: str, bodies: Sequence[str]) -> dict[str, Vector]:
        return {
            body: Vector(*(lane_parameter(f"{source}/{body}/{axis}") for axis in "xyz")) for body in bodies
        }

    return Sample(
        time=lane_parameter(TIME),
        pose=Pose(tree, of_each_coordinate(POSITION)),
        speeds=of_each_coordinate(SPEED),
        accelerations=of_each_coordinate(ACCELERATION),
        readings={name: lane_parameter(_READING + name) for name in at_pass.readings},
        outside_forces=lambda: forces(OUTSIDE, list(at_pass.outside_forces())),
        muscle_forces=lambda: forces(MUSCLES, list(at_pass.muscle_forces())),
        floor_tilt=at_pass.floor_tilt,
    )
