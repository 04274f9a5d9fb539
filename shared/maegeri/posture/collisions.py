"""Keeps the capsules that fill a body out of each other and out of obstacles."""

import itertools

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.model.figure import Capsule
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND
from maegeri.posture.terms import Pull, Term, one_sided

_SLENDERNESS, _THICKEST = 0.1, 0.06  # of a capsule around a bare bone: its radius in lengths, and in metres


def capsules_of(model: Model) -> list[Capsule]:
    """The model's own, or else one along each bone: to a child's joint, or on through the centre of mass."""
    if model.figure.capsules:
        return model.figure.capsules
    capsules = []
    for body in model.bodies:
        start = np.array(body.joint.location_in_child)
        children = [child for child in model.bodies if child.parent == body.name]
        # A joint that slides along curves may sit far from its nominal place, so it is left out.
        ends = [np.array(child.joint.location) for child in children if not child.joint.translations]
        for end in ends or [2 * np.array(body.center_of_mass) - start]:
            if (length := float(np.linalg.norm(end - start))) > 1e-3:
                radius = min(_SLENDERNESS * length, _THICKEST)
                capsules.append(Capsule(body=body.name, ends=(start.tolist(), end.tolist()), radius=radius))
    return capsules


def nearest_fractions(a: Array, along_a: Array, b: Array, along_b: Array) -> tuple[Array, Array]:
    """How far along two line segments (..., 3) their nearest points lie, from 0 to 1."""
    apart = a - b
    aa, bb, ab, a_apart, b_apart = (
        np.einsum("...i,...i->...", u, v)
        for u, v in (
            (along_a, along_a),
            (along_b, along_b),
            (along_a, along_b),
            (along_a, apart),
            (along_b, apart),
        )
    )
    aa, bb = aa + 1e-18, bb + 1e-18
    s = ((ab * b_apart - bb * a_apart) / (aa * bb - ab * ab + 1e-24)).clip(0, 1)
    t = ((ab * s + b_apart) / bb).clip(0, 1)
    return ((ab * t - a_apart) / aa).clip(0, 1), t


class Collisions(Term):
    """Its points are the two ends of each capsule. `pairs` (m, 2) are the capsules to keep apart."""

    def __init__(self, bodies: np.ndarray, local: Array, radii: Array, pairs: np.ndarray) -> None:
        self.bodies, self.local, self.pairs, self.size = bodies, local, pairs, len(pairs)
        self._apart = radii[pairs].sum(axis=1)

    def gaps(self, x: Array) -> tuple[Array, Array, Array, Array]:
        """(poses, m), the fractions along both capsules, and the direction from the second to the first."""
        starts, alongs, (first, second) = x[:, ::2], x[:, 1::2] - x[:, ::2], self.pairs.T
        a, along_a, b, along_b = starts[:, first], alongs[:, first], starts[:, second], alongs[:, second]
        s, t = nearest_fractions(a, along_a, b, along_b)
        between = a - b + s[..., None] * along_a - t[..., None] * along_b + 1e-12
        distances = np.sqrt(np.einsum("kmi,kmi->km", between, between))
        return distances - self._apart, s, t, between / distances[..., None]

    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        gaps, s, t, normals = self.gaps(x)
        cost, pushes, miss = one_sided(gaps, multipliers, penalty)
        pressed = np.flatnonzero(pushes.any(axis=0))
        rows, own = np.zeros((len(x), len(pressed), *x.shape[1:])), np.arange(len(pressed))
        (first, second), s, t = 2 * self.pairs[pressed].T, s[:, pressed, None], t[:, pressed, None]
        for point, share in ((first, 1 - s), (first + 1, s), (second, t - 1), (second + 1, -t)):
            rows[:, own, point] = share * normals[:, pressed]
        rows = rows.reshape(len(x), len(pressed), x[0].size)
        forces = (-pushes[:, None, pressed] @ rows).reshape(x.shape)
        return Pull(cost, forces, rows, penalty * (pushes[:, pressed] > 0), pushes, miss)


def self_pairs(model: Model, capsules: list[Capsule]) -> list[tuple[int, int]]:
    """All pairs but those on one segment or on two that a joint connects."""
    parents = {body.name: body.parent for body in model.bodies} | {GROUND: GROUND}
    return [
        (i, j)
        for (i, a), (j, b) in itertools.combinations(enumerate(capsules), 2)
        if a.body != b.body and parents[a.body] != b.body and parents[b.body] != a.body
    ]
