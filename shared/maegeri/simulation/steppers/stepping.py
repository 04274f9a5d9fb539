"""What a stepper has to work with, and the stepper for any force that has none of its own."""

from dataclasses import dataclass
from functools import singledispatch

from maegeri.mechanics.force import Action, Force, Instant, State
from maegeri.mechanics.forces.limit import LimitForce
from maegeri.simulation.excitations import Excitation
from maegeri.simulation.grid import Grid
from maegeri.simulation.state import StateLoop
from maegeri.simulation.steppers.leapfrog import Leapfrog


@dataclass(frozen=True)
class Pass:
    """One pass of a simulation's loop. The skeleton is there already, and the forces are a step behind."""

    loop: StateLoop
    grid: Grid
    skeleton: Leapfrog

    @property
    def now(self) -> Instant:
        return self.skeleton.now


@singledispatch
def step_force(force: Force, at: Pass, excitation: Excitation) -> Action:
    """Takes a force's state through the step behind, and returns what the force does at the pass.

    A class of force whose state is stiff registers a stepper of its own.
    """
    initial = force.initial_state(at.skeleton.start, excitation.behind())
    state = _midpoint_step(force, at, excitation, initial) if initial else {}
    return force.act(at.now, state, excitation.around())


def _midpoint_step(force: Force, at: Pass, excitation: Excitation, initial: State) -> State:
    """The explicit midpoint rule, which is of second order also where the excitation jumps between steps."""
    before = {key: at.loop.state(f"{force.name}/{key}", value) for key, value in initial.items()}
    midway = at.skeleton.midway
    first_rates = force.act(midway, before, excitation.behind()).rates
    middle = {key: value + at.grid.half_behind * first_rates[key] for key, value in before.items()}
    rates = force.act(midway, middle, excitation.behind()).rates
    return {key: at.loop.update(value, value + at.grid.behind * rates[key]) for key, value in before.items()}


@step_force.register
def _step_limit(force: LimitForce, at: Pass, excitation: Excitation) -> Action:
    """A damper that sets in within a step should act for only that part of it, so its onset is spread out."""
    return force.act_with_onset(at.now, 2.0 * at.grid.around)
