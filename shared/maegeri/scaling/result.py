"""A scaled model, with what was measured and what was assumed."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from maegeri.model.model import Model

Basis = Literal["fitted", "held to its neighbours", "marker pairs", "given", "unchanged"]
Factors = float | tuple[float, float, float]


@dataclass(frozen=True)
class SegmentSize:
    """How one segment was scaled to the subject."""

    factors: tuple[float, float, float]
    """Its scale factors along its own x, y and z, against the generic model."""

    basis: Basis
    """Where the factors come from: `fitted` to the markers, `held to its neighbours` where those do not show
    them, measured by the setup's `marker pairs`, `given` by the setup, or `unchanged`.
    """

    uncertainty: float | None
    """The standard error of a fitted factor, as a share of it. It is null for any other basis."""

    mass: float
    """The segment's mass after scaling, in kilograms."""


@dataclass(frozen=True, repr=False)
class Scaled:
    """`factors` are by segment: one number, or those along x, y and z where they differ.

    The errors are the markers' RMS in metres, before any is moved. `marker_shifts` say by how many metres
    each was moved, and `moving_frames` how many frames of moving trials refined the fit.
    """

    model: Model
    factors: dict[str, Factors]
    rms_before: float
    rms_after: float
    warnings: list[str]
    segments: dict[str, SegmentSize] = field(default_factory=dict)
    marker_shifts: dict[str, float] = field(default_factory=dict)
    moving_frames: int = 0
    rms_placed: float | None = None  # once the markers have been moved, if any has
    is_mass_known: bool = False  # or else the total follows from the generic model's

    def __repr__(self) -> str:
        errors = f"RMS error {1000 * self.rms_before:.1f} mm before and {1000 * self.rms_after:.1f} mm after"
        return f"<Scaled {self.model.name!r}: {errors}, {len(self.warnings)} warnings>"

    def to_dict(self) -> dict[str, Any]:
        """What `maegeri scale --json` prints."""
        findings = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "model"}
        return findings | {"segments": {name: asdict(size) for name, size in self.segments.items()}}


def segment_rows(segments: dict[str, SegmentSize]) -> list[list[str]]:
    """For a table of each segment's factors, their basis, and its mass in kilograms."""
    rows = []
    for name, size in segments.items():
        factors = size.factors if len(set(size.factors)) > 1 else size.factors[:1]
        basis = size.basis + (f", ± {size.uncertainty:.1%}" if size.uncertainty is not None else "")
        rows.append([name, " × ".join(f"{factor:.3f}" for factor in factors), basis, f"{size.mass:.2f}"])
    return rows
