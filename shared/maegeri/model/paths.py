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
    """A path whose length is a constant plus a polynomial in each coordinate that it crosses."""

    length: Positive
    """The length from origin to insertion with all coordinates at zero, in metres."""

    terms: dict[Name, Coefficients]
    """By coordinate q, the coefficients [b1, b2, ...] with which b1·q + b2·q² + ... metres are added to the
    length. With `per: radian`, −b1 is the moment arm at zero.
    """

    per: AngleUnit = "degree"
    """The unit in which angles enter the `terms`."""


class Condition(Document):
    """The range of a coordinate in which a path passes through a conditional point."""

    coordinate: Name
    """The name of the coordinate that decides."""

    range: Range
    """Its [low, high] values, in degrees or metres, between which the point is on the path."""


class PathPoint(Document):
    """A point of a body through which a path runs."""

    body: Name
    """The name of the body that carries the point, or `ground`."""

    location: Point = (0, 0, 0)
    """The point's position in that body's frame, in metres."""

    moves: list[Axis] = Field(default=[], max_length=3)
    """Up to three shifts of the point, each along an axis of the body by a curve of the coordinates, like a
    joint's translations. Without any, the point is fixed in the body.
    """

    when: Condition | None = None
    """Makes the point conditional, so that the path passes it only while a coordinate is in a range. Without
    it, the path always does.
    """


class Surface(Document):
    """A shape on a body, around which paths can wrap."""

    name: Text
    """The name by which a path's `wraps` refer to it."""

    body: Name
    """The name of the body that carries it, or `ground`."""

    shape: Literal["cylinder", "sphere", "ellipsoid", "torus"]
    """A `cylinder` lies along its own z axis. A `torus` is a tube that is bent into a ring round its z axis,
    and paths go through the ring.
    """

    location: Point = (0, 0, 0)
    """Its centre in the body's frame, in metres."""

    orientation: Point = (0, 0, 0)
    """How it is turned in the body's frame: degrees about x, then the new y, then the new z."""

    radius: Positive | None = None
    """The radius of a cylinder, a sphere or a torus's tube, in metres."""

    length: Positive | None = None
    """The length of a cylinder, in metres."""

    radii: tuple[Positive, Positive, Positive] | None = None
    """The three radii of an ellipsoid along its own x, y and z, in metres."""

    ring_radius: Positive | None = None
    """The radius of a torus's ring, from its centre to the middle of its tube, in metres."""

    side: Literal["all", "x", "-x", "y", "-y", "z", "-z"] = "all"
    """The side, in the surface's own frame, that paths must take. With `all`, they may take any."""

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        for key in ("radius", "length", "radii", "ring_radius"):
            if (getattr(self, key) is None) == (key in _SIZES[self.shape]):
                reject((key,), f"The size of a {self.shape} is its {' and '.join(_SIZES[self.shape])}.")
        return self


class Wrap(Document):
    """A surface around which a path wraps where it would otherwise cut through it."""

    surface: Text
    """The name of one of the model's `surfaces`."""

    between: tuple[Count, Count] | None = None
    """The first and the last of the path's points between which it may wrap, counted from 1. By default it
    may wrap anywhere.
    """

    method: Literal["hybrid", "midpoint", "axial"] = "hybrid"
    """Which of OpenSim's ways finds the plane in which a path wraps around an ellipsoid. Other shapes ignore
    it.
    """


class PointPath(Document):
    """A path of straight lines from point to point, except where they wrap around a surface."""

    points: list[PathPoint] = Field(min_length=2, max_length=40)
    """The points that the path runs through, from origin to insertion."""

    wraps: list[Wrap] = Field(default=[], max_length=8)
    """The surfaces around which it wraps. Without any, it runs straight from point to point."""

    lines_of_first_pass: bool = False
    """If true, the path is measured and pulls as in OpenSim 4, which keeps lines of the first wrapping pass
    where there are several surfaces. Imported paths have it, and false gives the consistent length.
    """

    @model_validator(mode="after")
    def _wraps_between_points(self) -> Self:
        for index, wrap in enumerate(self.wraps):
            if wrap.between and not 1 <= wrap.between[0] < wrap.between[1] <= len(self.points):
                reject(("wraps", index, "between"), f"Give two rising numbers from 1 to {len(self.points)}.")
        return self


class Polynomial(Document):
    """A polynomial in all of a path's coordinates together, which are in radians and metres."""

    order: Annotated[Count, Field(ge=0, le=12)]
    """The highest total degree of its terms."""

    coefficients: list[Bounded] = Field(min_length=1, max_length=MAX_COEFFICIENTS)
    """One coefficient for each term up to that order, with the last coordinate's power rising fastest."""


def _polynomial_or_curve(data: Any) -> Any:
    return (
        (Polynomial if "order" in data else Curve).model_validate(data) if isinstance(data, Mapping) else data
    )


PathFunction = Annotated[Polynomial | Curve, BeforeValidator(_polynomial_or_curve)]


class FunctionPath(Document):
    """A path whose length is a function of several coordinates, as OpenSim's function-based paths are."""

    coordinates: list[Name] = Field(min_length=1, max_length=8)
    """The names of the coordinates that the path crosses, in the order in which its polynomials take them."""

    length: PathFunction
    """The length from origin to insertion in metres, as a polynomial of the `coordinates` or as a curve."""

    moment_arms: list[PathFunction] | None = None
    """One function for each of the `coordinates`, which gives its moment arm. Without them, each is minus the
    slope of the length.
    """

    speed: Polynomial | None = None
    """The speed of lengthening in metres per second, as a polynomial of the coordinates and then their
    speeds, which a rigid tendon passes on to its fibre. Without it, the moment arms give the speed.
    """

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
