"""What a reflex can sense."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.model import Model
from maegeri.model.parts import Muscle
from maegeri.model.sides import SIDES
from maegeri.simulation.channels import channel_table, dotted
from maegeri.simulation.movement import Movement

Sensor = Callable[[Movement], Scalar]
_OfMuscle = Callable[[Movement, Muscle], Scalar]


def sensors(
    model: Model, groups: Mapping[str, Sequence[str]] | None = None, aliases: Mapping[str, str] | None = None
) -> dict[str, Sensor]:
    """Every channel in its own unit, after the sensors that are scaled to the body or to its heading.

    Those read muscles in maximal forces and optimal lengths, and the ground in body weights. `groups` of
    muscles have the sensors of a muscle, and `aliases` those of the coordinate or body that they stand for.
    """
    found: dict[str, Sensor] = {}
    places = {name: place for place, name in enumerate(model.muscle_names)}
    for name, heads in {**{name: [name] for name in places}, **(groups or {})}.items():
        for word, read in _OF_MUSCLES.items():
            found[f"{name}.{word}"] = partial(_over_heads, read, [places[head] for head in heads])
        found[f"{name}.speed"] = partial(_rate, found[f"{name}.length"])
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
    return found | _under_aliases(found, aliases or {})


def scaled(sensor: Sensor, gain: float, shift: float = 0.0) -> Sensor:
    return lambda movement: shift + gain * sensor(movement)


def on_side(sensor: str, side: str, known: Container[str]) -> str:
    """The sensor of the target's own side, if there is one, or after `other.` that of the opposite side."""
    if side and sensor.startswith("other."):
        sensor, side = sensor.removeprefix("other."), SIDES[1 - SIDES.index(side)]
    words = sensor.split(".")
    for owner_end in range(max(len(words) - 1, 1), 0, -1):
        sided = ".".join([".".join(words[:owner_end]) + side, *words[owner_end:]])
        if sided in known:
            return sided
    return sensor


def _under_aliases(found: Mapping[str, Sensor], aliases: Mapping[str, str]) -> dict[str, Sensor]:
    """A minus before a coordinate says that it runs the other way, and so do its speed and moments."""
    renamed: dict[str, Sensor] = {}
    for alias, meant in aliases.items():
        own = meant.removeprefix("-")
        for before in ("", "body.", "joint."):
            for name, sensor in found.items():
                if name == before + own or name.startswith(f"{before}{own}."):
                    is_reversed = meant != own and not name.endswith(".power")
                    rest = name.removeprefix(before + own)
                    renamed[before + alias + rest] = scaled(sensor, -1.0) if is_reversed else sensor
    return renamed


def _over_heads(read: _OfMuscle, places: Sequence[int], movement: Movement) -> Scalar:
    """The mean, in which each head counts by its strength."""
    heads = [movement.model.muscles[place] for place in places]
    if len(heads) == 1:
        return read(movement, heads[0])
    strength = sum(head.max_force for head in heads)
    return sum(head.max_force / strength * read(movement, head) for head in heads)


def _relative_force(movement: Movement, muscle: Muscle) -> Scalar:
    return movement.channel(f"{muscle.name}/tendon_force") / muscle.max_force


def _relative_length(movement: Movement, muscle: Muscle) -> Scalar:
    return movement.channel(f"{muscle.name}/fiber_length") / muscle.optimal_fiber_length


def _own_channel(word: str, movement: Movement, muscle: Muscle) -> Scalar:
    return movement.channel(f"{muscle.name}/{word}")


_OF_MUSCLES: dict[str, _OfMuscle] = {
    "force": _relative_force,
    "length": _relative_length,
    "activation": partial(_own_channel, "activation"),
    "excitation": partial(_own_channel, "excitation"),
}


def _rate(sensor: Sensor, movement: Movement) -> Scalar:
    return movement.rate(sensor(movement))


def _forward_speed(movement: Movement) -> Scalar:
    return movement.rate(movement.body.centre.dot(movement.body.forward))


def _load(movement: Movement, side: str) -> Scalar:
    return movement.body.load(side)


def _ahead(movement: Movement, side: str) -> Scalar:
    return (movement.body.centre - movement.body.foot(side)).dot(movement.body.forward)
