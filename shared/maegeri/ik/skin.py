"""The part of each marker's residual that goes with the angles of the joints next to it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import Fit
from maegeri.ik.freedoms import Freedoms, joint_coordinates
from maegeri.ik.targets import Targets
from maegeri.model.skeleton import GROUND, Marker

_LEAST_SWING = np.radians(2)  # an angle that moves less explains nothing
_LEAST_FRAMES = 10  # a line through fewer would mostly fit noise
_CLEAR_CORRELATION = 0.7  # at which the angle explains about half of the residual's variance
_CLEAR_AMPLITUDE = 0.002  # m; less is lost in a recording's noise
_LEAST_VARIATION = 1e-18  # m², in place of the zero of a perfect fit
_COLLINEAR = 1e-6  # relative singular value below which angles that move together count as one


@dataclass(frozen=True)
class Skin:
    """A marker's residual against the `coordinate` that explains most of it.

    `per_degree` is its slope in the segment's frame, and `amplitude` its travel over the trial, in metres.
    """

    marker: str
    segment: str
    coordinate: str
    correlation: float
    per_degree: list[float]
    amplitude: float

    @property
    def is_clear(self) -> bool:
        return self.correlation > _CLEAR_CORRELATION and self.amplitude > _CLEAR_AMPLITUDE


class _Regression(NamedTuple):
    """What one marker's residual is regressed on."""

    marker: Marker
    place: int  # among the targets' markers
    frames: np.ndarray  # the numbers of the good frames in which it is seen
    angles: list[int]  # the free coordinates near it that swing in those frames


def skin_movement(fit: Fit, good: np.ndarray, freedoms: Freedoms) -> list[Skin]:
    """For each marker beside a joint that moves in the `good` frames; the largest first."""
    regressions = _regressions(fit, good, freedoms)
    found = [_strongest_relation(fit, regression) for regression in regressions if regression.angles]
    return sorted(found, key=lambda skin: -skin.amplitude)


def _strongest_relation(fit: Fit, regression: _Regression) -> Skin:
    """Fits a line to the residual against each angle alone, and takes the one with the highest R²."""
    angles = _centred(fit.q[:, regression.angles][regression.frames])  # (frames, angles)
    residuals = _centred(fit.residuals[regression.frames, regression.place])  # (frames, 3)
    angle_squares = np.einsum("fj,fj->j", angles, angles)
    slopes = angles.T @ residuals / angle_squares[:, None]  # (angles, 3), in metres per radian
    explained = angle_squares * np.einsum("ji,ji->j", slopes, slopes)
    r_squared = explained / max(np.vdot(residuals, residuals), _LEAST_VARIATION)
    best = int(r_squared.argmax())
    return Skin(
        marker=regression.marker.name,
        segment=regression.marker.body,
        coordinate=fit.targets.tree.free[regression.angles[best]].name,
        correlation=float(np.sqrt(r_squared[best])),
        per_degree=(slopes[best] * np.radians(1)).tolist(),
        amplitude=float(np.linalg.norm(slopes[best]) * np.ptp(angles[:, best])),
    )


def _centred(values: Array) -> Array:
    return np.asarray(values - values.mean(axis=0))


def corrected_positions(fit: Fit, good: np.ndarray, freedoms: Freedoms) -> Array:
    """The measured markers, less each one's mean residual and the part that is linear in nearby angles."""
    positions = fit.targets.positions.copy()
    for regression in _regressions(fit, good, freedoms):
        frames = regression.frames
        angles = fit.q[:, regression.angles]
        terms = np.column_stack([np.ones(len(angles)), angles - angles[frames].mean(axis=0)])
        residuals = fit.residuals[frames, regression.place]
        coefficients = np.linalg.lstsq(terms[frames], residuals, rcond=_COLLINEAR)[0]
        in_segment = terms @ coefficients
        rotation = fit.bodies[regression.marker.body].rotation
        positions[:, regression.place] -= np.einsum("fij,fj->fi", rotation, in_segment)
    return positions


def _regressions(fit: Fit, good: np.ndarray, freedoms: Freedoms) -> list[_Regression]:
    """One for each marker that is seen in enough good frames."""
    usable = fit.targets.present & good[:, None]
    is_joint_angle = freedoms.is_angle & ~freedoms.root  # turning the whole body stretches no skin
    near = _coordinates_near(fit.targets)
    regressions = []
    for place, marker in enumerate(fit.targets.markers):
        frames = np.flatnonzero(usable[:, place])
        if len(frames) >= _LEAST_FRAMES:
            angles = [j for j in sorted(near[marker.body]) if is_joint_angle[j]]
            swinging = [j for j in angles if np.ptp(fit.q[frames, j]) > _LEAST_SWING]
            regressions.append(_Regression(marker, place, frames, swinging))
    return regressions


def _coordinates_near(targets: Targets) -> dict[str, set[int]]:
    """For each body with markers, the free coordinates between it and the next such bodies."""
    tree = targets.tree
    bodies = {body.name: body for body in tree.model.bodies}
    near: dict[str, set[int]] = {marker.body: set() for marker in targets.markers}
    for outer in near.keys() - {GROUND}:
        between = joint_coordinates(tree, bodies[outer].joint)
        inner = bodies[outer].parent
        while inner != GROUND and inner not in near:
            between += joint_coordinates(tree, bodies[inner].joint)
            inner = bodies[inner].parent
        near[outer].update(between)
        if inner in near:
            near[inner].update(between)
    return near
