"""The built-in kinds of a model's `forces`: actuators, springs, formulas, and forces given in time.

Metres, newtons, seconds and degrees. `OPENSIM_TYPE` names the component that each stands for.
"""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, optional, reject
from maegeri.model.curves import FormulaText, HasFormulas, LengthCurve, TimeCurve
from maegeri.model.forces import ForcePart, force_kind
from maegeri.model.paths import AnyPath
from maegeri.model.skeleton import GROUND, Frame, Place
from maegeri.model.values import (
    AngleUnit,
    Bounded,
    Direction,
    Name,
    NonNegative,
    Point,
    Positive,
    Range,
    Reference,
)

ByAxis = tuple[NonNegative, NonNegative, NonNegative]
InTime = tuple[TimeCurve, TimeCurve, TimeCurve]
Axes = Literal["body", "ground"]
BUSHING_ANGLES = ("theta_x", "theta_y", "theta_z")
BUSHING_OFFSETS = ("delta_x", "delta_y", "delta_z")


class Element(ForcePart):
    OPENSIM_TYPE: ClassVar[str]


class AlongPath(Element):
    """It pulls along a path, as a muscle does."""

    path: AnyPath


class OnCoordinate(Element):
    coordinate: Name

    def references(self) -> Iterator[Reference]:
        yield Reference(("coordinate",), "coordinate", self.coordinate)


class BetweenPoints(Element):
    """It acts along the straight line between two points."""

    first: Place
    second: Place

    def references(self) -> Iterator[Reference]:
        yield Reference(("first", "body"), "body", self.first.body)
        yield Reference(("second", "body"), "body", self.second.body)


class OnBody(Element):
    body: Name

    def references(self) -> Iterator[Reference]:
        yield Reference(("body",), "body", self.body)


class Motor(Element):
    """It exerts `gain` newtons or newton metres per unit of an excitation within `range`."""

    gain: Bounded
    range: Range = (-1, 1)

    @property
    def excitation_range(self) -> tuple[float, float]:
        return self.range


@force_kind
class PathActuator(AlongPath, Motor):
    """A cable and a motor. A positive excitation pulls."""

    OPENSIM_TYPE = "PathActuator"
    kind: Literal["path_actuator"] = "path_actuator"
    range: Range = (0, 1)


@force_kind
class PointActuator(OnBody, Motor):
    """A force from outside on a point of a body."""

    OPENSIM_TYPE = "PointActuator"
    kind: Literal["point_actuator"] = "point_actuator"
    location: Point = (0, 0, 0)
    location_in: Axes = "body"
    direction: Direction
    direction_in: Axes = "body"


@force_kind
class TorqueActuator(OnBody, Motor):
    """A torque on a body, with its reaction on the body that it works `against`."""

    OPENSIM_TYPE = "TorqueActuator"
    kind: Literal["torque_actuator"] = "torque_actuator"
    against: Name = GROUND
    axis: Direction
    axis_in: Axes = "body"

    def references(self) -> Iterator[Reference]:
        yield from super().references()
        yield Reference(("against",), "body", self.against)


@force_kind
class PathSpring(AlongPath):
    """tension = stiffness·stretch·(1 + dissipation·speed), where the path is longer than at rest."""

    OPENSIM_TYPE = "PathSpring"
    kind: Literal["path_spring"] = "path_spring"
    rest_length: NonNegative
    stiffness: Bounded  # N/m
    dissipation: NonNegative = 0  # s/m


@force_kind
class ClutchedSpring(AlongPath):
    """A path spring that is stretched only while it is excited, and whose tension the excitation scales."""

    OPENSIM_TYPE = "ClutchedPathSpring"
    kind: Literal["clutched_spring"] = "clutched_spring"
    stiffness: Bounded  # N/m
    dissipation: NonNegative = 0  # s/m
    relaxation_time: Positive = 0.001  # of its stretch, once it is released
    initial_stretch: Bounded = 0
    range: Range = (0, 1)

    @property
    def excitation_range(self) -> tuple[float, float]:
        return self.range


def _usual_ligament_curve() -> LengthCurve:
    """OpenSim's default."""
    lengths = [-5, 0.998, 0.999, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.601, 1.602, 5]
    forces = [0, 0, 0, 0, 0.035, 0.12, 0.26, 0.55, 1.17, 2, 2, 2, 2]
    return LengthCurve(spline=list(zip(lengths, forces, strict=True)), interpolation="simm")


@force_kind
class Ligament(AlongPath):
    """tension = force·curve(length / rest_length), where the path is longer than at rest."""

    OPENSIM_TYPE = "Ligament"
    kind: Literal["ligament"] = "ligament"
    rest_length: Positive
    force: NonNegative
    curve: LengthCurve = Field(default_factory=_usual_ligament_curve)


@force_kind
class BlankevoortLigament(AlongPath):
    """Blankevoort and Huiskes (1991): quadratic in the strain up to `transition_strain`, and then linear."""

    OPENSIM_TYPE = "Blankevoort1991Ligament"
    kind: Literal["blankevoort_ligament"] = "blankevoort_ligament"
    rest_length: Positive
    stiffness: NonNegative  # N per unit of strain
    transition_strain: NonNegative = 0.06
    damping: NonNegative = 0.003  # N s per unit of strain, while it lengthens


@force_kind
class CoordinateSpring(OnCoordinate):
    """A linear spring and damper. `rest` is in degrees or metres, whatever they are `per`."""

    OPENSIM_TYPE = "SpringGeneralizedForce"
    kind: Literal["coordinate_spring"] = "coordinate_spring"
    stiffness: Bounded = 0
    damping: Bounded = 0
    rest: Bounded = 0
    per: AngleUnit = "degree"


@force_kind
class PointSpring(BetweenPoints):
    """It pushes as well as pulls."""

    OPENSIM_TYPE = "PointToPointSpring"
    kind: Literal["point_spring"] = "point_spring"
    stiffness: Bounded  # N/m
    rest_length: Bounded = 0


class SixWays(Document):
    """A constant for each turn of a bushing about x, the new y and the new z, and for each offset."""

    rotation: ByAxis = (0, 0, 0)
    translation: ByAxis = (0, 0, 0)


class BetweenFrames(BetweenPoints):
    """It resists the turns and offsets of the `second` frame in the `first`."""

    first: Frame
    second: Frame
    damping: SixWays = Field(default_factory=SixWays)


@force_kind
class Bushing(BetweenFrames):
    OPENSIM_TYPE = "BushingForce"
    kind: Literal["bushing"] = "bushing"
    stiffness: SixWays = Field(default_factory=SixWays)
    per: AngleUnit = "degree"


@force_kind
class CoordinateFormula(OnCoordinate, HasFormulas):
    """A moment or force on a coordinate, from its value `q` and its speed `qdot`."""

    OPENSIM_TYPE = "ExpressionBasedCoordinateForce"
    kind: Literal["coordinate_formula"] = "coordinate_formula"
    formula: FormulaText

    @model_validator(mode="after")
    def _of_its_variables(self) -> Self:
        self.require_variables(("formula",), self.formula, ["q", "qdot"])
        return self


@force_kind
class PointFormula(BetweenPoints, HasFormulas):
    """A tension, from the distance `d` and its rate `ddot`."""

    OPENSIM_TYPE = "ExpressionBasedPointToPointForce"
    kind: Literal["point_formula"] = "point_formula"
    formula: FormulaText

    @model_validator(mode="after")
    def _of_its_variables(self) -> Self:
        self.require_variables(("formula",), self.formula, ["d", "ddot"])
        return self


@force_kind
class BushingFormula(BetweenFrames, HasFormulas):
    """The `torque` and `force` that resist each turn and offset, from all six of those."""

    OPENSIM_TYPE = "ExpressionBasedBushingForce"
    kind: Literal["bushing_formula"] = "bushing_formula"
    torque: tuple[FormulaText, FormulaText, FormulaText] = ("0", "0", "0")
    force: tuple[FormulaText, FormulaText, FormulaText] = ("0", "0", "0")

    @model_validator(mode="after")
    def _of_its_variables(self) -> Self:
        for key in ("torque", "force"):
            for place, formula in enumerate(getattr(self, key)):
                self.require_variables((key, place), formula, [*BUSHING_ANGLES, *BUSHING_OFFSETS])
        return self


@force_kind
class PrescribedForce(OnBody):
    """A force and a torque from outside, given in time.

    `location` and `orientation` place a frame in the body. The force acts at its origin unless there is a
    `point`, and what is said to be in the body is in that frame.
    """

    OPENSIM_TYPE = "PrescribedForce"
    kind: Literal["prescribed"] = "prescribed"
    location: Point = optional((0, 0, 0))
    orientation: Point = optional((0, 0, 0))
    force: InTime | None = None
    torque: InTime | None = None
    force_in: Axes = "ground"  # and the torque
    point: InTime | None = None
    point_in: Axes = "body"

    @model_validator(mode="after")
    def _point_has_a_force(self) -> Self:
        if self.point and not self.force:
            reject(("point",), "Only a `force` acts at a point.")
        return self

    @property
    def curves(self) -> list[TimeCurve]:
        return [*(self.force or ()), *(self.torque or ()), *(self.point or ())]


class Controller(Document):
    """Excitations that are given in time and belong to the model itself."""

    name: Name
    """The controller's name, by which `overrides` can change it."""

    excitations: dict[Name, TimeCurve] = Field(max_length=2000)
    """A curve in time for each muscle or motor that it drives. The curve is added to whatever excitation a
    table or a search gives, and a muscle's sum is kept from 0 to 1.
    """
