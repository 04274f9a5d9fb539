"""Fits a size for each segment to a trial in which the subject stands still."""

from dataclasses import dataclass, replace

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.markers.trial import Trial
from maegeri.ik import diagnosis
from maegeri.ik.fit import Fit, mean_where
from maegeri.ik.fitting import checked_targets
from maegeri.ik.options import Options
from maegeri.ik.path import find_path
from maegeri.ik.resizing import resized
from maegeri.ik.sizes import fit_sizes
from maegeri.ik.solver import Solver
from maegeri.ik.targets import Targets
from maegeri.mechanics.kinematics import Tree
from maegeri.model.model import Model

_MOST_MASS = 1e6  # kg; beyond any animal, and so a mistake
_STILL = 0.02  # m RMS; a marker that moves further shows more than the sway of quiet standing
# Outside these factors, a misplaced marker is likelier than such a segment.
_LEAST_USUAL_FACTOR = 0.6
_MOST_USUAL_FACTOR = 1.5


@dataclass(frozen=True, repr=False)
class Scaled:
    """`factors` are by segment, and the errors are the markers' RMS in metres."""

    model: Model
    factors: dict[str, float]
    rms_before: float
    rms_after: float
    warnings: list[str]

    def __repr__(self) -> str:
        errors = f"RMS error {1000 * self.rms_before:.1f} mm before and {1000 * self.rms_after:.1f} mm after"
        return f"<Scaled {self.model.name!r}: {errors}, {len(self.warnings)} warnings>"


def scale_model(
    model: Model, trial: Trial, options: Options, mass: float | None, move_markers: bool
) -> Scaled:
    """`mass` is the subject's, in kilograms. `move_markers` puts the model's markers on the measured ones."""
    if mass is not None and not 0 < mass < _MOST_MASS:
        raise InputError(f"mass: It should be a positive number of kilograms, not {mass}.")
    recorded = checked_targets(model, trial, options)
    median_positions = np.nanmedian(recorded.positions, axis=0, keepdims=True)
    still = replace(recorded, times=recorded.times[:1], positions=median_positions)

    solver = Solver(still, "lm")
    before = Fit.linked(still, find_path(solver).q)
    sizes = fit_sizes(still, solver.freedoms, start=before.q[0])
    scaled = resized(model, sizes.factors, mass)
    after = Fit.linked(_on_model(still, scaled), sizes.q[None])
    if move_markers:
        scaled = _with_markers_moved(scaled, after)

    rms_before = diagnosis.root_mean_square(before.distances)
    rms_after = diagnosis.root_mean_square(after.distances)
    warnings = [
        *recorded.warnings,
        *diagnosis.posture_warnings(after, solver.freedoms, rms_after, options.up),
        *_sway_warnings(recorded, median_positions),
        *_factor_warnings(sizes.factors),
    ]
    return Scaled(scaled, sizes.factors, rms_before, rms_after, warnings)


def _on_model(targets: Targets, model: Model) -> Targets:
    """The same measurements, for the skeleton and markers of a resized `model`."""
    by_name = {marker.name: marker for marker in model.markers}
    return replace(targets, tree=Tree(model), markers=[by_name[marker.name] for marker in targets.markers])


def _with_markers_moved(model: Model, fit: Fit) -> Model:
    """With each marker that is not `fixed` moved by its residual in the `fit` of one frame."""
    by_name = {marker.name: marker for marker in model.markers}
    for marker, residual in zip(fit.targets.markers, fit.residuals[0], strict=True):
        if not marker.fixed:
            location = tuple((marker.location + residual).tolist())
            by_name[marker.name] = marker.model_copy(update={"location": location})
    return model.model_copy(update={"markers": list(by_name.values())})


def _sway_warnings(recorded: Targets, median_positions: Array) -> list[str]:
    squares = ((recorded.positions - median_positions) ** 2).sum(axis=2)
    sway = np.sqrt(mean_where(squares, recorded.present, axis=0)).max()
    if sway > _STILL:
        return [
            f"A marker moves by {100 * sway:.0f} cm. Scaling needs a trial in which the subject is still."
        ]
    return []


def _factor_warnings(factors: dict[str, float]) -> list[str]:
    unusual = [
        f"{name} ({factor:.2f})"
        for name, factor in factors.items()
        if not _LEAST_USUAL_FACTOR < factor < _MOST_USUAL_FACTOR
    ]
    if unusual:
        return [f"Check the markers of these segments, whose factors are unusual: {', '.join(unusual)}."]
    return []
