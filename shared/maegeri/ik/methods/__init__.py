"""Three ways to lower a frame's cost, one in each file. `rounds` has what they share."""

from collections.abc import Callable
from typing import NamedTuple

from maegeri.compiler.loop import Loop
from maegeri.ik.methods.annealing import annealing
from maegeri.ik.methods.levenberg_marquardt import levenberg_marquardt
from maegeri.ik.methods.quasi_newton import quasi_newton
from maegeri.ik.methods.rounds import FrameProblem, RoundResult


class Method(NamedTuple):
    """`trace` records one step. A round is `steps` of them, and convergence is tested between rounds."""

    trace: Callable[[Loop, FrameProblem], RoundResult]
    steps: int


# The less that a method gains in one step, the more steps its round has.
METHODS = {
    "lm": Method(levenberg_marquardt, steps=6),
    "quasi-newton": Method(quasi_newton, steps=100),
    "annealing": Method(annealing, steps=2000),
}
