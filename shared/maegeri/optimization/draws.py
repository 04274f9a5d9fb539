"""What a job asks to have drawn anew for each generation. See docs/how-to/robustness.md."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, field_validator

from maegeri.documents import Count, Document, Location, Number, reject
from maegeri.model.changes import CHANGES, changed
from maegeri.model.values import NonNegative
from maegeri.optimization.parameters import Parameter, Searched, model_parameters, take_searched
from maegeri.simulation.setup import Setup, model_in

MOST_PER_CANDIDATE = 64


class StartDraws(Document):
    """Standard deviations of what is added to every free coordinate, and to its speed."""

    angle: Annotated[Number, Field(ge=0, le=90)] = 0.5
    """The standard deviation of what is added to each starting angle, in degrees."""

    distance: Annotated[Number, Field(ge=0, le=1)] = 0.002
    """The standard deviation of what is added to each coordinate that is a distance, in metres."""

    turning_rate: Annotated[Number, Field(ge=0, le=1000)] = 0
    """The standard deviation of what is added to each angle's speed, in degrees per second."""

    speed: Annotated[Number, Field(ge=0, le=10)] = 0
    """The standard deviation of what is added to each distance's speed, in metres per second."""


class PushDraws(Document):
    """How each of the job's pushes varies from draw to draw."""

    force: tuple[NonNegative, NonNegative, NonNegative] = (0, 0, 0)
    """The standard deviations of what is added to a push's force along x, y and z, in newtons."""

    delay: Annotated[Number, Field(ge=0, le=300)] = 0
    """The most by which a push comes later than its `start`, in seconds. The delay is drawn evenly from 0 up
    to this.
    """


class Draws(Document):
    """The conditions that are drawn anew in every generation, so that the answer survives small changes."""

    per_candidate: Annotated[Count, Field(ge=1, le=MOST_PER_CANDIDATE)] = 1
    """The number of draws under which each candidate is simulated. The search takes that many times as long.
    """

    combine: Literal["mean", "worst"] = "mean"
    """Whether a candidate scores the `mean` or the `worst` of its draws."""

    start: StartDraws | None = None
    """Nudges the starting pose at random; `true` takes the usual sizes of 0.5° and 2 mm. Without it, every
    draw starts alike.
    """

    pushes: PushDraws | None = None
    """Varies the force and the timing of the pushes under `disturbances`. Without it, they are as written."""

    noise: bool = False
    """If true, the motor noise under `disturbances` is another sequence in each draw."""

    model: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """The model's numbers to draw, written like `overrides` with `{mean, spread, bounds}` in the place of
    each. The model itself takes the means, and each draw is normal and clipped to the bounds.
    """

    parameters: list[Parameter] = Field(default=[], max_length=100)
    """The drawn numbers of the model. Maegeri gathers them from `model` when it reads the job, so leave this
    out.
    """

    @field_validator("start", mode="before")
    @classmethod
    def _usual_nudge(cls, start: Any) -> Any:
        if isinstance(start, bool):
            return {} if start else None
        return start

    def check(self, setup: Setup, searched: Sequence[Parameter], location: Location) -> None:
        disturbances = setup.disturbances
        if self.pushes and not (disturbances and disturbances.pushes):
            reject((*location, "pushes"), "There are none to draw. List them under `disturbances.pushes`.")
        if self.pushes == PushDraws():
            reject((*location, "pushes"), "Say how they vary, as in `{force: [40, 0, 0], delay: 1}`.")
        if self.noise and not (disturbances and disturbances.noise):
            reject((*location, "noise"), "There is none to draw. Give its size under `disturbances.noise`.")
        if not (self.start or self.pushes or self.noise or self.parameters):
            reject(location, "Nothing is drawn. Give `start`, `pushes`, `noise` or `model`.")
        searched_means = {tuple(place.path): place.value for own in searched for place in own.places}
        for drawn in self.parameters:
            if any(searched_means.get(tuple(at.path), at.value) != at.value for at in drawn.places):
                advice = "so its draws must centre on what is found, as in `{times: {mean: 1, spread: 0.1}}`"
                reject((*location, "model"), f"'{drawn.name}' is searched too, {advice}.")


def with_drawn_model(job: Mapping[str, Any]) -> dict[str, Any]:
    """A job's plain data, with the means of its `draws.model` in the model, after any other changes."""
    draws = job.get("draws")
    if not isinstance(draws, Mapping) or not draws.get("model"):
        return dict(job)
    model = changed(model_in(job), job)
    found: dict[Location, Searched] = {}
    try:
        changes = {"overrides": take_searched(draws["model"], ("overrides",), found)}
        parameters = model_parameters(model, changes, found)
        model = changed(model, changes)
    except ValidationError as error:  # it names the key `overrides`, whose rules these follow
        fault = error.errors()[0]
        reject(("draws", "model", *fault["loc"][1:]), fault["msg"])
    if not found:
        reject(("draws", "model"), "Nothing is drawn. Write a number as `{mean: 1, spread: 0.1}`.")
    drawn = {**draws, "model": None, "parameters": parameters}
    return {**job, **dict.fromkeys(CHANGES), "model": model, "draws": drawn}
