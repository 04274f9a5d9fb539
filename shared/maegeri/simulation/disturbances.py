"""What can upset a movement: pushes, a slope and motor noise."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from maegeri.compiler.functions import clamp, maximum
from maegeri.compiler.loop import at_run_time
from maegeri.compiler.trace import Array, Scalar, apply
from maegeri.documents import Count, Document, Location, Number, reject, require_known
from maegeri.mechanics.force import Action, Force, Instant, State, by_axis
from maegeri.mechanics.loads import AtPoint, Load
from maegeri.mechanics.vectors import Matrix, Vector, fixed_rotation
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.forces import Contact
from maegeri.model.model import Model
from maegeri.model.values import Name, NonNegative, Point
from maegeri.simulation.grid import Grid, check_step_count

Seconds = Annotated[Number, Field(ge=1e-3, le=1e6)]


class Push(Document):
    """A force from outside that acts on a body for a while, once or again and again."""

    body: Name
    """The name of the body that is pushed."""

    force: Point
    """The force as [x, y, z] in newtons, in the ground's axes, where y is up."""

    point: Point | None = None
    """Where the force acts, in metres in the body's frame. By default it is the body's centre of mass."""

    start: NonNegative = 0
    """When the first push begins, in seconds from the start of the movement."""

    duration: Seconds = 0.1
    """How long each push lasts, in seconds."""

    every: Seconds | None = None
    """The seconds from the beginning of one push to that of the next. Without it, there is one push."""

    @model_validator(mode="after")
    def _ends_before_the_next(self) -> Self:
        if self.every and self.every < self.duration:
            reject(("every",), f"A push of {self.duration:g} s cannot come every {self.every:g} s.")
        return self

    def edges(self, end: float) -> Array:
        starts = np.arange(self.start, end, self.every) if self.every else np.array([self.start])
        return np.concatenate([starts, starts + self.duration])

    def share(self, grid: Grid) -> Scalar:
        """Of the time around each pass, the part in which it acts. Its `start` may be traced."""
        elapsed: Scalar = grid.times - self.start
        if self.every:
            # Counted from the latest push, so that single precision keeps the digits of a short step.
            elapsed = elapsed - self.every * maximum(
                apply("floor", (elapsed - grid.half_behind) / self.every), 0.0
            )

        def acted(seconds: Scalar) -> Scalar:
            of_the_next = clamp(seconds - self.every, 0.0, self.duration) if self.every else 0.0
            return clamp(seconds, 0.0, self.duration) + of_the_next

        seconds = acted(elapsed + grid.half_ahead) - acted(elapsed - grid.half_behind)
        share: Scalar = seconds * grid.per_around
        return share


class PushForce(Force):
    """A push's mechanics. Its excitation is the share of the push that acts."""

    def __init__(self, push: Push, model: Model) -> None:
        [body] = [body for body in model.bodies if body.name == push.body]
        self.name = push.body
        self._location = push.point or body.center_of_mass
        self._force = push.force

    def channel(self, output: str) -> str:
        return f"push/{self.name}/{output}"

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        point = instant.pose.point(self.name, self._location)
        force = Vector(*(excitation * at_run_time(part) for part in self._force))
        # The line has the force's size in its direction, which spares a push of zero from having none.
        return Action([Load(AtPoint(instant.pose, self.name, point, force), 1.0)], by_axis("force", force))


class Noise(Document):
    """Motor noise: normally distributed numbers that are added to each muscle's excitation.

    Every candidate meets the same noise, so that luck does not rank them.
    """

    base: Annotated[Number, Field(ge=0, le=1)] = 0
    """The noise's standard deviation at zero excitation, as a share of full excitation."""

    proportional: Annotated[Number, Field(ge=0, le=10)] = 0
    """What the standard deviation gains per unit of excitation. This is the signal-dependent noise."""

    interval: Seconds = 0.005
    """The seconds for which each value of the noise holds before the next is drawn."""

    seed: Annotated[Count, Field(ge=0, lt=2**63)] = 1
    """Chooses the sequence of the noise. The same seed gives the same sequence."""

    def edges(self, end: float) -> Array:
        check_step_count(end / self.interval, end)
        return np.arange(0, end, self.interval)

    def slots(self, grid: Grid) -> NDArray[np.int_]:
        """The number of the interval in which the step behind each pass lies."""
        return np.asarray(grid.middle_behind / self.interval, int)

    def draws(self, grid: Grid, channel: int) -> Array:
        """For the step behind each pass."""
        slots = self.slots(grid)
        rng = np.random.default_rng([self.seed, channel])
        return np.asarray(rng.standard_normal(int(slots[-1]) + 1)[slots])


class Disturbances(Document):
    """What upsets a movement: pushes, a sloping floor and motor noise."""

    pushes: list[Push] = Field(default=[], max_length=50)
    """Forces from outside that act on bodies at given times."""

    slope: Annotated[Number, Field(ge=-45, le=45)] = 0
    """The degrees by which the floor is tilted about the origin. A positive slope is uphill towards +x."""

    noise: Noise | None = None
    """Noise that is added to the muscles' excitations. Without it, they are exact."""

    def check(self, model: Model, location: Location) -> None:
        for index, push in enumerate(self.pushes):
            at = (*location, "pushes", index, "body")
            require_known(at, "body", push.body, [body.name for body in model.bodies])
        if self.slope and not floor_contacts(model):
            reject((*location, "slope"), "The model has no contact with the floor.")

    def edges(self, end: float) -> list[Array]:
        return [part.edges(end) for part in (*self.pushes, self.noise) if part]

    @property
    def pushed_bodies(self) -> set[str]:
        return {push.body for push in self.pushes}

    @property
    def floor_tilt(self) -> Matrix:
        return fixed_rotation((0, 0, self.slope))

    def with_floor(self, model: Model) -> Model:
        """The model with its floor at the slope."""
        if not self.slope:
            return model
        on_floor = floor_contacts(model)
        contacts = [
            self._tilted(contact) if contact.name in on_floor else contact for contact in model.contacts
        ]
        return model.model_copy(update={"contacts": contacts})

    def _tilted(self, contact: Contact) -> Contact:
        location = self.floor_tilt.times(Vector(*contact.against.location))
        normal = self.floor_tilt.times(Vector(*contact.against.normal))
        floor = contact.against.model_copy(update={"location": tuple(location), "normal": tuple(normal)})
        return contact.model_copy(update={"against": floor})
