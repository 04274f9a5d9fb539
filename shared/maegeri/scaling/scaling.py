"""Fits a model to a subject: from a trial in which they stand still, and perhaps from moving ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.markers.trial import Trial
from maegeri.ik import diagnosis
from maegeri.ik.fit import Fit
from maegeri.ik.fitting import checked_targets
from maegeri.ik.marker_sets import Marked
from maegeri.ik.options import Options
from maegeri.ik.path import find_path
from maegeri.ik.solver import Solver
from maegeri.ik.targets import Targets
from maegeri.mechanics.kinematics import Tree
from maegeri.model.model import Model
from maegeri.model.skeleton import Marker
from maegeri.scaling import doubts
from maegeri.scaling.equations import Estimate
from maegeri.scaling.fitting import Fitted, fit, strays_of
from maegeri.scaling.given import Given, given_sizes
from maegeri.scaling.refining import refined
from maegeri.scaling.resizing import as_written, resized, resized_skeleton
from maegeri.scaling.result import Basis, Scaled, SegmentSize
from maegeri.scaling.setup import ScaleSetup
from maegeri.scaling.sizes import Sizes
from maegeri.scaling.static import StaticTrial, static_trial
from maegeri.scaling.trust import observations_of, raised_arms

_DECIMALS = 7  # of factors and metres, so that rounding in the fit leaves the model the same


@dataclass(frozen=True, eq=False)
class Request:
    """`moving` trials refine the fit. They and a preset have the markers moved, as `move_markers` does."""

    marked: Marked
    static: Trial
    options: Options
    setup: ScaleSetup
    move_markers: bool = False
    moving: Sequence[Trial] = ()


class _Found(NamedTuple):
    factors: Array  # (bodies, 3)
    q: Array  # (1, free): the static pose
    strays: np.ndarray  # (markers,) flags
    fitted: Fitted | None = None
    moving_frames: int = 0
    warnings: Sequence[str] = ()


def scale_model(request: Request) -> Scaled:
    model, setup = request.marked.model, request.setup
    if request.moving and not setup.fit:
        raise InputError("Moving trials refine a fit, and this setup has none. Leave out one or the other.")
    static = static_trial(model, request.static, request.options, setup)
    given = given_sizes(setup, static.recorded)
    solver = Solver(static.still, "lm")
    before = Fit.linked(static.still, find_path(solver).q)
    found = _fitted(request, static, given, solver, before) if setup.fit else _as_given(model, static, given)

    factors = dict(zip((body.name for body in model.bodies), found.factors.round(_DECIMALS), strict=True))
    scaled = resized(model, factors, setup.mass, setup.keep_mass_distribution)
    after = Fit.linked(_on_model(static.still, scaled), found.q)
    shifts = found.fitted.estimate.shifts if found.fitted and found.moving_frames else after.residuals[0]
    moves = request.move_markers or request.marked.spreads or request.moving or setup.placing
    movable = {m.name: shift for m, shift in zip(after.targets.markers, shifts, strict=True) if not m.fixed}
    moved = movable if moves else {}

    counted = static.still.weights > 0
    usual_miss = float(np.median(after.distances[:, counted]))  # which a few placeholders do not raise
    placed = _with_markers_moved(scaled, moved)
    left = Fit.linked(_on_model(static.still, placed), found.q).distances[:, counted]
    segments = _segments(scaled, factors, given, found.fitted)
    warnings = [
        *diagnosis.posture_warnings(after, solver.freedoms, usual_miss, request.options.up),
        *request.marked.warnings,
        *static.warnings,
        *given.warnings,
        *doubts.of_factors(segments),
        *doubts.of_markers(after, found.strays, moved),
        *found.warnings,
    ]
    return Scaled(
        model=placed,
        factors={name: as_written(own) for name, own in factors.items()},
        rms_before=diagnosis.root_mean_square(before.distances[:, counted]),
        rms_after=diagnosis.root_mean_square(after.distances[:, counted]),
        warnings=warnings,
        segments=segments,
        marker_shifts={name: float(np.linalg.norm(shift)) for name, shift in moved.items()},
        moving_frames=found.moving_frames,
        rms_placed=diagnosis.root_mean_square(left) if moved else None,
        is_mass_known=setup.mass is not None,
    )


def _fitted(request: Request, static: StaticTrial, given: Given, solver: Solver, before: Fit) -> _Found:
    model, setup = request.marked.model, request.setup
    raised = raised_arms(before)
    observed = observations_of(static.still, solver.freedoms, request.marked.spreads, raised)
    sizes = replace(Sizes.of(model, given.factors, setup), raised=raised)
    unscaled = Estimate(np.zeros(sizes.basis.shape[1]), np.zeros_like(observed.spreads), before.q)
    fitted = fit(observed, sizes, unscaled)
    warnings = doubts.of_symmetry(observed, fitted, given, setup)
    strays = strays_of(observed, fitted.estimate.shifts, fitted.noise.placing)

    moving = [checked_targets(model, trial, static.every_marker) for trial in request.moving]
    fitted, moving_frames = refined(observed, solver, fitted, moving)
    if request.moving and not moving_frames:
        warnings.append(
            "The moving trials have too few frames that show most markers and fit the model to refine the "
            "fit."
        )
    return _Found(fitted.factors, fitted.estimate.q[:1], strays, fitted, moving_frames, warnings)


def _as_given(model: Model, static: StaticTrial, given: Given) -> _Found:
    """The pose is that of inverse kinematics."""
    factors = np.nan_to_num(given.factors, nan=1.0)
    skeleton = resized_skeleton(model, dict(zip((body.name for body in model.bodies), factors, strict=True)))
    q = find_path(Solver(_on_model(static.still, skeleton), "lm")).q
    return _Found(factors, q, np.zeros(len(static.still.markers), bool))


def _segments(
    scaled: Model, factors: Mapping[str, Array], given: Given, fitted: Fitted | None
) -> dict[str, SegmentSize]:
    deviations = fitted.deviation_of(fitted.sizes.means) if fitted else None
    segments = {}
    for place, body in enumerate(scaled.bodies):
        basis: Basis = given.sources.get(body.name, "unchanged")
        uncertainty = None
        if fitted and deviations is not None and basis == "unchanged":
            basis = "held to its neighbours" if place in fitted.sizes.held | fitted.sizes.raised else "fitted"
            uncertainty = float(deviations[place]) if basis == "fitted" else None
        segments[body.name] = SegmentSize(tuple(factors[body.name].tolist()), basis, uncertainty, body.mass)
    return segments


def _on_model(targets: Targets, model: Model) -> Targets:
    """The same measurements, for the skeleton and markers of a resized `model`."""
    by_name = {marker.name: marker for marker in model.markers}
    return replace(targets, tree=Tree(model), markers=[by_name[marker.name] for marker in targets.markers])


def _with_markers_moved(model: Model, shifts: Mapping[str, Array]) -> Model:
    def moved(marker: Marker) -> Marker:
        location = (marker.location + shifts[marker.name]).round(_DECIMALS)
        return marker.model_copy(update={"location": tuple(location.tolist())})

    markers = [moved(marker) if marker.name in shifts else marker for marker in model.markers]
    return model.model_copy(update={"markers": markers})
