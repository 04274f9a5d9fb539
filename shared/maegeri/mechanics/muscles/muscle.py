"""What all kinds of muscle have in common: an excitation, a path to pull along, and what they report."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Force, Output, State
from maegeri.mechanics.loads import Load
from maegeri.mechanics.paths import PathLine
from maegeri.model.parts import Muscle


class MuscleReading(NamedTuple):
    activation: Scalar  # from 0 to 1
    fiber_length: Scalar  # m
    tendon_force: Scalar  # N
    fiber_speed: Scalar  # m/s, positive as it lengthens


class FiberForces(NamedTuple):
    """Newtons along the fibre. What is not `active` is the passive tissue's."""

    total: Scalar
    active: Scalar


class Strength(NamedTuple):
    """What a muscle can do on a path of some length and speed, if its tendon is rigid."""

    active: Scalar  # N along the fibre, at full activation
    passive: Scalar  # N along the tendon
    cos_pennation: Scalar = 1.0


class MuscleForce(Force):
    muscle: Muscle
    max_velocity: Scalar  # of shortening, in optimal fibre lengths per second
    is_excited = True
    counts_in_net_force = False
    outputs: ClassVar[Mapping[str, Output]] = {
        "activation": Output("fraction of full"),
        "fiber_length": Output("metres", in_reports=False),
        "tendon_force": Output("newtons"),
        "fiber_speed": Output("metres per second", in_files=False, in_reports=False),
    }

    @abstractmethod
    def fiber_forces(self, reading: MuscleReading) -> FiberForces: ...

    @abstractmethod
    def strength(self, path_length: Scalar, path_speed: Scalar) -> Strength:
        """On a path in metres and metres per second."""

    @abstractmethod
    def force_length(self, fiber_length: Scalar) -> Scalar:
        """The share of its maximal force that a still, fully active fibre has at this length in metres."""


def pull(path: PathLine, reading: MuscleReading, damping: Scalar = 0.0, rates: State | None = None) -> Action:
    """A muscle's action. Its tension shortens the path, and rises by `damping` (N s/m) as that lengthens."""
    return Action([Load(path, -reading.tendon_force, damping)], reading._asdict(), rates or {})
