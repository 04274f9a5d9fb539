"""A predicted posture, and all that is said about it. Metres, newtons, kilograms and degrees."""

from dataclasses import dataclass, field
from typing import Any


class Record:
    """Its fields can also be read as keys, as they are in JSON."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass(frozen=True)
class EffectorAnswer(Record):
    """Where one end-effector has got to in the predicted posture."""

    name: str
    """The effector's name in the request, or else that of its marker or body."""

    body: str
    """The name of the body to which it is attached."""

    point: list[float]
    """Where it is attached, as [x, y, z] in metres in that body's frame."""

    position: list[float]
    """Where it is in the posture, as [x, y, z] in metres in the ground's frame."""

    error: float
    """Its distance from its target, in metres."""

    orientation_error: float | None
    """The angle between its segment's orientation and the one asked for, in degrees. It is null if none was
    asked for.
    """

    reached: bool
    """Whether it is within 1 mm of its target, and within 0.5° of any orientation."""


@dataclass(frozen=True)
class Reaction(Record):
    """What the floor or a support exerts on the body."""

    force: list[float]
    """The force on the body as [x, y, z] in newtons, where y is up."""

    position: list[float]
    """The centre of pressure, as [x, y, z] in metres in the ground's frame."""


@dataclass(frozen=True)
class LowBack(Record):
    """The static load on the lowest joint of the spine, a few centimetres above L5/S1."""

    moment: float
    """The size of the moment of all that acts above the joint, in N m."""

    compression: float
    """The force along the spine in newtons, with that of one muscle which balances the moment from 5 cm away.
    """

    shear: float
    """The force across the spine, in newtons. It is the least certain of these figures."""

    share_of_limit: float
    """The compression divided by 3,400 N, which is NIOSH's limit for design."""


@dataclass(frozen=True)
class Niosh(Record):
    """The revised NIOSH lifting equation, for the posture at the start of a lift."""

    recommended_weight: float
    """The recommended weight limit in kilograms: 23 kg times all the `multipliers`."""

    lifting_index: float | None
    """The load divided by the recommended weight; above 1, the risk is raised. It is null where no weight is
    recommended.
    """

    load: float
    """The mass that both hands hold together, in kilograms."""

    horizontal: float
    """The horizontal distance H from midway between the ankles to midway between the hands, in metres."""

    vertical: float
    """The height V of the hands above the floor, in metres."""

    distance: float
    """The vertical travel D of the hands to the lift's `to_height`, in metres. It is 0 without one."""

    asymmetry: float
    """The angle A between the load and the way that the feet face, in degrees."""

    multipliers: dict[str, float]
    """The equation's six factors from 0 to 1: `horizontal`, `vertical`, `distance`, `asymmetry`, `frequency`
    and `coupling`.
    """


@dataclass(frozen=True)
class Posture:
    """A predicted posture, with how well it meets the request and the static loads that it takes."""

    reached: bool
    """Whether every effector is within 1 mm and 0.5° of its target, and nothing is `unmet`."""

    coordinates: dict[str, float]
    """The value of each of the model's coordinates, in degrees or metres."""

    effectors: list[EffectorAnswer]
    """Where each end-effector has got to, in the order of the request."""

    measures: dict[str, float]
    """The value of every measure, such as `discomfort`, whether the request gave it a weight or not. The
    visual ones need an eye and something to look at.
    """

    missed: list[str]
    """The names of the effectors that are not on their targets."""

    unmet: list[str]
    """The other demands that the posture fails, such as `balance`, `look_at`, `avoid_collisions`, `floor`,
    `supports`, `stance` or `closed_loops`.
    """

    gaze_error: float | None
    """The angle between the gaze and `look_at`, or else the first target, in degrees. It is null without an
    eye or anything to look at.
    """

    clearance: float | None
    """The least gap between the body and itself, an obstacle or the floor, in metres. It is null unless
    collisions are avoided.
    """

    torques: dict[str, float]
    """What each free coordinate must exert to hold the posture still, in N m, or in newtons for a distance.
    """

    near_limits: list[str]
    """The names of the coordinates that are in the last twentieth of their range."""

    warnings: list[str] = field(default_factory=list)
    """In words, which figures cannot be trusted and why."""

    reactions: dict[str, Reaction] = field(default_factory=dict)
    """The force on each foot and support that bears load, by its name."""

    low_back: LowBack | None = None
    """The load on the low back. It is null for any model but `human`."""

    strength: dict[str, float] = field(default_factory=dict)
    """For the limbs' joints of `human`, each coordinate's torque as a share of the strength of an average
    person of that sex and size.
    """

    niosh: Niosh | None = None
    """The NIOSH lifting equation. It is null if the request has no `lift`, or if the equation does not apply,
    which a warning then says.
    """

    settled: bool = True
    """False while a drag over the WebSocket has yet to come to rest, and otherwise true."""

    def to_dict(self) -> dict[str, Any]:
        """What `maegeri posture --json` prints."""
        return vars(self) | {
            "effectors": [dict(vars(effector)) for effector in self.effectors],
            "reactions": {name: dict(vars(reaction)) for name, reaction in self.reactions.items()},
            "low_back": self.low_back and dict(vars(self.low_back)),
            "niosh": self.niosh and dict(vars(self.niosh)),
        }
