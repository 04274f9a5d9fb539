"""One pass of a simulation's loop, traced: excitations drive the forces, and those the skeleton."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from maegeri.compiler.budget import within_budget
from maegeri.compiler.functions import where
from maegeri.compiler.loop import at_run_time
from maegeri.compiler.trace import Array, Expr, Scalar
from maegeri.mechanics.force import Action, Agent, Force, Instant
from maegeri.mechanics.forces.limit import LimitForce
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.loads import moments_of, power_of
from maegeri.mechanics.muscles.metabolism import Metabolism
from maegeri.mechanics.muscles.muscle import MuscleForce, MuscleReading
from maegeri.mechanics.reactions import forces_on_bodies
from maegeri.mechanics.vectors import Vector
from maegeri.mechanics.whole_body import WholeBody
from maegeri.model.model import Model
from maegeri.simulation.channels import channel_table
from maegeri.simulation.disturbances import PushForce
from maegeri.simulation.endings import Ending, at_first_pass, watch_for_a_fall, watch_for_divergence
from maegeri.simulation.excitations import (
    Excitation,
    Feedback,
    Given,
    NoiseDraws,
    Sampling,
    Scheduled,
    Signal,
    Sum,
)
from maegeri.simulation.grid import Grid
from maegeri.simulation.noise import keyed_noise, shared_numbers
from maegeri.simulation.sample import Channel, Sample
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.starting import Outset, closed_again
from maegeri.simulation.state import StateLoop
from maegeri.simulation.steppers import elements, hill, virtual_muscle  # noqa: F401  (each registers its stepper)
from maegeri.simulation.steppers.equations import assembly_for
from maegeri.simulation.steppers.leapfrog import Leapfrog
from maegeri.simulation.steppers.stepping import Pass, step_force

Actions = Mapping[Agent, Action]


@dataclass(frozen=True)
class Movement:
    """The traced values of one pass. Objective terms, controllers and recorders build on them.

    What none of those uses is never computed. Each lane's input is the waveform's table, of `input_shape`.
    """

    scenario: Scenario
    grid: Grid
    loop: StateLoop
    feedback: dict[str, Expr]  # what controllers add to each excitation
    actions: Actions
    sample: Sample
    ending: Ending
    state: dict[str, Scalar]  # all that another movement needs to go on from this pass

    @property
    def model(self) -> Model:
        return self.scenario.mechanics.model

    @property
    def tree(self) -> Tree:
        return self.scenario.mechanics.tree

    @property
    def body(self) -> WholeBody:
        return self.sample.body

    @property
    def input_shape(self) -> tuple[int, int]:
        return self.scenario.waveform.row_count, len(self.model.inputs)

    @cached_property
    def channels(self) -> dict[str, Channel]:
        return channel_table(self.scenario.mechanics, self.scenario.disturbances.pushed_bodies)

    def channel(self, name: str) -> Scalar:
        """A channel's value at this pass, in its own unit."""
        return self.channels[name].read(self.sample)

    def power(self, name: str) -> Scalar:
        """Watts that a muscle with its tendon, or another excited force, gives to the skeleton."""
        [action] = [
            action for force, action in self.actions.items() if force.is_excited and force.name == name
        ]
        return power_of(action.loads, self.sample.speeds)

    def metabolic_rates(self, metabolism: Metabolism) -> dict[str, Scalar]:
        """Watts, by muscle. Its channels have those of the scenario's own `metabolism`."""
        return _metabolic_rates(metabolism, self.actions, self.sample.readings)

    def rate(self, value: Scalar) -> Scalar:
        """Its change per second over the step behind; zero at the first pass."""
        return (value - self.loop.previous(value)) * self._per_step

    def at_start(self, value: Scalar) -> Scalar:
        return at_first_pass(self.loop, self.grid, value)

    def at_end(self, value: Scalar) -> Scalar:
        """What it was when the lane ended, if it has."""
        if not self.scenario.fall:
            return value
        kept = self.loop.carry(0.0)
        return self.loop.update(kept, where(self.ending.ended_before > 0.0, kept, value))

    @cached_property
    def _per_step(self) -> Array:
        return np.asarray((1 - self.grid.first) / self.grid.behind)


@within_budget()
def trace_movement(scenario: Scenario, grid: Grid) -> Movement:
    """The scenario's model and initial values may hold traced numbers."""
    mechanics = scenario.mechanics
    loop = StateLoop(len(grid.times), scenario.saved)
    skeleton = Leapfrog(loop, grid, mechanics, _start(scenario, loop), scenario.is_nearly_redundant)
    feedback = {name: loop.carry(0.0) for name in mechanics.model.inputs} if scenario.has_feedback else {}
    excitations = _excitations(scenario, grid, feedback)

    at = Pass(loop, grid, skeleton)
    actions: dict[Agent, Action] = {}
    total = assembly_for(mechanics)
    for force, excitation in excitations.items():
        actions[force] = step_force(force, at, excitation)
        total.add(actions[force].loads)
    moved = skeleton.step(total)
    actions |= moved.constraints.items()

    readings = _outputs(actions) | _moments(mechanics.tree, actions, moved.stop_moments)
    readings |= {
        f"{force.name}/excitation": own.behind() for force, own in excitations.items() if force.is_excited
    }
    for name, watts in _metabolic_rates(scenario.metabolism, actions, readings).items():
        readings[f"{name}/metabolic_rate"] = watts
    sample = Sample(
        time=grid.times,
        pose=skeleton.now.pose,
        speeds=moved.speeds,
        accelerations=moved.accelerations,
        readings=readings,
        outside_forces=cache(partial(_forces_on_bodies, actions, count_in_net_force=True)),
        muscle_forces=cache(partial(_forces_on_bodies, actions, count_in_net_force=False)),
        floor_tilt=scenario.disturbances.floor_tilt,
    )

    ending = watch_for_divergence(loop, grid, moved.speeds, moved.openings)
    if scenario.fall:
        ending = watch_for_a_fall(loop, grid, ending.sound, sample.body.height, scenario.fall)
    state = loop.latest(_skeleton_state(sample))
    return Movement(scenario, grid, loop, feedback, actions, sample, ending, state)


def _start(scenario: Scenario, loop: StateLoop) -> Instant:
    """The skeleton at time zero, with its nudges. Another start needs no compiling."""
    mechanics = scenario.mechanics
    start = Outset(list(scenario.start.q), list(scenario.start.speeds))
    for index, coordinate in enumerate(mechanics.tree.free):
        name = coordinate.name
        loop.require(f"{name}/speed")
        if not coordinate.prescribed:
            unit = mechanics.tree.si_factors[name]
            start.q[index] = at_run_time(start.q[index]) + unit * scenario.nudges.get(name, 0.0)
            if f"{name}/speed" in scenario.nudges:
                start.speeds[index] = (
                    at_run_time(start.speeds[index]) + unit * scenario.nudges[f"{name}/speed"]
                )
    return closed_again(mechanics, start, scenario.initial)


def _excitations(scenario: Scenario, grid: Grid, feedback: Mapping[str, Expr]) -> dict[Force, Excitation]:
    """Of each of the model's forces, and then of each push."""
    model = scenario.mechanics.model
    sampling = Sampling(scenario.waveform, grid)
    noise = scenario.disturbances.noise
    shared_by_lanes = shared_numbers(noise, grid) if noise and scenario.noise_keys else []
    signals: dict[str, Excitation] = {}
    for column, (name, control_range) in enumerate(model.control_ranges.items()):
        own_feedback = Feedback(feedback[name], control_range) if feedback else None
        is_muscle = column < len(model.muscles)
        own_noise = None
        if noise and name in scenario.noise_keys:
            own_noise = NoiseDraws(noise, keyed_noise(shared_by_lanes, scenario.noise_keys[name]))
        elif noise and is_muscle:
            own_noise = NoiseDraws(noise, noise.draws(grid, column))
        signals[name] = Signal(sampling, column, own_feedback, own_noise)
        if curves := [c.excitations[name] for c in model.controllers if name in c.excitations]:
            # OpenSim holds no other actuator to its range.
            signals[name] = Sum(signals[name], Scheduled(curves, grid), (0.0, 1.0) if is_muscle else None)

    excitations: dict[Force, Excitation] = {}
    for force in scenario.mechanics.forces:
        excitations[force] = signals[force.name] if force.is_excited else Given(0.0)
    for push in scenario.disturbances.pushes:
        excitations[PushForce(push, model)] = Given(push.share(grid))
    return excitations


def _outputs(actions: Actions) -> dict[str, Scalar]:
    """By channel. The pushes on one body share theirs, and add up."""
    outputs: dict[str, Scalar] = {}
    for force, action in actions.items():
        for key, value in action.outputs.items():
            outputs[force.channel(key)] = outputs.get(force.channel(key), 0.0) + value
    return outputs


def _moments(tree: Tree, actions: Actions, stop_moments: Sequence[Scalar]) -> dict[str, Scalar]:
    """About each free coordinate: that of the excited forces, and that of its stop and limits."""
    driving = moments_of(
        load for force, action in actions.items() if force.is_excited for load in action.loads
    )
    limiting = [
        moments_of(action.loads) for force, action in actions.items() if isinstance(force, LimitForce)
    ]
    moments = {}
    for index, coordinate in enumerate(tree.free):
        of_limits = (limit.get(index, 0.0) for limit in limiting)
        moments[f"{coordinate.name}/moment"] = driving.get(index, 0.0)
        moments[f"{coordinate.name}/stop_moment"] = sum(of_limits, stop_moments[index])
    return moments


def _metabolic_rates(
    metabolism: Metabolism, actions: Actions, readings: Mapping[str, Scalar]
) -> dict[str, Scalar]:
    rates = {}
    for force, action in actions.items():
        if isinstance(force, MuscleForce):
            excitation = readings[f"{force.name}/excitation"]
            rates[force.name] = metabolism.rate(force, excitation, MuscleReading(**action.outputs))
    return rates


def _forces_on_bodies(actions: Actions, count_in_net_force: bool) -> dict[str, Vector]:
    meant = [action for force, action in actions.items() if force.counts_in_net_force == count_in_net_force]
    return forces_on_bodies([load for action in meant for load in action.loads])


def _skeleton_state(sample: Sample) -> dict[str, Scalar]:
    names = [coordinate.name for coordinate in sample.pose.tree.free]
    coordinates = {name: sample.coordinate(name) for name in names}
    return coordinates | {f"{name}/speed": sample.speed(name) for name in names}
