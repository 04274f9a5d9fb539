"""Functions as data: polynomials, splines and formulas, of coordinates or of time."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from maegeri.documents import Document, Location, optional, reject, require_known
from maegeri.documents.formula import Formula, Limits, names_in, parse_formula, rewritten
from maegeri.model.values import AngleUnit, Bounded, Coefficients, Name

MAX_FORMULA = Limits(characters=20_000, depth=150)
MAX_FORMULA_COORDINATES = 12
MAX_SPLINE_POINTS = 500  # each costs a kernel some operations
MAX_POINTS_IN_TIME = 20_000  # these are looked up before a kernel runs
SPLINE_DEGREES = {"quintic": 5, "heptic": 7}
Points = list[tuple[Bounded, Bounded]]


@lru_cache(maxsize=1024)
def parsed(text: str) -> Formula:
    """The tree of a model's formula."""
    return parse_formula(text, MAX_FORMULA)


def _readable(text: str) -> str:
    parsed(text)
    return " ".join(text.split())


FormulaText = Annotated[str, AfterValidator(_readable)]


class HasFormulas(Document):
    """A part of a model that can hold formulas."""

    constants: Annotated[dict[Name, Bounded], Field(max_length=100)] = optional({})
    """Names for numbers that a formula uses, so that they can be overridden or searched."""

    per: AngleUnit = optional("degree")
    """The unit of every angle that a formula takes or gives, that of `sin` included."""

    @property
    def radians_per_unit(self) -> float:
        return math.pi / 180 if self.per == "degree" else 1.0

    def variables_in(self, text: str) -> list[str]:
        return [name for name in names_in(parsed(text)) if name not in self.constants and name != "pi"]

    def with_constants(self, text: str) -> Formula:
        """The tree of one of its formulas, with numbers in their names' places."""
        return rewritten(parsed(text), {"pi": math.pi, **self.constants})

    def require_variables(self, location: Location, text: str, variables: Sequence[str]) -> None:
        for name in self.constants.keys() & set(variables):
            reject(("constants", name), f"'{name}' is a variable of the formula. Choose another name.")
        for name in self.variables_in(text):
            require_known(location, "name", name, [*variables, *self.constants])


class Function(HasFormulas):
    """A polynomial, a spline through points, or a formula. With none of them, it is its input itself."""

    polynomial: Coefficients | None = None
    """The coefficients [c0, c1, c2, ...] of c0 + c1·x + c2·x² + ..., where x is the curve's input. One
    coefficient alone is a constant.
    """

    spline: Annotated[Points, Field(min_length=2, max_length=MAX_SPLINE_POINTS)] | None = None
    """The [input, value] pairs through which the curve passes, with rising inputs. Angles are in degrees and
    distances in metres.
    """

    interpolation: Literal["natural", "simm", "linear", "quintic", "heptic", "hold"] = "natural"
    """How the points of a `spline` are joined: by a `natural` cubic spline, a cubic one with the end
    conditions of `simm`, `linear` pieces, or a natural `quintic` or `heptic` spline. With `hold`, which only
    a curve in time may have, each value holds until the next point.
    """

    formula: FormulaText | None = None
    """A formula in place of a polynomial or a spline. It is written in the names of coordinates, as in `0.5 *
    hip - 10 * sin(knee)`, or for a curve in time in `time`.
    """

    @model_validator(mode="after")
    def _one_function(self) -> Self:
        if self.polynomial and self.spline:
            reject(("spline",), "Give a polynomial or a spline, not both.")
        if self.formula and (self.polynomial or self.spline):
            reject(("formula",), "Give a formula, a polynomial or a spline, not several.")
        if not self.formula and (self.constants or self.per == "radian"):
            reject(("constants" if self.constants else "per",), "Only a `formula` has this.")
        if self.spline and any(b[0] - a[0] < 1e-9 for a, b in itertools.pairwise(self.spline)):
            reject(("spline",), "The first numbers of the [coordinate, value] pairs should increase.")
        fewest_points = (SPLINE_DEGREES.get(self.interpolation, 0) + 1) // 2
        if self.spline and len(self.spline) < fewest_points:
            reject(("spline",), f"A {self.interpolation} spline needs at least {fewest_points} points.")
        return self

    @property
    def is_identity(self) -> bool:
        return not (self.polynomial or self.spline or self.formula)


class Curve(Function):
    """A function of the model's coordinates: a polynomial or a spline of one, or a formula of several.

    Its inputs and its value are in degrees or metres.
    """

    coordinate: Name | None = None
    """The coordinate that is the input of the polynomial or spline; without either, the curve is this
    coordinate itself. Leave it out for a formula or a constant.
    """

    @model_validator(mode="after")
    def _has_its_inputs(self) -> Self:
        if self.formula and self.coordinate:
            reject(("coordinate",), "A formula names its own coordinates.")
        if not self.formula and self.coordinate is None and len(self.polynomial or ()) != 1:
            reject(("coordinate",), "Name a coordinate, or give a constant as `polynomial: [value]`.")
        if len(self.inputs) > MAX_FORMULA_COORDINATES:
            reject(("formula",), f"A formula names at most {MAX_FORMULA_COORDINATES} coordinates.")
        if self.interpolation == "hold":
            reject(("interpolation",), "Only a curve in time can jump.")
        return self

    @property
    def inputs(self) -> list[str]:
        """The coordinates that it depends on."""
        if self.formula:
            return self.variables_in(self.formula)
        return [self.coordinate] if self.coordinate else []


class _OfOneVariable(Function):
    """A bare number stands for a constant, and bare text for a formula."""

    VARIABLE: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_value(cls, data: Any) -> Any:
        if isinstance(data, str):
            return {"formula": data}
        return {"polynomial": [data]} if isinstance(data, int | float) else data

    @model_validator(mode="after")
    def _of_its_variable(self) -> Self:
        if self.is_identity:
            reject((), "Give a number, a `polynomial`, a `spline` or a `formula`.")
        if self.formula:
            self.require_variables(("formula",), self.formula, [self.VARIABLE])
        return self


class TimeCurve(_OfOneVariable):
    """A function of `time`, in seconds from the start of a simulation.

    A bare number stands for a constant, and bare text for a formula.
    """

    VARIABLE: ClassVar[str] = "time"

    spline: Annotated[Points, Field(min_length=2, max_length=MAX_POINTS_IN_TIME)] | None = None
    """The [time, value] pairs through which the curve passes, with rising times in seconds."""

    @property
    def jumps(self) -> list[float]:
        """The times at which its value may jump."""
        return [time for time, _ in self.spline or ()] if self.interpolation == "hold" else []


class LengthCurve(_OfOneVariable):
    """A function of `length`, as a multiple of a length at rest."""

    VARIABLE: ClassVar[str] = "length"
