"""The metabolic cost of transport."""

from typing import Literal, Self

from maegeri.compiler.functions import maximum
from maegeri.documents import Location, reject
from maegeri.mechanics.muscles.metabolism import MetabolicModel, Metabolism
from maegeri.model.model import Model
from maegeri.model.values import Fraction
from maegeri.optimization.terms.term import Score, Term
from maegeri.simulation.movement import Movement

_SHORTEST_WAY = 0.1  # m; a body that gets nowhere still has a finite cost


class CostOfTransport(Term):
    """A term for moving cheaply: the metabolic energy in joules per kilogram of the body and metre.

    The basal rate counts too, and the distance is how far the centre of mass moves forward.
    """

    kind: Literal["cost_of_transport"] = "cost_of_transport"
    """`cost_of_transport` selects this term."""

    model: MetabolicModel | None = None
    """The published model of muscle energetics. By default it is that of the job's `metabolism`, or else
    `wang`.
    """

    slow_share: Fraction = 0.5
    """The share of every muscle that is slow-twitch fibres. By default it is that of the job's `metabolism`,
    or else 0.5.
    """

    @property
    def metabolism(self) -> Metabolism:
        return Metabolism(model=self.model or Metabolism().model, slow_share=self.slow_share)

    def following(self, metabolism: Metabolism) -> Self:
        """With the job's `metabolism` for whatever this term does not say itself."""
        said = self.model_dump(include={"model", "slow_share"}, exclude_unset=True, exclude_none=True)
        return self.model_copy(update=metabolism.to_dict() | said)

    def check(self, model: Model, location: Location) -> None:
        if not model.muscles:
            reject(location, "The model has no muscles.")

    def trace(self, movement: Movement) -> Score:
        body = movement.body
        of_muscles = sum(movement.metabolic_rates(self.metabolism).values())
        energy = self.integral(movement, self.metabolism.basal_rate * body.mass + of_muscles)
        distance = self.integral(movement, movement.rate(body.centre.dot(body.forward)))
        cost = energy / (body.mass * maximum(distance, _SHORTEST_WAY))
        return Score(cost, {"cost_of_transport": cost, "metabolic_energy": energy})
