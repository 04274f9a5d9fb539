"""Reads a pair of neighbours from the parameters for each lane.

Processors that can gather are slow at it, or fetch one number at a time. A plain load fetches both at once.
"""

from maegeri.compiler.spelling import Spelling

# The index is bounded here, so that not even NaN reads elsewhere. Memory is the fast way out of a vector.
_INDICES = """{r}.a = fptosi {V} {0} to {J}
{r}.b = freeze {J} {r}.a
{r}.c = icmp ult {J} {r}.b, {last_pair}
{r}.d = select {M} {r}.c, {J} {r}.b, {J} {last_pair}
store volatile {J} {r}.d, ptr %indices"""
_PAIR = """{r}.a = getelementptr i32, ptr %indices, i64 {0}
{r}.b = load volatile i32, ptr {r}.a
{r}.c = zext i32 {r}.b to i64
{r}.d = getelementptr {T}, ptr %parameters, i64 {r}.c
{r} = load <2 x {T}>, ptr {r}.d, align 4"""
_OF_ONE_LANE = """{r}.level = extractelement <2 x {T}> {0}, i32 0
{r}.rise = extractelement <2 x {T}> {0}, i32 1"""


def lookup(spelling: Spelling, name: str, index: str) -> str:
    """Defines the vectors `name.level` and `name.rise`."""
    width = spelling.width
    lines = [spelling.line(_INDICES, index, r=name)]
    parts = [f"{name}.lane{lane}" for lane in range(width)]
    lines += [spelling.line(_PAIR, lane, r=part) for lane, part in enumerate(parts)]
    if width == 1:
        return "\n".join([*lines, spelling.line(_OF_ONE_LANE, parts[0], r=name)])
    size = 2
    while len(parts) > 1:
        joined = [f"{part}.joined" for part in parts[::2]]
        for whole, first, second in zip(joined, parts[::2], parts[1::2], strict=True):
            lines.append(_shuffle(spelling, whole, size, (first, second), range(2 * size)))
        parts, size = joined, 2 * size
    for place, half in enumerate(("level", "rise")):
        lines.append(_shuffle(spelling, f"{name}.{half}", size, (parts[0], "poison"), range(place, size, 2)))
    return "\n".join(lines)


def _shuffle(spelling: Spelling, name: str, size: int, vectors: tuple[str, str], lanes: range) -> str:
    operands = ", ".join(f"<{size} x {spelling.scalar}> {vector}" for vector in vectors)
    chosen = ", ".join(f"i32 {lane}" for lane in lanes)
    return f"{name} = shufflevector {operands}, <{len(lanes)} x i32> <{chosen}>"
