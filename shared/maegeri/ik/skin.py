"""The part of each marker's residual that goes with the angles of the joints next to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import Fit
from maegeri.ik.freedoms import Freedoms, joint_coordinates
from maegeri.ik.targets import Targets
from maegeri.model.skeleton import GROUND

_LEAST_SWING = np.radians(2)  # an angle that moves less explains nothing
_LEAST_FRAMES = 10  # a line through fewer would mostly fit noise
_CLEAR_CORRELATION = 0.7  # at which the angle explains about half of the residual's variance
_CLEAR_AMPLITUDE = 0.002  # m; less is lost in a recording's noise
_LEAST_VARIATION = 1e-18  # m², in place of the zero of a perfect fit
_COLLINEAR = 1e-6  # relative singular value below which angles that move together count as one


@dataclass(frozen=True)
class Skin:
    """A sign of skin movement: how a marker's residual goes with the angle of a joint beside it."""

    marker: str
    """The name of the marker."""

    segment: str
    """The name of the body that carries it."""

    coordinate: str
    """The name of the nearby angle that explains most of its residual."""

    correlation: float
    """The correlation of the residual with that angle, from 0 to 1."""

    per_degree: list[float]
    """How far the marker slides per degree of that angle, as [x, y, z] in metres in the segment's frame."""

    amplitude: float
    """How far it slides over the angle's whole range in the trial, in metres."""

    @property
    def is_clear(self) -> bool:
        return self.correlation > _CLEAR_CORRELATION and self.amplitude > _CLEAR_AMPLITUDE


class _Regressions(NamedTuple):
    """Markers that are seen in the same good frames, and what their residuals are regressed on."""

    places: list[int]  # among the targets' markers
    frames: np.ndarray  # the numbers of those frames
    angles: np.ndarray  # (angles,): the free coordinates that swing in those frames, near any of the markers
    is_near: np.ndarray  # (markers, angles)


def skin_movement(fit: Fit, good: np.ndarray, freedoms: Freedoms) -> list[Skin]:
    """For each marker beside a joint that moves in the `good` frames; the largest first."""
    found = []
    for regressions in _regressions(fit, good, freedoms):
        if len(regressions.angles):
            found += _strongest_relations(fit, regressions)
    return sorted(found, key=lambda skin: -skin.amplitude)


def _strongest_relations(fit: Fit, regressions: _Regressions) -> list[Skin]:
    """Fits a line to each residual against each angle near it, and takes the one with the highest R²."""
    frames = regressions.frames
    angles = _centred(fit.q.T[regressions.angles].take(frames, axis=-1))  # (angles, frames)
    by_marker = fit.residuals.transpose(1, 2, 0)
    residuals = _centred(by_marker[regressions.places].take(frames, axis=-1))  # (markers, 3, frames)
    angle_squares = np.einsum("jf,jf->j", angles, angles)
    residual_squares = np.einsum("mif,mif->m", residuals, residuals)
    slopes = residuals @ angles.T / angle_squares  # (markers, 3, angles), in metres per radian
    slope_sizes = np.linalg.norm(slopes, axis=1)  # (markers, angles), as are the following
    r_squared = angle_squares * slope_sizes**2 / np.maximum(residual_squares, _LEAST_VARIATION)[:, None]
    amplitudes = slope_sizes * np.ptp(angles, axis=1)
    best_angles = np.where(regressions.is_near, r_squared, -1.0).argmax(axis=1)

    found = []
    for row in np.flatnonzero(regressions.is_near.any(axis=1)).tolist():
        marker = fit.targets.markers[regressions.places[row]]
        best = best_angles[row]
        skin = Skin(
            marker=marker.name,
            segment=marker.body,
            coordinate=fit.targets.tree.free[regressions.angles[best]].name,
            correlation=math.sqrt(r_squared[row, best]),
            per_degree=(slopes[row, :, best] * math.radians(1)).tolist(),
            amplitude=float(amplitudes[row, best]),
        )
        found.append(skin)
    return found


def _centred(values: Array) -> Array:
    return np.asarray(values - values.mean(axis=-1, keepdims=True))


def corrected_positions(fit: Fit, good: np.ndarray, freedoms: Freedoms) -> Array:
    """The measured markers, less each one's mean residual and the part that is linear in nearby angles."""
    positions = fit.targets.positions.copy()
    for regressions in _regressions(fit, good, freedoms):
        frames = regressions.frames
        for place, is_near in zip(regressions.places, regressions.is_near, strict=True):
            angles = fit.q[:, regressions.angles[is_near]]
            terms = np.column_stack([np.ones(len(angles)), angles - angles[frames].mean(axis=0)])
            coefficients = np.linalg.lstsq(terms[frames], fit.residuals[frames, place], rcond=_COLLINEAR)[0]
            in_segment = terms @ coefficients
            rotation = fit.bodies[fit.targets.markers[place].body].rotation
            positions[:, place] -= np.einsum("fij,fj->fi", rotation, in_segment)
    return positions


def _regressions(fit: Fit, good: np.ndarray, freedoms: Freedoms) -> Iterator[_Regressions]:
    """Of the markers that are seen in enough good frames. Without gaps, they are all regressed at once."""
    usable = fit.targets.present.T & good  # (markers, frames)
    places_by_pattern: dict[bytes, list[int]] = {}
    for place, flags in enumerate(usable):
        places_by_pattern.setdefault(flags.tobytes(), []).append(place)

    is_joint_angle = freedoms.is_angle & ~freedoms.root  # turning the whole body stretches no skin
    near = _coordinates_near(fit.targets)
    is_near = np.array([near[marker.body] for marker in fit.targets.markers]) & is_joint_angle
    for places in places_by_pattern.values():
        frames = np.flatnonzero(usable[places[0]])
        if len(frames) >= _LEAST_FRAMES:
            angles = np.flatnonzero(is_near[places].any(axis=0))
            swings = np.ptp(fit.q.T[angles].take(frames, axis=-1), axis=1)
            swinging = angles[swings > _LEAST_SWING]
            yield _Regressions(places, frames, swinging, is_near[places][:, swinging])


def _coordinates_near(targets: Targets) -> dict[str, np.ndarray]:
    """For each body with markers, flags for the free coordinates between it and the next such bodies."""
    tree = targets.tree
    bodies = {body.name: body for body in tree.model.bodies}
    near = {body: np.zeros(len(tree.free), bool) for body in targets.places_on}
    for outer in near.keys() - {GROUND}:
        between = joint_coordinates(tree, bodies[outer].joint)
        inner = bodies[outer].parent
        while inner != GROUND and inner not in near:
            between += joint_coordinates(tree, bodies[inner].joint)
            inner = bodies[inner].parent
        near[outer][between] = True
        if inner in near:
            near[inner][between] = True
    return near
