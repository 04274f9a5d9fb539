"""What springs, ligaments and formulas share: they resist along lines, by a law. All in SI units.

A kind gives only its lines and its law. Its stiffness and damping are the law's derivatives.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, cast

import numpy as np

from maegeri.compiler.differentiate import partial_derivative
from maegeri.compiler.functions import where
from maegeri.compiler.trace import Scalar
from maegeri.errors import Fault, InputError
from maegeri.mechanics.force import Action, Force, Instant, Spring, State
from maegeri.mechanics.loads import Line, Load, Measure, power_of
from maegeri.mechanics.pose import Pose, rate_of

_ENDLESS = 1e30  # a slope within single precision


class Strain(NamedTuple):
    """One of a force's lines, with its size and its rate of growth."""

    line: Line
    size: Scalar
    rate: Scalar

    @staticmethod
    def of(measure: Measure, speeds: Sequence[Scalar]) -> "Strain":
        return Strain(measure.line, measure.size, rate_of(measure.line.slopes, speeds))


class ElasticForce(Force):
    # Its law is a user's own, so that it may get much stiffer than it is at the start.
    may_stiffen: ClassVar[bool] = False

    @abstractmethod
    def strains(self, instant: Instant) -> list[Strain]: ...

    @abstractmethod
    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        """How it opposes the growth of the line at `place`, from all lines' sizes and that one's rate."""

    @abstractmethod
    def readings(self, strains: list[Strain], loads: list[Load]) -> dict[str, Scalar]:
        """Its outputs, but for the power."""

    def taut(self, sizes: list[Scalar]) -> list[Scalar]:
        """The sizes at which to judge its stiffness, given those at the start."""
        return sizes

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        strains = self.strains(instant)
        loads = self._loads(strains, [strain.size for strain in strains])
        return Action(loads, self.readings(strains, loads) | {"power": power_of(loads, instant.speeds)})

    @np.errstate(all="ignore")
    def springs(self, pose: Pose) -> list[Spring]:
        strains = self.strains(Instant(pose, [0.0] * len(pose.q)))
        loads = self._loads(strains, self.taut([strain.size for strain in strains]))
        if not all(math.isfinite(cast(float, load.force)) for load in loads):
            message = f"The force of '{self.name}' is undefined at rest in the starting pose."
            raise InputError([Fault("model", message)])
        return [Spring(cast(float, load.stiffness), load.line.slopes) for load in loads]

    def _loads(self, strains: list[Strain], sizes: list[Scalar]) -> list[Load]:
        return [self._load(place, strain, sizes) for place, strain in enumerate(strains)]

    def _load(self, place: int, strain: Strain, sizes: list[Scalar]) -> Load:
        def law(size: Scalar, rate: Scalar) -> Scalar:
            return self.resistance(place, [*sizes[:place], size, *sizes[place + 1 :]], rate)

        at = [sizes[place], strain.rate]
        stiffness = _helpful(partial_derivative(law, at, 0))
        damping = _helpful(partial_derivative(law, at, 1))
        return Load(strain.line, -law(*at), damping, stiffness)


def _helpful(slope: Scalar) -> Scalar:
    """A stepper gains nothing from a slope that is negative, endless or undefined, as a root's is at zero."""
    return where(slope > 0.0, where(slope < _ENDLESS, slope, 0.0), 0.0)


def tension_and_length(strains: list[Strain], loads: list[Load]) -> dict[str, Scalar]:
    """The readings of a force along one line."""
    return {"force": -loads[0].force, "length": strains[0].size}
