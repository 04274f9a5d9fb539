"""The regions that `regions: N` stands for."""

from typing import Any

from maegeri.search.region import Space

# A multiple of 16, the number of candidates that the simulator scores at once. On the static thigh
# it finds as much per evaluation as smaller regions do, with less time spent on breeding.
_SIZE = 256
# Pulses that lie close in time act together, so cuts beat gene-by-gene mixing several times over.
_GENETIC: list[dict[str, Any]] = [
    {"selection": "tournament", "recombination": {"points": 2}, "mutation": {"mutants": _SIZE // 4}},
    {"selection": "truncation", "recombination": {"points": 1}, "mutation": {"mutants": _SIZE // 2}},
    {"selection": "ranking", "recombination": {"points": 3}, "mutation": {"mutants": _SIZE // 4}},
    {"selection": {"kind": "tournament", "size": 4}, "recombination": {"points": 2}},
]
_REAL: list[dict[str, Any]] = [
    {"strategy": "cma", "size": 64},
    {"strategy": "de", "size": 64},
    {"strategy": "genetic", "size": 64},
    {"strategy": "cma", "size": 32, "step": 0.15},
]
_LARGEST_FOR_CMA = 300  # genes; beyond this its linear algebra costs more than the simulations


def portfolio(count: int, space: Space) -> list[dict[str, Any]]:
    if space.levels:
        kinds = [{"size": _SIZE} | kind for kind in _GENETIC]
    else:
        kinds = [kind for kind in _REAL if kind["strategy"] != "cma" or space.size <= _LARGEST_FOR_CMA]
    return [kinds[index % len(kinds)] for index in range(count)]
