"""What to distrust in a fit. Distances are in metres and angles in degrees; frames count from 0."""

from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.markers import TURNS
from maegeri.ik.fit import Fit, mean_where
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.segments import Segments, neighbours, turn_between
from maegeri.mechanics.pose import Pose

# A coordinate is unobservable if a millimetre of noise in the markers could move it by 15°, or by 5 cm.
_UNOBSERVABLE_ANGLE, _UNOBSERVABLE_DISTANCE = np.radians(15) / 1e-3, 50.0
_JUMP_ANGLE, _JUMP_DISTANCE = 20.0, 0.1
_MOST_JUMPS = 1000
_CLEAR_ANGLE, _CLEAR_GAP = 10.0, 0.03
_NOISE = 0.002  # no marker is trusted beyond this


@dataclass(frozen=True)
class FrameErrors:
    """Unweighted, over the markers present; null in a frame without any."""

    time: list[float]
    rms: list[float | None]
    max: list[float | None]


@dataclass(frozen=True)
class MarkerErrors:
    """`offset` is the mean residual in the segment's frame. `residual_weight` is what `reweight` uses."""

    segment: str
    weight: float
    missing: int
    rms: float
    max: float
    offset: list[float]
    residual_weight: float


@dataclass(frozen=True)
class Jump:
    frame: int
    time: float
    coordinate: str
    change: float


@dataclass(frozen=True)
class Disagreement:
    """Between a segment's own pose against its `parent`'s, and what the joints between them allow.

    `gap` is how far the two come apart at the joint. Both are root mean squares, with their peaks.
    """

    segment: str
    parent: str
    angle: float
    max_angle: float
    gap: float
    max_gap: float
    frames: list[list[int]]  # the first and last of each stretch with over 10° or 3 cm


def frame_errors(fit: Fit) -> FrameErrors:
    present = fit.targets.present
    worst = np.where(present.any(axis=1), np.nan_to_num(fit.distances).max(axis=1), np.nan)
    rms = np.sqrt(mean_where(fit.distances**2, present, axis=1))
    return FrameErrors(
        fit.targets.times.tolist(), *([None if x != x else x for x in v.tolist()] for v in (rms, worst))
    )


def marker_errors(fit: Fit, good: np.ndarray) -> dict[str, MarkerErrors]:
    """Over the `good` frames, or all in which the marker is seen if it is in none of those."""
    targets, counted = fit.targets, fit.targets.present & good[:, None]
    counted |= targets.present & ~counted.any(axis=0)
    squares = mean_where(fit.distances**2, counted, axis=0)
    offsets = mean_where(fit.residuals, counted[..., None], axis=0).tolist()
    trust = 1 / (squares + _NOISE**2)
    columns = (
        targets.weights,
        (~targets.present).sum(axis=0),
        np.sqrt(squares),
        np.where(counted, fit.distances, 0).max(axis=0),
    )
    rows = zip(
        targets.markers,
        *(c.tolist() for c in columns),
        offsets,
        (trust / np.median(trust)).tolist(),
        strict=True,
    )
    return {marker.name: MarkerErrors(marker.body, *rest) for marker, *rest in rows}


def unobservable(fit: Fit, freedoms: Freedoms, uncertainty: Array) -> dict[str, list[list[int]]]:
    loose = uncertainty > np.where(freedoms.is_angle, _UNOBSERVABLE_ANGLE, _UNOBSERVABLE_DISTANCE)
    return {c.name: stretches(loose[:, j]) for j, c in enumerate(fit.targets.tree.free) if loose[:, j].any()}


def stretches(flags: np.ndarray) -> list[list[int]]:
    """The first and last frame of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    pairs: list[list[int]] = (edges - [0, 1]).tolist()
    return pairs


def jumps(fit: Fit, freedoms: Freedoms) -> list[Jump]:
    """Changes from one frame to the next that are far from those just before and after."""
    tree, times = fit.targets.tree, fit.targets.times
    changes = np.diff(fit.q, axis=0) / [tree.si_factors[c.name] for c in tree.free]
    limits = np.where(freedoms.is_angle, _JUMP_ANGLE, _JUMP_DISTANCE)
    found = []
    for frame, j in np.argwhere(np.abs(changes) > limits).tolist():
        around = np.delete(changes[max(frame - 3, 0) : frame + 4, j], min(frame, 3))
        if abs(changes[frame, j] - (np.median(around) if len(around) else 0)) > limits[j]:
            found.append(
                Jump(frame + 1, float(times[frame + 1]), tree.free[j].name, float(changes[frame, j]))
            )
            if len(found) == _MOST_JUMPS:
                break
    return found


def disagreements(fit: Fit, segments: Segments, good: np.ndarray) -> list[Disagreement]:
    """`fit` is the linked one."""
    found, bodies = [], {body.name: body for body in fit.targets.tree.model.bodies}
    for inner, outer, rows in neighbours(fit, segments):
        if (rows := rows & good).any():
            own, linked = (poses[outer].seen_from(poses[inner]) for poses in (segments.bodies, fit.bodies))
            angles = np.degrees(np.linalg.norm(turn_between(linked.rotation, own.rotation), axis=1))
            centre = bodies[outer].joint.location_in_child
            gaps = np.linalg.norm(own.locate(centre) - linked.locate(centre), axis=1)
            figures = [
                float(x) for v in (angles[rows], gaps[rows]) for x in (np.sqrt(np.mean(v * v)), v.max())
            ]
            clear = stretches(rows & ((angles > _CLEAR_ANGLE) | (gaps > _CLEAR_GAP)))
            found.append(Disagreement(outer, inner, figures[0], figures[1], figures[2], figures[3], clear))
    return found


def posture_warnings(fit: Fit, freedoms: Freedoms, rms: float, up: str) -> list[str]:
    """Of signs that the trial's axes or labels are not the model's."""
    if freedoms.root_body:
        at_rest = Pose.default(fit.targets.tree).body(freedoms.root_body).rotation
        upward = np.median(fit.bodies[freedoms.root_body].rotation @ list(at_rest.y), axis=0)
        if upward[1] < 0.5:
            own_axes = upward @ np.array(TURNS[up])
            axis = int(np.abs(own_axes).argmax())
            likely = "-" * bool(own_axes[axis] < 0) + "xyz"[axis]
            return [
                f"The subject seems to be lying down, with the head towards {likely}. "
                f"If that axis is up in the recording, use `--up {likely}`."
            ]
    if rms > 0.06:
        return [
            f"The markers miss the model by {100 * rms:.0f} cm. Check the up axis (`--up z`?), the labels "
            "and the model's scale."
            + " The model is fixed in space, so the trial needs its origin too."
            * (not freedoms.root_body)
        ]
    return []
