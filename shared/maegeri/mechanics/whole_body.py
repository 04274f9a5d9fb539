"""The body as a whole over its floor: its centre of mass, and the load on its feet. SI units."""

from collections.abc import Mapping
from functools import cached_property, reduce

from maegeri.compiler.functions import maximum, minimum
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.forces.contact import Touch
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import IDENTITY, ZERO, Matrix, Vector
from maegeri.model.forces import Contact
from maegeri.model.model import Model
from maegeri.model.sides import side_of
from maegeri.model.skeleton import GROUND

_LEAST = 1e-9  # keeps a body without mass or weight from dividing by zero
_FEATHER = 1e-3  # newtons with which a foot in the air is taken to press on the floor below it


def soles(model: Model, side: str = "") -> list[Contact]:
    """The contacts with a plane of the ground, of the bodies of one `side` or else of all."""
    on_floor = [c for c in model.contacts if c.against.body == GROUND and c.against.radius is None]
    return [contact for contact in on_floor if side in ("", side_of(contact.body))]


def floor_contacts(model: Model, side: str = "") -> list[str]:
    """The names of its `soles`."""
    return [contact.name for contact in soles(model, side)]


def total_mass(model: Model) -> Scalar:
    return maximum(sum(body.mass for body in model.bodies), _LEAST)


def weight_of(model: Model) -> Scalar:
    return total_mass(model) * maximum(Vector(*model.gravity).norm(), _LEAST)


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
        return (self.centre - Vector(*soles(self._model)[0].against.location)).dot(self.up)

    @cached_property
    def hips(self) -> Vector:
        """The centre of mass of the first body on the ground, which on a walker is the pelvis."""
        root = self._model.bodies_from_root()[0]
        return self._pose.point(root.name, root.center_of_mass)

    def standing_height(self) -> Scalar:
        """Of the centre of mass above the soles, with every free coordinate at zero."""
        straight = Pose(self._pose.tree, [0.0] * len(self._pose.q))
        lowest = [straight.point(sole.body, sole.location).y - sole.radius for sole in soles(self._model)]
        return centre_of_mass(straight).y - reduce(minimum, lowest)

    def ground_force(self, side: str = "") -> Vector:
        """The floor's on one foot, or on all."""
        return sum((self._forces[sole.name] for sole in soles(self._model, side)), ZERO)

    def load(self, side: str = "") -> Scalar:
        """What the floor bears of one foot, or of all, in body weights."""
        return self.ground_force(side).dot(self.up) / weight_of(self._model)

    def centre_of_pressure(self, side: str = "") -> Vector:
        """The point of the floor about which a foot's forces have no tipping moment."""
        own = soles(self._model, side)
        origin = Vector(*own[0].against.location)
        moment = (self.foot(side) - origin).cross(self.up * _FEATHER)
        for sole in own:
            moment += (Touch(self._pose, sole).point - origin).cross(self._forces[sole.name])
        pressure = maximum(self.ground_force(side).dot(self.up), 0.0) + _FEATHER
        return origin + self.up.cross(moment) * (1.0 / pressure)

    def foot(self, side: str = "") -> Vector:
        """The middle of its contacts."""
        places = [self._pose.point(sole.body, sole.location) for sole in soles(self._model, side)]
        return sum(places, ZERO) * (1 / len(places))
