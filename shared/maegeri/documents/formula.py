"""The syntax of a user's formula. It is parsed against a whitelist into a tree, and never run as code.

The operators and functions are a superset of those of OpenSim's expressions, and bind alike.
"""

import ast
import keyword
import warnings
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

from maegeri.errors import InputError, quoted, unknown


class Call(NamedTuple):
    """An operator is a function too. `-` with one argument negates."""

    function: str
    arguments: "tuple[Formula, ...]"


Formula: TypeAlias = float | str | Call
"""A number, a name, or a function of other formulas."""


class Limits(NamedTuple):
    characters: int
    depth: int


OF_AN_ANGLE = ("sin", "cos", "tan", "sec", "csc", "cot")
GIVING_AN_ANGLE = ("asin", "acos", "atan")
COMPARISONS = ("<", "<=", ">", ">=")
_OF_ONE = (
    *("abs", "sqrt", "exp", "log", *OF_AN_ANGLE, *GIVING_AN_ANGLE),
    *("sinh", "cosh", "tanh", "erf", "erfc", "step", "delta", "square", "cube", "recip"),
)
_OF_SEVERAL = ("min", "max")
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_BINDING = {**dict.fromkeys(COMPARISONS, 0), "+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_BINDING_OF_A_SIGN, _BINDING_OF_AN_ATOM = 3, 5
_LARGEST_NUMBER = 1e30  # within single precision


def parse_formula(text: str, limits: Limits) -> Formula:
    """Definitions may follow, as in `a * a; a = b + 1`. Each can use those after it."""
    if len(text) > limits.characters:
        raise InputError(f"A formula has at most {limits.characters} characters, not {len(text)}.")
    main, *definitions = text.strip().removesuffix(";").split(";")
    parser = _Parser(limits)
    for definition in reversed(definitions):
        name, _, value = definition.partition("=")
        if not name.strip().isidentifier():
            raise InputError(f"After a semicolon comes NAME = FORMULA, not {quoted(definition.strip())}.")
        parser.defined[name.strip()] = parser.parse(value)
    return parser.parse(main).formula


def names_in(formula: Formula) -> list[str]:
    """Each once, in the order in which they first appear."""
    if isinstance(formula, Call):
        return list(dict.fromkeys(name for argument in formula.arguments for name in names_in(argument)))
    return [formula] if isinstance(formula, str) else []


def rewritten(
    formula: Formula, names: Mapping[str, Formula], change: Callable[[Call], Formula] = lambda call: call
) -> Formula:
    """With formulas in the places of some `names`, and each of its own calls passed through `change`."""
    if isinstance(formula, Call):
        arguments = tuple(rewritten(argument, names, change) for argument in formula.arguments)
        return change(Call(formula.function, arguments))
    return names.get(formula, formula) if isinstance(formula, str) else formula


def times(factor: float, formula: Formula) -> Formula:
    return formula if factor == 1 else Call("*", (factor, formula))


def formula_text(formula: Formula) -> str:
    """What reads back as the same formula."""
    if isinstance(formula, str):
        return formula if formula.isidentifier() and not keyword.iskeyword(formula) else repr(formula)
    if not isinstance(formula, Call):
        return repr(float(formula)).removesuffix(".0")
    function, arguments = formula
    if function not in _BINDING:
        return f"{function}({', '.join(map(formula_text, arguments))})"
    binding = _binding(formula)
    if len(arguments) == 1:
        return f"-{_operand(arguments[0], binding + 1)}"
    left, right = arguments
    groups_from_the_left = function in ("+", "-", "*", "/")
    between = f" {function} " if binding < _BINDING["*"] else function
    left_text = _operand(left, binding if groups_from_the_left else binding + 1)
    return left_text + between + _operand(right, binding + 1)


def _operand(formula: Formula, least_binding: int) -> str:
    text = formula_text(formula)
    return text if _binding(formula) >= least_binding else f"({text})"


def _binding(formula: Formula) -> int:
    """How tightly its outermost operator binds."""
    if isinstance(formula, Call) and formula.function in _BINDING:
        return _BINDING[formula.function] if len(formula.arguments) == 2 else _BINDING_OF_A_SIGN
    is_negative = isinstance(formula, float | int) and formula < 0
    return _BINDING_OF_A_SIGN if is_negative else _BINDING_OF_AN_ATOM


class _Parsed(NamedTuple):
    """A formula with its size, which a definition adds anew wherever it is used."""

    formula: Formula
    operations: int = 0
    depth: int = 1


class _Parser:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.defined: dict[str, _Parsed] = {}

    def parse(self, text: str) -> _Parsed:
        try:
            with warnings.catch_warnings(action="ignore"):  # Python's hints on Python code
                tree = ast.parse(" ".join(text.replace("^", "**").split()), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is malformed")
            raise InputError(f"The formula cannot be read: {cause}.") from None
        return self._translate(tree.body, depth=1)

    def _translate(self, node: ast.expr, depth: int) -> _Parsed:
        self._check_depth(depth)
        if (number := _number(node)) is not None:
            return _Parsed(number)
        if (name := _name(node)) is not None:
            return self.defined.get(name, _Parsed(name))
        function, operands = _function_and_operands(node)
        arguments = [self._translate(operand, depth + 1) for operand in operands]
        if function in _OF_SEVERAL:
            return reduce(lambda a, b: self._call(function, [a, b]), arguments)
        if function == "+" and len(arguments) == 1:
            return arguments[0]
        return self._call(function, arguments)

    def _call(self, function: str, arguments: list[_Parsed]) -> _Parsed:
        operations = 1 + sum(argument.operations for argument in arguments)
        depth = 1 + max(argument.depth for argument in arguments)
        if operations > self._limits.characters:
            raise InputError(f"Written out, the formula has over {self._limits.characters} operations.")
        self._check_depth(depth)
        return _Parsed(Call(function, tuple(argument.formula for argument in arguments)), operations, depth)

    def _check_depth(self, depth: int) -> None:
        if depth > self._limits.depth:
            raise InputError(f"The formula is nested more than {self._limits.depth} operations deep.")


def _function_and_operands(node: ast.expr) -> tuple[str, list[ast.expr]]:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return "-", [operand]
        case ast.UnaryOp(ast.UAdd(), operand):
            return "+", [operand]
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], [left, right]
        case ast.Call(ast.Name(function), arguments, []):
            _check_call(function, len(arguments))
            return function, arguments
    raise InputError(
        f"{quoted(ast.unparse(node))} is not allowed. A formula has numbers, names, + - * / ^, < <= > >= "
        f"and the functions {', '.join([*_OF_ONE, *_OF_SEVERAL])}."
    )


def _check_call(function: str, count: int) -> None:
    if function not in (*_OF_ONE, *_OF_SEVERAL):
        raise InputError(unknown("function", function, [*_OF_ONE, *_OF_SEVERAL]))
    if function in _OF_ONE and count != 1:
        raise InputError(f"{function} takes one argument.")
    if function in _OF_SEVERAL and count < 2:
        raise InputError(f"{function} takes two or more arguments.")


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant() as literal):
            size = _number(literal)
            return None if size is None else -size
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            if value > _LARGEST_NUMBER:
                raise InputError("A number in a formula is at most 1e30.")
            return float(value)
    return None


def _name(node: ast.expr) -> str | None:
    """`hip`, `ball.x`, `contact.heel.force.y`, or with quotes for an awkward name, `'left toe'.x`."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes = f".{node.attr}{attributes}"
        node = node.value
    match node:
        case ast.Name(name) | ast.Constant(str() as name):
            return name + attributes
    return None
