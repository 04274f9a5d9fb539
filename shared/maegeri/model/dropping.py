"""Going on without components of an OpenSim model, which are named by their own names or their types."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from maegeri.errors import InputError, unknown
from maegeri.model.elements import Element
from maegeri.model.parts import Parts
from maegeri.model.paths import PointPath

P = TypeVar("P", bound=Parts)
Changes = dict[str, Any]
"""New values of a model's fields."""


class _Droppable(NamedTuple):
    name: str
    type: str
    removal: Callable[[Parts], Changes]


def without(model: P, dropped: Iterable[str]) -> P:
    """The skeleton, the muscles, plain actuators, limits and contacts cannot be dropped; all else can."""
    droppable = list(_droppable(model))
    choices = dict.fromkeys(word for part in droppable for word in (part.type, part.name))
    for word in (words := list(dropped)):
        if word not in choices:
            raise InputError(unknown("component to drop", word, choices))
    for part in droppable:
        if part.name in words or part.type in words:
            model = model.model_copy(update=part.removal(model))
    return model.model_copy(update=_controllers_of_what_is_left(model))


def _droppable(model: Parts) -> Iterator[_Droppable]:
    def listed(key: str, part: Any, kind: str) -> _Droppable:
        return _Droppable(part.name, kind, partial(_less_part, key, part))

    for unsupported in model.unsupported:
        yield listed("unsupported", unsupported, unsupported.type)
    for force in model.forces:
        yield listed("forces", force, force.OPENSIM_TYPE if isinstance(force, Element) else force.kind)
    for actuator in model.actuators:
        if actuator.activation_time:
            yield listed("actuators", actuator, "ActivationCoordinateActuator")
    for constraint in model.constraints:
        yield listed("constraints", constraint, constraint.OPENSIM_TYPE)
    for controller in model.controllers:
        yield listed("controllers", controller, "PrescribedController")
    for surface in model.surfaces:
        if surface.shape == "torus":
            yield _Droppable(surface.name, "WrapTorus", partial(_less_surface, surface.name))
    for name in (coordinate.name for coordinate in model.coordinates if coordinate.prescribed):
        yield _Droppable(name, "PrescribedCoordinate", partial(_freed, name, "prescribed"))
    for name, follower in model.origin.couplers.items() if model.origin else ():
        yield _Droppable(name, "CoordinateCouplerConstraint", partial(_freed, follower, "follows"))


def _less_part(key: str, dropped: Any, model: Parts) -> Changes:
    """An earlier removal may have copied the part, so it is known by its name and any type."""

    def identity(part: Any) -> tuple[str, str]:
        return part.name, getattr(part, "type", "")

    return {key: [part for part in getattr(model, key) if identity(part) != identity(dropped)]}


def _freed(name: str, key: str, model: Parts) -> Changes:
    return {
        "coordinates": [c.model_copy(update={key: None}) if c.name == name else c for c in model.coordinates]
    }


def _less_surface(name: str, model: Parts) -> Changes:
    def unwrapped(part: Any) -> Any:
        if not isinstance(path := getattr(part, "path", None), PointPath):
            return part
        wraps = [wrap for wrap in path.wraps if wrap.surface != name]
        return part.model_copy(update={"path": path.model_copy(update={"wraps": wraps})})

    changes = {key: list(map(unwrapped, getattr(model, key))) for key in ("muscles", "forces", "idle_paths")}
    return changes | {"surfaces": [surface for surface in model.surfaces if surface.name != name]}


def _controllers_of_what_is_left(model: Parts) -> Changes:
    inputs = model.inputs
    controllers = []
    for controller in model.controllers:
        excitations = {name: curve for name, curve in controller.excitations.items() if name in inputs}
        controllers.append(controller.model_copy(update={"excitations": excitations}))
    return {"controllers": controllers}
