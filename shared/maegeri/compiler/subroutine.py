"""Equations that are compiled once and called many times, and tables that they can read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from maegeri.compiler.functions import clamp, where
from maegeri.compiler.trace import Array, Expr, Scalar, equals


@dataclass(frozen=True, eq=False)
class Table:
    """A function's `values` at 0, 1, 2, …, to be passed among a subroutine's constants."""

    values: Array

    @property
    def pairs(self) -> Array:
        """Each value, followed by the rise to the next."""
        return np.column_stack([self.values[:-1], np.diff(self.values)]).ravel()


def interpolate(table: "Table | Scalar", size: int, x: Scalar) -> Scalar:
    """Straight lines through a table of `size` values, continued beyond both ends."""
    if isinstance(table, Table):
        cell = np.clip(np.floor(x), 0, size - 2).astype(int)  # type: ignore[arg-type]
        return table.values[cell] + (x - cell) * np.diff(table.values)[cell]  # type: ignore[no-any-return]
    whole = Expr("floor", clamp(x, 0.0, size - 2.0))
    pair = Expr("lookup", table + 2.0 * whole)
    level, rise = Expr("level", pair), Expr("rise", pair)
    return level + (x - whole) * rise


class Subroutine:
    """`function(constants, *values)`, which returns several values, as one piece of machine code.

    Tracing and compiling then cost the same for a hundred muscles as for one. `constants` are numbers
    and tables in a class like a named tuple. Compiled, they are read from memory like any value.
    """

    def __init__(self, function: Callable[..., Sequence[Scalar]]) -> None:
        self.function = function
        self._traced: dict[tuple[type, int, int, bool], Body] = {}
        self._variants: dict[tuple[int, ...], Subroutine] = {}

    def __call__(self, constants: Any, *values: Scalar, when: Scalar = 1.0) -> list[Scalar]:
        """The results; zeros where the flag `when` is 0. A call that no lane needs is skipped."""
        if Expr not in map(type, (*constants, *values, when)):
            return self._now(constants, values, when)
        if varying := tuple(k for k, c in enumerate(constants) if isinstance(c, Expr) and c.op != "member"):
            return self._call_varying(constants, varying, values, when)
        guarded = not equals(when, 1)
        if (signature := (type(constants), len([*constants]), len(values), guarded)) not in self._traced:
            self._traced[signature] = Body(self.function, *signature)
        body = self._traced[signature]
        if equals(when, 0):
            return [0.0] * len(body.results)
        call = Expr("call", *values, *([when] * guarded), data=(body, constants))
        return [Expr("result", call, data=place) for place in range(len(body.results))]

    def _call_varying(
        self, constants: Any, places: tuple[int, ...], values: Sequence[Scalar], when: Scalar
    ) -> list[Scalar]:
        """Constants that differ between lanes travel as further arguments."""

        def with_those(rest: Any, *arguments: Scalar) -> Sequence[Scalar]:
            own = dict(zip(places, arguments, strict=False))
            return self.function(
                type(rest)(*(own.get(k, c) for k, c in enumerate(rest))), *arguments[len(places) :]
            )

        members = [*constants]
        is_nested = any(isinstance(c, Expr) and c.op == "member" for c in members)
        blank = [
            (Expr("member", data=k) if is_nested else 0.0) if k in places else c
            for k, c in enumerate(members)
        ]
        variant = self._variants.setdefault(places, Subroutine(with_those))
        return variant(type(constants)(*blank), *(members[k] for k in places), *values, when=when)

    @np.errstate(all="ignore")  # as in compiled code, what `where` discards may be undefined
    def _now(self, constants: Any, values: Sequence[Any], when: Any) -> list[Scalar]:
        if not np.ndim(when):
            return [where(when > 0.0, result, 0.0) for result in self.function(constants, *values)]
        needed = when > 0.0
        parts = self.function(constants, *(v[needed] if np.ndim(v) else v for v in values))
        wholes = np.zeros((len(parts), len(when)))
        for whole, part in zip(wholes, parts, strict=True):
            whole[needed] = np.asarray(part)
        return list(wholes)


@dataclass(frozen=True, eq=False)
class Body:
    """A subroutine's function, traced. If `guarded`, a flag follows its `count` arguments."""

    function: Callable[..., Sequence[Scalar]]
    constants: type
    members: int
    count: int
    guarded: bool

    @cached_property
    def results(self) -> list[Scalar]:
        members = self.constants(*(Expr("member", data=k) for k in range(self.members)))
        results = self.function(members, *(Expr("argument", data=k) for k in range(self.count)))
        if not self.guarded:
            return list(results)
        # A lane must get the same whether or not its neighbours need the call.
        return [where(Expr("argument", data=self.count) > 0.0, result, 0.0) for result in results]
