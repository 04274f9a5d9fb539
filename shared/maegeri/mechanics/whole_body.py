"""The body as a whole over its floor: its centre of mass, and the load on its feet. SI units."""

from collections.abc import Mapping
from functools import cached_property, reduce

from maegeri.compiler.functions import maximum, minimum
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import IDENTITY, ZERO, Vector
from maegeri.model.forces import Contact
from maegeri.simulation.disturbances import Disturbances, floor_contacts

SIDES = ("_r", "_l")


class WholeBody:
    """`forces` are those of the contacts. A foot is the floor contacts of one of the `SIDES`."""

    def __init__(self, pose: Pose, forces: Mapping[str, Vector], disturbances: Disturbances) -> None:
        self._pose, self._forces, self._model = pose, forces, pose.tree.model
        self.forward, self.up, _ = map(disturbances.tilted, IDENTITY)
        # The least value keeps a body without mass or weight from dividing by zero.
        self.mass = maximum(sum(body.mass for body in self._model.bodies), 1e-9)

    @cached_property
    def centre(self) -> Vector:
        moments = (self._place(b.name, b.center_of_mass) * b.mass for b in self._model.bodies)
        return sum(moments, ZERO) * (1.0 / self.mass)

    @cached_property
    def height(self) -> Scalar:
        """Of the centre of mass above the floor."""
        return (self.centre - Vector(*self._feet[0].against.location)).dot(self.up)

    @cached_property
    def hips(self) -> Vector:
        """The centre of mass of the first body on the ground, which on a walker is the pelvis."""
        root = self._model.bodies_from_root()[0]
        return self._place(root.name, root.center_of_mass)

    def standing_height(self) -> Scalar:
        """Of the centre of mass above the soles, with every free coordinate at zero."""
        tree = self._pose.tree
        straight = WholeBody(Pose(tree, [0.0] * len(tree.free)), {}, Disturbances())
        soles = [straight._place(c.body, c.location).y - c.radius for c in self._feet]
        return straight.centre.y - reduce(minimum, soles)

    def load(self, side: str = "") -> Scalar:
        """What the floor bears of one foot, or of all, in body weights."""
        force = sum((self._forces[name] for name in floor_contacts(self._model, side)), ZERO)
        return force.dot(self.up) / (self.mass * maximum(Vector(*self._model.gravity).norm(), 1e-9))

    def foot(self, side: str = "") -> Vector:
        """The middle of its contacts."""
        names = floor_contacts(self._model, side)
        places = [self._place(c.body, c.location) for c in self._model.contacts if c.name in names]
        return sum(places, ZERO) * (1 / len(places))

    @cached_property
    def _feet(self) -> list[Contact]:
        return [contact for contact in self._model.contacts if contact.name in floor_contacts(self._model)]

    def _place(self, body: str, location: tuple[float, float, float]) -> Vector:
        return self._pose.placement(-1, self._pose.tree.link_of_body[body]).locate(Vector(*location))
