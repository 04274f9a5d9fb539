"""Spare the muscles."""

from typing import Annotated, Literal

from pydantic import Field

from maegeri.compiler.functions import maximum, raised
from maegeri.documents import Location, Number, reject, require_known
from maegeri.errors import listed
from maegeri.model.model import Model
from maegeri.model.values import Name
from maegeri.optimization.terms.term import Score, Term
from maegeri.simulation.movement import Movement


class Effort(Term):
    """A term that spares the muscles, by their activation or by their work."""

    kind: Literal["effort"] = "effort"
    """`effort` selects this term."""

    measure: Literal["activation", "work"] = "activation"
    """With `activation` the value is ∫Σ activation^`power` dt. With `work` it is the positive work of muscles
    and tendons on the skeleton, in joules.
    """

    power: Annotated[Number, Field(gt=0, le=16)] = 2
    """The exponent of each activation. A higher one spreads the load more evenly over the muscles."""

    muscles: Annotated[list[Name], Field(min_length=1)] | None = None
    """The names of the muscles that count. By default all do."""

    @property
    def in_words(self) -> str:
        what = "positive work" if self.measure == "work" else f"activation^{self.power:g}"
        return f"effort: {what}" + (f" of {listed(self.muscles)}" if self.muscles else "")

    def check(self, model: Model, location: Location) -> None:
        for index, name in enumerate(self.muscles or ()):
            require_known((*location, "muscles", index), "muscle", name, model.muscle_names)
        if not model.muscles:
            reject(
                location,
                "The model has no muscles. Write an actuator's cost as an expression of `NAME.force`.",
            )

    def trace(self, movement: Movement) -> Score:
        names = dict.fromkeys(self.muscles or movement.model.muscle_names)
        if self.measure == "work":
            work = self.integral(movement, sum(maximum(movement.power(name), 0.0) for name in names))
            return Score(work, {"work": work})
        activations = [movement.channel(f"{name}/activation") for name in names]
        effort = self.integral(movement, sum(raised(activation, self.power) for activation in activations))
        return Score(effort, {"effort": effort})
