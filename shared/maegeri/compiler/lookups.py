"""Reads a pair of neighbours from the parameters for each lane.

Processors that can gather are slow at it, or fetch one number at a time. A plain load fetches both at once.
"""

from maegeri.compiler.spelling import Spelling

# The index is bounded here, so that not even NaN reads elsewhere.
_BOUNDED = """{r}.a = fptosi {V} {0} to {J}
{r}.b = freeze {J} {r}.a
{r}.c = icmp ult {J} {r}.b, {last_pair}
{r}.indices = select {M} {r}.c, {J} {r}.b, {J} {last_pair}"""
# Indices leave their vector two at a time, which is faster than singly.
_AS_WORDS = "{r}.words = bitcast {J} {r}.indices to <{0} x i64>"
_TWO_INDICES = """{low}.word = extractelement <{0} x i64> {r}.words, i32 {1}
{low}.index = and i64 {low}.word, 4294967295
{high}.index = lshr i64 {low}.word, 32"""
_PAIR = """{r}.at = getelementptr {T}, ptr %parameters, i64 {r}.index
{r} = load <2 x {T}>, ptr {r}.at, align 4"""
_OF_ONE_LANE = f"""{{r}}.index = zext i32 {{r}}.indices to i64
{_PAIR}
{{r}}.level = extractelement <2 x {{T}}> {{r}}, i32 0
{{r}}.rise = extractelement <2 x {{T}}> {{r}}, i32 1"""


def lookup(spelling: Spelling, name: str, index: str) -> str:
    """Defines the vectors `name.level` and `name.rise`. The width is a power of two."""
    lines = [spelling.line(_BOUNDED, index, r=name)]
    if spelling.width == 1:
        return "\n".join([*lines, spelling.line(_OF_ONE_LANE, r=name)])
    words = spelling.width // 2
    pairs = [f"{name}.lane{lane}" for lane in range(spelling.width)]
    lines.append(spelling.line(_AS_WORDS, words, r=name))
    for word in range(words):
        low, high = pairs[2 * word : 2 * word + 2]
        lines.append(spelling.line(_TWO_INDICES, words, word, r=name, low=low, high=high))
    lines += [spelling.line(_PAIR, r=pair) for pair in pairs]
    return "\n".join([*lines, *_sorted_out(spelling, name, pairs)])


def _sorted_out(spelling: Spelling, name: str, parts: list[str]) -> list[str]:
    """Joins the lanes' pairs into one long vector, and takes every other number of that."""
    lines = []
    size = 2
    while len(parts) > 1:
        joined = [f"{part}.joined" for part in parts[::2]]
        for whole, first, second in zip(joined, parts[::2], parts[1::2], strict=True):
            lines.append(_shuffle(spelling, whole, size, (first, second), range(2 * size)))
        parts, size = joined, 2 * size
    for place, half in enumerate(("level", "rise")):
        lines.append(_shuffle(spelling, f"{name}.{half}", size, (parts[0], "poison"), range(place, size, 2)))
    return lines


def _shuffle(spelling: Spelling, name: str, size: int, vectors: tuple[str, str], lanes: range) -> str:
    operands = ", ".join(f"<{size} x {spelling.scalar}> {vector}" for vector in vectors)
    chosen = ", ".join(f"i32 {lane}" for lane in lanes)
    return f"{name} = shufflevector {operands}, <{len(lanes)} x i32> <{chosen}>"
