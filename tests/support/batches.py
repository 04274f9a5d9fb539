"""Whole trajectories for many pulse trains at once, from the kernel that a search uses."""

import numpy as np

from maegeri import load_model
from maegeri.compiler.kernel import Kernel
from maegeri.simulation.accuracy import PRECISIONS
from maegeri.simulation.movement import trace_movement
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.waveforms import Held


def traced(model, waveform, duration, accuracy):
    scenario = Scenario(model, waveform, duration, accuracy)
    return trace_movement(scenario, scenario.grid())


def trajectories(model, duration, trains, accuracy):
    """(n, slots, muscles) -> times, and degrees of shape (times, coordinates, n)."""
    model, slots = load_model(model), trains.shape[1]
    movement = traced(model, Held(np.arange(slots) * duration / slots), duration, accuracy)
    angles = [movement.channel(name) for name in model.coordinate_names]
    kernel = Kernel(
        movement.loop, [], angles, input_shape=movement.input_shape, precision=PRECISIONS[accuracy], lanes=16
    )
    return movement.grid.times, kernel(trains)[1]


def standard_errors(model, duration, trains):
    """For each train, the largest difference in degrees between `standard` and `fine`."""
    times, standard = trajectories(model, duration, trains, "standard")
    fine_times, fine = trajectories(model, duration, trains, "fine")
    place = np.interp(times, fine_times, np.arange(len(fine_times)))
    before = np.minimum(place.astype(int), len(fine_times) - 2)
    fraction = (place - before)[:, None, None]
    return np.abs(standard - (fine[before] * (1 - fraction) + fine[before + 1] * fraction)).max(axis=(0, 1))
