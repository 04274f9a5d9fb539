"""The conditions of one simulation, where they differ from those that the job states.

They are a row of numbers: the nudges of the start, the changes of the pushes, the keys of the motor noise and
the model's drawn numbers. A kernel takes each as a lane parameter, so every lane can have its own draw.
"""

from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from maegeri.compiler.loop import lane_parameter
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError, unknown
from maegeri.mechanics.kinematics import Tree
from maegeri.optimization.draws import Draws, StartDraws
from maegeri.optimization.task import Task
from maegeri.simulation.disturbances import Push
from maegeri.simulation.noise import KEYS, NoiseKey
from maegeri.simulation.scenario import Scenario


class Purpose(IntEnum):
    """Each has random numbers of its own, so that no draw serves two."""

    SEARCH = 0
    AUDIT = 1
    CHOICE = 2
    ROBUSTNESS = 3


def stream(seed: int, purpose: Purpose, number: int = 0, run: int = 0) -> np.random.Generator:
    """The keys of a search's own streams have two parts, so these are none of them."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(purpose), run, number)))


class Conditions:
    """Makes rows of a task's conditions, and puts those of a kernel's lanes into its scenario."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._draws = task.draws or Draws()
        self._free = Tree(task.model).free
        coordinates = [coordinate.name for coordinate in self._free]
        self._starts = [*coordinates, *(f"{name}/speed" for name in coordinates)]
        self._pushes = task.disturbances.pushes if task.disturbances and self._draws.pushes else []
        self._noisy_muscles = task.model.muscle_names if self._draws.noise else []
        # No searched number's name has two lines.
        self.drawn_parameters = [p.model_copy(update={"name": f"\n{p.name}"}) for p in self._draws.parameters]
        self.names = [
            *map(_nudge_name, self._starts),
            *(name for index in range(len(self._pushes)) for name in _push_names(index)),
            *(name for muscle in self._noisy_muscles for name in _key_names(muscle)),
            *(parameter.name for parameter in self.drawn_parameters),
        ]

    def as_stated(self, count: int = 1) -> Array:
        """(count, conditions): no nudge, the job's own pushes, one fixed noise and the model's means."""
        return self._as_stated.repeat(count, axis=0)

    def nudged(self, nudges: Mapping[str, float]) -> Array:
        """(1, conditions), with amounts added to the start. Their keys and units are those of `initial`."""
        rows = self.as_stated()
        for name, amount in nudges.items():
            if name not in self._starts:
                raise InputError(unknown("coordinate", name, self._starts))
            rows[0, self._starts.index(name)] = amount
        return rows

    def nudged_at_random(self, rng: np.random.Generator, count: int) -> Array:
        """(count, conditions), with the usual nudge of the pose and nothing else drawn."""
        rows = self.as_stated(count)
        spreads = self._start_spreads(StartDraws())[: len(self._free)]
        rows[:, : len(spreads)] = rng.normal(0, spreads, (count, len(spreads)))
        return rows

    def drawn(self, rng: np.random.Generator, count: int) -> Array:
        """(count, conditions), each a draw of all that the job asks for."""
        draws = self._draws
        spreads = self._start_spreads(draws.start) if draws.start else np.zeros(len(self._starts))
        columns = [rng.normal(0, spreads, (count, len(spreads)))]
        for _ in self._pushes:
            assert draws.pushes
            columns.append(rng.normal(0, draws.pushes.force, (count, 3)))
            columns.append(rng.uniform(0, draws.pushes.delay, (count, 1)))
        columns.append(self._noise_keys(rng, count))
        for parameter in self.drawn_parameters:
            columns.append(rng.normal(parameter.mean, parameter.spread, (count, 1)).clip(*parameter.ends))
        return np.hstack(columns)

    def of_each_lane(self, scenario: Scenario) -> Scenario:
        """With lane parameters for all but the model's numbers, which are placed like searched ones."""
        disturbances = scenario.disturbances
        if self._pushes:
            pushes = [_of_each_lane(push, index) for index, push in enumerate(self._pushes)]
            disturbances = disturbances.model_copy(update={"pushes": pushes})
        return replace(
            scenario,
            disturbances=disturbances,
            nudges={name: lane_parameter(_nudge_name(name)) for name in self._starts},
            noise_keys={
                name: NoiseKey(*map(lane_parameter, _key_names(name))) for name in self._noisy_muscles
            },
        )

    @cached_property
    def _as_stated(self) -> Array:
        unchanged = [0.0] * (len(self._starts) + len(self._pushes) * len(_push_names(0)))
        keys = self._noise_keys(np.random.default_rng(0), 1)[0]
        return np.array([[*unchanged, *keys, *(parameter.mean for parameter in self.drawn_parameters)]])

    def _noise_keys(self, rng: np.random.Generator, count: int) -> Array:
        return rng.integers(KEYS, size=(count, len(NoiseKey._fields) * len(self._noisy_muscles))).astype(
            float
        )

    def _start_spreads(self, start: StartDraws) -> Array:
        angles = self._task.model.angles()
        is_angle = np.array([coordinate.name in angles for coordinate in self._free], bool)
        of_pose = np.where(is_angle, start.angle, start.distance)
        of_speeds = np.where(is_angle, start.turning_rate, start.speed)
        return np.concatenate([of_pose, of_speeds])


def _of_each_lane(push: Push, index: int) -> Push:
    *gains, delay = map(lane_parameter, _push_names(index))
    force: list[Scalar] = [stated + gain for stated, gain in zip(push.force, gains, strict=True)]
    return push.model_copy(update={"force": force, "start": push.start + delay})


def _nudge_name(start: str) -> str:
    return f"\nnudge {start}"


def _push_names(index: int) -> list[str]:
    return [f"\npush {index} {part}" for part in ("x", "y", "z", "delay")]


def _key_names(muscle: str) -> list[str]:
    return [f"\nnoise {muscle} {part}" for part in NoiseKey._fields]
