"""The parameters of Hill-type muscles, with OpenSim's defaults. See docs/reference/model-file.md."""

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
    """The muscle's name, which its excitation and its channels carry, as in `NAME/activation`."""

    kind: str
    max_force: NonNegative
    """The maximal isometric force, in newtons."""

    optimal_fiber_length: Positive
    """The fibre length at which the active force is greatest, in metres."""

    tendon_slack_length: NonNegative
    """The length at which the tendon begins to bear force, in metres."""

    pennation: Pennation = 0
    """The angle between fibre and tendon at the optimal fibre length, in degrees."""

    max_contraction_velocity: Positive = 10
    """The fibre's maximal shortening velocity, in optimal fibre lengths per second."""

    activation_time: Positive
    """The time constant with which the activation rises towards the excitation, in seconds."""

    deactivation_time: Positive
    """The time constant with which the activation falls towards the excitation, in seconds."""

    default_activation: Fraction = 0.05
    """The activation at the start of a simulation, from 0 to 1."""

    min_activation: Fraction = 0.01
    """The floor below which the activation never sinks, from 0 to 1."""

    control_range: tuple[Fraction, Fraction] = optional((0, 1))
    """The [low, high] excitations within which a search or a reflex keeps the muscle."""

    rigid_tendon: bool = False
    """If true, the tendon does not stretch, so the fibre's length and velocity follow from the path."""

    instant_activation: bool = False
    """If true, there are no activation dynamics, and the activation is the excitation itself."""

    path: AnyPath
    """The route from origin to insertion: a polynomial for each coordinate, points and wraps, or a function
    of several coordinates.
    """

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.rigid_tendon and self.tendon_slack_length < 1e-6:
            reject(("tendon_slack_length",), "An elastic tendon needs a length.")
        if self.control_range[0] > self.control_range[1]:
            reject(("control_range",), "A range runs from low to high.")
        return self


class Thelen(HillMuscle):
    """The Hill-type muscle of Thelen (2003), as OpenSim has it."""

    kind: Literal["thelen"]
    """`thelen` selects this type of muscle."""

    activation_time: Positive = 0.015
    deactivation_time: Positive = 0.05
    max_pennation: MaxPennation = _MAX_PENNATION
    """The greatest pennation angle, in degrees. The fibre stops shortening when it gets there."""

    tendon_strain: Positive = 0.04
    """The tendon's strain under `max_force`, as a share of its slack length."""

    passive_strain: Positive = 0.6
    """The fibre's strain beyond its optimal length at which its passive force reaches `max_force`."""

    active_shape: Positive = 0.45
    """The width γ of the active force-length curve exp(−(l − 1)²/γ), where l is in optimal fibre lengths."""

    passive_shape: Positive = 5
    """The exponential shape factor of the passive force-length curve. A greater one bends it more sharply."""

    velocity_shape: Positive = 0.25
    """The shape factor of the force-velocity curve, which is Hill's a/F0. With a smaller one, the force falls
    faster as the fibre shortens.
    """

    max_eccentric_force: Annotated[Number, Field(gt=1, le=10)] = 1.4
    """The force that a fast lengthening fibre approaches, as a multiple of its isometric force."""

    extrapolation_threshold: Annotated[Number, Field(gt=0, lt=1)] = 0.95
    """The share of `max_eccentric_force` beyond which the force-velocity curve goes on as a straight line."""

    @model_validator(mode="after")
    def _extrapolates_while_lengthening(self) -> Self:
        if self.extrapolation_threshold * self.max_eccentric_force <= 1:
            reject(("extrapolation_threshold",), "It should be more than 1 / max_eccentric_force.")
        return self


class ActiveCurve(Document):
    """The active force-length curve of a Millard muscle.

    Lengths are in optimal fibre lengths, and forces in maximal isometric forces.
    """

    shortest: NonNegative = 0.4441
    """The fibre length at which the ascending limb begins, in optimal lengths. The fibre gets no shorter."""

    transition: Positive = 0.73
    """The fibre length at which the steep part of the ascending limb meets the shallow part, in optimal
    lengths.
    """

    longest: Positive = 1.8123
    """The fibre length at which the descending limb ends, in optimal lengths."""

    shallow_slope: NonNegative = 0.8616
    """The slope of the shallow part of the ascending limb, in maximal forces per optimal length."""

    minimum: Fraction = 0
    """The curve's value below `shortest` and above `longest`, as a share of the maximal force."""

    @model_validator(mode="after")
    def _rises_and_falls(self) -> Self:
        if not self.shortest < self.transition < 0.95 < 1.1 < self.longest:
            reject((), "The lengths should keep to shortest < transition < 0.95, and longest > 1.1.")
        return self


class VelocityCurve(Document):
    """The force-velocity curve of a Millard muscle.

    Its slopes are in isometric forces per maximal contraction velocity.
    """

    concentric_end_slope: NonNegative = 0
    """The curve's slope at the maximal velocity of shortening, and beyond."""

    concentric_slope: Positive = 0.25
    """The curve's slope while the fibre shortens at 90% of its maximal velocity."""

    isometric_slope: Annotated[Number, Field(gt=1, le=1000)] = 5
    """The curve's slope at zero velocity, where it is steepest."""

    eccentric_slope: Positive = 0.15
    """The curve's slope while the fibre lengthens at 90% of its maximal velocity."""

    eccentric_end_slope: NonNegative = 0
    """The curve's slope at the maximal velocity of lengthening, and beyond."""

    max_eccentric_force: Annotated[Number, Field(gt=1, le=10)] = 1.4
    """The force at the maximal velocity of lengthening, as a multiple of the isometric force."""

    concentric_curviness: Fraction = 0.6
    """How much the shortening side bends, from 0 for nearly straight to 1 for a sharp corner."""

    eccentric_curviness: Fraction = 0.9
    """How much the lengthening side bends, from 0 for nearly straight to 1 for a sharp corner."""


class PassiveCurve(Document):
    """The passive force-length curve of a Millard muscle's fibre.

    A strain is the stretch beyond the optimal fibre length, as a share of that length.
    """

    slack_strain: Bounded = 0
    """The fibre's strain at which passive force begins."""

    strain: Bounded = 0.7
    """The fibre's strain at which the passive force reaches `max_force`."""

    low_stiffness: Positive = 0.2
    """The curve's slope just after passive force begins, in maximal forces per unit of strain."""

    stiffness: Positive | None = None
    """The curve's slope at `max_force` and beyond, in maximal forces per unit of strain. By default it is
    2/(`strain` − `slack_strain`).
    """

    curviness: Fraction = 0.75
    """How much the curve bends, from 0 for nearly straight to 1 for a sharp corner."""

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.strain <= self.slack_strain:
            reject(("strain",), "It should be more than slack_strain.")
        return self

    @property
    def final_stiffness(self) -> float:
        return self.stiffness or 2 / (self.strain - self.slack_strain)


class TendonCurve(Document):
    """The force-length curve of a Millard muscle's tendon: a curved toe region, and then a straight line."""

    strain: Positive = 0.049
    """The tendon's strain under `max_force`, as a share of its slack length."""

    stiffness: Positive | None = None
    """The slope of the straight part, in maximal forces per unit of strain. By default it is 1.375/`strain`.
    """

    toe_force: Annotated[Number, Field(gt=0, lt=1)] = 2 / 3
    """The force at which the toe region ends, as a share of `max_force`."""

    curviness: Fraction = 0.5
    """How much the toe region bends, from 0 for nearly straight to 1 for a sharp corner."""

    @property
    def final_stiffness(self) -> float:
        return self.stiffness or 1.375 / self.strain


class Millard(HillMuscle):
    """The Hill-type equilibrium muscle of Millard and others (2013), as OpenSim has it."""

    kind: Literal["millard"]
    """`millard` selects this type of muscle."""

    activation_time: Positive = 0.01
    deactivation_time: Positive = 0.04
    max_pennation: MaxPennation = _MAX_PENNATION
    """The greatest pennation angle, in degrees. The fibre stops shortening when it gets there."""

    damping: NonNegative = 0.1
    """The fibre's viscous force at its maximal contraction velocity, as a share of `max_force`."""

    active_curve: ActiveCurve = Field(default_factory=ActiveCurve)
    """The shape of the active force-length curve. By default it is OpenSim's."""

    velocity_curve: VelocityCurve = Field(default_factory=VelocityCurve)
    """The shape of the force-velocity curve. By default it is OpenSim's."""

    passive_curve: PassiveCurve = Field(default_factory=PassiveCurve)
    """The shape of the fibre's passive force-length curve. By default it is OpenSim's."""

    tendon_curve: TendonCurve = Field(default_factory=TendonCurve)
    """The shape of the tendon's force-length curve. By default it is OpenSim's."""


class DeGrooteFregly(HillMuscle):
    """The smooth Hill-type muscle of De Groote, Kinney, Rao and Fregly (2016), as OpenSim has it."""

    kind: Literal["degroote-fregly"]
    """`degroote-fregly` selects this type of muscle."""

    activation_time: Positive = 0.015
    deactivation_time: Positive = 0.06
    default_activation: Fraction = 0.5
    min_activation: Fraction = 0
    activation_smoothing: Positive = 0.1
    """The steepness b of tanh(b·(excitation − activation)), which blends the time constants of activation and
    deactivation. A greater one switches between them more sharply.
    """

    damping: NonNegative = 0
    """The fibre's viscous force at its maximal contraction velocity, as a share of `max_force`."""

    active_width: Positive = 1
    """The factor by which the active force-length curve is widened about the optimal length."""

    passive_strain: Positive = 0.6
    """The fibre's strain beyond its optimal length at which its passive force reaches `max_force`."""

    passive_force: bool = True
    """If false, the fibre has no passive elastic force."""

    tendon_strain: Positive = 0.049
    """The tendon's strain under `max_force`, as a share of its slack length."""
