"""Coordinates, joints, bodies and markers. Lengths are in metres and angles in degrees."""

import itertools
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from maegeri.documents import Document, optional, reject, rejecting
from maegeri.errors import unknown
from maegeri.model.values import AngleUnit, Bounded, Coefficients, Name, NonNegative, Point, Range

GROUND = "ground"
_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}


class Curve(Document):
    """A function of one coordinate: the coordinate itself, a polynomial in it or a spline of it."""

    coordinate: Name | None = None
    polynomial: Coefficients | None = None
    spline: Annotated[list[tuple[Bounded, Bounded]], Field(min_length=2, max_length=500)] | None = None
    interpolation: Literal["natural", "simm", "linear"] = "natural"  # of the spline's points

    @model_validator(mode="after")
    def _one_function(self) -> Self:
        if self.polynomial and self.spline:
            reject(("spline",), "Give a polynomial or a spline, not both.")
        if self.coordinate is None and len(self.polynomial or ()) != 1:
            reject(("coordinate",), "Name a coordinate, or give a constant as `polynomial: [value]`.")
        if self.spline and any(b[0] - a[0] < 1e-9 for a, b in itertools.pairwise(self.spline)):
            reject(("spline",), "The first numbers of the [coordinate, value] pairs should increase.")
        return self


class Axis(Curve):
    """A rotation about a direction, or a translation along it, by the curve's value."""

    axis: Point

    @field_validator("axis", mode="before")
    @classmethod
    def _named_direction(cls, axis: Any) -> Any:
        if isinstance(axis, str) and axis.lower() not in _AXES:
            raise ValueError(unknown("axis", axis, [*_AXES, "[x, y, z]"]))
        return _AXES[axis.lower()] if isinstance(axis, str) else axis

    @field_validator("axis")
    @classmethod
    def _has_direction(cls, axis: Point) -> Point:
        if math.hypot(*axis) < 1e-9:
            raise ValueError("An axis needs a direction; this one is zero.")
        return axis


class DenavitHartenberg(Document):
    """Turns by `theta` about z and slides by `d` along it, then slides by `a` along x and turns by `alpha`.

    Its `coordinate` adds to `theta`, or to `d` if it is `prismatic`. In the `modified` form x comes first.
    """

    coordinate: Name | None = None
    theta: Bounded = 0
    d: Bounded = 0
    a: Bounded = 0
    alpha: Bounded = 0
    prismatic: bool = False
    modified: bool = False

    def joint(self) -> dict[str, Any]:
        axes = [{"axis": "z", "coordinate": self.coordinate}] if self.coordinate else []
        moves = {"translations" if self.prismatic else "rotations": axes}
        if self.modified:
            alpha = math.radians(self.alpha)
            location = (self.a, -self.d * math.sin(alpha), self.d * math.cos(alpha))
            return moves | {"location": location, "orientation": (self.alpha, 0, self.theta)}
        in_child = {"location_in_child": (-self.a, 0, 0), "orientation_in_child": (-self.alpha, 0, 0)}
        return moves | in_child | {"location": (0, 0, self.d), "orientation": (0, 0, self.theta)}


class Joint(Document):
    """From the parent's frame: `location`, `orientation`, the translations, then the rotations."""

    location: Point = (0, 0, 0)
    orientation: Point = (0, 0, 0)
    translations: list[Axis] = Field(default=[], max_length=3)
    rotations: list[Axis] = Field(default=[], max_length=3)
    location_in_child: Point = (0, 0, 0)
    orientation_in_child: Point = (0, 0, 0)
    reverse: bool = False  # the axes then lead from the child's frame to the parent's
    # Forces on its angles act about the parent's x, y and z, as in OpenSim's Ball and Free joints.
    ball: bool = optional(False)
    dh: DenavitHartenberg | None = Field(default=None, exclude=True)  # another way to say all the above

    @model_validator(mode="before")
    @classmethod
    def _from_link(cls, data: Any) -> Any:
        if not isinstance(data, Mapping) or data.get("dh") is None:
            return data
        if others := data.keys() - {"dh"}:
            reject((str(min(others, key=str)),), "`dh` describes the whole joint, so give no other key.")
        with rejecting(("dh",)):
            return DenavitHartenberg.parse(data["dh"]).joint()

    @model_validator(mode="after")
    def _ball_has_three_angles(self) -> Self:
        plain = [axis.axis for axis in self.rotations if not (axis.polynomial or axis.spline)]
        if self.ball and plain != [_AXES[name] for name in "xyz"]:
            reject(("ball",), "A ball joint turns about x, y and z, in that order, each by a coordinate.")
        return self


class Stop(Document):
    """The spring and damper that act beyond a coordinate's range."""

    stiffness: NonNegative
    damping: NonNegative = 0
    per: AngleUnit = "degree"


class Coordinate(Document):
    """An angle or a distance, as `Model.angles` decides."""

    name: Name
    default: Bounded = 0
    default_speed: Bounded = 0
    range: Range | None = None
    stop: Stop | None = None
    clamped: bool = False  # a pose stays within the range
    locked: bool = False
    follows: Curve | None = None
    unit: Literal["degree", "metre"] | None = None  # where the joints do not make it plain
    radians_in_mot: bool = False  # as OpenSim keeps an angle of its "coupled" motion type

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.stop or self.clamped) and not self.range:
            reject(("range",), "A coordinate that has a stop or is clamped needs a range.")
        if self.follows and (self.locked or self.stop):
            reject(("follows",), "A coordinate that follows another can have neither a lock nor a stop.")
        return self

    @property
    def free(self) -> bool:
        return not self.locked and self.follows is None


class Body(Document):
    """A rigid segment. `inertia` is xx, yy, zz and optionally xy, xz, yz about the centre of mass."""

    name: Name
    parent: Name = GROUND
    joint: Joint = Field(default_factory=Joint)
    mass: NonNegative
    center_of_mass: Point = (0, 0, 0)
    inertia: list[Bounded] = Field(default=[0, 0, 0])

    @model_validator(mode="after")
    def _physical_inertia(self) -> Self:
        if len(self.inertia) not in (3, 6):
            reject(("inertia",), "Give [xx, yy, zz] or [xx, yy, zz, xy, xz, yz], in kg m².")
        if np.linalg.eigvalsh(self.inertia_tensor).min() < -1e-12:
            reject(("inertia",), "An inertia cannot be negative about any axis.")
        return self

    @property
    def inertia_tensor(self) -> list[list[float]]:
        xx, yy, zz, xy, xz, yz = [*self.inertia, 0.0, 0.0, 0.0][:6]
        return [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]


class Marker(Document):
    """A point fixed in a body."""

    name: Name
    body: Name
    location: Point = (0, 0, 0)
    fixed: bool = optional(False)  # scaling does not move it to where it was measured
