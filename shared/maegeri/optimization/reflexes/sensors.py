"""What a reflex can sense."""

from collections.abc import Callable, Container
from functools import partial

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.whole_body import SIDES, floor_contacts
from maegeri.model.model import Model
from maegeri.simulation.channels import channel_table, dotted
from maegeri.simulation.movement import Movement

Sensor = Callable[[Movement], Scalar]


def sensors(model: Model) -> dict[str, Sensor]:
    """Every channel in its own unit, after the sensors that are scaled to the body or to its heading.

    Those read muscles in maximal forces and optimal lengths, and the ground in body weights.
    """
    found: dict[str, Sensor] = {}
    for place, name in enumerate(model.muscle_names):
        found[f"{name}.force"] = partial(_relative_force, place=place)
        found[f"{name}.length"] = partial(_relative_length, place=place)
        found[f"{name}.speed"] = partial(_relative_speed, place=place)
    for name in model.coordinate_names:
        found[name] = partial(Movement.channel, name=name)
        found[f"{name}.speed"] = partial(Movement.channel, name=f"{name}/speed")
    for side in ("", *SIDES):
        if floor_contacts(model, side):
            found.setdefault(f"ground{side}.force", partial(_load, side=side))
            found.setdefault(f"com{side}.ahead", partial(_ahead, side=side))
    found["com.speed"] = _forward_speed
    for name in channel_table(Mechanics(model)):
        found.setdefault(dotted(name), partial(Movement.channel, name=name))
    return found


def on_side(sensor: str, side: str, known: Container[str]) -> str:
    """The sensor of the target's own side, if there is one, or after `other.` that of the opposite side."""
    if side and sensor.startswith("other."):
        sensor, side = sensor.removeprefix("other."), SIDES[1 - SIDES.index(side)]
    owner, dot, word = sensor.rpartition(".") if "." in sensor else (sensor, "", "")
    return sided if (sided := f"{owner}{side}{dot}{word}") in known else sensor


def _relative_force(movement: Movement, place: int) -> Scalar:
    muscle = movement.model.muscles[place]
    return movement.channel(f"{muscle.name}/tendon_force") / muscle.max_force


def _relative_length(movement: Movement, place: int) -> Scalar:
    muscle = movement.model.muscles[place]
    return movement.channel(f"{muscle.name}/fiber_length") / muscle.optimal_fiber_length


def _relative_speed(movement: Movement, place: int) -> Scalar:
    return movement.rate(_relative_length(movement, place))


def _forward_speed(movement: Movement) -> Scalar:
    return movement.rate(movement.body.centre.dot(movement.body.forward))


def _load(movement: Movement, side: str) -> Scalar:
    return movement.body.load(side)


def _ahead(movement: Movement, side: str) -> Scalar:
    return (movement.body.centre - movement.body.foot(side)).dot(movement.body.forward)
