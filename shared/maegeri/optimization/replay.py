"""All that is known of one solution."""

from dataclasses import dataclass, field

from maegeri.formats.motion import Motion
from maegeri.optimization.robustness import Robustness


@dataclass(frozen=True)
class TermValue:
    """One term's part in the objective: `weight` times `value`."""

    kind: str
    """The kind of the term, such as `hold` or `effort`."""

    weight: float
    """The weight that the job gives the term."""

    value: float
    """The term's value before weighting, at `fine` accuracy."""

    name: str = ""
    """The name that the job gives the term, or else what it is in words."""


@dataclass(frozen=True, repr=False)
class Replay:
    """One genome simulated at `fine` accuracy. If it diverged, `objective` is infinite and `terms` empty."""

    objective: float
    measures: dict[str, float]
    terms: list[TermValue]
    robustness: Robustness
    motion: Motion
    warnings: list[str] = field(default_factory=list)  # that it falls, misses its target, and the like

    def __repr__(self) -> str:
        return (
            f"<Replay: objective {self.objective:.4g}, {self.motion.outcome}, {len(self.warnings)} warnings>"
        )
