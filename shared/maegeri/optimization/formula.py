"""An objective's formula, as a function of a movement's channels."""

import math
from collections.abc import Callable
from functools import partial

from maegeri.compiler.formula import evaluate
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.documents import formula
from maegeri.errors import InputError, unknown
from maegeri.mechanics.system import Mechanics
from maegeri.model.model import Model
from maegeri.simulation.channels import channel_table, dotted
from maegeri.simulation.movement import Movement

MAX_LENGTH, MAX_DEPTH = 1000, 50
Formula = Callable[[Movement], Scalar]


def parse_formula(text: str, model: Model) -> Formula:
    """Raises `InputError` for anything but arithmetic on the names that `model` offers."""
    tree = formula.parse_formula(text, formula.Limits(MAX_LENGTH, MAX_DEPTH))
    variables = _variables(model)
    for name in map(dotted, formula.names_in(tree)):
        if name not in variables:
            raise InputError(unknown("name", name, variables))

    def value(movement: Movement) -> Scalar:
        return evaluate(tree, lambda name: variables[dotted(name)](movement), math.pi / 180, parameter)

    return value


def _variables(model: Model) -> dict[str, Formula]:
    """Every channel by its spelling in a formula, less any quotes. Short spellings come first, and win."""
    channels = _short_spellings(model)
    for name in channel_table(Mechanics(model)):
        channels.setdefault(dotted(name), name)
    variables: dict[str, Formula] = {"pi": lambda _: math.pi}
    return variables | {spelling: partial(Movement.channel, name=name) for spelling, name in channels.items()}


def _short_spellings(model: Model) -> dict[str, str]:
    """The channels that most formulas are about."""
    channels = {"time": "time"}
    for name in model.coordinate_names:
        channels[name] = name
        channels[f"{name}.speed"] = f"{name}/speed"
    for marker in model.markers:
        for part in ("x", "vx", "y", "vy", "z", "vz"):
            channels[f"{marker.name}.{part}"] = f"marker/{marker.name}/{part}"
    for name in model.muscle_names:
        channels[f"{name}.force"] = f"{name}/tendon_force"
        channels[f"{name}.activation"] = f"{name}/activation"
        channels[f"{name}.fiber_length"] = f"{name}/fiber_length"
    for actuator in model.actuators:
        channels[f"{actuator.name}.force"] = f"{actuator.name}/force"
    for contact in model.contacts:
        for axis in "xyz":
            channels[f"{contact.name}.f{axis}"] = f"contact/{contact.name}/force/{axis}"
    return channels
