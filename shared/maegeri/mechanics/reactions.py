"""The forces that joints bear. Those do not depend on where on a body another force acts. SI units."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from maegeri.compiler.trace import Scalar
from maegeri.errors import listed
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import GROUND_LINK
from maegeri.mechanics.loads import AppliedWrench, Load
from maegeri.mechanics.paths import PathLine
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import ZERO, Vector
from maegeri.model.model import Model
from maegeri.model.paths import AnyPath, FunctionPath, PolynomialPath
from maegeri.model.skeleton import GROUND, Body

ForcesOnBodies = Mapping[str, Vector]
"""The sum of some forces on each body, in the ground's frame."""


def reaction_forces(
    pose: Pose, speeds: Sequence[Scalar], accelerations: Sequence[Scalar], *forces: ForcesOnBodies
) -> dict[str, Vector]:
    """Of each parent on its body, beside gravity and these `forces`, in the body's frame."""
    applied = [AppliedWrench(body, ZERO, force) for group in forces for body, force in group.items()]
    reactions = Dynamics(pose).joint_reactions(speeds, accelerations, applied)
    return {body: wrench.force for body, wrench in reactions.items()}


def forces_on_bodies(loads: Sequence[Load]) -> dict[str, Vector]:
    totals: dict[str, Vector] = {}
    for body, force in [*_along_routes(loads), *_along_other_lines(loads)]:
        if body != GROUND:
            totals[body] = totals.get(body, ZERO) + force
    return totals


def _along_routes(loads: Iterable[Load]) -> Iterator[tuple[str, Vector]]:
    """All that pulls between two links is added up before it is turned into the ground's frame."""
    between: dict[tuple[Pose, int, int], Vector] = {}
    for line, force, *_ in loads:
        if isinstance(line, PathLine) and line.route:
            for pull in line.route.pulls(force):
                links = line.pose, pull.start, pull.end
                between[links] = between.get(links, ZERO) + pull.force
    for (pose, start, end), in_ancestor in between.items():
        on_end = pose.placement(GROUND_LINK, pose.ancestor(start, end)).rotation.times(in_ancestor)
        yield pose.tree.body_of_link(end), on_end
        yield pose.tree.body_of_link(start), on_end * -1.0


def _along_other_lines(loads: Iterable[Load]) -> Iterator[tuple[str, Vector]]:
    for line, force, *_ in loads:
        if not isinstance(line, PathLine):
            yield from ((wrench.body, wrench.force) for wrench in line.wrenches(force))
        elif line.route is None:
            yield from ((wrench.body, wrench.force) for wrench in _estimated_pulls(line, force))


def estimate_warnings(model: Model, bodies: Container[str]) -> list[str]:
    """Of those of the `bodies` whose joints a muscle crosses along a formula."""
    crossed = {body.name for muscle in model.muscles for body in _crossed(model, muscle.path)}
    estimated = [body.name for body in model.bodies if body.name in crossed and body.name in bodies]
    if not estimated:
        return []
    return [
        f"The joint reactions on {listed(estimated)} are estimates. Their muscles' paths are formulas, which "
        "have no direction, so each is taken to pull from one segment's centre of mass towards the next."
    ]


def _estimated_pulls(line: PathLine, force: Scalar) -> Iterator[AppliedWrench]:
    """A formula has no points.

    It is taken to cross each of its joints from one centre of mass to the next.
    """
    pose = line.pose
    centres = {body.name: body.center_of_mass for body in pose.tree.model.bodies}
    for body in _crossed(pose.tree.model, line.path):
        outer = pose.point(body.name, body.center_of_mass)
        inner = pose.point(body.parent, centres.get(body.parent, body.joint.location))
        apart = (outer - inner).unit() * force
        yield AppliedWrench(body.name, outer, apart)
        yield AppliedWrench(body.parent, outer, apart * -1.0)


def _crossed(model: Model, path: AnyPath) -> list[Body]:
    """The bodies whose joints move with the coordinates of a path's formula."""
    if not isinstance(path, PolynomialPath | FunctionPath):
        return []
    own = set(path.terms if isinstance(path, PolynomialPath) else path.coordinates)
    return [body for body in model.bodies if own & set(body.joint.coordinates)]
