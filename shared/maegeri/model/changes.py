"""What a job does to its model before it is used: `as_millard`, `add`, `overrides` and `soft_limits`."""

from collections.abc import Mapping
from typing import Any

from maegeri.documents import Document, reject, rejecting, require_known
from maegeri.model.forces import Limit
from maegeri.model.library import PARTS
from maegeri.model.model import Model
from maegeri.model.overrides import overridden, parse_naming_parts
from maegeri.model.skeleton import Coordinate
from maegeri.model.values import NonNegative

CHANGES = ("as_millard", "add", "overrides", "soft_limits")
"""In the order in which they are applied."""
_WHOLE_TURN = 360  # a wider range says nothing; OpenSim gives one of ±573° where a model states none
_LONGEST_SLIDE = 10  # metres, likewise
_ANGLE_TRANSITION, _DISTANCE_TRANSITION = 2, 0.002  # degrees and metres over which a limit sets in
# The constants of a distance's limit are those of an angle's, at the end of a lever of about 0.1 m.
_PER_METRE = 5000


class SoftLimits(Document):
    """Per degree. The defaults are those of the knee in SCONE's Human0914."""

    stiffness: NonNegative = 2
    damping: NonNegative = 0.2


def changed(model: Model, changes: Mapping[str, Any]) -> Model:
    """The model after those of the `CHANGES` that are given, as plain data."""
    if as_millard := changes.get("as_millard"):
        if as_millard is not True:
            reject(("as_millard",), "Input should be true or false.")
        with rejecting(("as_millard",)):
            model = model.with_millard_muscles()
    if changes.get("add"):
        model = _with_parts(model, changes["add"])
    if changes.get("overrides"):
        model = overridden(model, changes["overrides"], ("overrides",))
    if soft_limits := changes.get("soft_limits"):
        with rejecting(("soft_limits",)):
            model = _with_soft_limits(model, SoftLimits.parse({} if soft_limits is True else soft_limits))
    return model


def _with_parts(model: Model, added: Any) -> Model:
    if not isinstance(added, Mapping):
        reject(("add",), "Input should be a mapping, as in `add: {actuators: [{name: exo, ...}]}`.")
    document = model.to_dict()
    for key, parts in added.items():
        require_known(("add", str(key)), "key", key, PARTS)
        if not isinstance(parts, list | tuple):
            reject(("add", key), "Input should be a list of parts, each with its `name`.")
        taken = {part.name for part in getattr(model, key)}
        for index, part in enumerate(parts):
            if not isinstance(part, Mapping) or "name" not in part:
                reject(("add", key, index), "A part is a mapping with a `name`.")
            if str(part["name"]) in taken:
                message = f"The model already has '{part['name']}'. To change it, use `overrides`."
                reject(("add", key, index, "name"), message)
        document[key] = [*document.get(key, []), *parts]
    with rejecting(("add",)):
        return parse_naming_parts(document)


def _with_soft_limits(model: Model, constants: SoftLimits) -> Model:
    """A limit for each coordinate that has a range of its own, and nothing yet that holds it there."""
    angles = model.angles()
    # A limit on a pelvis's tilt or place would be a force from outside.
    exempt = {limit.coordinate for limit in model.limits} | model.floating_coordinates()
    limits = [
        _limit(coordinate, coordinate.range, coordinate.name in angles, constants)
        for coordinate in model.coordinates
        if coordinate.range and coordinate.name not in exempt and _can_be_limited(coordinate, angles)
    ]
    return parse_naming_parts(model.model_copy(update={"limits": [*model.limits, *limits]}).to_dict())


def _can_be_limited(coordinate: Coordinate, angles: set[str]) -> bool:
    low, high = coordinate.range or (0, 0)
    is_meant = high - low < (_WHOLE_TURN if coordinate.name in angles else _LONGEST_SLIDE)
    return is_meant and coordinate.free and not (coordinate.stop or coordinate.prescribed)


def _limit(
    coordinate: Coordinate, ends: tuple[float, float], is_angle: bool, per_degree: SoftLimits
) -> Limit:
    factor = 1 if is_angle else _PER_METRE
    stiffness = factor * per_degree.stiffness
    return Limit(
        name=f"{coordinate.name[:89]}_soft_limit",
        coordinate=coordinate.name,
        range=ends,
        stiffness=(stiffness, stiffness),
        damping=factor * per_degree.damping,
        transition=_ANGLE_TRANSITION if is_angle else _DISTANCE_TRANSITION,
    )
