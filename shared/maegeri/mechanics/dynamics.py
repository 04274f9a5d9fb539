"""The skeleton's equations of motion, M(q)·a + bias(q, w) = moments, in SI units.

The bias comes from the recursive Newton-Euler method and M from composite rigid bodies. Both work in each
link's own frame, where most terms of a simple joint are constants that fold away.
"""

from collections.abc import Iterable, Sequence

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.kinematics import GROUND_LINK
from maegeri.mechanics.loads import AppliedWrench
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import Inertia, Twist, Wrench
from maegeri.mechanics.vectors import Vector


class Dynamics:
    """The equations of motion at one pose. Speeds, accelerations and moments are by free coordinate."""

    def __init__(self, pose: Pose, inertias: Sequence[Inertia] | None = None) -> None:
        """`inertias` stand in for those of the links' own bodies."""
        self._pose = pose
        self._links = pose.tree.links
        self._inertias = inertias or [Inertia.of(link.body) for link in self._links]

    def bias(self, speeds: Sequence[Scalar]) -> list[Scalar]:
        """The moments that would hold every acceleration at zero against gravity and the speeds."""
        return self.needed_moments(speeds, [0.0] * len(speeds))

    def needed_moments(self, speeds: Sequence[Scalar], accelerations: Sequence[Scalar]) -> list[Scalar]:
        """M·a + bias: inverse dynamics, with no force but gravity."""
        wrenches = self._passed_inwards(self._needed_wrenches(speeds, accelerations))
        moments: list[Scalar] = [0.0] * len(speeds)
        for link, (index, freedom) in self._pose.freedoms.items():
            moments[index] = moments[index] + freedom.power(wrenches[link])
        return moments

    def joint_reactions(
        self, speeds: Sequence[Scalar], accelerations: Sequence[Scalar], applied: Iterable[AppliedWrench]
    ) -> dict[str, Wrench]:
        """What each body's parent exerts on it, in the body's frame, beside the `applied` wrenches."""
        wrenches = self._needed_wrenches(speeds, accelerations)
        for wrench in applied:
            wrenches[self._pose.tree.link_of_body[wrench.body]] -= wrench.in_its_body(self._pose)
        wrenches = self._passed_inwards(wrenches)
        return {link.body.name: wrenches[number] for number, link in enumerate(self._links) if link.body}

    def mass_matrix(self) -> list[list[Scalar]]:
        """M, of shape (free, free)."""
        freedoms = self._pose.freedoms
        composites = self._composite_inertias()
        size = len(self._pose.q)
        matrix: list[list[Scalar]] = [[0.0] * size for _ in range(size)]
        for link, (i, freedom) in freedoms.items():
            momentum = composites[link].times(freedom)
            matrix[i][i] = matrix[i][i] + freedom.power(momentum)
            while self._links[link].parent != GROUND_LINK:
                momentum = momentum.in_parent(self._pose.local[link])
                link = self._links[link].parent
                if link in freedoms:
                    j, inner_freedom = freedoms[link]
                    coupling = inner_freedom.power(momentum)
                    # One coordinate can drive both links; the diagonal then takes the coupling twice.
                    matrix[i][j] = matrix[i][j] + coupling
                    matrix[j][i] = matrix[j][i] + coupling
        return matrix

    def _composite_inertias(self) -> list[Inertia]:
        """Of each link together with all beyond it."""
        composites = list(self._inertias)
        for number in reversed(range(len(self._links))):
            parent = self._links[number].parent
            if parent != GROUND_LINK:
                composites[parent] += composites[number].in_parent(self._pose.local[number])
        return composites

    def _needed_wrenches(self, w: Sequence[Scalar], a: Sequence[Scalar]) -> dict[int, Wrench]:
        """What each link needs to move its own mass, at the speeds w and the accelerations a."""
        pose = self._pose
        velocities = {GROUND_LINK: Twist()}
        # Accelerating the ground upwards stands in for gravity on every body.
        accelerations = {GROUND_LINK: Twist(linear=Vector(*pose.tree.model.gravity) * -1.0)}
        wrenches = {GROUND_LINK: Wrench()}
        for number, link in enumerate(self._links):
            velocity = velocities[link.parent].in_child(pose.local[number])
            acceleration = accelerations[link.parent].in_child(pose.local[number])
            if number in pose.freedoms:
                j, freedom = pose.freedoms[number]
                relative = freedom * w[j]
                displacement = link.own_displacement
                coasting = displacement.coasting_acceleration(pose.q, w) if displacement else 0.0
                along_curve = Twist(link.turn, link.slide) * coasting
                acceleration += freedom * a[j] + velocity.cross(relative) + along_curve
                velocity += relative
            velocities[number] = velocity
            accelerations[number] = acceleration
            inertia = self._inertias[number]
            wrenches[number] = inertia.times(acceleration) + velocity.cross_wrench(inertia.times(velocity))
        return wrenches

    def _passed_inwards(self, own: dict[int, Wrench]) -> dict[int, Wrench]:
        """What each link needs from its parent, for itself and for all beyond it."""
        wrenches = dict(own)
        for number in reversed(range(len(self._links))):
            wrenches[self._links[number].parent] += wrenches[number].in_parent(self._pose.local[number])
        return wrenches
