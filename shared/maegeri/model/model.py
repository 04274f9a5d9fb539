"""A whole model, and the checks that span its parts."""

import graphlib
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, Location, Number, Text, read_document, reject, require_known
from maegeri.errors import Fault, InputError, unknown
from maegeri.model.library import builtin_document, builtin_fiber_types, builtin_names, overlay
from maegeri.model.muscle import FiberType, Muscle
from maegeri.model.skeleton import GROUND, Body, Coordinate, Curve, Marker
from maegeri.model.values import AngleUnit, Name, Point

MAX_MOTOR_UNITS = 400
Accuracy = Literal["fast", "standard", "fine"]


class Model(Document):
    """A tree of rigid bodies with its coordinates, muscles and markers. See docs/model-file.md."""

    format: Literal[1] = 1
    name: Text = "model"
    description: Text = ""
    base: Name | None = None  # a built-in model that this one changes
    gravity: Point = (0, -9.81, 0)
    coordinates: list[Coordinate] = Field(min_length=1, max_length=64)
    bodies: list[Body] = Field(min_length=1, max_length=200)
    muscles: list[Muscle] = Field(default=[], max_length=MAX_MOTOR_UNITS)
    markers: list[Marker] = Field(default=[], max_length=1000)
    fiber_types: list[FiberType] = Field(default=[], max_length=50)
    steps: dict[Accuracy, Annotated[Number, Field(ge=1e-6, le=0.1)]] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _stand_alone(cls, data: Any) -> Any:
        """Copies in all that is built in, so that a stored model keeps its meaning in later releases."""
        return _with_fiber_types(_with_base(data)) if isinstance(data, Mapping) else data

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        self._check_names()
        self._check_tree()
        self._check_coordinates()
        self._check_muscles()
        return self

    @property
    def coordinate_names(self) -> list[str]:
        return [coordinate.name for coordinate in self.coordinates]

    @property
    def muscle_names(self) -> list[str]:
        return [muscle.name for muscle in self.muscles]

    def angles(self) -> set[str]:
        """The coordinates that drive a rotation, or only drive one that does. The others are distances."""
        turning = {axis.coordinate for body in self.bodies for axis in body.joint.rotations}
        sliding = {axis.coordinate for body in self.bodies for axis in body.joint.translations}
        leading = {c.follows.coordinate for c in self.coordinates if c.follows and c.name in turning}
        return {name for name in turning | (leading - sliding) if name}

    def si_factors(self, angle_unit: AngleUnit = "degree") -> dict[str, float]:
        """For each coordinate, the radians or metres in one of the units that the user writes."""
        angles = self.angles() if angle_unit == "degree" else set()
        return {name: math.pi / 180 if name in angles else 1.0 for name in self.coordinate_names}

    def bodies_from_root(self) -> list[Body]:
        """The bodies, each after its parent."""
        by_name = {body.name: body for body in self.bodies}
        order = graphlib.TopologicalSorter({body.name: [body.parent] for body in self.bodies}).static_order()
        return [by_name[name] for name in order if name != GROUND]

    def _check_names(self) -> None:
        reserved = {"bodies": GROUND, "coordinates": "time", "muscles": "time"}
        for key in ("coordinates", "bodies", "muscles", "markers", "fiber_types"):
            seen = {reserved.get(key)}
            for index, part in enumerate(getattr(self, key)):
                if part.name.casefold() in seen:
                    reject((key, index, "name"), f"The name '{part.name}' is already taken.")
                seen.add(part.name.casefold())

    def _check_tree(self) -> None:
        names = [GROUND, *(body.name for body in self.bodies)]
        for index, body in enumerate(self.bodies):
            require_known(("bodies", index, "parent"), "body", body.parent, names)
        for index, marker in enumerate(self.markers):
            require_known(("markers", index, "body"), "body", marker.body, names)
        try:
            self.bodies_from_root()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            message = f"The bodies form a cycle: {' -> '.join(cycle)}. Parents should lead to '{GROUND}'."
            reject(("bodies", names.index(cycle[0]) - 1, "parent"), message)

    def _curves(self) -> Iterator[tuple[Location, Curve]]:
        for index, body in enumerate(self.bodies):
            for key in ("translations", "rotations"):
                for place, axis in enumerate(getattr(body.joint, key)):
                    yield ("bodies", index, "joint", key, place), axis
        for index, coordinate in enumerate(self.coordinates):
            if coordinate.follows:
                yield ("coordinates", index, "follows"), coordinate.follows

    def _check_coordinates(self) -> None:
        followers = {coordinate.name for coordinate in self.coordinates if coordinate.follows}
        for location, curve in self._curves():
            if curve.coordinate is not None:
                require_known(
                    (*location, "coordinate"), "coordinate", curve.coordinate, self.coordinate_names
                )
            if location[-1] == "follows" and curve.coordinate in followers:
                reject(
                    location, f"'{curve.coordinate}' follows a coordinate itself; follow that one instead."
                )
        used = {curve.coordinate for _, curve in self._curves()}
        for index, name in enumerate(self.coordinate_names):
            if name not in used:
                reject(("coordinates", index), f"No joint uses the coordinate '{name}'.")
        if not any(coordinate.free for coordinate in self.coordinates):
            reject(("coordinates",), "At least one coordinate should be free to move.")

    def _check_muscles(self) -> None:
        types = list(builtin_fiber_types() | {fiber.name: {} for fiber in self.fiber_types})
        angles, names = self.angles(), self.coordinate_names
        for index, muscle in enumerate(self.muscles):
            for place, units in enumerate(muscle.units):
                require_known(("muscles", index, "units", place, "type"), "fibre type", units.type, types)
            for name, coefficients in muscle.path.terms.items():
                location = ("muscles", index, "path", "terms", name)
                require_known(location, "coordinate", name, names)
                arm = abs(math.degrees(coefficients[0]))
                if name in angles and muscle.path.per == "degree" and arm > muscle.path.length:
                    reject(
                        location,
                        f"Per degree, this is a moment arm of {arm:.2f} m. Is `per: radian` missing?",
                    )
        if sum(units.count for muscle in self.muscles for units in muscle.units) > MAX_MOTOR_UNITS:
            reject(("muscles",), f"A model has at most {MAX_MOTOR_UNITS} motor units.")


def _with_base(data: Mapping[str, Any]) -> dict[str, Any]:
    changes = dict(data)
    if (base := changes.pop("base", None)) is None:
        return changes
    require_known(("base",), "built-in model", str(base).lower(), builtin_names())
    return overlay(_with_base(builtin_document(base.lower())), changes)


def _with_fiber_types(data: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(given := data.get("fiber_types", []), list):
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


def load_model(source: "str | os.PathLike[str] | Mapping[str, Any] | Model") -> Model:
    """A model from a built-in name, a YAML or JSON file, or the same document as a dict."""
    if isinstance(source, Model):
        return source
    if isinstance(source, Mapping):
        return Model.parse(source)
    return find_model(os.fspath(source), Path())


def find_model(name: str, folder: Path | None) -> Model:
    """The built-in model of that name, or else the file of that name in `folder`, if there is a folder."""
    if name.lower() in builtin_names():
        return Model.parse(builtin_document(name.lower()))
    if folder is None:
        raise InputError(unknown("model", name, builtin_names()))
    if not os.path.exists(path := folder / os.path.expanduser(name)):
        raise InputError(f"{unknown('model', name, builtin_names())} There is no such file either.")
    data = read_document(path)
    try:
        return Model.parse(data)
    except InputError as error:
        raise InputError(
            [Fault(f"{path.name}: {field}".rstrip(": "), cause) for field, cause in error.faults]
        ) from None
