"""The search that suits a kind of genome: what `regions: N` stands for, and when to restart."""

from typing import Any

from maegeri.search.region import Space

# Sizes are multiples of 16, the number of candidates that the simulator scores at once. On the static
# thigh, large regions find as much per evaluation as small ones, with less time spent on breeding.
# Longer genomes, such as the kick's, need more generations and more fresh starts from the same budget.
_SIZE, _SIZE_IF_LONG = 256, 128
_PATIENCE, _PATIENCE_IF_LONG = 10, 3
_LONG = 100  # whole genes
_REAL: list[dict[str, Any]] = [
    {"strategy": "cma", "size": 64},
    {"strategy": "de", "size": 64},
    {"strategy": "genetic", "size": 64},
    {"strategy": "cma", "size": 32, "step": 0.15},
]
# From a good guess, many small steps that learn how the numbers hang together beat a broad search.
_SEEDED: list[dict[str, Any]] = [{"strategy": "cma", "size": 32}]
_LARGEST_FOR_CMA = 300  # genes; beyond this its linear algebra costs more than the simulations
# In a trade-off. Small, greedy regions find the hardest kick in the fewest evaluations.
_FRONT = {"strategy": "pareto", "size": 64}
_END_OF_WHOLE_GENES = {"strategy": "genetic", "size": 64, "selection": "truncation"}
_END_OF_REAL_GENES = {"strategy": "cma", "size": 16}
_GENERATIONS_OF_PATIENCE, _GENERATIONS_OF_PATIENCE_IF_REAL = 15, 100
MIGRANTS_OF_A_FRONT = 16


def portfolio(count: int, space: Space) -> list[dict[str, Any]]:
    if space.objectives:
        return _for_a_trade_off(count, space)
    if space.levels:
        kinds = _genetic(_SIZE_IF_LONG if space.size > _LONG else _SIZE)
    elif space.seeds and space.size <= _LARGEST_FOR_CMA:
        kinds = _SEEDED
    else:
        kinds = [kind for kind in _REAL if kind["strategy"] != "cma" or space.size <= _LARGEST_FOR_CMA]
    return [kinds[index % len(kinds)] for index in range(count)]


def patience(space: Space) -> int:
    """Migrations without progress after which to restart. A seeded search would only begin again."""
    if space.seeds or space.objectives:
        return 0
    return _PATIENCE_IF_LONG if space.levels and space.size > _LONG else _PATIENCE


def patience_of_a_specialist(space: Space) -> int:
    """The same in generations, for a region that aims at one end of a front."""
    if space.seeds:
        return 0
    return _GENERATIONS_OF_PATIENCE if space.levels else _GENERATIONS_OF_PATIENCE_IF_REAL


def _for_a_trade_off(count: int, space: Space) -> list[dict[str, Any]]:
    """A region for each end of the front, if that leaves any for the front itself."""
    end = _END_OF_WHOLE_GENES if space.levels else _END_OF_REAL_GENES
    has_ends = count > len(space.objectives) and (space.levels or space.size <= _LARGEST_FOR_CMA)
    ends = [end | {"aim": name} for name in space.objectives] if has_ends else []
    return [*[_FRONT] * (count - len(ends)), *ends]


def _genetic(size: int) -> list[dict[str, Any]]:
    # Pulses that lie close in time act together, so cuts beat gene-by-gene mixing several times over.
    kinds: list[dict[str, Any]] = [
        {"selection": "tournament", "recombination": {"points": 2}, "mutation": {"mutants": size // 4}},
        {"selection": "truncation", "recombination": {"points": 1}, "mutation": {"mutants": size // 2}},
        {"selection": "ranking", "recombination": {"points": 3}, "mutation": {"mutants": size // 4}},
        {"selection": {"kind": "tournament", "size": 4}, "recombination": {"points": 2}},
    ]
    return [{"size": size} | kind for kind in kinds]
