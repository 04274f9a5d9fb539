"""The part of each marker's residual that goes with the angles of the joints next to it."""

from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import Fit
from maegeri.model.skeleton import Marker

_LEAST_SWING = np.radians(2)  # an angle that moves less explains nothing
_LEAST_FRAMES = 10
_CLEAR_CORRELATION, _CLEAR_AMPLITUDE = 0.7, 0.002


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


def skin_movement(fit: Fit, good: np.ndarray, root: np.ndarray) -> list[Skin]:
    """For each marker beside a joint that moves; the largest first."""
    found, tree = [], fit.targets.tree
    for place, marker, rows, near in _regressions(fit, good, root):
        if near:
            angles, residuals = (
                values - values.mean(axis=0) for values in (fit.q[:, near][rows], fit.residuals[rows, place])
            )
            squares = np.einsum("fj,fj->j", angles, angles)
            slopes = angles.T @ residuals / squares[:, None]
            explained = (
                squares * np.einsum("ji,ji->j", slopes, slopes) / max(np.vdot(residuals, residuals), 1e-18)
            )
            best = int(explained.argmax())
            amplitude = float(np.linalg.norm(slopes[best]) * np.ptp(angles[:, best]))
            per_degree = np.radians(slopes[best]).tolist()
            name, correlation = tree.free[near[best]].name, float(np.sqrt(explained[best]))
            found.append(Skin(marker.name, marker.body, name, correlation, per_degree, amplitude))
    return sorted(found, key=lambda skin: -skin.amplitude)


def corrected_positions(fit: Fit, good: np.ndarray, root: np.ndarray) -> Array:
    """The measured markers, less each one's mean residual and the part that is linear in nearby angles."""
    positions = fit.targets.positions.copy()
    for place, marker, rows, near in _regressions(fit, good, root):
        terms = np.column_stack([np.ones(len(fit.q)), fit.q[:, near] - fit.q[:, near][rows].mean(axis=0)])
        systematic = terms @ np.linalg.lstsq(terms[rows], fit.residuals[rows, place], rcond=1e-6)[0]
        positions[:, place] -= np.einsum("fij,fj->fi", fit.bodies[marker.body].rotation, systematic)
    return positions


def _regressions(
    fit: Fit, good: np.ndarray, root: np.ndarray
) -> list[tuple[int, Marker, np.ndarray, list[int]]]:
    """Each marker that is seen enough, with its place, its usable frames, and the angles near it."""
    tree, usable = fit.targets.tree, fit.targets.present & good[:, None]
    near, found = _angles_near(fit), []
    for place, marker in enumerate(fit.targets.markers):
        if len(rows := np.flatnonzero(usable[:, place])) >= _LEAST_FRAMES:
            angles = [j for j in near[marker.body] if tree.si_factors[tree.free[j].name] != 1 and not root[j]]
            swings = np.ptp(fit.q[:, angles][rows], axis=0)
            found.append(
                (
                    place,
                    marker,
                    rows,
                    [j for j, swing in zip(angles, swings, strict=True) if swing > _LEAST_SWING],
                )
            )
    return found


def _angles_near(fit: Fit) -> dict[str, list[int]]:
    """For each body with markers, the free coordinates between it and the next such bodies."""
    tree = fit.targets.tree
    near: dict[str, set[int]] = {marker.body: set() for marker in fit.targets.markers}
    bodies = {body.name: body for body in tree.model.bodies}
    for name in near.keys() & bodies.keys():
        inner, between = name, set[int | None]()
        while inner in bodies and (inner == name or inner not in near):
            axes = bodies[inner].joint.rotations + bodies[inner].joint.translations
            between |= {tree.coordinates[axis.coordinate].index for axis in axes if axis.coordinate}
            inner = bodies[inner].parent
        for end in near.keys() & {name, inner}:
            near[end] |= {index for index in between if index is not None}
    return {name: sorted(indices) for name, indices in near.items()}
