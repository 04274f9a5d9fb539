"""Linear springs and formulas: on a coordinate, between two points, and between two frames. SI units."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.curves import formula_value, stated_factor
from maegeri.mechanics.force import Instant, Output, Spring, force_of
from maegeri.mechanics.forces.elastic import ElasticForce, Strain, tension_and_length
from maegeri.mechanics.forces.outputs import (
    ALONG_A_LINE,
    FORCE,
    ON_A_COORDINATE,
    POWER,
    TORQUE,
    force_and_torque,
)
from maegeri.mechanics.loads import Load, Measure, OnCoordinates
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.relative import Pair
from maegeri.mechanics.vectors import Vector
from maegeri.model.elements import (
    BUSHING_ANGLES,
    BUSHING_OFFSETS,
    Bushing,
    BushingFormula,
    CoordinateFormula,
    CoordinateSpring,
    PointFormula,
    PointSpring,
)
from maegeri.model.model import Model

OfCoordinate = TypeVar("OfCoordinate", CoordinateSpring, CoordinateFormula)
OfPoints = TypeVar("OfPoints", PointSpring, PointFormula)
OfFrames = TypeVar("OfFrames", Bushing, BushingFormula)


class _OnCoordinate(ElasticForce, Generic[OfCoordinate]):
    outputs: ClassVar[Mapping[str, Output]] = ON_A_COORDINATE

    def __init__(self, part: OfCoordinate, model: Model) -> None:
        self.name = part.name
        self.part: OfCoordinate = part
        self._si_factor = model.si_factors()[part.coordinate]
        self._unit = stated_factor(self._si_factor, part.per)

    def strains(self, instant: Instant) -> list[Strain]:
        tree, q = instant.pose.tree, instant.pose.q
        name = self.part.coordinate
        measure = Measure(OnCoordinates(tree.force_slopes(name, q)), tree.coordinates[name].value(q))
        return [Strain.of(measure, instant.speeds)]

    def readings(self, strains: list[Strain], loads: list[Load]) -> dict[str, Scalar]:
        return {"force": loads[0].force}


@force_of.register(CoordinateSpring)
class CoordinateSpringForce(_OnCoordinate[CoordinateSpring]):
    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        spring = self.part
        stretch = sizes[0] - spring.rest * self._si_factor
        return (spring.stiffness * stretch + spring.damping * rate) / self._unit


@force_of.register(CoordinateFormula)
class CoordinateFormulaForce(_OnCoordinate[CoordinateFormula]):
    may_stiffen = True

    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        variables = {"q": sizes[0] / self._unit, "qdot": rate / self._unit}
        return -formula_value(self.part, self.part.formula, variables)


class _BetweenPoints(ElasticForce, Generic[OfPoints]):
    outputs: ClassVar[Mapping[str, Output]] = ALONG_A_LINE

    def __init__(self, part: OfPoints, model: Model) -> None:
        self.name = part.name
        self.part: OfPoints = part

    def strains(self, instant: Instant) -> list[Strain]:
        return [Strain.of(self._pair(instant.pose).distance(), instant.speeds)]

    def readings(self, strains: list[Strain], loads: list[Load]) -> dict[str, Scalar]:
        return tension_and_length(strains, loads)

    def springs(self, pose: Pose) -> list[Spring]:
        """A short one soon points in any direction."""
        [along] = super().springs(pose)
        return [Spring(along.stiffness, offset.line.slopes) for offset in self._pair(pose).offsets()]

    def _pair(self, pose: Pose) -> Pair:
        return Pair(pose, self.part.first, self.part.second)


@force_of.register(PointSpring)
class PointSpringForce(_BetweenPoints[PointSpring]):
    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        return self.part.stiffness * (sizes[0] - self.part.rest_length)


@force_of.register(PointFormula)
class PointFormulaForce(_BetweenPoints[PointFormula]):
    may_stiffen = True

    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        return formula_value(self.part, self.part.formula, {"d": sizes[0], "ddot": rate})


class _BetweenFrames(ElasticForce, Generic[OfFrames]):
    """Its lines are three angles and then three offsets. It reports what it does to the second body."""

    outputs: ClassVar[Mapping[str, Output]] = {**FORCE, **TORQUE, "length": Output("metres"), **POWER}

    def __init__(self, part: OfFrames, model: Model) -> None:
        self.name = part.name
        self.part: OfFrames = part
        self._units = [*[stated_factor(math.pi / 180, part.per)] * 3, *[1.0] * 3]

    @abstractmethod
    def elastic(self, place: int, deflections: Sequence[Scalar]) -> Scalar:
        """The resistance at rest, from all six deflections in the units that the part states."""

    def strains(self, instant: Instant) -> list[Strain]:
        pair = Pair(instant.pose, self.part.first, self.part.second)
        measures = pair.angles() + pair.offsets()
        return [Strain.of(measure, instant.speeds) for measure in measures]

    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        damping = [*self.part.damping.rotation, *self.part.damping.translation][place]
        deflections = [size / unit for size, unit in zip(sizes, self._units, strict=True)]
        return self.elastic(place, deflections) + damping * rate / self._units[place]

    def readings(self, strains: list[Strain], loads: list[Load]) -> dict[str, Scalar]:
        offset = Vector(*(strain.size for strain in strains[3:]))
        return force_and_torque(loads, self.part.second.body) | {"length": offset.norm()}


@force_of.register(Bushing)
class BushingForce(_BetweenFrames[Bushing]):
    def elastic(self, place: int, deflections: Sequence[Scalar]) -> Scalar:
        stiffness = [*self.part.stiffness.rotation, *self.part.stiffness.translation][place]
        return stiffness * deflections[place]


@force_of.register(BushingFormula)
class BushingFormulaForce(_BetweenFrames[BushingFormula]):
    may_stiffen = True

    def elastic(self, place: int, deflections: Sequence[Scalar]) -> Scalar:
        variables = dict(zip([*BUSHING_ANGLES, *BUSHING_OFFSETS], deflections, strict=True))
        return formula_value(self.part, [*self.part.torque, *self.part.force][place], variables)
