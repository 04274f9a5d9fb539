"""Constraints that are linear in the points, as balance and planes are."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.posture.points import BodyPoints
from maegeri.posture.terms import Term, TermValue, contact_stiffness, inequality


class HalfSpaces(Term):
    """Keeps m gaps, `jacobian`·x + `offsets`, from being negative. `jacobian` is (m, 3·n)."""

    def __init__(self, points: BodyPoints, jacobian: Array, offsets: Array) -> None:
        self.points = points
        self.multiplier_count = len(jacobian)
        self._jacobian = jacobian
        self._offsets = offsets

    def gaps(self, x: Array) -> Array:
        """(poses, m) in metres, with the points at `x` (poses, n, 3)."""
        return np.asarray(x.reshape(len(x), -1) @ self._jacobian.T + self._offsets)

    def evaluate(self, x: Array, multipliers: Array, penalty: Array) -> TermValue:
        contact = inequality(self.gaps(x), multipliers, penalty)
        # Few gaps are closed in any pose, and the others need no derivatives.
        is_active = contact.pushes.any(axis=0)
        jacobian = self._jacobian[is_active]
        pushes = contact.pushes[:, is_active]
        return TermValue(
            cost=contact.cost,
            gradient=(-pushes @ jacobian).reshape(x.shape),
            jacobian=jacobian,
            stiffness=contact_stiffness(pushes, penalty),
            multipliers=contact.pushes,
            violation=contact.violation,
        )
