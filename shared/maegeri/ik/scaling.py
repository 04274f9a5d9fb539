"""Fits a size for each segment to a trial in which the subject stands still."""

from dataclasses import dataclass, replace

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.markers.trial import Trial
from maegeri.ik import diagnosis
from maegeri.ik.fit import Fit, linked_bodies, mean_where, stacked
from maegeri.ik.fitting import checked_targets
from maegeri.ik.options import Options
from maegeri.ik.path import find_path
from maegeri.ik.resizing import resized, resized_skeleton
from maegeri.ik.solver import Solver
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

# A segment that is 10% larger than its neighbour costs as much as one marker that is 0.1 mm off,
# so only a segment without markers follows its neighbours.
_LIKENESS = 1e-3
_STILL = 0.02  # m
_STEP = 1e-6


@dataclass(frozen=True)
class Scaled:
    """`factors` are by segment, and the errors are the markers' RMS in metres."""

    model: Model
    factors: dict[str, float]
    rms_before: float
    rms_after: float
    warnings: list[str]


def scale_model(
    model: Model, trial: Trial, options: Options, mass: float | None, move_markers: bool
) -> Scaled:
    if mass is not None and not 0 < mass < 1e6:
        raise InputError(f"mass: It should be a positive number of kilograms, not {mass}.")
    moving = checked_targets(model, trial, options)
    positions = np.nanmedian(moving.positions, axis=0, keepdims=True)
    targets = replace(moving, times=moving.times[:1], positions=positions)
    solver = Solver(targets, "lm")
    start = find_path(solver).q
    before = Fit(targets, start, linked_bodies(targets, start))
    factors, q = _fit_sizes(solver, start[0])

    scaled = resized(model, factors, mass)
    markers = {marker.name: marker for marker in scaled.markers}
    targets = replace(targets, tree=Tree(scaled), markers=[markers[m.name] for m in targets.markers])
    after = Fit(targets, q[None], linked_bodies(targets, q[None]))
    if move_markers:
        for marker, residual in zip(targets.markers, after.residuals[0], strict=True):
            if not marker.fixed:
                location = tuple((marker.location + residual).tolist())
                markers[marker.name] = marker.model_copy(update={"location": location})
        scaled = scaled.model_copy(update={"markers": list(markers.values())})

    errors = [float(np.sqrt(np.mean(fit.distances**2))) for fit in (before, after)]
    warnings = targets.warnings + diagnosis.posture_warnings(after, solver.freedoms, errors[1], options.up)
    sway = np.sqrt(
        mean_where(((moving.positions - positions) ** 2).sum(axis=2), moving.present, axis=0)
    ).max()
    if sway > _STILL:
        warnings.append(
            f"A marker moves by {100 * sway:.0f} cm. Scaling needs a trial in which the subject is still."
        )
    if odd := [f"{name} ({factor:.2f})" for name, factor in factors.items() if not 0.6 < factor < 1.5]:
        warnings.append(f"Check the markers of these segments, whose factors are unusual: {', '.join(odd)}.")
    return Scaled(scaled, factors, errors[0], errors[1], warnings)


def _fit_sizes(solver: Solver, start: Array) -> tuple[dict[str, float], Array]:
    """Sizes and pose together, by least squares in the sizes' logarithms."""
    from scipy.optimize import least_squares

    targets, freedoms = solver.targets, solver.freedoms
    model, shares = targets.tree.model, targets.weights / targets.weights.sum()
    names = [body.name for body in model.bodies]
    pairs = np.array(
        [(k, names.index(b.parent)) for k, b in enumerate(model.bodies) if b.parent != GROUND], int
    )
    count, likeness = len(names), _LIKENESS / np.sqrt(len(shares))

    def misses(logs: Array, poses: Array) -> Array:
        """(poses, residuals)."""
        tree = Tree(resized_skeleton(model, dict(zip(names, np.exp(logs).tolist(), strict=True))))
        placed = Pose(tree, list(poses.T)).markers()
        markers = np.stack([stacked(placed[marker.name], len(poses)) for marker in targets.markers], axis=1)
        unlike = likeness * np.concatenate([np.diff(logs[pairs.reshape(-1, 2)]).ravel(), 0.01 * logs])
        parts = (
            (markers - targets.positions) * np.sqrt(shares)[:, None],
            np.sqrt(targets.pulls) * (poses - targets.pulled_to),
        )
        loose = 1e-6 * (poses - start)  # keeps what the markers cannot observe where it was
        return np.hstack(
            [parts[0].reshape(len(poses), -1), parts[1], loose, np.tile(unlike, (len(poses), 1))]
        )

    def residuals(x: Array) -> Array:
        return np.asarray(misses(x[:count], x[None, count:])[0])

    def slopes(x: Array) -> Array:
        logs, poses = x[:count], x[None, count:]
        by_pose = misses(logs, np.vstack([poses, poses + _STEP * np.eye(len(start))]))
        by_size = [misses(logs + step, poses)[0] for step in _STEP * np.eye(count)]
        return np.asarray((np.vstack([*by_size, by_pose[1:]]) - by_pose[0]).T / _STEP)

    bounds = np.append([-1.5] * count, freedoms.low - 1e-9), np.append([1.5] * count, freedoms.high + 1e-9)
    x0 = np.append(np.zeros(count), start)
    x = least_squares(residuals, x0, slopes, bounds, gtol=1e-12, max_nfev=60).x
    return dict(zip(names, np.exp(x[:count]).tolist(), strict=True)), x[count:]
