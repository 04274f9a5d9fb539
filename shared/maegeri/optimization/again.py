"""Simulating a result's best solution again."""

import json
import os
import warnings
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from maegeri.display.waiting import telling
from maegeri.documents import Document, Number, Text, read_bytes
from maegeri.errors import Fault, InputError, MaegeriWarning
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.parts import Accuracy
from maegeri.model.values import Bounded
from maegeri.names.files import FileSources, read_findings
from maegeri.optimization.conditions import Conditions
from maegeri.optimization.genome import Genome, checked_genomes
from maegeri.optimization.job import Job
from maegeri.optimization.replaying import Playback
from maegeri.optimization.result import JOB_FILE, Result
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import doubts_of_motion, fall_warnings, interval_of
from maegeri.optimization.work.results import result_of
from maegeri.optimization.work.warm_start import stored_best
from maegeri.settings.environment import load_settings
from maegeri.simulation.disturbances import Disturbances
from maegeri.simulation.endings import Outcome
from maegeri.simulation.grid import SAMPLE_INTERVAL
from maegeri.simulation.plausibility import buried_start, free_coordinates
from maegeri.simulation.setup import MAX_DURATION
from maegeri.simulation.thinning import thinning_warning
from maegeri.store.database import Database

_MOST_JOB_BYTES = 50_000_000


class _Request(Document):
    duration: Annotated[Number, Field(ge=1e-3, le=MAX_DURATION)] | None
    nudge: dict[Text, Bounded]
    accuracy: Accuracy
    interval: Annotated[Number, Field(ge=1e-6)]


class _Solution(NamedTuple):
    job: Job
    genome: NDArray[Any]


def replay(
    result: Result | str | os.PathLike[str],
    *,
    duration: float | None = None,
    nudge: Mapping[str, float] | None = None,
    accuracy: Accuracy = "fine",
    interval: float = SAMPLE_INTERVAL,
    point: int | None = None,
) -> Motion:
    """Simulates a search's best solution again, controller included, and returns every channel.

        replay("results/gait", duration=60, nudge={"pelvis_tilt": 0.5}).outcome

    `result` is a `Result`, its folder, or the id of a job on this machine. `nudge` adds degrees or metres to
    starting coordinates, or with `NAME/speed` to their speeds. Nothing is drawn. A fall ends the motion.
    `point` chooses a point of a trade-off's front by its number, in the place of the compromise.
    """
    asked = _Request.parse(
        {"duration": duration, "nudge": nudge or {}, "accuracy": accuracy, "interval": interval}
    )
    job, genome = _solution_of(result) if point is None else _point_of(result, point)
    job, nudges = _with_locks_moved(job, asked.nudge)
    try:
        conditions = Conditions(job).nudged(nudges)
    except InputError as error:
        raise InputError([Fault("nudge", str(error))]) from None
    playback = Playback(job, genome, conditions, asked.duration or job.duration, asked.accuracy)
    with telling("Replaying"):
        motion = playback.motion(None if asked.interval == SAMPLE_INTERVAL else asked.interval)
    for doubt in _doubts(playback, motion, asked):
        warnings.warn(doubt, MaegeriWarning, stacklevel=2)
    return motion


def _solution_of(result: Result | str | os.PathLike[str]) -> _Solution:
    if isinstance(result, Result):
        return _Solution(result.job, np.array(result.best.genome))
    if not isinstance(result, str | os.PathLike):
        raise TypeError(
            f"replay takes a search's Result, its folder or its id, not a {type(result).__name__}."
        )
    job_id = FileSources(Path()).job_id(os.fspath(result))
    if not os.path.exists(result):
        return _stored(job_id)
    findings_file = Path(result, "result.json") if os.path.isdir(result) else Path(result)
    best = read_findings(findings_file).get("best")
    if not isinstance(best, dict) or "genome" not in best:
        raise InputError(f"{findings_file} is not the result of a search.")
    job = _job_beside(findings_file, job_id)
    return _Solution(job, checked_genomes([best["genome"]], job.space)[0])


def _point_of(result: Result | str | os.PathLike[str], point: int) -> _Solution:
    job, _ = _solution_of(result)
    if isinstance(result, Result):
        front: Any = result.front
    elif os.path.exists(result):
        front = read_findings(Path(result)).get("front", [])
    else:
        with closing(Database(load_settings())) as database:
            front = result_of(database, os.fspath(result)).front
    if point not in range(len(front)):
        cause = (
            f"Its front's points are numbered from 0 to {len(front) - 1}." if front else "It has no front."
        )
        raise InputError([Fault("point", cause)])
    return _Solution(job, checked_genomes([front[point]["genome"]], job.space)[0])


def _job_beside(findings_file: Path, job_id: str) -> Job:
    """A folder holds its job, unless an older release wrote it."""
    job_file = findings_file.with_name(JOB_FILE)
    if job_file.exists():
        return job_in(job_file)
    try:
        return _stored(job_id).job
    except InputError:
        raise InputError(
            f"{job_file} is missing, and job {job_id} is not stored on this machine with a solution."
        ) from None


def job_in(path: Path) -> Job:
    """With its model and every default copied in, it may be larger than a job that a user writes."""
    try:
        return Job.parse_stored(json.loads(read_bytes(path, _MOST_JOB_BYTES)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not the job of a result. {error}") from None


def _stored(job_id: str) -> _Solution:
    with closing(Database(load_settings())) as database, database.read() as connection:
        job, best = stored_best(connection, job_id)
    return _Solution(job, best.genome)


def _with_locks_moved(job: Job, nudges: Mapping[str, float]) -> tuple[Job, dict[str, float]]:
    """A locked coordinate stays where it is nudged to. Gives the job with that, and the other nudges."""
    others = dict(nudges)
    coordinates = []
    for coordinate in job.model.coordinates:
        name = coordinate.name
        if (coordinate.follows or coordinate.prescribed) and others.keys() & {name, f"{name}/speed"}:
            raise InputError(
                [Fault("nudge", f"'{name}' is prescribed or follows another, so it cannot be set.")]
            )
        if coordinate.locked and name in others:
            coordinate = coordinate.model_copy(update={"default": coordinate.default + others.pop(name)})
        coordinates.append(coordinate)
    return job.model_copy(update={"model": job.model.model_copy(update={"coordinates": coordinates})}), others


def _doubts(playback: Playback, motion: Motion, asked: _Request) -> list[str]:
    task = playback.task
    solved = Genome(task).task_with(playback.genome).model_copy(update={"duration": playback.duration})
    if motion.outcome == Outcome.DIVERGED:
        ending = f"The simulation diverged after {motion['time'][-1]:g} s, and the motion ends there."
        return [f"{ending} {'Try a smaller nudge.' if asked.nudge else solved.advice_on_divergence()}"]
    doubts = [*_buried(solved, motion), *fall_warnings(solved, motion), *doubts_of_motion(solved, motion)]
    if asked.interval == SAMPLE_INTERVAL:
        doubts += thinning_warning(interval_of(motion))
    if task.signals and playback.duration > task.duration:
        doubts.append(
            f"The job's signals end at {task.duration:g} s, and keep their last values from then on."
        )
    return doubts


def _buried(task: Task, motion: Motion) -> list[str]:
    """A nudge may sink the start into the floor. An earlier movement's state may rightly lie deep in it."""
    if task.saved:
        return []
    tree = Tree((task.disturbances or Disturbances()).with_floor(task.model))
    return buried_start(Pose(tree, [float(values[0]) for values in free_coordinates(tree, motion)]))
