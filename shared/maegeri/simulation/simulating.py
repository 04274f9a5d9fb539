"""One forward simulation under given excitations."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from maegeri.display.waiting import telling
from maegeri.documents.recent import Recent
from maegeri.errors import InputError, MaegeriWarning
from maegeri.formats.excitations import Emg, Excitations, excitations_from
from maegeri.formats.models import ModelSource, load_model
from maegeri.formats.motion import Motion
from maegeri.formats.table import Table
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.muscles.motor_units import FULL_RECRUITMENT, one_unit_warning
from maegeri.mechanics.paths.departures import halting_warnings, wrap_warnings
from maegeri.mechanics.pose import Pose
from maegeri.model.parts import Accuracy
from maegeri.names.files import FileSources
from maegeri.names.resolving import parse_resolved
from maegeri.simulation.causes import causes_of_divergence, jump_warnings, unexplained_changes
from maegeri.simulation.endings import Outcome
from maegeri.simulation.grid import SAME_INSTANT, SAMPLE_INTERVAL
from maegeri.simulation.movement import trace_movement
from maegeri.simulation.plausibility import beyond_ranges, buried_start, free_coordinates, open_loops
from maegeri.simulation.recording import MotionRecorder, Subject
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.setup import Setup
from maegeri.simulation.thinning import (
    MAX_RECORDED_VALUES,
    check_interval,
    fitting_interval,
    thinning_warning,
)
from maegeri.simulation.waveforms import Held, Interpolated

_scenarios = Recent[Scenario](4)  # each keeps what has been worked out from its model


def simulate(
    model: ModelSource,
    duration: float,
    excitations: str | os.PathLike[str] | Mapping[str, ArrayLike] | None = None,
    *,
    initial: Mapping[str, float] | None = None,
    start: str | Mapping[str, Any] | None = None,
    add: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    soft_limits: bool | Mapping[str, float] = False,
    disturbances: Mapping[str, Any] | None = None,
    loads: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    on_floor: bool = False,
    metabolism: str | Mapping[str, Any] | None = None,
    drop: Iterable[str] = (),
    as_millard: bool = False,
    accuracy: Accuracy = "standard",
    emg: Emg = False,
    interpolate: bool = False,
    interval: float = SAMPLE_INTERVAL,
) -> Motion:
    """Simulates `duration` seconds, and returns every channel at a row every `interval` seconds.

        simulate("thigh", 1.0, {"time": [0, 0.3], "rectus_femoris": [1, 0]})["hip"].max()

    `excitations` is a table's file, or its columns: `time` and values from 0 to 1 for any of the
    muscles. A row holds until the next unless `interpolate` is set. With `emg`, the values are a
    recording, to be scaled and clipped. The arguments from `initial` to `accuracy` are as in a job.
    The usual `interval` of a millisecond widens, with a warning, if the rows would not fit.
    """
    document = {
        "model": load_model(model, drop=drop, as_millard=as_millard),
        "duration": duration,
        "initial": initial or {},
        "start": start,
        "add": add,
        "overrides": overrides,
        "soft_limits": soft_limits,
        "disturbances": disturbances,
        "loads": loads,
        "on_floor": on_floor,
        "metabolism": metabolism,
        "accuracy": accuracy,
    }
    sources = FileSources(Path())
    setup = parse_resolved(Setup, document, sources)
    table = None if excitations is None else sources.table_of(excitations, "excitations")
    exact_interval = None if interval == SAMPLE_INTERVAL else interval
    with telling("Simulating"):
        motion, doubts = simulate_table(setup, table, emg, interpolate, exact_interval)
    for doubt in doubts:
        warnings.warn(doubt, MaegeriWarning, stacklevel=2)
    return motion


def simulate_table(
    setup: Setup,
    table: Table | None,
    emg: Emg,
    interpolate: bool,
    interval: float | None,
    most_values: int = MAX_RECORDED_VALUES,
) -> tuple[Motion, list[str]]:
    """The motion, and what its user should be warned of.

    Without a table every muscle is at rest. Without an interval, rows lie as close as `most_values` allows.
    """
    if interval is not None and not 1e-6 <= interval < np.inf:
        raise InputError(f"interval: It should be at least 0.000001 seconds, not {interval}.")
    model, inputs = setup.model, len(setup.model.inputs)
    at_rest = Excitations(np.zeros(1), np.zeros((1, inputs)), [])
    times, values, doubts = excitations_from(table, model, emg) if table else at_rest
    is_graded = np.count_nonzero((values > 0) & (values < FULL_RECRUITMENT), axis=0)
    doubts += one_unit_warning([m for j, m in enumerate(model.muscles) if is_graded[j]])
    if table and times[0] > SAME_INSTANT:
        doubts.append(f"{table.source} starts at {times[0]:g} s; every excitation is zero before then.")
        times = np.concatenate([[0.0, times[0] - SAME_INSTANT / 2], times])
        values = np.concatenate([np.zeros((2, inputs)), values])

    waveform = Interpolated(times) if interpolate else Held(times)
    description = setup.signature(times.tolist(), interpolate)
    scenario = _scenarios.get(description, lambda: setup.scenario(waveform, setup.accuracy))
    if interval is None:
        interval = fitting_interval(scenario, most_values)
        doubts += thinning_warning(interval)
    check_interval(scenario, interval, most_values)

    def trace() -> Subject:
        movement = trace_movement(scenario, scenario.grid())
        return Subject(movement, unexplained_changes(movement))

    recording = MotionRecorder(description, trace)(waveform, values, interval=interval)
    motion = Motion.of(model, recording.channels, recording.outcome)
    faults = _faults(setup, scenario.mechanics.tree, motion, recording.results)
    return motion, [*faults, *doubts, *model.notes_on("pose", "paths", "forces")]


def _faults(setup: Setup, tree: Tree, motion: Motion, unexplained: Mapping[str, float]) -> list[str]:
    if motion.outcome is Outcome.DIVERGED:
        ending = f"The simulation diverged after {motion['time'][-1]:g} s, and the motion ends there."
        is_buried = setup.start is None and buried_start(
            Pose(tree, [q[0] for q in free_coordinates(tree, motion)])
        )
        causes = [] if is_buried else causes_of_divergence(tree, motion)
        return [" ".join([ending, *causes, setup.advice_on_divergence()])]
    q = free_coordinates(tree, motion)
    departures = [*wrap_warnings(tree, motion["time"], q), *halting_warnings(tree, q)]
    jumps = jump_warnings(tree, motion, setup.accuracy, unexplained)
    implausible = [*open_loops(setup.model, motion), *beyond_ranges(setup.model, motion)]
    return [*setup.start_warnings(), *implausible, *jumps, *departures]
