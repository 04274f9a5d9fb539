"""The regions that `regions: N` stands for."""

from typing import Any

# Sizes are multiples of 16, the number of candidates that the simulator scores at once.
_GENETIC: list[dict[str, Any]] = [
    {"selection": "tournament", "recombination": {"kind": "crossover", "points": 2}},
    {"selection": "truncation", "recombination": "uniform"},
    {"selection": "ranking", "recombination": {"kind": "crossover", "points": 1}},
    {"selection": {"kind": "tournament", "size": 4}, "recombination": "discrete"},
]


def portfolio(count: int) -> list[dict[str, Any]]:
    return [_GENETIC[index % len(_GENETIC)] for index in range(count)]
