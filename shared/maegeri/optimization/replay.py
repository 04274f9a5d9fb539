"""All that is known of one solution."""

from dataclasses import dataclass, field

from maegeri.formats.motion import Motion


@dataclass(frozen=True)
class TermValue:
    """One term's part in the objective: `weight` times `value`."""

    kind: str
    weight: float
    value: float


@dataclass(frozen=True)
class Robustness:
    """Objectives at the search's accuracy after small random changes. None is one that diverged."""

    unchanged: float | None
    genome: list[float | None]
    start: list[float | None]


@dataclass(frozen=True)
class Replay:
    """One genome simulated at `fine` accuracy. If it diverged, `objective` is infinite and `terms` empty."""

    objective: float
    measures: dict[str, float]
    terms: list[TermValue]
    robustness: Robustness
    motion: Motion
    warnings: list[str] = field(default_factory=list)  # that it falls, misses its target, and the like
