"""OpenSim's inverse kinematics, with its CPU cost and its marker error.

    python -m benchmarks.peers.opensim_ik MODEL.osim TRIAL.trc WEIGHTS.xml

It prints JSON. `ms_per_frame` is the time of InverseKinematicsSolver.track() alone, at accuracy 1e-5,
without loading, the first assembly or reporting. `mean_rms_mm` is the mean over the frames of the
unweighted RMS distance of the tracked markers.
"""

import json
import os
import sys
import time
from typing import NamedTuple
from xml.etree import ElementTree

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np
import opensim as osim

osim.Logger.removeFileSink()
osim.Logger.setLevelString("off")

_ACCURACY = 1e-5  # as in OpenSim's own setup files


class Tracked(NamedTuple):
    cpu_seconds: float
    coordinates: np.ndarray  # (frames, coordinates), in radians and metres
    distances: np.ndarray  # (frames, markers), in metres


def task_weights(path: str, tag: str) -> dict[str, float]:
    """Of the tasks with that tag which a setup or a task set applies."""
    return {
        task.attrib["name"]: float(task.findtext("weight", "0"))
        for task in ElementTree.parse(path).iter(tag)
        if task.findtext("apply", "true").strip() == "true"
    }


def marker_targets(trial_path: str, weights_path: str) -> osim.MarkersReference:
    weights = osim.SetMarkerWeights()
    for name, weight in task_weights(weights_path, "IKMarkerTask").items():
        weights.cloneAndAppend(osim.MarkerWeight(name, weight))
    return osim.MarkersReference(trial_path, weights)


def coordinate_targets(model: osim.Model, weights_path: str) -> osim.SimTKArrayCoordinateReference:
    """Each pulls its coordinate towards the default value."""
    targets = osim.SimTKArrayCoordinateReference()
    for name, weight in task_weights(weights_path, "IKCoordinateTask").items():
        default = model.getCoordinateSet().get(name).getDefaultValue()
        target = osim.CoordinateReference(name, osim.Constant(default))
        target.setWeight(weight)
        targets.push_back(target)
    return targets


def track(model_path: str, trial_path: str, weights_path: str) -> Tracked:
    """One pass through the whole trial."""
    model = osim.Model(model_path)
    state = model.initSystem()
    markers = marker_targets(trial_path, weights_path)
    pulls = coordinate_targets(model, weights_path)
    solver = osim.InverseKinematicsSolver(model, markers, pulls)
    solver.setAccuracy(_ACCURACY)
    times = markers.getMarkerTable().getIndependentColumn()
    state.setTime(times[0])
    solver.assemble(state)

    coordinates = list(model.getCoordinateSet())
    names = [solver.getMarkerNameForIndex(index) for index in range(solver.getNumMarkersInUse())]
    cpu_seconds = 0.0
    poses = []
    distances = []
    for moment in times:
        state.setTime(moment)
        start = time.process_time()
        solver.track(state)
        cpu_seconds += time.process_time() - start
        poses.append([coordinate.getValue(state) for coordinate in coordinates])
        distances.append([solver.computeCurrentMarkerError(name) for name in names])
    return Tracked(cpu_seconds, np.array(poses), np.array(distances))


def figures(tracked: Tracked) -> dict[str, float]:
    frames, markers = tracked.distances.shape
    rms = np.sqrt((tracked.distances**2).mean(axis=1))
    return {
        "frames": frames,
        "coordinates": tracked.coordinates.shape[1],
        "markers": markers,
        "ms_per_frame": 1000 * tracked.cpu_seconds / frames,
        "mean_rms_mm": 1000 * float(rms.mean()),
    }


if __name__ == "__main__":
    print(json.dumps(figures(track(*sys.argv[1:4]))))
