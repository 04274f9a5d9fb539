"""A Hill-type muscle's constants and curves, in maximal forces and optimal fibre lengths."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from maegeri.compiler.functions import maximum, sin, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.model.hill import HillMuscle

SHORTEST = 0.01
Shared = tuple[Scalar, Scalar, Scalar, Scalar, Scalar, Scalar, Scalar, Scalar, Scalar, Scalar, Scalar, Scalar]


@dataclass(frozen=True)
class Law(ABC):
    """A muscle's constants, as a subroutine takes them, with its curves as methods."""

    only_pulls: ClassVar[bool] = True  # with a rigid tendon

    max_force: Scalar  # N
    optimal_length: Scalar  # m
    per_optimal_length: Scalar
    slack_length: Scalar
    per_slack_length: Scalar
    square_width: Scalar
    shortest: Scalar  # along the tendon
    max_velocity: Scalar  # per second
    damping: Scalar  # per maximal velocity
    min_activation: Scalar
    rise_rate: Scalar  # per second
    fall_rate: Scalar

    def __iter__(self) -> Iterator[Any]:
        return iter(vars(self).values())

    def fiber_length(self, x: Scalar) -> Scalar:
        """Of a fibre of constant width that reaches x along the tendon."""
        return sqrt(x * x + self.square_width)

    def tendon_strain(self, path: Scalar, x: Scalar) -> Scalar:
        return (path - x) * self.per_slack_length - 1.0

    def activation_rate(self, activation: Scalar, excitation: Scalar) -> Scalar:
        """1/τ in da/dt = (u − a)/τ."""
        slowing = 0.5 + 1.5 * activation
        return where(excitation > activation, self.rise_rate / slowing, self.fall_rate * slowing)

    @abstractmethod
    def active(self, length: Scalar) -> Scalar: ...

    @abstractmethod
    def passive(self, length: Scalar) -> Scalar: ...

    @abstractmethod
    def tendon(self, strain: Scalar) -> Scalar: ...

    @abstractmethod
    def velocity_gain(self, velocity: Scalar, activation: Scalar) -> Scalar:
        """The force-velocity factor less one, at a `velocity` in maximal velocities."""


def shared_constants(
    muscle: HillMuscle, damping: float, max_pennation: float = 90, shortest_fiber: float = 0
) -> Shared:
    """The values of `Law`'s own fields."""
    optimal, width = muscle.optimal_fiber_length, sin(muscle.pennation * (math.pi / 180))
    by_pennation = where(width > 0.0, width / math.sin(math.radians(max_pennation)), SHORTEST)
    least = maximum(by_pennation, shortest_fiber)
    shortest = sqrt(maximum(least * least - width * width, SHORTEST**2 * width * width))
    return (
        muscle.max_force,
        optimal,
        1 / optimal,
        muscle.tendon_slack_length / optimal,
        optimal / maximum(muscle.tendon_slack_length, 1e-6),
        width * width,
        shortest,
        muscle.max_contraction_velocity,
        damping,
        muscle.min_activation,
        1 / muscle.activation_time,
        1 / muscle.deactivation_time,
    )
