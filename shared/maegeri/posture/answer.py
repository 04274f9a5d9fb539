"""A predicted posture, and all that is said about it. Metres, newtons and degrees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EffectorAnswer:
    """`body` and `point` are where it is attached. `orientation_error` is null if none was asked for."""

    name: str
    body: str
    point: list[float]
    position: list[float]
    error: float
    orientation_error: float | None
    reached: bool

    def __getitem__(self, key: str) -> object:
        return vars(self)[key]


@dataclass(frozen=True)
class Posture:
    """`reached` says that every effector is on its target and every switch is obeyed.

    `missed` names the effectors that are not, and `unmet` the switches.
    """

    reached: bool
    coordinates: dict[str, float]
    effectors: list[EffectorAnswer]
    measures: dict[str, float]
    missed: list[str]
    unmet: list[str]
    gaze_error: float | None
    clearance: float | None  # the least gap, if collisions are avoided
    torques: dict[str, float]
    near_limits: list[str]

    def to_dict(self) -> dict[str, object]:
        """What `maegeri posture --json` prints."""
        return vars(self) | {"effectors": [dict(vars(effector)) for effector in self.effectors]}
