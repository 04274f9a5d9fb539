"""What to distrust in a fit. Distances are in metres and angles in degrees; frames count from 0."""

import math
from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.markers import TURNS
from maegeri.ik.fit import BodyPoses, Fit, mean_where
from maegeri.ik.freedoms import Freedoms, default_pose
from maegeri.ik.rigid import turn_between
from maegeri.ik.segments import Neighbours, Segments, neighbours
from maegeri.ik.solver import batches

# A coordinate is unobservable if a millimetre of noise in the markers could move it by 15°, or by 5 cm.
_UNOBSERVABLE_ANGLE = np.radians(15) / 0.001  # radians per metre
_UNOBSERVABLE_DISTANCE = 0.05 / 0.001  # metres per metre

# From one frame to the next, no real movement changes its pace by this much.
_JUMP_ANGLE = 20.0
_JUMP_DISTANCE = 0.1
_JUMP_NEIGHBOURS = 3  # changes on each side, whose median is not swayed by a jump back
_MOST_JUMPS = 1000  # keeps the findings of a hopeless trial small

# A segment that disagrees with its joint by more than this does so beyond the usual skin movement.
_CLEAR_ANGLE = 10.0
_CLEAR_GAP = 0.03
_POSES_AT_ONCE = 4096  # pairs times frames

LYING_DOWN = "The subject seems to be lying down"
_MARKER_NOISE = 0.002  # no marker is trusted beyond this, however well it fits
_UPRIGHT = 0.5  # the cosine of 60°; a root that mostly leans further is lying down
_LARGE_RMS = 0.06  # more than even an unscaled model misses by


@dataclass(frozen=True)
class FrameErrors:
    """The marker errors of each frame, without weights and over the markers that it has."""

    time: list[float]
    """The time of each frame, in seconds."""

    rms: list[float | None]
    """Each frame's RMS distance between the measured markers and the model's, in metres. It is null in a
    frame without markers.
    """

    max: list[float | None]
    """Each frame's largest such distance, in metres. It is null in a frame without markers."""


@dataclass(frozen=True)
class MarkerErrors:
    """How well one marker was fitted, over the frames that fit well."""

    segment: str
    """The name of the body that carries the marker."""

    weight: float
    """The weight that the marker had in the fit."""

    missing: int
    """The number of frames in which it was not recorded."""

    rms: float
    """The RMS distance between the measured marker and the model's, in metres."""

    max: float
    """The largest distance between the measured marker and the model's, in metres."""

    offset: list[float]
    """The mean of the measured position less the model's, as [x, y, z] in metres in the segment's frame. A
    large one suggests a misplaced marker.
    """

    residual_weight: float
    """The weight that `reweight` gives such a marker: 1/(mean square error + (2 mm)²), relative to the median
    of all markers.
    """


@dataclass(frozen=True)
class Jump:
    """A sudden change of a coordinate between two frames, 20° or 10 cm beyond the changes around it."""

    frame: int
    """The frame after the jump, counted from 0."""

    time: float
    """The time of that frame, in seconds."""

    coordinate: str
    """The name of the coordinate that jumps."""

    change: float
    """How much it has changed since the frame before, in degrees or metres."""


@dataclass(frozen=True)
class Disagreement:
    """How far a segment's own markers put it from where its joint allows it to be.

    A joint's constraint can hide laxity, and this shows it.
    """

    segment: str
    """The name of the segment beyond the joint."""

    parent: str
    """The name of the neighbouring segment against which its pose is taken."""

    angle: float
    """The RMS angle between its free pose and its pose in the linked model, in degrees."""

    max_angle: float
    """The largest such angle, in degrees."""

    gap: float
    """The RMS distance by which the two segments come apart at the joint, in metres."""

    max_gap: float
    """The largest such distance, in metres."""

    frames: list[list[int]]
    """The [first, last] frames of each stretch with over 10° or 3 cm, counted from 0."""


def frame_errors(fit: Fit) -> FrameErrors:
    present = fit.targets.present
    rms = np.sqrt(mean_where(fit.distances**2, present, axis=1))
    largest = np.fmax.reduce(fit.distances, axis=1)  # which passes over gaps
    return FrameErrors(time=fit.targets.times.tolist(), rms=_none_for_nan(rms), max=_none_for_nan(largest))


def _none_for_nan(values: Array) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def marker_errors(fit: Fit, good: np.ndarray) -> dict[str, MarkerErrors]:
    """Over the `good` frames, or all in which the marker is seen if it is in none of those."""
    targets = fit.targets
    counted = targets.present & good[:, None]
    counted |= targets.present & ~counted.any(axis=0)
    missing = (~targets.present).sum(axis=0)
    mean_squares = mean_where(fit.distances**2, counted, axis=0)
    largest = np.where(counted, fit.distances, 0).max(axis=0)
    offsets = mean_where(fit.residuals, counted[..., None], axis=0)
    inverse_variances = 1 / (mean_squares + _MARKER_NOISE**2)
    residual_weights = inverse_variances / np.median(inverse_variances)
    return {
        marker.name: MarkerErrors(
            segment=marker.body,
            weight=targets.weights[place].item(),
            missing=int(missing[place]),
            rms=math.sqrt(mean_squares[place]),
            max=float(largest[place]),
            offset=offsets[place].tolist(),
            residual_weight=float(residual_weights[place]),
        )
        for place, marker in enumerate(targets.markers)
    }


def unobservable(fit: Fit, freedoms: Freedoms, uncertainty: Array) -> dict[str, list[list[int]]]:
    """By coordinate, the stretches in which its `uncertainty` (frames, free) is too large."""
    too_loose = uncertainty > np.where(freedoms.is_angle, _UNOBSERVABLE_ANGLE, _UNOBSERVABLE_DISTANCE)
    return {
        coordinate.name: stretches(flags)
        for coordinate, flags in zip(fit.targets.tree.free, too_loose.T, strict=True)
        if flags.any()
    }


def stretches(flags: np.ndarray) -> list[list[int]]:
    """The first and last frame of each run of true flags."""
    padded = np.concatenate([[False], flags, [False]])
    switches = np.flatnonzero(padded[1:] != padded[:-1])
    return [[first, end - 1] for first, end in switches.reshape(-1, 2).tolist()]


def jumps(fit: Fit, freedoms: Freedoms) -> list[Jump]:
    """Changes from one frame to the next that are far from those just before and after."""
    tree = fit.targets.tree
    changes = np.diff(fit.q, axis=0) / [tree.si_factors[coordinate.name] for coordinate in tree.free]
    limits = np.where(freedoms.is_angle, _JUMP_ANGLE, _JUMP_DISTANCE)
    found = []
    for before, j in np.argwhere(np.abs(changes) > limits).tolist():
        change = float(changes[before, j])
        if abs(change - _median_around(changes[:, j], before)) > limits[j]:
            frame = before + 1
            found.append(Jump(frame, float(fit.targets.times[frame]), tree.free[j].name, change))
            if len(found) == _MOST_JUMPS:
                break
    return found


def _median_around(changes: Array, place: int) -> float:
    """Of the changes on both sides of `place`, without that one itself."""
    earlier = changes[max(place - _JUMP_NEIGHBOURS, 0) : place]
    later = changes[place + 1 : place + 1 + _JUMP_NEIGHBOURS]
    around = np.concatenate([earlier, later])
    return float(np.median(around)) if len(around) else 0.0


def disagreements(linked: Fit, segments: Segments, good: np.ndarray) -> list[Disagreement]:
    """For each two neighbouring segments, over the `good` frames in which both are posed."""
    pairs = [pair for pair in neighbours(linked, segments) if (pair.both_posed & good).any()]
    # Short trials take many pairs at once, which saves time, and long ones few, which saves memory.
    groups = batches(len(pairs), _POSES_AT_ONCE // len(good) + 1)
    return [found for group in groups for found in _disagreements_of(pairs[group], linked, segments, good)]


def _disagreements_of(
    pairs: list[Neighbours], linked: Fit, segments: Segments, good: np.ndarray
) -> list[Disagreement]:
    joints = {body.name: body.joint for body in linked.targets.tree.model.bodies}
    free = _relative_poses(pairs, segments.bodies)
    jointed = _relative_poses(pairs, linked.bodies)
    centres = np.array([joints[pair.outer].location_in_child for pair in pairs]).T.repeat(len(good), axis=1).T
    turns = np.linalg.norm(turn_between(jointed.rotation, free.rotation), axis=1)
    distances = np.linalg.norm(free.locate(centres) - jointed.locate(centres), axis=1)

    counted = np.array([pair.both_posed for pair in pairs]) & good  # (pairs, frames), as are the following
    angles = np.where(counted, np.degrees(turns).reshape(counted.shape), 0.0)
    gaps = np.where(counted, distances.reshape(counted.shape), 0.0)
    is_clear = (angles > _CLEAR_ANGLE) | (gaps > _CLEAR_GAP)
    rms_angles, rms_gaps = np.sqrt(np.square([angles, gaps]).sum(axis=-1) / counted.sum(axis=1)).tolist()
    max_angles, max_gaps = np.max([angles, gaps], axis=-1).tolist()
    return [
        Disagreement(
            segment=pair.outer,
            parent=pair.inner,
            angle=rms_angles[row],
            max_angle=max_angles[row],
            gap=rms_gaps[row],
            max_gap=max_gaps[row],
            frames=stretches(is_clear[row]),
        )
        for row, pair in enumerate(pairs)
    ]


def _relative_poses(pairs: list[Neighbours], bodies: dict[str, BodyPoses]) -> BodyPoses:
    """Each pair's outer segment in the axes of its inner one, with the frames of one pair after another."""
    outer = BodyPoses.joined([bodies[pair.outer] for pair in pairs])
    return outer.seen_from(BodyPoses.joined([bodies[pair.inner] for pair in pairs]))


def root_mean_square(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def posture_warnings(fit: Fit, freedoms: Freedoms, rms: float, up: str) -> list[str]:
    """Of signs that the trial, read with the axis `up`, has other axes or labels than the model."""
    likely_up = _head_axis_if_lying(fit, freedoms.root_body, up) if freedoms.root_body else None
    if likely_up:
        return [
            f"{LYING_DOWN}, with the head towards {likely_up}. "
            f"If that axis is up in the recording, use `--up {likely_up}`."
        ]
    if rms > _LARGE_RMS:
        warning = (
            f"The markers miss the model by {100 * rms:.0f} cm. Check the up axis (`--up z`?), the labels "
            "and the model's scale."
        )
        if not freedoms.root_body:
            warning += " The model is fixed in space, so the trial needs its origin too."
        return [warning]
    return []


def _head_axis_if_lying(fit: Fit, root_body: str, up: str) -> str | None:
    """The recording's axis, such as `-x`, towards which the head points. None if the subject is upright."""
    at_rest = default_pose(fit.targets.tree).body(root_body).rotation
    headward_in_body = np.array(list(at_rest.y))  # a rotation's row y is the vertical in the body's axes
    headward = np.median(fit.bodies[root_body].rotation @ headward_in_body, axis=0)
    _, height, _ = headward
    if height < _UPRIGHT:
        in_recording = headward @ np.array(TURNS[up])
        axis = int(np.abs(in_recording).argmax())
        sign = "-" if in_recording[axis] < 0 else ""
        return sign + "xyz"[axis]
    return None
