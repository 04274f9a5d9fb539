"""The kinds of objective term. A new one is a module here and a member of `AnyTerm`."""

from typing import Annotated

from pydantic import Field

from maegeri.optimization.terms.effort import Effort
from maegeri.optimization.terms.expression import Expression
from maegeri.optimization.terms.hold import Hold
from maegeri.optimization.terms.joint_limits import JointLimits
from maegeri.optimization.terms.joint_load import JointLoad
from maegeri.optimization.terms.locomotion import Balance, Gait, GroundForce, Jump
from maegeri.optimization.terms.metabolism import CostOfTransport
from maegeri.optimization.terms.periodic import Periodic
from maegeri.optimization.terms.reach import Reach
from maegeri.optimization.terms.strike import Strike
from maegeri.optimization.terms.track import Track

AnyTerm = Annotated[
    Hold
    | Strike
    | Reach
    | Track
    | Periodic
    | Effort
    | JointLimits
    | JointLoad
    | Expression
    | Jump
    | Balance
    | Gait
    | GroundForce
    | CostOfTransport,
    Field(discriminator="kind"),
]
