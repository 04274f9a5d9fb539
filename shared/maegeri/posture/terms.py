"""The parts of a posture's cost that depend on where points of the body are.

Constraints enter as an augmented Lagrangian. Every array has the poses of a batch first.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array

# The force with which an effector gives up. Being finite, it lets every other constraint hold exactly.
MOST_FORCE = 3e4


class Pull(NamedTuple):
    """A term's `cost` and its gradient by the term's points, `forces` (poses, n, 3).

    Its second derivative is about rowsᵀ·`stiffness`·rows, where `rows` is (poses, m, 3·n), or None for
    the identity. `multipliers` are the next estimate of them, and `miss` is its worst violation in metres.
    """

    cost: Array
    forces: Array
    rows: Array | None
    stiffness: Array
    multipliers: Array
    miss: Array | float = 0.0


class Term(ABC):
    """`bodies` (n,) and `local` (n, 4) are its points, as in `Points`. It has `size` multipliers."""

    bodies: np.ndarray
    local: Array
    size = 0
    is_measure = False  # or a constraint

    @abstractmethod
    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        """With its points at `x` (poses, n, 3), and a `penalty` (poses, 1) per m²."""


def bounded_spring(misses: Array, multipliers: Array, penalty: Array, most: Array | float) -> Pull:
    """Draws each of the `misses` (poses, n, 3) to zero, with a force of at most `most`."""
    wanted = multipliers.reshape(misses.shape) + penalty[..., None] * misses
    size = np.sqrt(np.einsum("kni,kni->kn", wanted, wanted)) + 1e-30
    force = np.minimum(size, most)
    forces = wanted * (force / size)[..., None]
    cost = (force * (size - force / 2)).sum(axis=1) / penalty[:, 0]
    # A miss that the force has given up on is as small as it will get.
    miss = (np.sqrt(np.einsum("kni,kni->kn", misses, misses)) * (size < most)).max(axis=1, initial=0)
    return Pull(
        cost, forces, None, (penalty * force / size).repeat(3, axis=1), forces.reshape(len(cost), -1), miss
    )


def one_sided(gaps: Array, multipliers: Array, penalty: Array) -> tuple[Array, Array, Array]:
    """For `gaps` (poses, m) that must not be negative: the cost, the pushes, and the worst violation."""
    pushes = np.maximum(multipliers - penalty * gaps, 0.0)
    return (pushes * pushes).sum(axis=1) / (2 * penalty[:, 0]), pushes, np.maximum(-gaps.min(axis=1), 0.0)


class Pins(Term):
    """Holds points and directions on `targets` (n, 3). The first `yielding` of them may give up."""

    def __init__(self, bodies: np.ndarray, local: Array, targets: Array, yielding: int) -> None:
        self.bodies, self.local, self.targets, self.size = bodies, local, targets, targets.size
        self._most = np.where(np.arange(len(bodies)) < yielding, MOST_FORCE, np.inf)

    def insist(self, factor: float) -> None:
        self._most = self._most * factor

    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        return bounded_spring(x - self.targets, multipliers, penalty, self._most)


class HalfSpaces(Term):
    """Keeps `rows`·x + `offsets` from being negative. `rows` is (m, 3·n)."""

    def __init__(self, bodies: np.ndarray, local: Array, rows: Array, offsets: Array) -> None:
        self.bodies, self.local, self._rows, self._offsets, self.size = (
            bodies,
            local,
            rows,
            offsets,
            len(rows),
        )

    def gaps(self, x: Array) -> Array:
        return np.asarray(x.reshape(len(x), -1) @ self._rows.T + self._offsets)

    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        cost, pushes, miss = one_sided(self.gaps(x), multipliers, penalty)
        pressed = pushes.any(axis=0)
        rows, pressing = self._rows[pressed], pushes[:, pressed]
        return Pull(cost, (-pressing @ rows).reshape(x.shape), rows, penalty * (pressing > 0), pushes, miss)


class Heights(Term):
    """Σ weight·(height − its height at rest)²."""

    is_measure = True

    def __init__(self, bodies: np.ndarray, local: Array, up: Array, at_rest: Array, weights: Array) -> None:
        self.bodies, self.local, self._up, self._at_rest, self._weights = bodies, local, up, at_rest, weights
        self._rows = np.kron(np.eye(len(bodies)), up).astype(float)

    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        rises = x @ self._up - self._at_rest
        forces = (2 * self._weights * rises)[..., None] * self._up
        stiffness = np.broadcast_to(2 * self._weights, rises.shape)
        return Pull(rises * rises @ self._weights, forces, self._rows, stiffness, multipliers)


class Tilts(Term):
    """Σ weight·|direction − up|², which for a small tilt is its square in radians."""

    is_measure = True

    def __init__(self, bodies: np.ndarray, local: Array, up: Array, weights: Array) -> None:
        self.bodies, self.local, self._up, self._weights = bodies, local, up, weights.repeat(3)

    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        tilts = (x - self._up).reshape(len(x), -1)
        stiffness = np.full(tilts.shape, 2 * self._weights)
        return Pull(
            tilts * tilts @ self._weights, (stiffness * tilts).reshape(x.shape), None, stiffness, multipliers
        )


class Sight(Term):
    """Its points are the eye and the direction of gaze. With no `weights` for its measures, a constraint."""

    size = 3
    _LEVER = 0.2  # metres that a radian of gaze counts for
    _FALL, _FOVEA = 7.0, 0.02  # of acuity per radian; the angle below which it is rounded off

    def __init__(self, bodies: np.ndarray, local: Array, target: Array, weights: tuple[float, float]) -> None:
        self.bodies, self.local, self.target, self._weights = bodies, local, target, weights
        self.is_measure = any(weights)

    def misses(self, x: Array) -> tuple[Array, Array]:
        """Gaze less the direction to the target, (poses, 3), and its rows."""
        ahead = self.target - x[:, 0]
        distance = np.linalg.norm(ahead, axis=1, keepdims=True) + 1e-9
        toward = ahead / distance
        by_eye = (np.eye(3) - toward[:, :, None] * toward[:, None]) / distance[..., None]
        return x[:, 1] - toward, np.concatenate([by_eye, np.broadcast_to(np.eye(3), by_eye.shape)], axis=2)

    def measures(self, squares: Array) -> tuple[Array, Array, Array]:
        """From the squared miss: 1 − cos of the angle, the loss of acuity, and the latter's slope."""
        rounded = np.sqrt(squares + self._FOVEA**2)
        kept = np.exp(self._FALL * (self._FOVEA - rounded))
        return squares / 2, 1 - kept, self._FALL * kept / (2 * rounded)

    def pull(self, x: Array, multipliers: Array, penalty: Array) -> Pull:
        misses, rows = self.misses(x)
        if self.is_measure:
            displacement, loss, slope = self.measures((misses * misses).sum(axis=1))
            stiffness = (self._weights[0] + 2 * self._weights[1] * slope)[:, None].repeat(3, axis=1)
            cost = self._weights[0] * displacement + self._weights[1] * loss
            spring = Pull(cost, (stiffness * misses)[:, None], None, stiffness, multipliers)
        else:  # it gives up well before an effector does
            spring, rows = (
                bounded_spring(self._LEVER * misses[:, None], multipliers, penalty, MOST_FORCE / 30),
                self._LEVER * rows,
            )
        return spring._replace(forces=(spring.forces @ rows).reshape(x.shape), rows=rows)
