"""Keep off the joints' stops."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from maegeri.compiler.functions import absolute
from maegeri.documents import Location, require_known
from maegeri.model.model import Model
from maegeri.model.values import Name
from maegeri.optimization.terms.term import Score, Term
from maegeri.simulation.movement import Movement


class JointLimits(Term):
    """A term that keeps the joints off their stops and limits. Its value is ∫Σ|their moment| dt, in N m s."""

    kind: Literal["joint_limits"] = "joint_limits"
    """`joint_limits` selects this term."""

    coordinates: Annotated[list[Name], Field(min_length=1)] | None = None
    """The names of the coordinates that count. By default all that have a stop or a limit do."""

    def check(self, model: Model, location: Location) -> None:
        stopped = [coordinate.name for coordinate in model.coordinates if coordinate.stop]
        stopped += [limit.coordinate for limit in model.limits]
        for index, name in enumerate(self.coordinates or ()):
            require_known((*location, "coordinates", index), "coordinate with a stop", name, stopped)

    def trace(self, movement: Movement) -> Score:
        free = [coordinate.name for coordinate in movement.tree.free]
        chosen = [name for name in free if self.coordinates is None or name in self.coordinates]
        moments = [movement.channel(f"{name}/stop_moment") for name in chosen]
        # A damper's moment jumps at an impact, so it is summed over the steps, not sampled every millisecond.
        grid, (start, end) = movement.grid, self.span(movement)
        weights = np.clip(grid.times + grid.half_ahead, start, end) - np.clip(
            grid.times - grid.half_behind, start, end
        )
        load = movement.loop.total(weights * sum(map(absolute, moments)))
        return Score(load, {"stop_load": load})
