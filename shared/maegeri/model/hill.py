"""The parameters of Hill-type muscles, with OpenSim's defaults. See docs/opensim.md."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, Number, optional, reject
from maegeri.model.paths import AnyPath
from maegeri.model.values import Bounded, Fraction, Name, NonNegative, Positive

Pennation = Annotated[Number, Field(ge=0, lt=90)]
MaxPennation = Annotated[Number, Field(gt=0, le=90.001)]
_MAX_PENNATION = math.degrees(math.acos(0.1))


class HillMuscle(Document):
    """A pennate fibre of constant width in series with a tendon. Metres, newtons, seconds and degrees."""

    name: Name
    kind: str
    max_force: NonNegative
    optimal_fiber_length: Positive
    tendon_slack_length: NonNegative
    pennation: Pennation = 0  # at the optimal length
    max_contraction_velocity: Positive = 10  # optimal lengths per second
    activation_time: Positive
    deactivation_time: Positive
    default_activation: Fraction = 0.05
    min_activation: Fraction = 0.01
    control_range: tuple[Fraction, Fraction] = optional((0, 1))  # of the excitations that a search may use
    rigid_tendon: bool = False
    instant_activation: bool = False
    path: AnyPath

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.rigid_tendon and self.tendon_slack_length < 1e-6:
            reject(("tendon_slack_length",), "An elastic tendon needs a length.")
        if self.control_range[0] > self.control_range[1]:
            reject(("control_range",), "A range runs from low to high.")
        return self


class Thelen(HillMuscle):
    """Thelen (2003), as OpenSim has it."""

    kind: Literal["thelen"]
    activation_time: Positive = 0.015
    deactivation_time: Positive = 0.05
    max_pennation: MaxPennation = _MAX_PENNATION
    tendon_strain: Positive = 0.04  # under `max_force`
    passive_strain: Positive = 0.6
    active_shape: Positive = 0.45
    passive_shape: Positive = 5
    velocity_shape: Positive = 0.25
    max_eccentric_force: Annotated[Number, Field(gt=1, le=10)] = 1.4
    extrapolation_threshold: Annotated[Number, Field(gt=0, lt=1)] = 0.95

    @model_validator(mode="after")
    def _extrapolates_while_lengthening(self) -> Self:
        if self.extrapolation_threshold * self.max_eccentric_force <= 1:
            reject(("extrapolation_threshold",), "It should be more than 1 / max_eccentric_force.")
        return self


class ActiveCurve(Document):
    shortest: NonNegative = 0.4441
    transition: Positive = 0.73
    longest: Positive = 1.8123
    shallow_slope: NonNegative = 0.8616
    minimum: Fraction = 0

    @model_validator(mode="after")
    def _rises_and_falls(self) -> Self:
        if not self.shortest < self.transition < 0.95 < 1.1 < self.longest:
            reject((), "The lengths should keep to shortest < transition < 0.95, and longest > 1.1.")
        return self


class VelocityCurve(Document):
    concentric_end_slope: NonNegative = 0
    concentric_slope: Positive = 0.25
    isometric_slope: Annotated[Number, Field(gt=1, le=1000)] = 5
    eccentric_slope: Positive = 0.15
    eccentric_end_slope: NonNegative = 0
    max_eccentric_force: Annotated[Number, Field(gt=1, le=10)] = 1.4
    concentric_curviness: Fraction = 0.6
    eccentric_curviness: Fraction = 0.9


class PassiveCurve(Document):
    slack_strain: Bounded = 0
    strain: Bounded = 0.7  # under `max_force`
    low_stiffness: Positive = 0.2
    stiffness: Positive | None = None
    curviness: Fraction = 0.75

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.strain <= self.slack_strain:
            reject(("strain",), "It should be more than slack_strain.")
        return self

    @property
    def final_stiffness(self) -> float:
        return self.stiffness or 2 / (self.strain - self.slack_strain)


class TendonCurve(Document):
    strain: Positive = 0.049  # under `max_force`
    stiffness: Positive | None = None
    toe_force: Annotated[Number, Field(gt=0, lt=1)] = 2 / 3
    curviness: Fraction = 0.5

    @property
    def final_stiffness(self) -> float:
        return self.stiffness or 1.375 / self.strain


class Millard(HillMuscle):
    """The equilibrium muscle of Millard and others (2013)."""

    kind: Literal["millard"]
    activation_time: Positive = 0.01
    deactivation_time: Positive = 0.04
    max_pennation: MaxPennation = _MAX_PENNATION
    damping: NonNegative = 0.1
    active_curve: ActiveCurve = Field(default_factory=ActiveCurve)
    velocity_curve: VelocityCurve = Field(default_factory=VelocityCurve)
    passive_curve: PassiveCurve = Field(default_factory=PassiveCurve)
    tendon_curve: TendonCurve = Field(default_factory=TendonCurve)


class DeGrooteFregly(HillMuscle):
    """De Groote, Kinney, Rao and Fregly (2016), as OpenSim has it."""

    kind: Literal["degroote-fregly"]
    activation_time: Positive = 0.015
    deactivation_time: Positive = 0.06
    default_activation: Fraction = 0.5
    min_activation: Fraction = 0
    activation_smoothing: Positive = 0.1
    damping: NonNegative = 0
    active_width: Positive = 1
    passive_strain: Positive = 0.6
    passive_force: bool = True
    tendon_strain: Positive = 0.049
