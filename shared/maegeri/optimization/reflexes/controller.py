"""Controllers as data. See docs/reference/locomotion.md."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from maegeri.documents import Document, Location, Number, Text, optional, read_document, reject, require_known
from maegeri.errors import listed, unknown
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.library import overlay
from maegeri.model.model import Model
from maegeri.model.sides import SIDES
from maegeri.model.values import Bounded, Name, Positive
from maegeri.optimization.encodings import ControlPoints, Pulses
from maegeri.optimization.reflexes.sensors import Sensor, on_side, scaled, sensors

Phase = Literal["early_stance", "late_stance", "lift_off", "swing", "landing"]
Heads = Annotated[list[Name], Field(min_length=1, max_length=50)]
MAX_TAPS, _MOST_TAPS_IN_ALL = 200, 3000  # control intervals in a delay
_PRESETS = Path(__file__).parent / "presets"


class Condition(Document):
    """A test of a sensor, with which a reflex can be silenced. It has the reflex's delay."""

    sensor: Text
    """The name of the sensor to test, written like a reflex's own."""

    above: Bounded | None = None
    """The condition holds only while the sensor reads more than this, in the sensor's unit."""

    below: Bounded | None = None
    """The condition holds only while the sensor reads less than this, in the sensor's unit."""

    mirror: bool = optional(False)
    """If true, the left side reads the sensor with the opposite sign."""

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.above is None and self.below is None:
            reject(("above",), "Give `above`, `below` or both.")
        return self


class Reflex(Document):
    """Feedback that adds `constant` + `gain`·(sensor − `offset`) to a muscle's excitation."""

    name: Name | None = None
    """The name by which a preset's reflex is changed, and by which results and warm starts know its searched
    numbers. Without one, the reflex goes by its place in the list.
    """

    target: Name
    """The muscle, group or actuator that it excites. Without its `_r` or `_l`, both sides get the reflex with
    the same numbers.
    """

    sensor: Text | None = None
    """What it reads, such as `soleus.force`, `knee_angle` or `ground.force`; a name without its side is the
    target's own, and after `other.` the opposite one. Without a sensor, the reflex adds only its `constant`.
    """

    gain: Bounded = 1
    """The excitation per unit of the sensor. A muscle's sensors are in maximal forces and optimal fibre
    lengths, a coordinate's in degrees or metres, and the ground's in body weights.
    """

    offset: Bounded = 0
    """The sensor's reading at which the feedback is zero, in the sensor's unit."""

    constant: Bounded = 0
    """An excitation that is added whenever the reflex acts, whatever the sensor reads."""

    rectify: bool | None = None
    """If true, only what exceeds the `offset` counts. That is the default for a muscle's sensors, and for no
    others.
    """

    mirror: bool = optional(False)
    """If true, the left side reads the sensor with the opposite sign, as a sideways lean or speed needs."""

    delay: Annotated[Number, Field(ge=0)] = 0
    """How long ago the sensor was read, in seconds. It is at most 200 of the encoding's intervals."""

    phases: Annotated[list[Phase], Field(min_length=1, max_length=10)] | None = None
    """The gait phases of the target's leg in which it acts; `stance` stands for both stance phases. By
    default it acts in all.
    """

    unless: list[Condition] = Field(default=[], max_length=10)
    """Conditions on sensors that silence the reflex while all of them hold."""

    @field_validator("phases", mode="before")
    @classmethod
    def _stance_is_both(cls, phases: Any) -> Any:
        if not isinstance(phases, list):
            return phases
        return [
            p
            for phase in phases
            for p in (("early_stance", "late_stance") if phase == "stance" else (phase,))
        ]

    @property
    def in_words(self) -> str:
        """Such as `soleus from soleus.force in stance and lift_off`."""
        source = f" from {self.sensor}" if self.sensor else ""
        phases = " and ".join(self.phases or ()).replace("early_stance and late_stance", "stance")
        return self.target + source + (f" in {phases}" if phases else "")


class Thresholds(Document):
    """The loads and foot positions at which a leg passes from one gait phase to the next."""

    load: Bounded = 0.1
    """The force in body weights above which a foot counts as loaded. Stance begins above it, and swing below
    it.
    """

    late_stance: Bounded = 0
    """Late stance begins when the foot is less than this many metres ahead of the hips."""

    lift_off: Bounded = -0.9
    """Lift-off begins when the foot is less than this many metres ahead of the hips, or when the other foot
    is loaded ahead of it. A negative value lies behind the hips.
    """

    landing: Bounded = 0
    """Landing begins when the swinging foot is more than this many metres ahead of the hips."""


class Controller(Document):
    """A set of reflexes, with the thresholds of their gait phases.

    A preset's name may stand for it: `walking`, `walking_3d`, `running`, `geyer_herr` or `balance`. With a
    preset as its `base`, its reflexes change the preset's by name or are added to them.
    """

    name: Name | None = None
    """The name with which the names of its searched numbers begin, as in `geyer_herr.soleus_force.gain`."""

    thresholds: Thresholds = Field(default_factory=Thresholds)
    """When each leg passes from one gait phase to the next."""

    reflexes: list[Reflex] = Field(min_length=1, max_length=500)
    """Its reflexes, whose excitations add up."""


class Calibration(Document):
    """How a muscle or group differs from the one that the reflexes were written for."""

    strength: Positive = 1
    """Its strength as a multiple of that muscle's. Its reflexes' excitation is divided by this, and its force
    sensor multiplied by it.
    """

    length_gain: Bounded = 1
    """The factor by which its length and speed sensors are multiplied."""

    length_shift: Bounded = 0
    """What is then added to its length sensor, in optimal fibre lengths."""


class Reflexes(Document):
    """Excitations as feedback from sensors, in which the numbers written `{mean, spread}` are searched.

    All reflexes and the feed-forward signals add up, and the sum is clipped to each muscle's range.
    """

    kind: Literal["reflexes"]
    """`reflexes` selects this encoding."""

    controllers: list[Controller] = Field(min_length=1, max_length=20)
    """The sets of reflexes. Each is a preset's name, a preset as `base` with changes, or your own."""

    feed_forward: Annotated[Pulses | ControlPoints, Field(discriminator="kind")] | None = None
    """Searched signals in time that are added to the reflexes. Without it, there is only feedback."""

    interval: Annotated[Number, Field(ge=1e-3, le=1)] = 0.005
    """The seconds between two readings of the sensors. The excitations hold until the next."""

    groups: Annotated[dict[Name, Heads], Field(max_length=200)] = optional({})
    """Names for several muscles that reflexes treat as one, as in `{vasti_r: [vas_med_r, vas_lat_r]}`."""

    aliases: Annotated[dict[Name, Text], Field(max_length=200)] = optional({})
    """Other names by which sensors can refer to the model's coordinates and bodies. A minus reverses a
    coordinate, as in `{knee_angle_r: -knee_flexion_r}`.
    """

    calibration: Annotated[dict[Name, Calibration], Field(max_length=1200)] = optional({})
    """By muscle or group, how it differs from the one that the reflexes were written for. A job's `biped`
    with `written_for` fills this in.
    """

    def check(self, model: Model, location: Location) -> None:
        if self.feed_forward:
            self.feed_forward.check(model, (*location, "feed_forward"))
        self._check_names(model, location)
        known, has_legs = self.sensors(model), all(floor_contacts(model, side) for side in SIDES)
        taps = 0.0
        for at, reflex in self._each(location):
            sides = self.sides_of(reflex, model)
            if not sides:
                choices = _for_both_sides([*self.groups, *model.inputs])
                require_known((*at, "target"), "muscle", reflex.target, choices)
            named = [((*at, "unless", k, "sensor"), c.sensor) for k, c in enumerate(reflex.unless)]
            for target, side in sides.items():
                for where, sensor in [((*at, "sensor"), reflex.sensor), *named]:
                    if sensor is not None and on_side(sensor, side, known) not in known:
                        reject(where, unknown("sensor", sensor, _for_both_sides(known) if side else known))
                if reflex.phases and not (side and has_legs):
                    message = f"Phases need floor contacts on both sides, and '{target}' to end in _r or _l."
                    reject((*at, "phases"), message)
                if reflex.mirror and not (side and reflex.sensor):
                    reject(
                        (*at, "mirror"),
                        "Only a reflex with a sensor, on a target with sides, has a mirror image.",
                    )
            if reflex.delay > MAX_TAPS * self.interval:
                reject((*at, "delay"), f"A delay is at most {MAX_TAPS} intervals. Is it in seconds?")
            taps += len(sides) * (1 + len(named)) * max(reflex.delay / self.interval, 1)
            if taps > _MOST_TAPS_IN_ALL:
                reject(at, f"All delays together pass the limit of {_MOST_TAPS_IN_ALL:,} intervals.")

    def input_warnings(self, model: Model) -> list[str]:
        driven = self.targets(model) | model.controlled_inputs
        driven |= set(self.feed_forward.signal_of_muscles(model) if self.feed_forward else ())
        idle = [name for name in model.muscle_names if name not in driven]
        if not idle:
            return []
        count = f"{len(idle)} of the {len(model.muscles)} muscles"
        return [f"No reflex reaches {count}, which therefore stay passive: {listed(idle)}."]

    def sensors(self, model: Model) -> dict[str, Sensor]:
        found = sensors(model, self.groups, self.aliases)
        for name, own in self.calibration.items():
            found[f"{name}.force"] = scaled(found[f"{name}.force"], own.strength)
            found[f"{name}.length"] = scaled(found[f"{name}.length"], own.length_gain, own.length_shift)
            found[f"{name}.speed"] = scaled(found[f"{name}.speed"], own.length_gain)
        return found

    def strength_of(self, target: str) -> float:
        return self.calibration[target].strength if target in self.calibration else 1.0

    def sides_of(self, reflex: Reflex, model: Model) -> dict[str, str]:
        """The muscles or groups that it drives, and their sides. A target without a side means both."""
        known = model.inputs.keys() | self.groups.keys()
        if reflex.target in known:
            return {reflex.target: next((side for side in SIDES if reflex.target.endswith(side)), "")}
        return {reflex.target + side: side for side in SIDES if reflex.target + side in known}

    def heads_of(self, target: str) -> list[str]:
        return self.groups.get(target, [target])

    def targets(self, model: Model) -> set[str]:
        """The inputs that any reflex drives."""
        driven = {target for _, reflex in self._each(()) for target in self.sides_of(reflex, model)}
        return {head for target in driven for head in self.heads_of(target)}

    def _check_names(self, model: Model, location: Location) -> None:
        for group, heads in self.groups.items():
            for index, head in enumerate(heads):
                require_known((*location, "groups", group, index), "muscle", head, model.muscle_names)
        for name in self.calibration:
            require_known(
                (*location, "calibration", name), "muscle", name, [*self.groups, *model.muscle_names]
            )
        parts = [*model.coordinate_names, *(f"-{name}" for name in model.coordinate_names)]
        parts += [body.name for body in model.bodies]
        for alias, meant in self.aliases.items():
            require_known((*location, "aliases", alias), "coordinate or body", meant, parts)

    def _each(self, location: Location) -> Iterator[tuple[Location, Reflex]]:
        for index, controller in enumerate(self.controllers):
            for place, reflex in enumerate(controller.reflexes):
                yield (*location, "controllers", index, "reflexes", place), reflex


def _for_both_sides(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(re.sub(r"_[rl](?=\.|$)", "", name) for name in names))


def controllers_in(job: Mapping[str, Any]) -> list[Any]:
    """Of a job's plain data, which has not been checked."""
    encoding = job.get("encoding")
    controllers = encoding.get("controllers") if isinstance(encoding, Mapping) else None
    return controllers if isinstance(controllers, list) else []


def with_preset(controller: Any, location: Location) -> Any:
    """A controller's plain data. A preset's name, or a `base`, is replaced by that preset."""
    changes = {"base": controller} if isinstance(controller, str) else controller
    if not isinstance(changes, Mapping) or "base" not in changes:
        return controller
    name = str(changes["base"]).lower().replace("-", "_")
    require_known(location, "preset", name, _presets())
    own = [reflex["name"] for reflex in _presets()[name]["reflexes"]]
    for index, reflex in enumerate(changes["reflexes"] if isinstance(changes.get("reflexes"), list) else ()):
        if isinstance(reflex, Mapping) and "name" in reflex and "target" not in reflex:
            require_known((*location, "reflexes", index, "name"), "reflex", str(reflex["name"]), own)
    return overlay(
        _presets()[name], {key: value for key, value in changes.items() if key != "base"}, location
    )


@cache
def _presets() -> dict[str, Any]:
    return {path.stem: read_document(path) for path in sorted(_PRESETS.glob("*.yaml"))}
