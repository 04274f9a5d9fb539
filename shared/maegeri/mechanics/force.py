"""What every force is: a function of the body's pose and speeds, of its own state, and of its excitation."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import ClassVar, NamedTuple

from maegeri.compiler.trace import Scalar
from maegeri.documents import Document
from maegeri.mechanics.loads import Load
from maegeri.mechanics.pose import Pose, Slopes
from maegeri.mechanics.vectors import Vector
from maegeri.model.model import Model

State = Mapping[str, Scalar]
"""A force's own variables by name, such as a muscle's activation."""


class Instant(NamedTuple):
    """The skeleton at one instant. `speeds` are those of the free coordinates, in SI units."""

    pose: Pose
    speeds: Sequence[Scalar]
    time: Scalar = 0.0  # seconds from the start


class Output(NamedTuple):
    """A quantity that a force reports. Each becomes a channel."""

    unit: str
    in_files: bool = True
    in_reports: bool = True
    title: str = ""  # of its plot, if that is not its own name


class Spring(NamedTuple):
    """The greatest `stiffness` (N/m or N m/rad) that a force can have along a line with these `slopes`."""

    stiffness: float
    slopes: Slopes


@dataclass(frozen=True)
class Action:
    """All that a force does at one instant: its `loads`, its `outputs`, and the `rates` of its state."""

    loads: list[Load]
    outputs: Mapping[str, Scalar] = field(default_factory=dict)
    rates: State = field(default_factory=dict)


class Agent:
    """Whatever loads the skeleton and reports on that: a force, or a constraint."""

    name: str
    is_excited = False  # it takes the excitation that bears its name
    outputs: ClassVar[Mapping[str, Output]] = {}
    # The net force between two segments leaves out what muscles press them together with.
    counts_in_net_force: ClassVar[bool] = True

    def channel(self, output: str) -> str:
        """The name of the channel of one of its `outputs`."""
        return f"{self.name}/{output}"


class Force(Agent, ABC):
    """The mechanics of one part of a model. Its methods work on numbers, arrays and traced values alike."""

    @abstractmethod
    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action: ...

    def initial_state(self, instant: Instant, excitation: Scalar) -> State:
        """Where a movement starts that does not go on from an earlier one."""
        return {}

    def check(self, default_pose: Pose) -> None:
        """Raises `InputError` if the part's numbers make no sense in the model's default pose."""

    def springs(self, pose: Pose) -> list[Spring]:
        """How stiff it can get. A stepper chooses its step by this."""
        return []

    def time_constant(self) -> float:
        """The fewest seconds in which its state can relax. An explicit stepper must allow for that."""
        return math.inf


@singledispatch
def force_of(part: Document, model: Model) -> Force:
    """The mechanics of a part of a model. A class enters itself with `@force_of.register(PartClass)`."""
    raise TypeError(f"No force is registered for a {type(part).__name__}.")


def outputs_by_axis(name: str, unit: str) -> dict[str, Output]:
    """What declares the outputs of `by_axis`."""
    return {f"{name}/{axis}": Output(unit) for axis in "xyz"}


def by_axis(name: str, vector: Vector) -> dict[str, Scalar]:
    """A vector as the outputs `name/x`, `name/y` and `name/z`."""
    return {f"{name}/{axis}": value for axis, value in zip("xyz", vector, strict=True)}
