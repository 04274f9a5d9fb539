"""Spare the joints."""

from functools import reduce
from typing import Annotated, Literal

from pydantic import Field

from maegeri.compiler.functions import maximum
from maegeri.documents import Location, reject, require_known
from maegeri.errors import listed
from maegeri.mechanics.reactions import estimate_warnings
from maegeri.mechanics.whole_body import weight_of
from maegeri.model.model import Model
from maegeri.model.values import Name
from maegeri.optimization.terms.term import Score, Term
from maegeri.simulation.movement import Movement


class JointLoad(Term):
    """A term that spares the joints.

    Its value is the size of the joint reaction force, with the muscles' pull, in weights of the whole model.
    """

    kind: Literal["joint_load"] = "joint_load"
    """`joint_load` selects this term."""

    bodies: Annotated[list[Name], Field(min_length=1)]
    """The joints to spare, each named by the body beyond it: `shank` stands for the knee."""

    measure: Literal["peak", "mean"] = "peak"
    """`peak` takes the greatest load on any of these joints, and `mean` the mean over them and over time."""

    @property
    def in_words(self) -> str:
        return f"{self.measure} joint load on {listed(self.bodies)}"

    def check(self, model: Model, location: Location) -> None:
        for index, name in enumerate(self.bodies):
            require_known((*location, "bodies", index), "body", name, [body.name for body in model.bodies])
        if not any(model.gravity):
            reject(location, "The model has no weight. Use an expression of `joint.BODY.reaction.y`.")

    def input_warnings(self, model: Model) -> list[str]:
        return estimate_warnings(model, self.bodies)

    def trace(self, movement: Movement) -> Score:
        weight = weight_of(movement.model)
        loads = [movement.sample.joint_reactions[body].norm() / weight for body in self.bodies]
        if self.measure == "peak":
            load = self.peak(movement, reduce(maximum, loads))
        else:
            load = self.reduced(movement, sum(loads) / len(loads), "mean")
        return Score(load, {"joint_load": load})
