"""The names in a model, for a form to offer."""

from dataclasses import dataclass

from maegeri.model.model import Model
from maegeri.model.sides import without_side


@dataclass(frozen=True)
class CoordinateOutline:
    """A coordinate that a job may set."""

    name: str
    """Its name in the model."""
    unit: str
    """`degrees` or `metres`."""
    default: float
    """Its value in the model's own pose."""


@dataclass(frozen=True)
class ModelOutline:
    """The parts of a model that a job can name."""

    name: str
    """The model's own name."""
    bodies: list[str]
    """The names of its segments."""
    coordinates: list[CoordinateOutline]
    """Its coordinates, other than those that are locked, coupled or prescribed."""
    muscles: list[str]
    """The names of its muscles."""
    muscle_pairs: dict[str, str]
    """For each muscle, the name by which `overrides` changes it on both sides at once."""
    actuators: list[str]
    """The names of all else that takes an excitation, such as motors."""
    markers: list[str]
    """The names of its markers."""
    unsupported: list[str]
    """The OpenSim types of its components that Maegeri cannot compute, which `drop` can leave out."""


def outline_of(model: Model) -> ModelOutline:
    angles = model.angles()
    return ModelOutline(
        name=model.name,
        bodies=[body.name for body in model.bodies],
        coordinates=[
            CoordinateOutline(c.name, "degrees" if c.name in angles else "metres", float(c.default))
            for c in model.coordinates
            if c.free and not c.prescribed
        ],
        muscles=model.muscle_names,
        muscle_pairs={name: without_side(name) for name in model.muscle_names},
        actuators=[name for name in model.inputs if name not in model.muscle_names],
        markers=[marker.name for marker in model.markers],
        unsupported=list(dict.fromkeys(part.type for part in model.unsupported)),
    )
