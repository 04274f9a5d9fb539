"""Virtual Muscle's parameters. The symbols are those of docs/explanation/physics.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Count, Document, Number, reject
from maegeri.model.paths import AnyPath
from maegeri.model.values import Bounded, Name, NonNegative, Positive

MAX_UNITS = 100


class FiberType(Document):
    """How one kind of fibre in Virtual Muscle responds to length, speed and firing rate.

    The keys are the symbols of Cheng, Brown and Loeb in lower case. L is the fascicle's length in optimal
    lengths, and V its velocity in those per second, positive as it lengthens.
    """

    name: Name
    """The name by which a muscle's `units` refer to this type."""

    base: Name | None = None
    """A built-in type that gives every value left out: `super-slow`, `slow` or `fast`."""

    rank: Positive
    """The type's place in the order of recruitment. Units of the lowest rank are recruited first."""

    omega: Positive
    """The width ω of the active force-length curve exp(−|(L^β − 1)/ω|^ρ)."""

    beta: Positive
    """The skewness β of the active force-length curve exp(−|(L^β − 1)/ω|^ρ)."""

    rho: Positive
    """The roundness ρ of the active force-length curve exp(−|(L^β − 1)/ω|^ρ)."""

    v_max: Annotated[Number, Field(lt=0, ge=-1e9)]
    """The maximal velocity of shortening, in optimal lengths per second. It is negative."""

    cv0: Bounded
    """The constant part of c = cv0 + cv1·L in the force-velocity curve of shortening, (v_max − V)/(v_max +
    c·V).
    """

    cv1: Bounded
    """The part of that curve's c = cv0 + cv1·L that grows with the fascicle's length."""

    av0: Bounded
    """The constant part of a = av0 + av1·L + av2·L² in the force-velocity curve of lengthening, (bv −
    a·V)/(bv + V).
    """

    av1: Bounded
    """The coefficient of L in a = av0 + av1·L + av2·L², of the force-velocity curve of lengthening."""

    av2: Bounded
    """The coefficient of L² in a = av0 + av1·L + av2·L², of the force-velocity curve of lengthening."""

    bv: Positive
    """The velocity at which a lengthening fibre has gained half of its extra force, in optimal lengths per
    second.
    """

    af: Positive = 0.56
    """The scale of the activation-frequency curve 1 − exp(−(f/(af·nf))^nf). The firing rate f is a multiple
    of the rate that gives half the tetanic force.
    """

    nf0: Positive = 2.11
    """The exponent nf of the activation-frequency curve at the optimal length."""

    nf1: NonNegative
    """How that exponent grows as the fascicle shortens: nf = nf0 + nf1·(1/L − 1), at the effective length."""

    tf1: Positive
    """The part of the rise time tf1·L² + tf2·f that depends on the fascicle's length, in seconds."""

    tf2: NonNegative
    """The part of the rise time tf1·L² + tf2·f that depends on the firing rate f, in seconds."""

    tf3: Positive
    """The constant part of the fall time (tf3 + tf4·activation)/L, in seconds."""

    tf4: NonNegative
    """The part of the fall time (tf3 + tf4·activation)/L that depends on the activation, in seconds."""

    tl: Positive = 8.8e-5
    """The time constant with which the effective length lags the fascicle's length, in seconds."""

    history: Literal["sag", "yield"]
    """Whether the force shows `sag` during steady firing, as in fast fibres, or `yield` during movement, as
    in slow ones.
    """

    as1: Positive = 1.76
    """With `sag`, the factor on the firing rate at rest, while the effective rate is below 0.1."""

    as2: Positive = 0.96
    """With `sag`, the value to which that factor sinks during steady firing."""

    ts: Positive = 0.043
    """The time constant of `sag`, in seconds."""

    cy: Annotated[Number, Field(ge=0, le=1)] = 0.35
    """With `yield`, the share by which fast movement lowers the effective firing rate."""

    vy: Positive = 0.1
    """With `yield`, the speed that gives 63% of the full effect, in optimal lengths per second."""

    ty: Positive = 0.2
    """The time constant of `yield`, in seconds."""


class Units(Document):
    """A group of motor units of one fibre type, in a Virtual Muscle."""

    type: Name
    """The name of the fibre type: `super-slow`, `slow`, `fast` or one of the model's `fiber_types`."""

    share: Annotated[Number, Field(gt=0, le=1)] = 1
    """The group's share of the muscle's cross-section. The shares of all groups add up to 1."""

    count: Annotated[Count, Field(ge=1, le=MAX_UNITS)] = 1
    """The number of motor units in the group. They are recruited from small to large."""


class VirtualMuscle(Document):
    """The Virtual Muscle of Cheng, Brown and Loeb: a fascicle of motor units on an elastic tendon."""

    name: Name
    """The muscle's name, which its excitation and its channels carry, as in `NAME/activation`."""

    kind: Literal["virtual"] = "virtual"
    """`virtual` selects this type of muscle, and may be left out."""

    max_force: Positive
    """The maximal isometric force, in newtons."""

    optimal_fiber_length: Positive
    """The fascicle length at which the active force is greatest, in metres."""

    tendon_length: Positive
    """The tendon's length under `max_force`, in metres. That is about 1.04 times its slack length."""

    max_relative_fiber_length: Positive | None = None
    """The longest that the fascicle gets, in optimal lengths, which sets where passive force begins. Without
    this or `max_path_length`, it is 1.3.
    """

    max_path_length: Positive | None = None
    """The longest that the whole path gets, in metres. It is another way to give `max_relative_fiber_length`,
    so give only one of the two.
    """

    path: AnyPath
    """The route from origin to insertion: a polynomial for each coordinate, points and wraps, or a function
    of several coordinates.
    """

    slow_share: Annotated[Number, Field(gt=0, lt=1)] = 0.5
    """The slow units' share of the cross-section, where `units` is a number above 1."""

    units: list[Units] = Field(default_factory=lambda: [Units(type="fast")], min_length=1)
    """The groups of motor units, or a number of units of which half are slow and half fast. The default is
    one fast unit, which is silent below an excitation of 0.8.
    """

    @field_validator("units", mode="before", json_schema_input_type=int | list[Units])
    @classmethod
    def _count_as_slow_and_fast(cls, units: Any, info: ValidationInfo) -> Any:
        if isinstance(units, list | tuple):
            return units
        if type(units) is not int or not 1 <= units <= MAX_UNITS:
            raise ValueError(
                f"Give a number of units from 1 to {MAX_UNITS}, or a list such as [{{type: fast}}]."
            )
        slow = info.data.get("slow_share", 0.5)
        mixed = [
            {"type": "slow", "share": slow, "count": (units + 1) // 2},
            {"type": "fast", "share": 1 - slow, "count": units // 2},
        ]
        return mixed if units > 1 else [{"type": "fast"}]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if abs((shares := sum(units.share for units in self.units)) - 1) > 1e-6:
            reject(("units",), f"The shares should add up to 1, not {shares:g}.")
        if self.unit_count > MAX_UNITS:
            reject(("units",), f"A muscle has at most {MAX_UNITS} motor units.")
        if self.max_path_length and self.max_relative_fiber_length:
            reject(("max_path_length",), "Give this or max_relative_fiber_length, not both.")
        if self.longest_fiber <= 0:
            reject(("max_path_length",), "The longest path should be longer than the tendon.")
        return self

    @property
    def unit_count(self) -> int:
        return sum(units.count for units in self.units)

    @property
    def longest_fiber(self) -> float:
        """Lmax, in optimal fibre lengths."""
        if self.max_path_length is not None:
            return (self.max_path_length - 0.956877 * self.tendon_length) / self.optimal_fiber_length
        return self.max_relative_fiber_length or 1.3
