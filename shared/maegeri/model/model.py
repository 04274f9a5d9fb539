"""A whole model, and the checks that span its parts."""

import graphlib
import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from maegeri.documents import Document, Number, Text, optional, require_known
from maegeri.errors import InputError, unknown
from maegeri.model.checks import check_parts
from maegeri.model.figure import Figure
from maegeri.model.forces import Actuator, Contact, Limit
from maegeri.model.hill import DeGrooteFregly, HillMuscle, Millard, Thelen
from maegeri.model.human import Build, human_document
from maegeri.model.library import builtin_document, builtin_fiber_types, builtin_names, overlay
from maegeri.model.muscle import FiberType, VirtualMuscle
from maegeri.model.paths import AnyPath, Surface
from maegeri.model.skeleton import GROUND, Body, Coordinate, Marker
from maegeri.model.values import AngleUnit, Name, Point

Accuracy = Literal["fast", "standard", "fine"]
Muscle = Annotated[VirtualMuscle | Thelen | Millard | DeGrooteFregly, Field(discriminator="kind")]
Effect = Literal["pose", "paths", "forces"]
_MOST_NAMED = 8


class IdlePath(Document):
    """A path that is measured but pulls on nothing, such as that of a muscle that is switched off."""

    name: Name
    path: AnyPath


class Unsupported(Document):
    """A part of an imported model that Maegeri cannot compute, and the first thing that it would change."""

    name: Text
    type: Text
    detail: Text = ""  # what about it, if other components of its type are covered
    affects: Effect = "forces"


class Note(Document):
    """Something to know of an imported model. It is said whenever what it `affects` is computed."""

    text: Annotated[str, Field(max_length=5000, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
    affects: Effect = "forces"


class Model(Document):
    """A tree of rigid bodies with its coordinates, muscles and markers. See docs/model-file.md."""

    format: Literal[1] = 1
    name: Text = "model"
    description: Text = ""
    base: Name | None = None  # a built-in model that this one changes
    gravity: Point = (0, -9.81, 0)
    coordinates: list[Coordinate] = Field(min_length=1, max_length=200)
    bodies: list[Body] = Field(min_length=1, max_length=200)
    muscles: list[Muscle] = Field(default=[], max_length=1000)
    markers: list[Marker] = Field(default=[], max_length=1000)
    fiber_types: list[FiberType] = Field(default=[], max_length=50)
    surfaces: list[Surface] = Field(default=[], max_length=500)
    actuators: list[Actuator] = Field(default=[], max_length=200)
    limits: list[Limit] = Field(default=[], max_length=400)
    contacts: list[Contact] = Field(default=[], max_length=200)
    idle_paths: list[IdlePath] = Field(default=[], max_length=1000)
    figure: Figure = Field(default_factory=Figure)
    unsupported: list[Unsupported] = Field(default=[], max_length=5000)
    notes: Annotated[list[Note], Field(max_length=5000)] = optional([])
    steps: dict[Accuracy, Annotated[Number, Field(ge=1e-6, le=0.1)]] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _stand_alone(cls, data: Any) -> Any:
        """Copies in all that is built in, so that a stored model keeps its meaning in later releases."""
        return _with_fiber_types(_with_base(data)) if isinstance(data, Mapping) else data

    @field_validator("muscles", mode="before")
    @classmethod
    def _virtual_by_default(cls, muscles: Any) -> Any:
        if not isinstance(muscles, list):
            return muscles
        return [
            {"kind": "virtual", **muscle} if isinstance(muscle, Mapping) else muscle for muscle in muscles
        ]

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        check_parts(self)
        return self

    @property
    def coordinate_names(self) -> list[str]:
        return [coordinate.name for coordinate in self.coordinates]

    @property
    def muscle_names(self) -> list[str]:
        return [muscle.name for muscle in self.muscles]

    @property
    def paths(self) -> dict[str, AnyPath]:
        """The muscles' paths, then the idle ones."""
        return {m.name: m.path for m in self.muscles} | {idle.name: idle.path for idle in self.idle_paths}

    @property
    def inputs(self) -> dict[str, tuple[float, float]]:
        """The range of each excitation: the muscles', then the actuators'."""
        return dict.fromkeys(self.muscle_names, (0.0, 1.0)) | {a.name: a.range for a in self.actuators}

    @property
    def control_ranges(self) -> dict[str, tuple[float, float]]:
        """The same, as far as a search or a controller may use it."""
        return self.inputs | {m.name: m.control_range for m in self.muscles if isinstance(m, HillMuscle)}

    def notes_on(self, *computed: Effect) -> list[str]:
        return [note.text for note in self.notes if note.affects in computed]

    def angles(self) -> set[str]:
        """The coordinates that drive a rotation, or only drive one that does. The others are distances."""
        turning = {axis.coordinate for body in self.bodies for axis in body.joint.rotations}
        sliding = {axis.coordinate for body in self.bodies for axis in body.joint.translations}
        leading = {c.follows.coordinate for c in self.coordinates if c.follows and c.name in turning}
        plain = turning | (leading - sliding)
        return {c.name for c in self.coordinates if c.unit == "degree" or (not c.unit and c.name in plain)}

    def si_factors(self, angle_unit: AngleUnit = "degree") -> dict[str, float]:
        """For each coordinate, the radians or metres in one of the units that the user writes."""
        angles = self.angles() if angle_unit == "degree" else set()
        return {name: math.pi / 180 if name in angles else 1.0 for name in self.coordinate_names}

    def bodies_from_root(self) -> list[Body]:
        """The bodies, each after its parent."""
        by_name = {body.name: body for body in self.bodies}
        order = graphlib.TopologicalSorter({body.name: [body.parent] for body in self.bodies}).static_order()
        return [by_name[name] for name in order if name != GROUND]

    def followers(self) -> list[Coordinate]:
        """The coordinates that follow another, each after its leader."""
        by_name = {c.name: c for c in self.coordinates if c.follows}
        leaders = {c.name: [c.follows.coordinate] for c in self.coordinates if c.follows}
        return [
            by_name[name] for name in graphlib.TopologicalSorter(leaders).static_order() if name in by_name
        ]

    def without(self, dropped: Iterable[str]) -> Self:
        """The model less the unsupported parts that have one of these names or types."""
        choices = dict.fromkeys(word for part in self.unsupported for word in (part.type, part.name))
        for word in (dropped := list(dropped)):
            if word not in choices:
                raise InputError(unknown("unsupported component to drop", word, choices))
        kept = [part for part in self.unsupported if not {part.name, part.type} & set(dropped)]
        return self.model_copy(update={"unsupported": kept})

    def require_support(self, *needed: Effect) -> None:
        """Refuses the model if a part that cannot be computed would change something `needed`."""
        if parts := [part for part in self.unsupported if part.affects in needed]:
            types = list(dict.fromkeys(part.type for part in parts))
            listed = "; ".join(f"{kind} {_some([p for p in parts if p.type == kind])}" for kind in types)
            raise InputError(
                f"Maegeri cannot compute these components of the model, and they would change the answer: "
                f"{listed}. To go on without them, name them or their types, as in `--drop {types[0]}`, "
                f"or `drop: [{', '.join(types)}]` in a job."
            )


def _some(parts: list[Unsupported]) -> str:
    names = [f"'{part.name}'" + f" ({part.detail})" * bool(part.detail) for part in parts]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _with_base(data: Mapping[str, Any]) -> dict[str, Any]:
    changes = dict(data)
    if (base := changes.pop("base", None)) is None:
        return changes
    require_known(("base",), "built-in model", str(base).lower(), builtin_names())
    if base.lower() == "human":
        build = Build.model_validate({key: changes.pop(key) for key in Build.model_fields if key in changes})
        return overlay(human_document(build), changes)
    return overlay(_with_base(builtin_document(base.lower())), changes)


def _with_fiber_types(data: dict[str, Any]) -> dict[str, Any]:
    given, muscles = data.get("fiber_types", []), data.get("muscles")
    has_fibers = isinstance(muscles, list) and any(
        not isinstance(muscle, Mapping) or muscle.get("kind", "virtual") == "virtual" for muscle in muscles
    )
    if not isinstance(given, list) or not (given or has_fibers):
        return data
    builtin, fibers = builtin_fiber_types(), []
    for index, fiber in enumerate(given):
        if isinstance(fiber, Mapping) and fiber.get("base") is not None:
            require_known(("fiber_types", index, "base"), "built-in fibre type", fiber["base"], builtin)
            fiber = {**builtin[fiber["base"]], **fiber, "base": None}
        fibers.append(fiber)
    own = [
        fiber.get("name") if isinstance(fiber, Mapping) else getattr(fiber, "name", None) for fiber in fibers
    ]
    return data | {"fiber_types": fibers + [fiber for name, fiber in builtin.items() if name not in own]}
