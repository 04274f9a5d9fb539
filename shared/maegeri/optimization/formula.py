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
from maegeri.mechanics.system import Mechanics
from maegeri.model.model import Model
from maegeri.simulation.channels import channel_table, dotted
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
    """Every channel by its spelling in a formula, less any quotes. Short spellings come first, and win."""
    channels = _short_spellings(model)
    for name in channel_table(Mechanics(model)):
        channels.setdefault(dotted(name), name)
    variables: dict[str, Formula] = {"pi": lambda _: math.pi}
    return variables | {spelling: partial(Movement.channel, name=name) for spelling, name in channels.items()}


def _short_spellings(model: Model) -> dict[str, str]:
    """The channels that most formulas are about."""
    channels = {"time": "time"}
    for name in model.coordinate_names:
        channels[name] = name
        channels[f"{name}.speed"] = f"{name}/speed"
    for marker in model.markers:
        for part in ("x", "vx", "y", "vy", "z", "vz"):
            channels[f"{marker.name}.{part}"] = f"marker/{marker.name}/{part}"
    for name in model.muscle_names:
        channels[f"{name}.force"] = f"{name}/tendon_force"
        channels[f"{name}.activation"] = f"{name}/activation"
        channels[f"{name}.fiber_length"] = f"{name}/fiber_length"
    for actuator in model.actuators:
        channels[f"{actuator.name}.force"] = f"{actuator.name}/force"
    for contact in model.contacts:
        for axis in "xyz":
            channels[f"{contact.name}.f{axis}"] = f"contact/{contact.name}/force/{axis}"
    return channels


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
    """`hip`, `ball.x`, `contact.heel.force.y`, or with quotes for an awkward name, `'left toe'.x`."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes = f".{node.attr}{attributes}"
        node = node.value
    match node:
        case ast.Name(name) | ast.Constant(str() as name):
            return dotted(name) + attributes
    return None
