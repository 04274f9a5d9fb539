"""What a user can choose about static optimisation."""

from maegeri.documents import Document
from maegeri.model.values import Positive


class Sharing(Document):
    """How the muscles share the load. The defaults give what OpenSim's StaticOptimization gives.

    `reserve` (N m or N) and `residual` are what a reserve gives for the cost of one fully active muscle, in a
    joint and at the root. `passive` adds the fibres' passive forces. `pennation` lets the angle of the fibres
    weaken Millard and De Groote muscles, as it always does Thelen's.
    """

    reserve: Positive = 1
    residual: Positive = 100
    passive: bool = False
    pennation: bool = False
