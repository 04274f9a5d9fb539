"""How points of a skeleton move with its coordinates and with its segments' sizes, in many poses at once."""

from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import BodyPoses, stacked
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND


class Posed:
    """A `tree` in the poses `q` (frames, free). Points are (frames, 3) in the ground's frame."""

    def __init__(self, tree: Tree, q: Array) -> None:
        self.tree = tree
        self.frames = len(q)
        # Plain numbers are quicker than arrays of one.
        self.pose = Pose(tree, q[0].tolist() if len(q) == 1 else list(q.T.copy()))
        self.bodies = {name: BodyPoses.of(self.pose.body(name), len(q)) for name in tree.link_of_body}
        self._places = {body.name: place for place, body in enumerate(tree.model.bodies)}

    def by_coordinates(self, body: str, point: Array) -> Array:
        """(frames, 3, free)."""
        angular, linear = self.twists[body]
        return np.asarray(linear + np.cross(angular, point[..., None], axis=1))

    def by_sizes(self, body: str, point: Array) -> Array:
        """(frames, 3, 3·bodies): by the logarithm of each body's factor along each of its axes.

        Each body between the ground and the point stretches the part of the way that lies in it.
        """
        slopes = np.zeros((self.frames, 3, len(self._places), 3))
        while body != GROUND:
            own = self.tree.model.bodies[self._places[body]]
            poses = self.bodies[body]
            joint = poses.locate(own.joint.location_in_child)
            way = np.einsum("fji,fj->fi", poses.rotation, point - joint)
            slopes[:, :, self._places[body]] = poses.rotation * way[:, None, :]
            body, point = own.parent, joint
        return slopes.reshape(self.frames, 3, -1)

    @cached_property
    def twists(self) -> dict[str, Array]:
        """For each body, (2, frames, 3, free): its angular velocity per unit of each speed, and the linear
        velocity of its point at the ground's origin."""
        of_links = {GROUND_LINK: np.zeros((2, self.frames, 3, len(self.tree.free)))}
        for number, link in enumerate(self.tree.links):
            of_links[number] = of_links[link.parent]
            if number in self.pose.freedoms:
                twist = self.pose.freedom_in(GROUND_LINK, number)
                of_links[number] = of_links[number].copy()
                of_links[number][..., link.index] += [
                    stacked(part, self.frames) for part in (twist.angular, twist.linear)
                ]
        return {body: of_links[link] for body, link in self.tree.link_of_body.items()}
