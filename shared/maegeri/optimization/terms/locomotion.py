"""Jump, stand and walk: the terms that judge the body as a whole."""

import math
from typing import Annotated, Literal

from pydantic import Field

from maegeri.compiler.functions import clamp, flag, maximum, minimum, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.documents import Location, Number, reject
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.model import Model
from maegeri.model.sides import SIDES
from maegeri.model.values import NonNegative
from maegeri.optimization.terms.term import MISS_DEGREES, Achieved, Score, Term
from maegeri.simulation.movement import Movement

_UNLOADED = 0.01  # body weights
_STRIDE_SECONDS = 0.5  # over which speed is smoothed, so that its ripple within a step does not count
_MISSED_SPEED = 0.1  # as a share of the speed that was asked for
Speed = Annotated[Number, Field(ge=0.01, le=50)]


class _OnFloor(Term):
    def check(self, model: Model, location: Location) -> None:
        if not floor_contacts(model):
            reject(location, f"A `{self.kind}` term needs a model with contact against the floor.")

    def seconds_up(self, movement: Movement) -> Scalar:
        """How much of the window has gone by. A fall stops the clock."""
        return self.integral(movement, 1.0 + movement.loop.carry(0.0))


class Jump(_OnFloor):
    """A term for jumping high: minus the metres by which the centre of mass rises above its start."""

    kind: Literal["jump"] = "jump"
    """`jump` selects this term."""

    def trace(self, movement: Movement) -> Score:
        body = movement.body
        rise = self.reduced(movement, body.height - movement.at_start(body.height), "maximum")
        flight = self.integral(movement, flag(body.load() < _UNLOADED))
        above_standing = rise + movement.at_start(body.height) - body.standing_height()
        return Score(-rise, {"jump_height": rise, "above_standing": above_standing, "flight_time": flight})


class Balance(_OnFloor):
    """A term for staying upright. Its value is the share of the window that is lost to a fall."""

    kind: Literal["balance"] = "balance"
    """`balance` selects this term."""

    def trace(self, movement: Movement) -> Score:
        (start, end), seconds = self.span(movement), self.seconds_up(movement)
        ahead = movement.body.centre.dot(movement.body.forward)
        sway = self.peak(movement, abs(ahead - movement.at_start(ahead)))
        lost = where(movement.ending.fallen > 0.0, 1.0 - seconds * parameter(1 / (end - start)), 0.0)
        return Score(lost, {"time_upright": seconds, "sway": sway})


class Gait(_OnFloor):
    """A term for walking or running along x. Its value is the mean share by which the speed is missed.

    Time lost to a fall counts as a standstill, so a longer walk always scores better.
    """

    kind: Literal["gait"] = "gait"
    """`gait` selects this term."""

    speed: Speed = 1
    """The forward speed that the centre of mass should have, smoothed over 0.5 s, in metres per second."""

    max_speed: Speed | None = None
    """With this, any speed from `speed` up to it is right, in metres per second. Without it, only `speed`
    itself is.
    """

    straight_within: Annotated[Number, Field(ge=0, le=80)] | None = None
    """The degrees by which the course may stray from x; sideways speed beyond that adds to the miss. Without
    it, sideways speed is free.
    """

    @property
    def in_words(self) -> str:
        return f"gait at {self._asked} m/s"

    @property
    def _asked(self) -> str:
        return f"{self.speed:g} to {self.max_speed:g}" if self.max_speed else f"{self.speed:g}"

    def check(self, model: Model, location: Location) -> None:
        super().check(model, location)
        if self.max_speed and self.max_speed < self.speed:
            reject((*location, "max_speed"), f"It should be at least `speed`, {self.speed:g}.")

    def trace(self, movement: Movement) -> Score:
        start, end = self.span(movement)
        seconds = self.seconds_up(movement)
        body = movement.body
        speed = movement.rate(body.centre.dot(body.forward))
        smooth = _smoothed(movement, speed)
        low = parameter(self.speed)
        off = abs(smooth - clamp(smooth, low, parameter(self.max_speed or self.speed)))
        if self.straight_within is not None:
            allowed = parameter(self.speed * math.tan(math.radians(self.straight_within)))
            off = off + maximum(abs(_smoothed(movement, movement.rate(body.centre.z))) - allowed, 0.0)
        miss = self.integral(movement, minimum(off / low, 1.0))
        lost = where(movement.ending.fallen > 0.0, parameter(end - start) - seconds, 0.0)
        distance = self.integral(movement, speed)
        measures = {"distance": distance, "speed": distance / seconds, "time_upright": seconds}
        return Score((miss + lost) * parameter(1 / (end - start)), measures)

    def shortfall(self, achieved: Achieved) -> str | None:
        speed, fastest = achieved.measures.get("speed", self.speed), self.max_speed or self.speed
        if not (1 - _MISSED_SPEED) * self.speed <= speed <= (1 + _MISSED_SPEED) * fastest:
            return f"the body travels at {speed:.2f} m/s, where {self._asked} m/s was asked for"
        course = abs(achieved.measures.get("course", 0.0))
        if self.straight_within is not None and course > self.straight_within + MISS_DEGREES:
            return f"the body's course is {course:.0f}° off straight"
        return None


def _smoothed(movement: Movement, speed: Scalar) -> Scalar:
    """The first pass has no speed yet, so the smoothing starts from the second."""
    kept = movement.grid.decay(_STRIDE_SECONDS) * (movement.grid.stretch > 0)
    earlier = movement.loop.carry(0.0)
    return movement.loop.update(earlier, speed + kept * (earlier - speed))


class GroundForce(_OnFloor):
    """A term against hard landings: the body weights by which a foot's load exceeds a threshold."""

    kind: Literal["ground_force"] = "ground_force"
    """`ground_force` selects this term."""

    above: NonNegative = 1.4
    """The load on one foot that costs nothing, in body weights."""

    reduce: Literal["maximum", "mean"] = "maximum"
    """Whether the excess counts at its peak, or by its mean over the window."""

    @property
    def in_words(self) -> str:
        return f"ground force above {self.above:g} body weights"

    def trace(self, movement: Movement) -> Score:
        right, left = (movement.body.load(side) for side in SIDES)
        has_sides = any(floor_contacts(movement.model, side) for side in SIDES)
        load = maximum(right, left) if has_sides else movement.body.load()
        excess = maximum(load - parameter(self.above), 0.0)
        value = (
            self.peak(movement, excess)
            if self.reduce == "maximum"
            else self.reduced(movement, excess, "mean")
        )
        return Score(value, {"peak_ground_force": self.peak(movement, load)})
