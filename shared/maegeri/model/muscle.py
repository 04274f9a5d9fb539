"""Virtual Muscle's parameters. The symbols are those of docs/physics.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Count, Document, Number, reject
from maegeri.model.paths import AnyPath
from maegeri.model.values import Bounded, Name, NonNegative, Positive

MAX_UNITS = 100


class FiberType(Document):
    """How one kind of fibre responds to length, speed and firing rate. Times are in seconds."""

    name: Name
    base: Name | None = None  # a built-in type that gives every value left out
    rank: Positive
    omega: Positive
    beta: Positive
    rho: Positive
    v_max: Annotated[Number, Field(lt=0, ge=-1e9)]
    cv0: Bounded
    cv1: Bounded
    av0: Bounded
    av1: Bounded
    av2: Bounded
    bv: Positive
    af: Positive = 0.56
    nf0: Positive = 2.11
    nf1: NonNegative
    tf1: Positive
    tf2: NonNegative
    tf3: Positive
    tf4: NonNegative
    tl: Positive = 8.8e-5
    history: Literal["sag", "yield"]
    as1: Positive = 1.76
    as2: Positive = 0.96
    ts: Positive = 0.043
    cy: Annotated[Number, Field(ge=0, le=1)] = 0.35
    vy: Positive = 0.1
    ty: Positive = 0.2


class Units(Document):
    """`count` motor units of one fibre type, which together have `share` of the cross-section."""

    type: Name
    share: Annotated[Number, Field(gt=0, le=1)] = 1
    count: Annotated[Count, Field(ge=1, le=MAX_UNITS)] = 1


class VirtualMuscle(Document):
    """A fascicle that pulls on an elastic tendon. Lengths are in metres unless they are relative."""

    name: Name
    kind: Literal["virtual"] = "virtual"
    max_force: Positive
    optimal_fiber_length: Positive
    tendon_length: Positive  # under `max_force`
    max_relative_fiber_length: Positive | None = None
    max_path_length: Positive | None = None
    path: AnyPath
    slow_share: Annotated[Number, Field(gt=0, lt=1)] = 0.5  # of the cross-section, where `units` is a number
    units: list[Units] = Field(default_factory=lambda: [Units(type="fast")], min_length=1)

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
