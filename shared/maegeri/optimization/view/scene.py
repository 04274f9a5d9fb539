"""The best movement as a scene, with the targets that it aims at."""

from maegeri.formats.motion import Motion
from maegeri.optimization.task import Task
from maegeri.optimization.terms.aimed import Aimed
from maegeri.optimization.terms.strike import Strike
from maegeri.report.scene import Scene
from maegeri.report.staging import Target, simulated_scene
from maegeri.simulation.disturbances import Disturbances

_REACH_RADIUS = 0.015  # metres at which a target without a size is drawn
_GLIMPSE_SECONDS, _GLIMPSE_RATE, _FEWEST_FRAMES = 2.5, 30, 41


def glimpse(task: Task, motion: Motion, measures: dict[str, float]) -> Scene:
    """A small scene, for a report that has many: the movement's last few seconds, in few frames."""
    times = motion["time"]
    is_shown = times >= times[-1] - _GLIMPSE_SECONDS
    ending = Motion.of(
        task.model, {name: values[is_shown] for name, values in motion.items()}, motion.outcome
    )
    frames = max(_FEWEST_FRAMES, round(_GLIMPSE_RATE * min(times[-1], _GLIMPSE_SECONDS)))
    return scene(task, ending, measures, frames)


def scene(task: Task, motion: Motion, measures: dict[str, float], frames: int | None = None) -> Scene:
    """It opens at the first contact of a strike, or else at the end."""
    contacts = [time for name, time in measures.items() if name.startswith("contact_time")]
    moment = min(contacts, default=float(motion["time"][-1]))
    disturbances = task.disturbances or Disturbances()
    return simulated_scene(task.model, disturbances, motion, targets_of(task), moment, frames)


def targets_of(task: Task) -> list[Target]:
    targets = []
    for term in task.terms:
        if isinstance(term, Aimed):
            body, location = term.place(task.model)
            radius = term.radius if isinstance(term, Strike) else _REACH_RADIUS
            targets.append(Target(term.target, radius, body, location))
    return targets
