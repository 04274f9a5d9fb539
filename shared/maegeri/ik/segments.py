"""Each segment's own pose from its own markers, with no joint to hold it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import BodyPoses, Fit, stacked
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.rigid import FEWEST_MARKERS, Cluster, fixes_rotation, rigid_fits, turn_between
from maegeri.ik.targets import Targets
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import Twist
from maegeri.mechanics.vectors import Placement
from maegeri.model.skeleton import GROUND

_ANGLE_STEPS = 8  # of Gauss-Newton, which starts near the answer at the linked fit
_DISTANCE_STEPS = 2  # fewer, since a position is linear in them unless they follow a curve
_DAMPING = 1e-6  # keeps a step finite where two of a joint's axes line up


class Segments(NamedTuple):
    """A segment has its linked pose in the frames in which it is not `posed` by three markers."""

    bodies: dict[str, BodyPoses]
    posed: dict[str, np.ndarray]  # (frames,) flags, for the ground and each segment that is ever posed


class Neighbours(NamedTuple):
    """A posed segment, and the nearest posed one on its way to the ground."""

    inner: str
    outer: str
    both_posed: np.ndarray  # (frames,) flags


def pose_segments(fit: Fit) -> Segments:
    """`fit` is the linked one."""
    clusters = _clusters(fit.targets)
    bodies = dict(fit.bodies)
    posed = {GROUND: np.ones(len(fit.q), bool)}
    for name, own in zip(clusters, rigid_fits(list(clusters.values())), strict=True):
        posed[name] = clusters[name].usable
        np.copyto(own.rotation, fit.bodies[name].rotation, where=~posed[name][:, None, None])
        np.copyto(own.origin, fit.bodies[name].origin, where=~posed[name][:, None])
        bodies[name] = own
    return Segments(bodies, posed)


def _clusters(targets: Targets) -> dict[str, Cluster]:
    """Of the bodies whose markers fix their rotation in at least one frame."""
    clusters = {}
    for body in targets.tree.model.bodies:
        places = targets.places_on.get(body.name, [])
        if len(places) < FEWEST_MARKERS:
            continue
        local = np.array([targets.markers[place].location for place in places], float)
        usable = fixes_rotation(local, targets.present[:, places])
        if usable.any():
            clusters[body.name] = Cluster(
                local, targets.positions[:, places], targets.weights[places], usable
            )
    return clusters


def neighbours(fit: Fit, segments: Segments) -> list[Neighbours]:
    """The pairs that are posed together in at least one frame."""
    parents = {body.name: body.parent for body in fit.targets.tree.model.bodies}
    pairs = []
    for outer in parents:
        if outer not in segments.posed:
            continue
        inner = parents[outer]
        while inner not in segments.posed:
            inner = parents[inner]
        both_posed = segments.posed[outer] & segments.posed[inner]
        if both_posed.any():
            pairs.append(Neighbours(inner, outer, both_posed))
    return pairs


def coordinates_of(fit: Fit, segments: Segments, freedoms: Freedoms) -> Array:
    """(frames, free): joint by joint, the angles nearest to the segments' relative rotation, then the
    distances nearest to their relative position.

    What no pair of posed segments determines keeps its value in the linked `fit`.
    """
    q = fit.q
    for _ in range(_ANGLE_STEPS):
        q = _step_joints(fit, segments, q, freedoms.is_angle, _rotation_error)
        q = np.clip(q, freedoms.low, freedoms.high)
    for _ in range(_DISTANCE_STEPS):
        q = _step_joints(fit, segments, q, ~freedoms.is_angle, _position_error)
        q = np.clip(q, freedoms.low, freedoms.high)
    return q


class _JointError(NamedTuple):
    """How far a joint has yet to turn or slide, and how each of its n coordinates moves it."""

    error: Array  # (frames, 3)
    slopes: Array  # (frames, n, 3)

    def step(self) -> Array:
        """(frames, n), by Gauss-Newton: (slopes·slopesᵀ + damping)·step = slopes·error."""
        matrix = self.slopes @ self.slopes.transpose(0, 2, 1) + _DAMPING * np.eye(self.slopes.shape[1])
        return np.asarray(np.linalg.solve(matrix, self.slopes @ self.error[..., None])[..., 0])


def _step_joints(
    fit: Fit,
    segments: Segments,
    q: Array,
    moving: np.ndarray,
    error_of: Callable[[Placement, BodyPoses, list[Twist]], _JointError],
) -> Array:
    """`q` after one step of the coordinates that are flagged as `moving`, between each two neighbours."""
    tree = fit.targets.tree
    pose = Pose(tree, list(q.T.copy()))
    stepped = q.copy()
    for pair in neighbours(fit, segments):
        inner_link = tree.link_of_body[pair.inner]
        outer_link = tree.link_of_body[pair.outer]
        twists = {j: twist for j, twist in pose.twists(inner_link, outer_link).items() if moving[j]}
        if twists:
            now = pose.placement(inner_link, outer_link)
            wanted = segments.bodies[pair.outer].seen_from(segments.bodies[pair.inner])
            step = error_of(now, wanted, list(twists.values())).step()
            frames = np.flatnonzero(pair.both_posed)
            stepped[frames[:, None], list(twists)] += step[frames]
    return stepped


def _rotation_error(now: Placement, wanted: BodyPoses, twists: list[Twist]) -> _JointError:
    frame_count = len(wanted.origin)
    return _JointError(
        error=turn_between(BodyPoses.of(now, frame_count).rotation, wanted.rotation),
        slopes=np.stack([stacked(twist.angular, frame_count) for twist in twists], axis=1),
    )


def _position_error(now: Placement, wanted: BodyPoses, twists: list[Twist]) -> _JointError:
    frame_count = len(wanted.origin)
    return _JointError(
        error=wanted.origin - stacked(now.origin, frame_count),
        slopes=np.stack([stacked(twist.at(now.origin), frame_count) for twist in twists], axis=1),
    )
