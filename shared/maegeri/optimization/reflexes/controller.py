"""Controllers as data. See docs/locomotion.md."""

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
    sensor: Text
    above: Bounded | None = None
    below: Bounded | None = None
    mirror: bool = optional(False)

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.above is None and self.below is None:
            reject(("above",), "Give `above`, `below` or both.")
        return self


class Reflex(Document):
    """Adds `constant` + `gain`·(sensor − `offset`), as the sensor read `delay` seconds ago.

    With `rectify`, the default for a muscle's sensors, only what exceeds the offset counts.
    It acts in its `phases`, or else in all, and not while all conditions in `unless` hold.
    With `mirror`, the left side reads the sensor with the opposite sign.
    """

    name: Name | None = None
    target: Name
    sensor: Text | None = None
    gain: Bounded = 1
    offset: Bounded = 0
    constant: Bounded = 0
    rectify: bool | None = None
    mirror: bool = optional(False)
    delay: Annotated[Number, Field(ge=0)] = 0
    phases: Annotated[list[Phase], Field(min_length=1, max_length=10)] | None = None
    unless: list[Condition] = Field(default=[], max_length=10)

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
    """A foot is loaded above `load` body weights. The others are metres of the foot ahead of the hips."""

    load: Bounded = 0.1
    late_stance: Bounded = 0
    lift_off: Bounded = -0.9
    landing: Bounded = 0


class Controller(Document):
    name: Name | None = None
    thresholds: Thresholds = Field(default_factory=Thresholds)
    reflexes: list[Reflex] = Field(min_length=1, max_length=500)


class Calibration(Document):
    """How a muscle or group differs from the one that the reflexes were written for.

    Its excitation is divided by its `strength`, and its force sensor multiplied by it. Its length sensor
    reads `length_shift` + `length_gain`·length.
    """

    strength: Positive = 1
    length_gain: Bounded = 1
    length_shift: Bounded = 0


class Reflexes(Document):
    """The `controllers` and `feed_forward` signals add up. Controllers act anew every `interval` seconds.

    A reflex can name one of the `groups` of muscles in a muscle's place. Its sensors can use `aliases` for
    bodies and coordinates, and a minus before the model's name reverses a coordinate.
    """

    kind: Literal["reflexes"]
    controllers: list[Controller] = Field(min_length=1, max_length=20)
    feed_forward: Annotated[Pulses | ControlPoints, Field(discriminator="kind")] | None = None
    interval: Annotated[Number, Field(ge=1e-3, le=1)] = 0.005
    groups: Annotated[dict[Name, Heads], Field(max_length=200)] = optional({})
    aliases: Annotated[dict[Name, Text], Field(max_length=200)] = optional({})
    calibration: Annotated[dict[Name, Calibration], Field(max_length=1200)] = optional({})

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
