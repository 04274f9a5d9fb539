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
    """A rotation about a direction in degrees, or a translation along it in metres, by a curve's value."""

    axis: Direction
    """The direction: `x`, `y`, `z`, `-x`, `-y` or `-z`, or a vector of any length."""


class Winging(Document):
    """A last hinge after a joint's rotations, like the winging of OpenSim's scapulothoracic joint."""

    coordinate: Name
    """The name of the coordinate that is the hinge's angle."""

    axis: Direction = (0, 1, 0)
    """The hinge's direction, in the frame that the joint's rotations have turned."""

    location: Point = (0, 0, 0)
    """A point that the hinge passes through, in metres in that same frame."""

    @property
    def rotation(self) -> Axis:
        return Axis.model_construct(axis=self.axis, coordinate=self.coordinate)


class DenavitHartenberg(Document):
    """A joint in Denavit-Hartenberg parameters.

    It turns by `theta` about z and slides by `d` along it, then slides by `a` along x and turns by `alpha`.
    """

    coordinate: Name | None = None
    """The name of the coordinate that adds to `theta`, or to `d` if the joint is `prismatic`. Without one,
    the link is welded.
    """

    theta: Bounded = 0
    """The turn about z, in degrees."""

    d: Bounded = 0
    """The offset along z, in metres."""

    a: Bounded = 0
    """The link's length along x, in metres."""

    alpha: Bounded = 0
    """The link's twist about x, in degrees."""

    prismatic: bool = False
    """If true, the coordinate slides the link along z, and otherwise it turns it about z."""

    modified: bool = False
    """If true, the parameters are in Craig's order, in which `alpha` and `a` come before `theta` and `d`."""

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
    """How a body moves against its parent.

    From the parent's frame it leads through `location`, `orientation`, the translations and then the
    rotations. One rotation makes a hinge, none a weld, and three of each a free body.
    """

    location: Point = (0, 0, 0)
    """The joint's position in the parent's frame, in metres."""

    orientation: Point = (0, 0, 0)
    """How the joint's frame is turned in the parent's: degrees about x, then the new y, then the new z."""

    translations: list[Axis] = Field(default=[], max_length=3)
    """Up to three slides along axes of the joint's frame, each by a coordinate or a curve, in metres."""

    rotations: list[Axis] = Field(default=[], max_length=3)
    """Up to three turns, each by a coordinate or a curve, in degrees. Each is about an axis of the frame that
    the one before has turned.
    """

    location_in_child: Point = (0, 0, 0)
    """The joint's position in the body's own frame, in metres."""

    orientation_in_child: Point = (0, 0, 0)
    """How the joint's frame is turned in the body's own: degrees about x, then the new y, then the new z."""

    reverse: bool = False
    """If true, the translations and rotations lead from the child's frame to the parent's."""

    ball: bool = optional(False)
    """If true, actuators, limits and moment arms act about the joint's axes as they lie in the parent, as in
    OpenSim's Ball and Free joints. It needs three rotations about axes like x, y and z.
    """

    ellipsoid: tuple[Bounded, Bounded, Bounded] | None = None
    """In place of translations, the three radii in metres of an ellipsoid on which the child's frame slides.
    The frame lies at the radii times its own z axis.
    """

    arc: Positive | None = None
    """In place of translations, the length in metres of an arc at whose end the child's frame lies. The arc
    leads from the parent's y axis to the child's, as in OpenSim's ConstantCurvatureJoint.
    """

    winging: Winging | None = None
    """A further hinge after the rotations, as a shoulder blade has."""

    dh: DenavitHartenberg | None = Field(default=None, exclude=True)
    """The whole joint in Denavit-Hartenberg parameters, in place of all the other keys."""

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
    """The spring's stiffness, in N m per degree or per radian as `per` says. For a distance it is in N/m."""

    damping: NonNegative = 0
    """The damping in both directions of motion, in N m s per degree or per radian. For a distance it is in N
    s/m.
    """

    per: AngleUnit = "degree"
    """The unit of angle that the stiffness and the damping are per."""


class Coordinate(Document):
    """A joint angle in degrees, or a distance in metres."""

    name: Name
    """The name by which joints, jobs and the columns of a motion refer to it."""

    default: Bounded = 0
    """Its value in the model's default pose, in degrees or metres. A simulation starts there unless `initial`
    says otherwise.
    """

    default_speed: Bounded = 0
    """Its speed at the start, in degrees or metres per second. A coordinate to which a job gives an `initial`
    value starts at rest instead.
    """

    range: Range | None = None
    """Its [low, high] values, in degrees or metres. A predicted posture stays within them, but in a
    simulation only a `stop` enforces them.
    """

    stop: Stop | None = None
    """A spring and a damper that act beyond the `range`. Without one, a simulation can leave the range."""

    clamped: bool = False
    """If true, a starting pose must lie within the `range`, and inverse kinematics stays within it."""

    locked: bool = False
    """If true, the coordinate stays at its `default`."""

    follows: Curve | None = None
    """A curve of other coordinates that gives this one's value, as a kneecap follows the knee."""

    prescribed: TimeCurve | None = None
    """A curve in time along which a simulation drives the coordinate, with whatever force that takes."""

    yields: bool = optional(False)
    """If true, it is among the first to move when the model's loops are closed at the start."""

    unit: Literal["degree", "metre"] | None = None
    """Says whether it is an angle or a distance. By default it is an angle if a rotation uses it, or if it
    only leads such an angle.
    """

    radians_in_mot: bool = False
    """If true, `.mot` and `.sto` files hold this angle in radians, as OpenSim does for its coupled
    coordinates.
    """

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
    """A rigid segment, with the joint that ties it to its parent."""

    name: Name
    """The name by which joints, markers, paths and jobs refer to it."""

    parent: Name = GROUND
    """The name of the body that it hangs from, or `ground`."""

    joint: Joint = Field(default_factory=Joint)
    """How it moves against its parent. Without one, it is welded to the parent's origin."""

    mass: NonNegative
    """Its mass, in kilograms."""

    center_of_mass: Point = (0, 0, 0)
    """The position of its centre of mass in its own frame, in metres."""

    inertia: list[Bounded] = Field(default=[0, 0, 0])
    """The entries [xx, yy, zz] or [xx, yy, zz, xy, xz, yz] of its inertia tensor about the centre of mass, in
    kg m².
    """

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
    """The name of the body that carries the point, or `ground`."""

    location: Point = (0, 0, 0)
    """The point's position in that body's frame, in metres."""


class Frame(Place):
    """A set of axes that is fixed at a point of a body or of the ground."""

    orientation: Point = (0, 0, 0)
    """How the axes are turned in the body's frame: degrees about x, then the new y, then the new z."""


class Marker(Document):
    """A named point that is fixed in a body."""

    name: Name
    """The marker's name, which is matched to the labels of a recording, and by which jobs refer to it."""

    body: Name
    """The name of the body that carries it."""

    location: Point = (0, 0, 0)
    """Its position in that body's frame, in metres."""

    fixed: bool = optional(False)
    """If true, scaling does not move it to where it was measured, as suits a marker on a bony landmark."""
