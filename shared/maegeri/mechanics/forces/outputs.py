"""The outputs that the built-in kinds of force share, so that their channels are named and drawn alike."""

from collections.abc import Iterable

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Output, by_axis, outputs_by_axis
from maegeri.mechanics.loads import Load, wrenches_of
from maegeri.mechanics.vectors import ZERO

POWER = {"power": Output("watts")}
"""What it gives to the skeleton."""
ALONG_A_LINE = {"force": Output("newtons"), "length": Output("metres"), **POWER}
"""The force is a tension."""
ON_A_COORDINATE = {"force": Output("newtons or newton metres", title="Force on a coordinate"), **POWER}
FORCE = outputs_by_axis("force", "newtons")
TORQUE = outputs_by_axis("torque", "newton metres")


def force_and_torque(loads: Iterable[Load], body: str) -> dict[str, Scalar]:
    """The `FORCE` and `TORQUE` of loads that bear on one point of a body, in the ground's frame."""
    wrenches = [wrench for wrench in wrenches_of(loads) if wrench.body == body]
    force = sum((wrench.force for wrench in wrenches), ZERO)
    torque = sum((wrench.couple for wrench in wrenches), ZERO)
    return by_axis("force", force) | by_axis("torque", torque)
