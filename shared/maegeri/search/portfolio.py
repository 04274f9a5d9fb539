"""The regions that `regions: N` stands for."""

from typing import Any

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


def portfolio(count: int) -> list[dict[str, Any]]:
    return [{"size": _SIZE} | _GENETIC[index % len(_GENETIC)] for index in range(count)]
