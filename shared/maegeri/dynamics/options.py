"""What a user can choose about static optimisation."""

from maegeri.documents import Document
from maegeri.model.values import Positive


class Sharing(Document):
    """How static optimisation shares the joint moments among the muscles.

    The defaults give what OpenSim's StaticOptimization gives.
    """

    reserve: Positive = 1
    """The N m or newtons that a joint's reserve actuator gives for the cost of one fully active muscle."""

    residual: Positive = 100
    """The N m or newtons that a residual actuator at the root gives for that same cost."""

    passive: bool = False
    """If true, the fibres' passive forces count too."""

    pennation: bool = False
    """If true, pennation weakens Millard and De Groote muscles, as it always does Thelen's."""
