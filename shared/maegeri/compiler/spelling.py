"""LLVM's names for the types of one precision and width, and the records that a kernel's functions share."""

import math

from maegeri.compiler.instructions import INSTRUCTIONS
from maegeri.compiler.program import Program

# Windows grows a stack one page at a time, so a large frame must touch each of its pages in turn. It also
# keeps no red zone below the stack pointer.
_STACK = 'noredzone "probe-stack"="inline-asm"'
ATTRIBUTES = f'nounwind {_STACK} "min-legal-vector-width"="512" "prefer-vector-width"="512"'


class Record:
    """A structure in memory, with a type for each of its fields."""

    def __init__(self, **types: str) -> None:
        self._types = types
        self.type = "{" + ", ".join(types.values()) + "}"

    def load(self, record: str, field: str, name: str = "") -> str:
        """Into `name`, or else under the field's own."""
        name = name or f"%{field}"
        return f"{self._address(name, record, field)}\n{name} = load {self._types[field]}, ptr {name}.field"

    def store(self, record: str, **values: str) -> str:
        lines = []
        for field, value in values.items():
            lines.append(self._address(f"{record}.{field}", record, field))
            lines.append(f"store {self._types[field]} {value}, ptr {record}.{field}.field")
        return "\n".join(lines)

    def _address(self, name: str, record: str, field: str) -> str:
        place = list(self._types).index(field)
        return f"{name}.field = getelementptr {self.type}, ptr {record}, i64 0, i32 {place}"


INSTANCE = Record(memory="ptr", outer="ptr", places="ptr", offset="i64")
"""One vector of lanes, in the loop itself or in one call of a subroutine. Each piece loops over several.

Its `memory` has its own slots. In the loop, `outer` has its lanes' inputs, and `offset` is its first lane.
In a call, `outer` is the caller's memory, `places` are the bytes into that of the arguments and then of the
results, and its constants are at `offset` in the parameters.
"""
NOW = Record(series="ptr", rows="ptr", records="ptr", results="ptr", stride="i64")
"""The arrays of the step at hand. Records and results have the lane last, and `stride` lanes in a row."""
PIECE_ARGUMENTS = "ptr %parameters, ptr %first, ptr %end, ptr %now"
"""The instances are those from `first` up to `end`, and at least one."""


class Spelling:
    """Of vectors with `width` lanes. Those of one lane are plain numbers, which compile faster."""

    def __init__(self, program: Program, width: int, is_packed: bool = False) -> None:
        """In `is_packed` vectors each lane is another call, with constants of its own."""
        self.is_packed = is_packed
        precision = program.precision
        one = 1 << precision.fraction_bits
        integers = {
            "fraction_bits": precision.fraction_bits,
            "bias": precision.bias,
            "exponent_field": (2 * precision.bias + 1) * one,
            "carry_at_root_two": round((2 - math.sqrt(2)) * one),
        }

        def lanes_of(element: str) -> str:
            return element if width == 1 else f"<{width} x {element}>"

        def in_every_lane(bits: int, value: int) -> str:
            return str(value) if width == 1 else f"splat (i{bits} {value})"

        self.width = width
        self.scalar = precision.llvm
        self.scalar_bytes = precision.bits // 8
        self.vector = lanes_of(precision.llvm)
        self.vector_bytes = width * self.scalar_bytes
        self._fields = {name: in_every_lane(precision.bits, value) for name, value in integers.items()} | {
            "last_pair": in_every_lane(32, max(len(program.parameters) - 1, 0)),
            "attributes": ATTRIBUTES,
            "width": str(width),
            "instance": INSTANCE.type,
            "piece_arguments": PIECE_ARGUMENTS,
            "T": self.scalar,
            "V": self.vector,
            "I": lanes_of(f"i{precision.bits}"),
            "J": lanes_of("i32"),
            "M": lanes_of("i1"),
            "S": f"f{precision.bits}" if width == 1 else f"v{width}f{precision.bits}",
        }
        self.instructions = {
            name: self.line(template, "{0}", "{1}", "{2}", r="{r}") for name, template in INSTRUCTIONS.items()
        }

    def line(self, template: str, *args: object, **fields: object) -> str:
        return template.format(*args, **self._fields, **fields)
