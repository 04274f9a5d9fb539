"""The ways in which a muscle's path from origin to insertion can be given."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from maegeri.documents import Count, Document, Text, reject
from maegeri.model.curves import Curve
from maegeri.model.skeleton import Axis
from maegeri.model.values import AngleUnit, Bounded, Coefficients, Name, Point, Positive, Range

MAX_COEFFICIENTS = 5005
_SIZES = {
    "cylinder": ("radius", "length"),
    "sphere": ("radius",),
    "ellipsoid": ("radii",),
    "torus": ("radius", "ring_radius"),
}


class PolynomialPath(Document):
    """Length from origin to insertion: `length` + Σ (b₁q + b₂q² + …) over the coordinates in `terms`."""

    length: Positive
    terms: dict[Name, Coefficients]
    per: AngleUnit = "degree"


class Condition(Document):
    coordinate: Name
    range: Range


class PathPoint(Document):
    """A point of a body, shifted by its `moves`. The path passes it only `when` a coordinate is in range."""

    body: Name
    location: Point = (0, 0, 0)
    moves: list[Axis] = Field(default=[], max_length=3)
    when: Condition | None = None


class Surface(Document):
    """What paths wrap around. A cylinder lies along its own z axis, and `side` is in its own frame.

    A torus is a tube of `radius`, bent into a ring round its z axis. Paths go through the ring.
    """

    name: Text
    body: Name
    shape: Literal["cylinder", "sphere", "ellipsoid", "torus"]
    location: Point = (0, 0, 0)
    orientation: Point = (0, 0, 0)
    radius: Positive | None = None
    length: Positive | None = None
    radii: tuple[Positive, Positive, Positive] | None = None
    ring_radius: Positive | None = None
    side: Literal["all", "x", "-x", "y", "-y", "z", "-z"] = "all"

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        for key in ("radius", "length", "radii", "ring_radius"):
            if (getattr(self, key) is None) == (key in _SIZES[self.shape]):
                reject((key,), f"The size of a {self.shape} is its {' and '.join(_SIZES[self.shape])}.")
        return self


class Wrap(Document):
    """The path wraps around `surface` somewhere `between` two of its points, counted from 1."""

    surface: Text
    between: tuple[Count, Count] | None = None
    method: Literal["hybrid", "midpoint", "axial"] = "hybrid"  # of finding the plane on an ellipsoid


class PointPath(Document):
    """Straight lines from point to point, except where they wrap."""

    points: list[PathPoint] = Field(min_length=2, max_length=40)
    wraps: list[Wrap] = Field(default=[], max_length=8)
    lines_of_first_pass: bool = False  # as OpenSim 4 measures and pulls it; see docs/opensim.md

    @model_validator(mode="after")
    def _wraps_between_points(self) -> Self:
        for index, wrap in enumerate(self.wraps):
            if wrap.between and not 1 <= wrap.between[0] < wrap.between[1] <= len(self.points):
                reject(("wraps", index, "between"), f"Give two rising numbers from 1 to {len(self.points)}.")
        return self


class Polynomial(Document):
    """Of a path's coordinates, in radians and metres. The last coordinate's power rises fastest."""

    order: Annotated[Count, Field(ge=0, le=12)]
    coefficients: list[Bounded] = Field(min_length=1, max_length=MAX_COEFFICIENTS)


def _polynomial_or_curve(data: Any) -> Any:
    return (
        (Polynomial if "order" in data else Curve).model_validate(data) if isinstance(data, Mapping) else data
    )


PathFunction = Annotated[Polynomial | Curve, BeforeValidator(_polynomial_or_curve)]


class FunctionPath(Document):
    """A length as a function of `coordinates`. Moment arms that are not given are minus its slopes.

    A `speed` is a function of the coordinates and then their speeds. Without one, the moment arms give it.
    """

    coordinates: list[Name] = Field(min_length=1, max_length=8)
    length: PathFunction
    moment_arms: list[PathFunction] | None = None
    speed: Polynomial | None = None

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        count = len(self.coordinates)
        if self.moment_arms is not None and len(self.moment_arms) != count:
            reject(("moment_arms",), f"Give one for each of the {count} coordinates.")
        functions = [("length", self.length), *(("moment_arms", arm) for arm in self.moment_arms or ())]
        for key, function in [*functions, ("speed", self.speed)]:
            if isinstance(function, Polynomial):
                variables = 2 * count if key == "speed" else count
                if len(function.coefficients) != (terms := math.comb(variables + function.order, variables)):
                    reject(
                        (key,),
                        f"Order {function.order} in {variables} coordinates takes {terms} coefficients.",
                    )
        return self


def _path_by_its_keys(data: Any) -> Any:
    """Spares the user an error from each kind of path."""
    if isinstance(data, Document):
        return data
    keys = set(data) if isinstance(data, Mapping) else set()
    if keys & {"points", "wraps"}:
        return PointPath.model_validate(data)
    return (FunctionPath if "coordinates" in keys else PolynomialPath).model_validate(data)


AnyPath = Annotated[PolynomialPath | PointPath | FunctionPath, BeforeValidator(_path_by_its_keys)]
