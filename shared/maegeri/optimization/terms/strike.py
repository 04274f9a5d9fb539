"""Hit a target, as early or as fast as possible."""

import math
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from maegeri.compiler.functions import clamp, maximum, minimum, sqrt, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.documents import reject
from maegeri.mechanics.vectors import Vector
from maegeri.model.values import NonNegative, Point, Positive
from maegeri.optimization.terms.aimed import Aimed
from maegeri.optimization.terms.term import Achieved, Score
from maegeri.simulation.movement import Movement

# What a miss scores at least, and per metre: far above any contact, even with other terms added.
_MISS = 1000.0
_USUAL_MARGIN = 0.002


class _Approach(NamedTuple):
    """The point's path over the window. Times and speeds are those of its first entry into the target."""

    nearest: Scalar  # to the target's centre (m); after a contact, during that first visit
    time: Scalar
    speed: Scalar


class Strike(Aimed):
    """A term for hitting a target as early or as fast as possible.

    A contact scores its time or minus its speed. A miss scores 1000·(1 + gap), with the gap in metres.
    """

    kind: Literal["strike"] = "strike"
    """`strike` selects this term."""

    radius: Positive = 0.05
    """The radius of the sphere about the target, in metres. Contact is the point's first entry into it."""

    goal: Literal["time", "speed"] = "time"
    """With `time` a contact scores its time in seconds, and with `speed` minus its speed along `direction` in
    metres per second.
    """

    direction: Point = (1, 0, 0)
    """The direction along which the speed at contact is measured, as a vector in the ground's axes."""

    margin: NonNegative | None = None
    """The depth in metres of the sphere's outer shell, over which the score rises to that of a miss, except
    at `fine` accuracy. It keeps a search from settling on a graze that a finer simulation misses, and is by
    default 2 mm or a quarter of the radius, whichever is less.
    """

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if math.hypot(*self.direction) < 1e-9:
            reject(("direction",), "A direction cannot be zero.")
        if self.margin is not None and self.margin >= self.radius:
            reject(("margin",), f"The margin should be less than the radius, {self.radius:g} m.")
        return self

    def trace(self, movement: Movement) -> Score:
        nearest, time, speed = self._approach(movement)
        gap = nearest - parameter(self.radius)
        margin = min(_USUAL_MARGIN, self.radius / 4) if self.margin is None else self.margin
        steepness = parameter(1e30 if movement.scenario.accuracy == "fine" or margin < 1e-30 else 1 / margin)
        achieved = time if self.goal == "time" else -speed
        grazing = clamp(1.0 + gap * steepness, 0.0, 1.0)
        hit = gap < 0.0
        value = where(hit, achieved + grazing * (_MISS - achieved), _MISS * (1.0 + gap))
        measures = {
            "contact": where(hit, 1.0, 0.0),
            "contact_time": where(hit, time, math.nan),
            "contact_speed": where(hit, speed, math.nan),
            "closest_distance": nearest,
        }
        return Score(value, measures, violation=where(hit, grazing, 1.0 + gap))

    def shortfall(self, achieved: Achieved) -> str | None:
        if achieved.measures.get("contact", 1):
            return None
        gap = achieved.measures.get("closest_distance", math.inf) - self.radius
        return f"{self.point_name} never touches it, and passes {100 * gap:.1f} cm from its edge"

    def _approach(self, movement: Movement) -> _Approach:
        """Follows the point in a straight line through each step, within which it can cross the target."""
        loop, grid, squared_radius = movement.loop, movement.grid, parameter(self.radius**2)
        direction = Vector(*self.direction) * (1 / math.hypot(*self.direction))
        offset, speed = (
            self.offset(movement),
            movement.sample.velocity(*self.place(movement.model), direction),
        )
        earlier, earlier_speed = Vector(*map(loop.previous, offset)), loop.previous(speed)

        # Fractions of the step: where the line passes nearest to the centre, and where it enters the sphere.
        moved = offset - earlier
        per_squared_move = 1.0 / (moved.dot(moved) + 1e-20)
        abreast = -earlier.dot(moved) * per_squared_move
        beside, closest = earlier + moved * abreast, earlier + moved * clamp(abreast, 0.0, 1.0)
        entering = clamp(
            abreast - sqrt(maximum(squared_radius - beside.dot(beside), 0.0) * per_squared_move), 0.0, 1.0
        )

        inside = self.inside(movement)
        step_counts = inside & (grid.times > grid.times[inside][0])
        squared = where(step_counts, closest.dot(closest), math.inf)
        nearest, over, time, entry_speed = (
            loop.carry(math.inf),
            loop.carry(0.0),
            loop.carry(0.0),
            loop.carry(0.0),
        )
        untouched = nearest >= squared_radius
        is_over = loop.update(over, where(untouched, 0.0, where(squared >= squared_radius, 1.0, over)))
        return _Approach(
            nearest=sqrt(loop.update(nearest, where(is_over > 0.0, nearest, minimum(nearest, squared)))),
            time=loop.update(time, where(untouched, grid.times - grid.behind * (1.0 - entering), time)),
            speed=loop.update(
                entry_speed, where(untouched, earlier_speed + entering * (speed - earlier_speed), entry_speed)
            ),
        )
