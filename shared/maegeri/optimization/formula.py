"""A user's formula: parsed against a whitelist into a function of traced values, and never run as Python."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from functools import partial, reduce

from maegeri.compiler import functions as f
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar, apply
from maegeri.errors import InputError, quoted, unknown
from maegeri.mechanics.vectors import IDENTITY, Vector
from maegeri.model.model import Model
from maegeri.model.skeleton import Marker
from maegeri.simulation.movement import Movement

MAX_LENGTH, MAX_DEPTH = 1000, 50
Formula = Callable[[Movement], Scalar]


def _defined(a: Scalar, b: Scalar, value: Scalar) -> Scalar:
    """`value`, or NaN if `a` or `b` is. Comparisons and choices would otherwise hide an undefined operand."""
    return f.where(a <= a, f.where(b <= b, value, math.nan), math.nan)


def _any_power(base: Scalar, exponent: Scalar) -> Scalar:
    return f.where(base >= 0.0, f.power(base, exponent), math.nan)


def _comparison(compare: Callable[[Scalar, Scalar], Scalar]) -> Callable[[Scalar, Scalar], Scalar]:
    return lambda a, b: _defined(a, b, f.where(compare(a, b), 1.0, 0.0))


_OPERATORS: dict[type[ast.AST], Callable[[Scalar, Scalar], Scalar]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: apply("div", a, b),
    ast.Pow: _any_power,
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
}
_OF_ONE: dict[str, Callable[[Scalar], Scalar]] = {
    "abs": f.absolute,
    "sqrt": f.sqrt,
    "exp": f.exp,
    "log": lambda x: f.where(x > 0.0, f.log(x), math.nan),
    "sin": lambda degrees: f.sin(degrees * (math.pi / 180)),
    "cos": lambda degrees: f.cos(degrees * (math.pi / 180)),
}
_OF_SEVERAL: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "min": lambda a, b: _defined(a, b, f.minimum(a, b)),
    "max": lambda a, b: _defined(a, b, f.maximum(a, b)),
}


def parse_formula(text: str, model: Model) -> Formula:
    """Raises `InputError` for anything but arithmetic on the names that `model` offers."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"A formula has at most {MAX_LENGTH} characters, not {len(text)}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's hints on Python code
            tree = ast.parse(" ".join(text.replace("^", "**").split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The formula cannot be read: {getattr(error, 'msg', 'it is malformed')}.") from None
    return _translate(tree.body, _variables(model), depth=1)


def _variables(model: Model) -> dict[str, Formula]:
    """By their spelling in a formula, less any quotes."""
    found: dict[str, Formula] = {"time": lambda m: m.grid.times, "pi": lambda _: math.pi}
    for name in model.coordinate_names:
        found[name] = partial(Movement.coordinate, name=name)
        found[f"{name}.speed"] = partial(Movement.speed, name=name)
    for marker in model.markers:
        for axis, direction in zip("xyz", IDENTITY, strict=True):
            found[f"{marker.name}.{axis}"] = partial(_position, marker=marker, direction=direction)
            found[f"{marker.name}.v{axis}"] = partial(
                Movement.velocity, body=marker.body, location=marker.location, direction=direction
            )
    for name in model.muscle_names:
        for word, channel in (("force", "tendon_force"), ("activation",) * 2, ("fiber_length",) * 2):
            found[f"{name}.{word}"] = partial(_reading, muscle=name, channel=channel)
    for actuator in model.actuators:
        found[f"{actuator.name}.force"] = partial(_actuation, name=actuator.name)
    for contact in model.contacts:
        for axis, direction in zip("xyz", IDENTITY, strict=True):
            found[f"{contact.name}.f{axis}"] = partial(_contact_force, name=contact.name, direction=direction)
    return found


def _actuation(movement: Movement, name: str) -> Scalar:
    return movement.actuators[name]


def _contact_force(movement: Movement, name: str, direction: Vector) -> Scalar:
    return movement.contacts[name].dot(direction)


def _position(movement: Movement, marker: Marker, direction: Vector) -> Scalar:
    return movement.position(marker.body, marker.location).dot(direction)


def _reading(movement: Movement, muscle: str, channel: str) -> Scalar:
    value: Scalar = getattr(movement.muscles[muscle], channel)
    return value


def _translate(node: ast.expr, variables: Mapping[str, Formula], depth: int) -> Formula:
    if depth > MAX_DEPTH:
        raise InputError(f"The formula is nested more than {MAX_DEPTH} operations deep.")

    def inner(part: ast.expr) -> Formula:
        return _translate(part, variables, depth + 1)

    if (number := _number(node)) is not None:
        return lambda _: parameter(number)
    if (name := _name(node)) is not None:
        if name not in variables:
            raise InputError(unknown("name", name, variables))
        return variables[name]
    match node:
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            value = inner(operand)
            return value if isinstance(sign, ast.UAdd) else lambda m: -value(m)
        case ast.BinOp(left, ast.Pow(), right) if (whole := _number(right)) is not None and whole in range(
            -16, 17
        ):
            base = inner(left)  # a whole power is a product, which a negative base may have too
            return lambda m: f.raised(base(m), whole)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            combine, a, b = _OPERATORS[type(op)], inner(left), inner(right)
            return lambda m: combine(a(m), b(m))
        case ast.Call(ast.Name(called), arguments, []):
            return _call(called, [inner(argument) for argument in arguments])
    raise InputError(
        f"{quoted(ast.unparse(node))} is not allowed. A formula has numbers, names, + - * / ^, < <= > >= "
        f"and the functions {', '.join([*_OF_ONE, *_OF_SEVERAL])}."
    )


def _call(name: str, arguments: list[Formula]) -> Formula:
    if name in _OF_ONE and len(arguments) == 1:
        return lambda m: _OF_ONE[name](arguments[0](m))
    if name in _OF_SEVERAL and len(arguments) > 1:
        return lambda m: reduce(_OF_SEVERAL[name], [argument(m) for argument in arguments])
    if name in _OF_ONE or name in _OF_SEVERAL:
        raise InputError(f"{name} takes {'one argument' if name in _OF_ONE else 'two or more arguments'}.")
    raise InputError(unknown("function", name, [*_OF_ONE, *_OF_SEVERAL]))


def _number(node: ast.expr) -> float | None:
    sign, literal = (
        (-1, node.operand) if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) else (1, node)
    )
    if (
        not isinstance(literal, ast.Constant)
        or isinstance(literal.value, bool)
        or not isinstance(literal.value, int | float)
    ):
        return None
    if literal.value > 1e30:
        raise InputError("A number in a formula is at most 1e30.")
    return sign * float(literal.value)


def _name(node: ast.expr) -> str | None:
    """`hip`, `ball.x`, or with quotes for an awkward name, `'left toe'.x`."""
    owner, attribute = (node.value, f".{node.attr}") if isinstance(node, ast.Attribute) else (node, "")
    match owner:
        case ast.Name(name) | ast.Constant(str() as name):
            return name + attribute
    return None
