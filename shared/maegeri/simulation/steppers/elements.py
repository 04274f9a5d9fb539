"""Steppers for the built-in kinds of force whose state is stiff, or whose force can jump."""

from maegeri.compiler.functions import exp, maximum, where
from maegeri.compiler.trace import Expr, Scalar
from maegeri.mechanics.force import Action
from maegeri.mechanics.forces.actuator import LaggingActuatorForce
from maegeri.mechanics.forces.elastic import ElasticForce
from maegeri.mechanics.forces.path_springs import ClutchedSpringForce
from maegeri.mechanics.forces.prescribed import GivenForce
from maegeri.mechanics.loads import Load
from maegeri.mechanics.paths import measure_path
from maegeri.simulation.endings import at_first_pass
from maegeri.simulation.excitations import Excitation
from maegeri.simulation.grid import Grid
from maegeri.simulation.steppers.stepping import Pass, step_force

# With h²/4 in the matrix in place of h²/12, no stiffness makes a step unstable.
_WEIGHT_OF_STIFFENING = 3


@step_force.register
def _step_lagging(force: LaggingActuatorForce, at: Pass, excitation: Excitation) -> Action:
    """Exact where the excitation is level, however short the time constant."""
    before = at.loop.state(f"{force.name}/activation", force.actuator.default_activation)
    target = excitation.behind()
    activation = at.loop.update(before, target + (before - target) * _decay(at.grid, force.activation_time))
    return force.act(at.now, {"activation": activation}, target)


@step_force.register
def _step_clutch(force: ClutchedSpringForce, at: Pass, excitation: Excitation) -> Action:
    spring = force.spring
    before = at.loop.state(f"{force.name}/stretch", spring.initial_stretch)
    length = measure_path(at.now.pose, spring.path).length
    lengthening = (length - at.loop.previous(length)) * (1 - at.grid.first)
    released = before * _decay(at.grid, spring.relaxation_time)
    stretch = at.loop.update(before, where(force.holds(excitation.behind()), before + lengthening, released))
    return force.act(at.now, {"stretch": stretch}, excitation.around())


def _decay(grid: Grid, time_constant: Scalar) -> Scalar:
    if isinstance(time_constant, Expr):
        return exp(-grid.behind / time_constant)
    return grid.decay(float(time_constant))


@step_force.register
def _step_elastic(force: ElasticForce, at: Pass, excitation: Excitation) -> Action:
    """The step was chosen for the stiffness at the start. What a force gains beyond that is kept stable."""
    action = force.act(at.now, {}, 0.0)
    if not force.may_stiffen:
        return action

    def steadied(load: Load) -> Load:
        if not isinstance(load.stiffness, Expr):
            return load
        gained = maximum(load.stiffness - at_first_pass(at.loop, at.grid, load.stiffness), 0.0)
        return load._replace(stiffness=load.stiffness + (_WEIGHT_OF_STIFFENING - 1) * gained)

    return Action(list(map(steadied, action.loads)), action.outputs)


@step_force.register
def _step_given(force: GivenForce, at: Pass, excitation: Excitation) -> Action:
    """Where it jumps, each side acts for its own part of the time around the pass."""
    if not any(curve.jumps for curve in force.part.curves):
        return force.act(at.now, {}, 0.0)
    before, after = (force.act_in_part(at.now._replace(time=time), share) for time, share in at.grid.sides)
    outputs = {key: value + after.outputs[key] for key, value in before.outputs.items()}
    return Action([*before.loads, *after.loads], outputs)
