"""How a search would begin, to be looked at before it is run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.mechanics.system import Mechanics
from maegeri.optimization.replaying import Recorder
from maegeri.optimization.task import Task
from maegeri.optimization.view.scene import scene, targets_of
from maegeri.report.scene import Scene
from maegeri.report.staging import still_scene
from maegeri.simulation.starting import assembled_start


def starting_pose(task: Task) -> Scene:
    """With any loops closed. It compiles nothing."""
    mechanics = Mechanics(task.model)
    tree = mechanics.tree
    start = assembled_start(mechanics, task.starting_values)
    pose = np.array(start.q).tolist()
    values = {c.name: q / tree.si_factors[c.name] for c, q in zip(tree.free, pose, strict=True)}
    return still_scene(task.model, values, targets_of(task))


def starting_movement(task: Task) -> Scene:
    """With each searched number at its mean, and each signal at the lower end of its range."""
    space = task.space
    genome: NDArray[Any] = np.zeros(space.size, space.dtype)
    genome[space.size - len(space.seeds) :] = [mean for mean, _ in space.seeds]
    recorded = Recorder(task)(genome)
    return scene(task, recorded.motion, recorded.measures)
