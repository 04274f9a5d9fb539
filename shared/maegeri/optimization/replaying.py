"""Simulating one genome while keeping every channel."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis
from maegeri.gait.simulated import simulated_gait
from maegeri.model.parts import Accuracy
from maegeri.optimization.conditions import Conditions
from maegeri.optimization.genome import Genome
from maegeri.optimization.objective import lane_parameter_names, trace_objective, trace_task, window_edges
from maegeri.optimization.task import Task
from maegeri.settings.folders import kernel_cache
from maegeri.simulation.disturbances import Disturbances
from maegeri.simulation.recording import MotionRecorder, Subject
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.thinning import (
    MAX_RECORDED_VALUES,
    MAX_STORED_VALUES,
    check_interval,
    fitting_interval,
)

# Among a recording's results, beside its terms and measures.
_OBJECTIVE = "the objective"
_STANDING = "the standing"


class Recorded(NamedTuple):
    motion: Motion
    objective: float
    values: list[float]  # of the terms, before weighting
    measures: dict[str, float]
    standing: list[float]  # its row of `Standings`, in a trade-off


class Recorder:
    """Records a task's genomes at `fine` accuracy, under the conditions that the task states."""

    def __init__(self, task: Task) -> None:
        def trace() -> Subject:
            traced = trace_objective(task, "fine")
            terms = {_term_key(index): value for index, value in enumerate(traced.values)}
            standing = {f"{_STANDING} {index}": value for index, value in enumerate(traced.standing)}
            results = {_OBJECTIVE: traced.objective} | terms | standing | traced.measures
            return Subject(traced.movement, results, lane_parameter_names(task))

        self._task = task
        self._recorder = MotionRecorder(task.signature("replay"), trace)

    def __call__(self, genome: NDArray[Any]) -> Recorded:
        task = self._task
        playback = Playback(task, genome, Conditions(task).as_stated(), task.duration, "fine")
        interval = fitting_interval(playback.scenario, MAX_STORED_VALUES)
        motion, results = playback.recorded(self._recorder, interval)
        objective = results.pop(_OBJECTIVE)
        values = [results.pop(_term_key(index)) for index in range(len(task.terms))]
        standing = [results.pop(key) for key in list(results) if key.startswith(_STANDING)]
        return Recorded(motion, objective, values, results, standing)


@dataclass(frozen=True)
class Playback:
    """One simulation of a `genome`, under one row of `conditions`."""

    task: Task
    genome: NDArray[Any]
    conditions: Array  # (1, conditions)
    duration: float
    accuracy: Accuracy

    @cached_property
    def scenario(self) -> Scenario:
        """With the genome's numbers in place."""
        solved = Genome(self.task).task_with(self.genome)
        return solved.scenario(self.task.waveform(self.accuracy), self.accuracy, self.duration)

    def motion(self, interval: float | None) -> Motion:
        """With no regard to the objective. Without an `interval`, rows lie as close as their limit allows."""
        task = self.task
        interval = interval or fitting_interval(self.scenario, MAX_RECORDED_VALUES)
        check_interval(self.scenario, interval, MAX_RECORDED_VALUES)

        def trace() -> Subject:
            movement = trace_task(task, self.accuracy, window_edges(task), until=self.duration)
            return Subject(movement, lane_parameters=lane_parameter_names(task))

        description = task.signature("motion", self.duration, self.accuracy)
        motion, _ = self.recorded(MotionRecorder(description, trace), interval)
        return motion

    def recorded(self, recorder: MotionRecorder, interval: float) -> tuple[Motion, dict[str, float]]:
        """The motion, and the results that the `recorder` takes."""
        inputs, parameters = self._lane()
        recording = recorder(self.scenario.waveform, inputs[0].astype(float), parameters[0], interval)
        return Motion.of(self.task.model, recording.channels, recording.outcome), dict(recording.results)

    def final_state(self) -> dict[str, float]:
        """The whole state of the body and its muscles at the end."""
        movement = trace_task(self.task, self.accuracy, until=max(self.duration, 1e-8))
        ending = movement.ending
        kernel = Kernel(
            movement.loop,
            [ending.sound, movement.at_end(movement.grid.times), ending.ended, *movement.state.values()],
            input_shape=movement.input_shape,
            lane_parameters=lane_parameter_names(self.task),
            cache_folder=kernel_cache(),
        )
        inputs, parameters = self._lane()
        results, _ = kernel(inputs, parameters=parameters)
        sound, lasted, ended, *values = results[:, 0].tolist()
        if ended and lasted < self.duration:
            raise InputError(f"That movement ends after {lasted:.3f} s. Give an earlier `time`.")
        if not sound:
            raise InputError(f"The movement diverges before {self.duration:g} s.")
        return dict(zip(movement.state, values, strict=True))

    def _lane(self) -> tuple[NDArray[Any], Array]:
        """Its inputs (1, rows, inputs) and its parameters (1, parameters)."""
        decoding = Genome(self.task)
        genomes = self.genome[None]
        return decoding.inputs(genomes), np.hstack([decoding.values(genomes), self.conditions])


def state_at(task: Task, genome: NDArray[Any], time: float) -> dict[str, float]:
    """The whole state of the body and its muscles at a time of a genome's movement, at `fine` accuracy."""
    return Playback(task, genome, Conditions(task).as_stated(), time, "fine").final_state()


def gait_of(task: Task, motion: Motion) -> GaitAnalysis | None:
    return simulated_gait(task.model, motion, (task.disturbances or Disturbances()).floor_tilt)


def _term_key(index: int) -> str:
    return f"term {index}"
