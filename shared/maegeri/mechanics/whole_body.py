"""The body as a whole over its floor: its centre of mass, and the load on its feet. SI units."""

from collections.abc import Mapping
from functools import cached_property, reduce

from maegeri.compiler.functions import maximum, minimum
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import IDENTITY, ZERO, Matrix, Vector
from maegeri.model.forces import Contact
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

SIDES = ("_r", "_l")
_LEAST = 1e-9  # keeps a body without mass or weight from dividing by zero


def floor_contacts(model: Model, side: str = "") -> list[str]:
    """The contacts with a plane of the ground, of the bodies whose names end in `side`."""
    on_floor = [c for c in model.contacts if c.against.body == GROUND and c.against.radius is None]
    return [contact.name for contact in on_floor if contact.body.endswith(side)]


def total_mass(model: Model) -> Scalar:
    return maximum(sum(body.mass for body in model.bodies), _LEAST)


def centre_of_mass(pose: Pose) -> Vector:
    model = pose.tree.model
    moments = (pose.point(body.name, body.center_of_mass) * body.mass for body in model.bodies)
    return sum(moments, ZERO) * (1.0 / total_mass(model))


class WholeBody:
    """`forces` are those of the contacts, by name. A foot is the floor contacts of one of the `SIDES`."""

    def __init__(self, pose: Pose, forces: Mapping[str, Vector], floor_tilt: Matrix = IDENTITY) -> None:
        self._pose = pose
        self._forces = forces
        self._model = pose.tree.model
        self.forward = floor_tilt.times(IDENTITY.x)
        self.up = floor_tilt.times(IDENTITY.y)
        self.mass = total_mass(self._model)

    @cached_property
    def centre(self) -> Vector:
        return centre_of_mass(self._pose)

    @cached_property
    def height(self) -> Scalar:
        """Of the centre of mass above the floor."""
        return (self.centre - Vector(*self._soles()[0].against.location)).dot(self.up)

    @cached_property
    def hips(self) -> Vector:
        """The centre of mass of the first body on the ground, which on a walker is the pelvis."""
        root = self._model.bodies_from_root()[0]
        return self._pose.point(root.name, root.center_of_mass)

    def standing_height(self) -> Scalar:
        """Of the centre of mass above the soles, with every free coordinate at zero."""
        straight = Pose(self._pose.tree, [0.0] * len(self._pose.q))
        soles = [straight.point(sole.body, sole.location).y - sole.radius for sole in self._soles()]
        return centre_of_mass(straight).y - reduce(minimum, soles)

    def load(self, side: str = "") -> Scalar:
        """What the floor bears of one foot, or of all, in body weights."""
        force = sum((self._forces[sole.name] for sole in self._soles(side)), ZERO)
        return force.dot(self.up) / (self.mass * maximum(Vector(*self._model.gravity).norm(), _LEAST))

    def foot(self, side: str = "") -> Vector:
        """The middle of its contacts."""
        places = [self._pose.point(sole.body, sole.location) for sole in self._soles(side)]
        return sum(places, ZERO) * (1 / len(places))

    def _soles(self, side: str = "") -> list[Contact]:
        names = floor_contacts(self._model, side)
        return [contact for contact in self._model.contacts if contact.name in names]
