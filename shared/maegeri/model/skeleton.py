"""Coordinates, joints, bodies and markers. Lengths are in metres and angles in degrees."""

import math
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from maegeri.documents import Document, optional, reject, rejecting
from maegeri.model.curves import Curve, TimeCurve
from maegeri.model.values import AngleUnit, Bounded, Direction, Name, NonNegative, Point, Positive, Range

GROUND = "ground"
_SAME_DIRECTION = 1e-9


class Axis(Curve):
    """A rotation about a direction, or a translation along it, by the curve's value."""

    axis: Direction


class Winging(Document):
    """A last hinge, through `location` in the frame that a joint's rotations have turned."""

    coordinate: Name
    axis: Direction = (0, 1, 0)
    location: Point = (0, 0, 0)

    @property
    def rotation(self) -> Axis:
        return Axis.model_construct(axis=self.axis, coordinate=self.coordinate)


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
    # Forces on its angles act about its axes as they lie in the parent, as in OpenSim's Ball and Free joints.
    ball: bool = optional(False)
    # Either of these takes the place of translations. The child's frame lies on an ellipsoid of these radii,
    # where its z axis points, or at the end of an arc of this length from the parent's y axis to its own.
    ellipsoid: tuple[Bounded, Bounded, Bounded] | None = None
    arc: Positive | None = None
    winging: Winging | None = None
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
    def _consistent(self) -> Self:
        if self.ball and not _turns_like_a_ball(self.rotations):
            message = "A ball joint turns by three coordinates about x, y and z, or a triad like them."
            reject(("ball",), message)
        if sum(map(bool, (self.translations, self.ellipsoid, self.arc))) > 1:
            reject((), "A joint has only one of `translations`, `ellipsoid` and `arc`.")
        return self

    @property
    def turns(self) -> list[Axis]:
        """Its rotations, and then any winging."""
        return [*self.rotations, self.winging.rotation] if self.winging else self.rotations

    @property
    def coordinates(self) -> list[str]:
        """All that it names, those of its translations first."""
        return list(dict.fromkeys(name for axis in self.translations + self.turns for name in axis.inputs))


def _turns_like_a_ball(rotations: list[Axis]) -> bool:
    if len(rotations) < 3 or not all(axis.is_identity for axis in rotations):
        return False
    triad = np.array([axis.axis for axis in rotations], float)
    triad /= np.linalg.norm(triad, axis=1, keepdims=True)
    return bool(np.linalg.det(triad) > 1 - _SAME_DIRECTION)  # only if right-handed and square to each other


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
    prescribed: TimeCurve | None = None  # a simulation drives it along this, whatever force that takes
    yields: bool = optional(False)  # it is the first to move when loops are closed at the start
    unit: Literal["degree", "metre"] | None = None  # where the joints do not make it plain
    radians_in_mot: bool = False  # as OpenSim keeps an angle of its "coupled" motion type

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.stop or self.clamped) and not self.range:
            reject(("range",), "A coordinate that has a stop or is clamped needs a range.")
        if self.follows and (self.locked or self.stop):
            reject(("follows",), "A coordinate that follows another can have neither a lock nor a stop.")
        if self.prescribed and not self.free:
            reject(("prescribed",), "A coordinate that is locked or follows another cannot be prescribed.")
        if self.prescribed and self.prescribed.jumps:
            reject(("prescribed", "interpolation"), "A coordinate cannot jump.")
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


class Place(Document):
    """A point of a body or of the ground."""

    body: Name = GROUND
    location: Point = (0, 0, 0)


class Frame(Place):
    """Axes at that point, turned about x, then the new y, then the new z."""

    orientation: Point = (0, 0, 0)


class Marker(Document):
    """A point fixed in a body."""

    name: Name
    body: Name
    location: Point = (0, 0, 0)
    fixed: bool = optional(False)  # scaling does not move it to where it was measured
