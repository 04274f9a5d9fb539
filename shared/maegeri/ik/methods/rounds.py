"""What a method is given for one round of steps, and what it gives back.

A method is not run but traced: its function describes a single step, which is compiled into a loop.
So it chooses with `where` in place of `if`, and keeps what the next step needs with `Loop.carry` and
`Loop.update`. Each step evaluates the cost once, and sees only then whether the last move was good.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from maegeri.compiler.functions import clamp, flag, where
from maegeri.compiler.loop import Loop
from maegeri.compiler.trace import Scalar
from maegeri.ik.objective import Cost

HELD_DAMPING = 1e12  # on the matrix's diagonal, this leaves a coordinate that presses on its bound no step
BACKTRACKING = 3  # a step that fails to lower the cost is tried again, shorter by this factor

Values = Sequence[Scalar]
"""One for each free coordinate: a pose, a step or a gradient."""


class FrameProblem(NamedTuple):
    """Lower `cost_at(q)` from `start`, with `low` ≤ q ≤ `high`. Coordinates are in radians and metres.

    `damping` is large for a start that is far from the answer. It has the cost's unit, m², per unit
    of q², and annealing takes it as its temperature.
    """

    cost_at: Callable[[Values], Cost]
    start: Values
    damping: Scalar
    low: list[float]  # a coordinate has both bounds, or else −∞ and ∞
    high: list[float]

    def clamped(self, q: Values) -> list[Scalar]:
        """The nearest pose within the bounds."""
        return [
            value if low == -math.inf else clamp(value, low, high)
            for value, low, high in zip(q, self.low, self.high, strict=True)
        ]

    def held(self, q: Values, gradient: Values) -> list[Scalar]:
        """1 for each coordinate that is at a bound and would go beyond it downhill, and 0 for the rest."""
        return [
            0.0 if low == -math.inf else where(slope > 0.0, flag(value <= low), flag(value >= high))
            for value, slope, low, high in zip(q, gradient, self.low, self.high, strict=True)
        ]


class RoundResult(NamedTuple):
    q: Values  # the pose that was reached
    cost: Scalar  # at that pose, in m²
    damping: Scalar  # for the next round
    remaining: Scalar  # an estimate of how much lower the cost could still get


class Carried:
    """A list of values that each step hands to the next. `old` holds them as the step begins."""

    def __init__(self, loop: Loop, starts: Sequence[Scalar]) -> None:
        self._loop = loop
        self.old = [loop.carry(start) for start in starts]

    def update(self, values: Sequence[Scalar]) -> list[Scalar]:
        """Hands `values` to the next step, and returns them."""
        return [self._loop.update(state, value) for state, value in zip(self.old, values, strict=True)]

    def update_if(self, condition: Scalar, values: Sequence[Scalar]) -> list[Scalar]:
        """The same where the `condition` holds. Elsewhere it hands on and returns the old values."""
        return self.update([where(condition, new, old) for new, old in zip(values, self.old, strict=True)])


def dot(a: Values, b: Values) -> Scalar:
    return sum(x * y for x, y in zip(a, b, strict=True))
