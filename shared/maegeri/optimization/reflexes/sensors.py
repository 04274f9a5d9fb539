"""What a reflex can sense."""

from collections.abc import Callable, Container
from functools import partial

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.whole_body import SIDES
from maegeri.model.model import Model
from maegeri.simulation.disturbances import floor_contacts
from maegeri.simulation.movement import Movement

Sensor = Callable[[Movement], Scalar]


def sensors(model: Model) -> dict[str, Sensor]:
    """Muscles read in maximal forces and optimal lengths, and the ground in body weights."""
    found: dict[str, Sensor] = {}
    for place, name in enumerate(model.muscle_names):
        for word in ("force", "length", "speed"):
            found[f"{name}.{word}"] = partial(_of_muscle, place=place, word=word)
    for name in model.coordinate_names:
        found[name] = partial(Movement.coordinate, name=name)
        found[f"{name}.speed"] = partial(Movement.speed, name=name)
    for side in ("", *SIDES):
        if floor_contacts(model, side):
            found.setdefault(f"ground{side}.force", partial(_load, side=side))
            found.setdefault(f"com{side}.ahead", partial(_ahead, side=side))
    return found | {
        "com.speed": lambda movement: movement.rate(movement.body.centre.dot(movement.body.forward))
    }


def on_side(sensor: str, side: str, known: Container[str]) -> str:
    """The sensor of the target's own side, if there is one, or after `other.` that of the opposite side."""
    if side and sensor.startswith("other."):
        sensor, side = sensor.removeprefix("other."), SIDES[1 - SIDES.index(side)]
    owner, dot, word = sensor.rpartition(".") if "." in sensor else (sensor, "", "")
    return sided if (sided := f"{owner}{side}{dot}{word}") in known else sensor


def _of_muscle(movement: Movement, place: int, word: str) -> Scalar:
    muscle = movement.model.muscles[place]
    reading = movement.muscles[muscle.name]
    if word == "force":
        return reading.tendon_force / muscle.max_force
    length = reading.fiber_length / muscle.optimal_fiber_length
    return length if word == "length" else movement.rate(length)


def _load(movement: Movement, side: str) -> Scalar:
    return movement.body.load(side)


def _ahead(movement: Movement, side: str) -> Scalar:
    return (movement.body.centre - movement.body.foot(side)).dot(movement.body.forward)
