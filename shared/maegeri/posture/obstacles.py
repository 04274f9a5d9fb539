"""The constraints that keep a body out of itself, a request's obstacles and the floor."""

import itertools
from collections.abc import Sequence

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.model.skeleton import GROUND
from maegeri.posture.collisions import Collisions
from maegeri.posture.half_spaces import HalfSpaces
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.points import joined
from maegeri.posture.request import Capsule, Obstacle, Place, Plane, Sphere

_FLOOR_SLACK = 1e-4  # m by which the floor lies below the soles, so that the feet on it are clear of it


def floor_under(soles: Array) -> Plane:
    """The level plane beneath the corners of the `soles` (corners, 3)."""
    height = soles[:, 1].min() - _FLOOR_SLACK
    # The bounds on the numbers in a request do not apply to where a model stands.
    return Plane.model_construct(kind="plane", point=(0, height, 0), normal=(0, 1, 0))


def avoidance_terms(mannequin: Mannequin, obstacles: Sequence[Obstacle]) -> list[Collisions | HalfSpaces]:
    """A term for the body itself with the spheres and capsules, and one for the planes, where needed."""
    solids = [obstacle for obstacle in obstacles if not isinstance(obstacle, Plane)]
    planes = [obstacle for obstacle in obstacles if isinstance(obstacle, Plane)]
    terms = [_clear_of_solids(mannequin, solids), _clear_of_planes(mannequin, planes)]
    return [term for term in terms if term is not None]


def _clear_of_solids(mannequin: Mannequin, solids: list[Sphere | Capsule]) -> Collisions | None:
    """The solids become further capsules, fixed in the ground and numbered after the body's own."""
    own = range(len(mannequin.capsules))
    others = range(len(own), len(own) + len(solids))
    with_solids = np.array(list(itertools.product(own, others)), int).reshape(-1, 2)
    pairs = np.vstack([mannequin.colliding_pairs, with_solids])
    if len(pairs) == 0:
        return None
    solid_ends = mannequin.points([(GROUND, end) for solid in solids for end in _ends_of(solid)])
    radii = np.append(mannequin.radii, [solid.radius for solid in solids])
    return Collisions(joined(mannequin.capsule_ends, solid_ends), radii, pairs)


def _ends_of(solid: Sphere | Capsule) -> tuple[Place, Place]:
    if isinstance(solid, Sphere):
        return solid.center, solid.center
    return solid.ends


def _clear_of_planes(mannequin: Mannequin, planes: list[Plane]) -> HalfSpaces | None:
    """A capsule is clear of a plane if normal·(end − point) − radius ≥ 0 at both of its ends."""
    if not planes or not mannequin.capsules:
        return None
    ends = mannequin.capsule_ends
    jacobians = []
    offsets = []
    for plane in planes:
        normal = np.divide(plane.normal, np.linalg.norm(plane.normal))
        jacobians.append(np.kron(np.eye(ends.count), normal))
        offsets.append(-normal @ plane.point - mannequin.radii.repeat(2))
    return HalfSpaces(ends, np.vstack(jacobians), np.concatenate(offsets))
