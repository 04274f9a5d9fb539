"""The metabolic cost of transport, by the model of Wang, Hamner, Delp and Koltun (2012)."""

import math
from typing import Literal

from maegeri.compiler.functions import maximum, minimum, polynomial
from maegeri.compiler.trace import Scalar
from maegeri.documents import Location, reject
from maegeri.model.model import Model
from maegeri.model.parts import Muscle
from maegeri.model.values import Fraction
from maegeri.optimization.terms.term import Score, Term
from maegeri.simulation.movement import Movement

_BASAL = 1.51  # W per kg of the body
_DENSITY, _SPECIFIC_TENSION = 1059.7, 0.25e6  # kg/m³ and Pa
_SHORTEST_WAY = 0.1  # m; a body that gets nowhere still has a finite cost
# sin(πx/2) and 1 − cos(πx/2) as series in x², good to 0.00003 from 0 to 1 at a third of the cost.
_SINE = [(-1) ** k * (math.pi / 2) ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(5)]
_VERSINE = [0.0, *(-((-1) ** k) * (math.pi / 2) ** (2 * k) / math.factorial(2 * k) for k in range(1, 5))]


class CostOfTransport(Term):
    """Joules per kilogram of the body and metre that its centre of mass moves forward."""

    kind: Literal["cost_of_transport"] = "cost_of_transport"
    slow_share: Fraction = 0.5

    def check(self, model: Model, location: Location) -> None:
        if not model.muscles:
            reject(location, "The model has no muscles.")

    def trace(self, movement: Movement) -> Score:
        body = movement.body
        watts = _BASAL * body.mass + sum(self._power(movement, muscle) for muscle in movement.model.muscles)
        energy = self.integral(movement, watts)
        distance = self.integral(movement, movement.rate(body.centre.dot(body.forward)))
        cost = energy / (body.mass * maximum(distance, _SHORTEST_WAY))
        return Score(cost, {"cost_of_transport": cost, "metabolic_energy": energy})

    def _power(self, movement: Movement, muscle: Muscle) -> Scalar:
        """The heats of activation, maintenance and shortening, and positive work, with the tendon's force."""
        excitation = movement.channel(f"{muscle.name}/excitation")
        activation = movement.channel(f"{muscle.name}/activation")
        fiber_length = movement.channel(f"{muscle.name}/fiber_length")
        tendon_force = movement.channel(f"{muscle.name}/tendon_force")
        slow = self.slow_share
        mass = muscle.max_force / _SPECIFIC_TENSION * _DENSITY * muscle.optimal_fiber_length

        def heat(x: Scalar, of_slow: float, of_fast: float) -> Scalar:
            return of_slow * slow * x * polynomial(_SINE, x * x) + of_fast * (1 - slow) * polynomial(
                _VERSINE, x * x
            )

        length = fiber_length / muscle.optimal_fiber_length
        overlap = maximum(minimum(maximum(length, 0.5), 3.0 - 2.0 * length), 0.0)
        heats = heat(excitation, 40, 133) + overlap * heat(activation, 74, 111)
        shortening = maximum(-movement.rate(fiber_length), 0.0)
        return mass * heats + (0.25 + 1.0) * tendon_force * shortening
