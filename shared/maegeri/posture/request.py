"""What a user asks of a posture. Metres, newtons and degrees."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Document, Number, Text, reject, require_known
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND
from maegeri.model.values import Bounded, NonNegative
from maegeri.posture.anatomy import SUFFIXES, Side, is_human

MAX_EFFECTORS, MAX_OBSTACLES = 500, 200
MAX_SUPPORTS = 4  # two hands and two knees
_HIGHEST_SURFACE = 3.0  # m; a greater number is in another unit
_USUAL_RECLINE, _MOST_RECLINE = 10.0, 30  # degrees
_PLACING_A_HAND = "Lean on the other, or place this one with `x` and `z` instead."
Coupling = Literal["good", "fair", "poor"]
Near = Annotated[Number, Field(ge=-1e4, le=1e4)]
Place = tuple[Near, Near, Near]
Measure = Literal[
    "displacement", "effort", "discomfort", "potential_energy", "visual_displacement", "visual_acuity"
]
MEASURES: tuple[str, ...] = get_args(Measure)
_MEASURE_NAMES = {
    "joint_displacement": "displacement",
    "delta_potential_energy": "potential_energy",
    "change_of_potential_energy": "potential_energy",
}


class Effector(Document):
    """A point of the body that must be at a target, such as a palm on a handle."""

    name: Text | None = None
    """What the answer calls it. By default it is the name of its marker or body."""

    marker: Text | None = None
    """The name of the model's marker that is the effector. Give either this, or `body` and `point`."""

    body: Text | None = None
    """The name of the body to which the effector is fixed."""

    point: Place | None = None
    """Its position in metres in the frame of `body`, by default the origin. Without a `body`, it is a point
    in space that attaches to the nearest segment.
    """

    target: Place
    """Where it must be, as [x, y, z] in metres, where y is up."""

    orientation: Place | None = None
    """How its segment must lie: turned by these degrees about x, the new y and the new z. Without it, the
    segment may lie any way.
    """

    load: Annotated[Number, Field(ge=0, le=1e4)] = 0
    """A mass that is held there, in kilograms."""

    force: Place = (0, 0, 0)
    """A force from outside that acts there on the body, as [x, y, z] in newtons."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if self.marker is not None and (self.body is not None or self.point is not None):
            reject(("marker",), "Give a marker, or a body and a point, not both.")
        if self.marker is None and self.body is None and self.point is None:
            reject(("body",), "Give a `marker`, a `body`, or a `point` in space.")
        return self


class Sphere(Document):
    """A ball that the body must stay out of."""

    kind: Literal["sphere"]
    """`sphere` selects this kind of obstacle."""

    center: Place
    """Its centre as [x, y, z], in metres."""

    radius: Annotated[Number, Field(ge=0, le=1e4)]
    """Its radius, in metres."""


class Capsule(Document):
    """A rod with round ends that the body must stay out of, such as a rail."""

    kind: Literal["capsule"]
    """`capsule` selects this kind of obstacle."""

    ends: tuple[Place, Place]
    """The two ends of its axis, each as [x, y, z] in metres."""

    radius: Annotated[Number, Field(ge=0, le=1e4)]
    """Its radius about that axis, in metres."""


class Plane(Document):
    """An endless wall or ceiling, on one side of which the body must stay."""

    kind: Literal["plane"]
    """`plane` selects this kind of obstacle."""

    point: Place
    """Any point of the plane, as [x, y, z] in metres."""

    normal: Place
    """A vector square to the plane that points to the free side, where the body is."""

    @model_validator(mode="after")
    def _has_direction(self) -> Self:
        if math.hypot(*self.normal) < 1e-9:
            reject(("normal",), "A normal needs a direction; this one is zero.")
        return self


Obstacle = Annotated[Sphere | Capsule | Plane, Field(discriminator="kind")]


_Height = Annotated[Number, Field(ge=0, le=_HIGHEST_SURFACE)]


class Seat(Document):
    """A level seat that faces along x. It bears the body, but is not an obstacle."""

    kind: Literal["seat"]
    """`seat` selects this kind of support."""

    height: _Height
    """The height of its surface above the floor, in metres."""

    backrest: bool | float = False
    """True for a backrest that leans back by 10°, or the degrees by which it does, up to 30. False is a seat
    without one.
    """

    x: Near | None = None
    """How far forward the hips are, in metres. Without it, the seat comes up to the hands' targets."""

    z: Near | None = None
    """How far to the right the hips are, in metres. Without it, the seat comes up to the hands' targets."""

    @field_validator("backrest", mode="before")
    @classmethod
    def _switch_or_angle(cls, backrest: Any) -> Any:
        if not isinstance(backrest, int | float) or not 0 <= backrest <= _MOST_RECLINE:
            raise ValueError(f"Give true, false, or the degrees that it leans back: 0 to {_MOST_RECLINE}.")
        return backrest

    @property
    def recline(self) -> float | None:
        """Of the backrest, in degrees."""
        if isinstance(self.backrest, bool):
            return _USUAL_RECLINE if self.backrest else None
        return self.backrest


class HandSupport(Document):
    """A flat palm that leans on a table. The table is not an obstacle."""

    kind: Literal["hand"]
    """`hand` selects this kind of support."""

    height: _Height
    """The height of the table above the floor, in metres."""

    side: Side = "left"
    """Which hand leans. It cannot also have a target."""

    x: Near | None = None
    """How far forward the palm is, in metres. Without it, the palm goes in front of its shoulder."""

    z: Near | None = None
    """How far to the right the palm is, in metres. Without it, the palm goes in front of its shoulder."""


class KneeSupport(Document):
    """Kneeling, with a knee and its toes on the floor."""

    kind: Literal["knee"]
    """`knee` selects this kind of support."""

    side: Literal["right", "left", "both"] = "right"
    """Which knee is on the floor, or `both`."""

    @property
    def sides(self) -> list[Side]:
        return list(SUFFIXES) if self.side == "both" else [self.side]


Support = Annotated[Seat | HandSupport | KneeSupport, Field(discriminator="kind")]


class Lift(Document):
    """What the NIOSH lifting equation needs beyond the posture.

    A key that is left out is taken at its best, with a warning.
    """

    frequency: Annotated[Number, Field(ge=0, le=1000)] = 0.2
    """The number of lifts a minute."""

    hours: Annotated[Number, Field(gt=0, le=24)] = 1
    """How long the lifting goes on, in hours. Beyond 8, the equation does not apply."""

    coupling: Coupling = "good"
    """The grip: `good` for proper handles, `fair` for lesser ones or fingers bent under the load, and `poor`
    for the rest.
    """

    to_height: Annotated[Number, Field(ge=0, le=_HIGHEST_SURFACE)] | None = None
    """The height of the hands at the end of the lift, in metres. Without it, the rise is taken to be short.
    """

    @field_validator("coupling", mode="before")
    @classmethod
    def _any_case(cls, coupling: Any) -> Any:
        return coupling.lower() if isinstance(coupling, str) else coupling


class Goals(Document):
    """All of a request but its model."""

    effectors: list[Effector] = Field(max_length=MAX_EFFECTORS)
    """The points of the body that must be at targets. If not all can be reached, the earlier ones hold."""

    measures: dict[Measure, NonNegative] = Field(default={"discomfort": 1})
    """The weight of each measure that the posture minimises. Only their proportions matter."""

    look_at: Place | None = None
    """A point [x, y, z] in metres on which the gaze is held. If a visual measure has a weight, the gaze is
    only drawn to it.
    """

    avoid_collisions: bool | None = None
    """Whether the body is kept out of itself and the obstacles. By default it is, if there are obstacles."""

    obstacles: list[Obstacle] = Field(default=[], max_length=MAX_OBSTACLES)
    """The spheres, capsules and planes that the body must stay out of."""

    plant_feet: bool | None = None
    """Whether the feet that are within 3 cm of the floor at the start stay on it. By default they do, if the
    model has feet.
    """

    balance: bool | None = None
    """Whether the centre of pressure, loads included, must stay 3 cm inside the outline of the feet and
    supports. By default it must, if anything bears the body.
    """

    freeze: list[Text] = Field(default=[], max_length=400)
    """The names of coordinates that keep their starting values, or of bodies for their whole joints."""

    start: dict[Text, Bounded] = Field(default={})
    """The starting posture by coordinate, in degrees or metres. Those that are not listed start at the
    model's defaults.
    """

    stance: Literal["fixed", "auto"] | None = None
    """With `fixed` the planted feet stay where they are, and with `auto` they find their place on the floor.
    The default is `fixed`, unless there is a seat.
    """

    supports: list[Support] = Field(default=[], max_length=MAX_SUPPORTS)
    """What bears the body beside its feet: a seat, a hand on a table or a knee on the floor. They need the
    model `human`.
    """

    lift: Lift | None = None
    """Asks for the NIOSH lifting equation, and gives what it needs. It is for the model `human` with a load
    in both hands.
    """

    @field_validator("measures", mode="before")
    @classmethod
    def _any_spelling(cls, measures: Any) -> Any:
        if not isinstance(measures, Mapping):
            return measures
        names = {str(name).lower().replace(" ", "_").replace("-", "_"): w for name, w in measures.items()}
        for name in names.keys() - _MEASURE_NAMES.keys():
            require_known((name,), "measure", name, MEASURES)
        return {_MEASURE_NAMES.get(name, name): weight for name, weight in names.items()}

    @model_validator(mode="after")
    def _can_be_asked(self, info: ValidationInfo) -> Self:
        if not any(self.measures.values()):
            reject(("measures",), "Give at least one measure a positive weight.")
        if model := (info.context or {}).get("model"):
            check_goals(self, model)
        return self


def checked_goals(data: Mapping[str, Any], model: Model) -> Goals:
    return Goals.parse(data, model=model)


def check_goals(goals: Goals, model: Model) -> None:
    """Rejects what the model does not have."""
    bodies, markers = [body.name for body in model.bodies], [marker.name for marker in model.markers]
    coordinates = {c.name: c for c in model.coordinates} if goals.freeze or goals.start else {}
    for index, effector in enumerate(goals.effectors):
        if effector.marker is not None:
            require_known(("effectors", index, "marker"), "marker", effector.marker, markers)
        elif effector.body not in (None, GROUND):
            require_known(("effectors", index, "body"), "body", effector.body or "", bodies)
    for index, name in enumerate(goals.freeze):
        require_known(("freeze", index), "coordinate or body", name, [*coordinates, *bodies])
    for name, value in goals.start.items():
        require_known(("start", name), "coordinate", name, coordinates)
        low, high = coordinates[name].range or (value, value)
        if coordinates[name].free and not low - 1e-6 <= value <= high + 1e-6:
            reject(("start", name), f"{value:g} is outside the range of '{name}', {low:g} to {high:g}.")
    wants_sight = any(weight for name, weight in goals.measures.items() if name.startswith("visual"))
    if (goals.look_at or wants_sight) and not model.figure.eye:
        reject(("look_at",), "The model has no eye. Give it one under `figure`.")
    if wants_sight and not (goals.look_at or goals.effectors):
        reject(("look_at",), "A visual measure needs something to look at.")
    for key in ("plant_feet", "balance"):
        if getattr(goals, key) and not model.figure.feet:
            reject((key,), "The model has no feet. Give it some under `figure`.")
    if goals.balance and goals.plant_feet is False and not goals.supports:
        reject(("balance",), "Balance needs planted feet.")
    if goals.stance == "auto" and not model.figure.feet:
        reject(("stance",), "The model has no feet. Give it some under `figure`.")
    if goals.stance == "auto" and goals.plant_feet is False:
        reject(("stance",), "Feet that find their place stay on the floor, so leave out `plant_feet`.")
    for key in ("supports", "lift"):
        if getattr(goals, key) and not is_human(model):
            reject((key,), "This needs the model `human`, or one that is made from it.")
    if goals.supports:
        _check_supports(goals, model)


def _check_supports(goals: Goals, model: Model) -> None:
    bodies_of_markers = {marker.name: marker.body for marker in model.markers}
    with_targets = {
        bodies_of_markers.get(effector.marker or "", effector.body) for effector in goals.effectors
    }
    taken: set[str] = set()
    for index, support in enumerate(goals.supports):
        if isinstance(support, HandSupport):
            if "hand" + SUFFIXES[support.side] in with_targets:
                reject(
                    ("supports", index, "side"), f"The {support.side} hand has a target. {_PLACING_A_HAND}"
                )
            parts = {f"the {support.side} hand"}
        elif isinstance(support, KneeSupport):
            parts = {f"the {side} leg" for side in support.sides}
        else:
            parts = {f"the {side} leg" for side in SUFFIXES}
        if shared := parts & taken:
            reject(("supports", index), f"An earlier support already bears {' and '.join(sorted(shared))}.")
        taken |= parts
