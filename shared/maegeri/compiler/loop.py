"""The shape of every kernel: a loop over steps that carries state, run for many lanes at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Expr, Scalar


def parameter(value: float) -> Expr:
    """A number that is passed at run time, so that changing it compiles nothing."""
    return Expr("parameter", data=float(value))


def at_run_time(value: Scalar) -> Scalar:
    """A plain number as a `parameter`, and a traced one as it is."""
    return value if isinstance(value, Expr) else parameter(float(value))


def lane_input(rows: NDArray[np.integer[Any]], channel: int) -> Expr:
    """The value that differs between lanes: `inputs[lane, rows[step], channel]`. `rows` is (steps,)."""
    return Expr("input", data=(rows, channel))


def lane_parameter(name: str) -> Expr:
    """A number that differs between lanes but not between steps. A kernel lists these by name."""
    return Expr("lane_parameter", data=name)


class Loop:
    """The state that one traced step hands to the next.

    loop = Loop(steps=10)
    total = loop.carry(0.0)
    total = loop.update(total, total + lane_input(np.arange(10), 0))
    Kernel(loop, results=[total])  # sums each lane's ten inputs
    """

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.starts: dict[Expr, Scalar] = {}
        self.updates: dict[Expr, Scalar] = {}

    def carry(self, start: Scalar) -> Expr:
        """A value that is `start` on entering the first step, and afterwards what `update` set."""
        state = Expr("state")
        self.starts[state] = at_run_time(start)
        self.updates[state] = state
        return state

    def update(self, state: Scalar, value: Scalar) -> Scalar:
        """Makes `value` what `state` holds on entering the next step, and returns it."""
        if not isinstance(state, Expr) or state not in self.starts:
            raise ValueError("Only a value that came from this loop's carry() can be updated.")
        self.updates[state] = value
        return value

    def previous(self, value: Scalar) -> Expr:
        """What `value` was in the step before; zero in the first."""
        self.update(earlier := self.carry(0.0), value)
        return earlier

    def total(self, value: Scalar) -> Scalar:
        """The sum of `value` over the steps up to and including this one."""
        so_far = self.carry(0.0)
        return self.update(so_far, so_far + value)
