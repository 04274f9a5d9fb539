"""Controllers as data. See docs/locomotion.md."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from maegeri.documents import Document, Location, Number, Text, read_document, reject, require_known
from maegeri.errors import unknown
from maegeri.mechanics.whole_body import SIDES, floor_contacts
from maegeri.model.library import overlay
from maegeri.model.model import Model
from maegeri.model.values import Bounded, Name
from maegeri.optimization.encodings import ControlPoints, Pulses
from maegeri.optimization.reflexes.sensors import on_side, sensors

Phase = Literal["early_stance", "late_stance", "lift_off", "swing", "landing"]
MAX_TAPS, _MOST_TAPS_IN_ALL = 200, 3000  # control intervals in a delay
_PRESETS = Path(__file__).parent / "presets"


class Condition(Document):
    sensor: Text
    above: Bounded | None = None
    below: Bounded | None = None

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.above is None and self.below is None:
            reject(("above",), "Give `above`, `below` or both.")
        return self


class Reflex(Document):
    """Adds `constant` + `gain`·(sensor − `offset`), as the sensor read `delay` seconds ago.

    With `rectify`, the default for a muscle's sensors, only what exceeds the offset counts.
    It acts in its `phases`, or else in all, and not while all conditions in `unless` hold.
    """

    name: Name | None = None
    target: Name
    sensor: Text | None = None
    gain: Bounded = 1
    offset: Bounded = 0
    constant: Bounded = 0
    rectify: bool | None = None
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


class Reflexes(Document):
    """The `controllers` and `feed_forward` signals add up. Controllers act anew every `interval` seconds."""

    kind: Literal["reflexes"]
    controllers: list[Controller] = Field(min_length=1, max_length=20)
    feed_forward: Annotated[Pulses | ControlPoints, Field(discriminator="kind")] | None = None
    interval: Annotated[Number, Field(ge=1e-3, le=1)] = 0.005

    def check(self, model: Model, location: Location) -> None:
        if self.feed_forward:
            self.feed_forward.check(model, (*location, "feed_forward"))
        known, has_legs = sensors(model), all(floor_contacts(model, side) for side in SIDES)
        taps = 0.0
        for at, reflex in self._each(location):
            if not sides_of(reflex, model):
                require_known((*at, "target"), "muscle", reflex.target, _for_both_sides(model.inputs))
            named = [((*at, "unless", k, "sensor"), c.sensor) for k, c in enumerate(reflex.unless)]
            for target, side in sides_of(reflex, model).items():
                for where, sensor in [((*at, "sensor"), reflex.sensor), *named]:
                    if sensor is not None and on_side(sensor, side, known) not in known:
                        reject(where, unknown("sensor", sensor, _for_both_sides(known) if side else known))
                if reflex.phases and not (side and has_legs):
                    message = f"Phases need floor contacts on both sides, and '{target}' to end in _r or _l."
                    reject((*at, "phases"), message)
            if reflex.delay > MAX_TAPS * self.interval:
                reject((*at, "delay"), f"A delay is at most {MAX_TAPS} intervals. Is it in seconds?")
            taps += len(sides_of(reflex, model)) * (1 + len(named)) * max(reflex.delay / self.interval, 1)
            if taps > _MOST_TAPS_IN_ALL:
                reject(at, f"All delays together pass the limit of {_MOST_TAPS_IN_ALL:,} intervals.")

    def targets(self, model: Model) -> set[str]:
        return {target for _, reflex in self._each(()) for target in sides_of(reflex, model)}

    def _each(self, location: Location) -> Iterator[tuple[Location, Reflex]]:
        for index, controller in enumerate(self.controllers):
            for place, reflex in enumerate(controller.reflexes):
                yield (*location, "controllers", index, "reflexes", place), reflex


def _for_both_sides(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(re.sub(r"_[rl](?=\.|$)", "", name) for name in names))


def sides_of(reflex: Reflex, model: Model) -> dict[str, str]:
    """The muscles that it drives, and their sides. A target without its side stands for both."""
    inputs = model.inputs
    if reflex.target in inputs:
        return {reflex.target: next((side for side in SIDES if reflex.target.endswith(side)), "")}
    return {reflex.target + side: side for side in SIDES if reflex.target + side in inputs}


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
