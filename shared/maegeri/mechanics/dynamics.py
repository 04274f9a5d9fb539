"""The skeleton's equations of motion, M(q)·a + bias(q, w) = moments, in SI units.

The bias comes from the recursive Newton-Euler method and M from composite rigid bodies.
Both work in each link's own frame, where most terms of a simple
joint are constants that fold away.
"""

from collections.abc import Sequence

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import Inertia, Twist, Wrench
from maegeri.mechanics.vectors import Vector


class Dynamics:
    """The equations of motion at one pose `q`."""

    def __init__(self, pose: Pose, inertias: Sequence[Inertia] | None = None) -> None:
        """`inertias` stand in for those of the links' own bodies."""
        self._pose = pose
        self._tree, self._q, self._placements, self._freedoms = pose.tree, pose.q, pose.local, pose.freedoms
        self._inertias = inertias or [Inertia.of(link.body) for link in pose.tree.links]

    def bias(self, speeds: Sequence[Scalar]) -> list[Scalar]:
        """The moments that would hold every acceleration at zero against gravity and the speeds."""
        wrenches = self._wrenches(speeds, [0.0] * len(speeds))
        moments: list[Scalar] = [0.0] * len(speeds)
        for number, (index, freedom) in self._freedoms.items():
            moments[index] = moments[index] + freedom.power(wrenches[number])
        return moments

    def joint_forces(
        self,
        speeds: Sequence[Scalar],
        accelerations: Sequence[Scalar],
        outside: Sequence[tuple[str, Vector]] = (),
    ) -> dict[str, Vector]:
        """For each body, the net force that its parent exerts on it. `outside` are other forces on bodies.

        All are in the ground's frame.
        """
        wrenches, placed = self._wrenches(speeds, accelerations), self._pose.body
        bodies = {link.body.name: number for number, link in enumerate(self._tree.links) if link.body}
        forces = {
            name: placed(name).rotation.times(wrenches[number].force) for name, number in bodies.items()
        }
        parents = {body.name: body.parent for body in self._tree.model.bodies}
        for name, force in outside:
            while name in parents:
                forces[name], name = forces[name] - force, parents[name]
        return forces

    def _wrenches(self, w: Sequence[Scalar], a: Sequence[Scalar]) -> dict[int, Wrench]:
        """What each link needs from its parent to move, with all beyond it, at speeds w and rates a."""
        links = self._tree.links
        # Accelerating the ground upwards stands in for gravity on every body.
        velocities, accelerations = (
            {-1: Twist()},
            {-1: Twist(linear=Vector(*self._tree.model.gravity) * -1.0)},
        )
        wrenches = {-1: Wrench()}
        for number, link in enumerate(links):
            velocity = velocities[link.parent].in_child(self._placements[number])
            acceleration = accelerations[link.parent].in_child(self._placements[number])
            if link.displacement and number in self._freedoms:
                j, freedom = self._freedoms[number]
                relative = freedom * w[j]
                along_curve = Twist(link.turn, link.slide) * (
                    link.displacement.curvature(self._q) * w[j] * w[j]
                )
                acceleration += freedom * a[j] + velocity.cross(relative) + along_curve
                velocity += relative
            velocities[number], accelerations[number] = velocity, acceleration
            inertia = self._inertias[number]
            wrenches[number] = inertia.times(acceleration) + velocity.cross_wrench(inertia.times(velocity))
        for number in reversed(range(len(links))):
            wrenches[links[number].parent] += wrenches[number].in_parent(self._placements[number])
        return wrenches

    def mass_matrix(self) -> list[list[Scalar]]:
        """M, of shape (free, free)."""
        links, size = self._tree.links, len(self._q)
        composites = list(self._inertias)
        for number in reversed(range(len(links))):
            if (parent := links[number].parent) >= 0:
                composites[parent] += composites[number].in_parent(self._placements[number])

        matrix: list[list[Scalar]] = [[0.0] * size for _ in range(size)]
        for number, (i, freedom) in self._freedoms.items():
            momentum = composites[number].times(freedom)
            matrix[i][i] = matrix[i][i] + freedom.power(momentum)
            while links[number].parent >= 0:
                momentum, number = momentum.in_parent(self._placements[number]), links[number].parent
                if number in self._freedoms:
                    j, inner_freedom = self._freedoms[number]
                    coupling = inner_freedom.power(momentum)
                    # One coordinate can drive both links; the diagonal then takes the coupling twice.
                    matrix[i][j] = matrix[i][j] + coupling
                    matrix[j][i] = matrix[j][i] + coupling
        return matrix
