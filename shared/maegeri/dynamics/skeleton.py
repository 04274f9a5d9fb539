"""What inverse dynamics needs of a model, worked out once for all of its motions."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.gait.feet import FootShape, foot_shapes
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.whole_body import centre_of_mass
from maegeri.model.model import Model


@dataclass(frozen=True)
class Skeleton:
    """Models with the same `signature` are the same."""

    signature: str
    model: Model = field(compare=False)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.model)

    @cached_property
    def free(self) -> list[str]:
        return [coordinate.name for coordinate in self.tree.free]

    @cached_property
    def unlocked(self) -> Mechanics:
        """With its locked coordinates set free, so that they too get their moments."""
        coordinates = [c.model_copy(update={"locked": False}) for c in self.model.coordinates]
        return Mechanics(self.model.model_copy(update={"coordinates": coordinates}))

    @cached_property
    def feet(self) -> dict[str, FootShape]:
        return foot_shapes(self.tree)

    @cached_property
    def of_legs(self) -> set[str]:
        """The coordinates between the ground and the feet, or all of a model without feet."""
        bodies = {body.name: body for body in self.model.bodies}
        coordinates: set[str] = set()
        for name in [shape.bodies[0] for shape in self.feet.values()] or bodies:
            while name in bodies:
                coordinates.update(bodies[name].joint.coordinates)
                name = bodies[name].parent
        return coordinates

    @cached_property
    def of_upper_body(self) -> list[str]:
        """The free coordinates that are neither those of the legs nor within the feet."""
        in_feet = {body for shape in self.feet.values() for body in shape.bodies}
        others = [body for body in self.model.bodies if body.name not in in_feet]
        named = {name for body in others for name in body.joint.coordinates} - self.of_legs
        return [name for name in self.free if name in named]

    @cached_property
    def centre_height(self) -> float:
        """Metres from its lowest joint to its centre of mass, in the default pose."""
        pose = Pose.default(self.tree)
        lowest = min(cast(float, pose.body(body.name).origin.y) for body in self.model.bodies)
        return cast(float, centre_of_mass(pose).y) - lowest

    def with_locked(self, q: list[Array], rows: int) -> Array:
        """(rows, coordinates of `unlocked`), from the free coordinates."""
        names = [coordinate.name for coordinate in self.unlocked.tree.free]
        return np.column_stack([np.full(rows, value) for value in self.tree.values_of(names, q)])


def skeleton_of(model: Model) -> Skeleton:
    return _first_of_its_like(Skeleton(model.model_dump_json(exclude={"origin"}), model))


@lru_cache(maxsize=8)
def _first_of_its_like(skeleton: Skeleton) -> Skeleton:
    return skeleton
