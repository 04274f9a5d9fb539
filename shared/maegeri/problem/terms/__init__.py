"""The kinds of objective term. A new one is a module here and a member of `AnyTerm`."""

from typing import Annotated

from pydantic import Field

from maegeri.problem.terms.effort import Effort
from maegeri.problem.terms.expression import Expression
from maegeri.problem.terms.hold import Hold
from maegeri.problem.terms.joint_limits import JointLimits
from maegeri.problem.terms.locomotion import Balance, Gait, GroundForce, Jump
from maegeri.problem.terms.metabolism import CostOfTransport
from maegeri.problem.terms.reach import Reach
from maegeri.problem.terms.strike import Strike
from maegeri.problem.terms.track import Track

AnyTerm = Annotated[
    Hold
    | Strike
    | Reach
    | Track
    | Effort
    | JointLimits
    | Expression
    | Jump
    | Balance
    | Gait
    | GroundForce
    | CostOfTransport,
    Field(discriminator="kind"),
]
