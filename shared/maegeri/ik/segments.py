"""Each segment's own pose from its own markers, with no joint to hold it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import Fit, Frames, stacked
from maegeri.ik.freedoms import Freedoms
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND

_LEAST_WIDTH = 0.003  # m; markers that lie closer than this to one line leave a rotation open
_STEPS, _MOST_STEPS = 8, 40


class Segments(NamedTuple):
    """A segment has its linked pose in the frames in which it is not `posed` by three markers."""

    bodies: dict[str, Frames]
    posed: dict[str, np.ndarray]


def pose_segments(fit: Fit) -> Segments:
    targets, bodies = fit.targets, dict(fit.bodies)
    posed = {GROUND: np.ones(len(fit.q), bool)}
    for name in (body.name for body in targets.tree.model.bodies):
        own = [k for k, marker in enumerate(targets.markers) if marker.body == name]
        if len(own) >= 3:
            local = np.array([targets.markers[k].location for k in own])
            found, usable = _rigid_fit(local, targets.positions[:, own], targets.weights[own])
            if usable.any():
                rotation = np.where(usable[:, None, None], found.rotation, bodies[name].rotation)
                bodies[name] = Frames(rotation, np.where(usable[:, None], found.origin, bodies[name].origin))
                posed[name] = usable
    return Segments(bodies, posed)


def _rigid_fit(local: Array, measured: Array, weights: Array) -> tuple[Frames, np.ndarray]:
    """The weighted least-squares pose, whose rotation is the one nearest to the markers' covariance."""
    present = ~np.isnan(measured[..., 0])
    shares = present * weights / np.maximum(present @ weights, 1e-300)[:, None]
    measured = np.where(present[..., None], measured, 0.0)
    centre, local_centre = np.einsum("fm,fmi->fi", shares, measured), shares @ local
    covariance = ((measured - centre[:, None]) * shares[..., None]).transpose(0, 2, 1) @ local
    rotation = _nearest_rotation(covariance)

    patterns, places = (
        np.unique(present, axis=0, return_inverse=True) if not present.all() else (present[:1], 0)
    )
    widths = [np.linalg.svd(local[p] - local[p].mean(axis=0))[1][1] if p.sum() >= 3 else 0 for p in patterns]
    usable = np.broadcast_to(np.array(widths)[places] > _LEAST_WIDTH, len(measured))
    return Frames(rotation, centre - np.einsum("fij,fj->fi", rotation, local_centre)), usable


def _nearest_rotation(matrices: Array) -> Array:
    """(frames, 3, 3). A matrix and its cofactors share their singular vectors, so adding them evens out the
    singular values and turns a mirror image round. This is several times quicker than decomposing each."""
    x = np.ascontiguousarray(matrices.transpose(1, 2, 0))
    x = np.pad(x, ((0, 2), (0, 2), (0, 0)), mode="wrap")  # so that slices give the next rows and columns
    for _ in range(_MOST_STEPS):
        x *= np.sqrt(3 / np.maximum(np.einsum("ijf,ijf->f", x[:3, :3], x[:3, :3]), 1e-300))
        cofactors = x[1:4, 1:4] * x[2:, 2:] - x[1:4, 2:] * x[2:, 1:4]
        if np.abs(cofactors - x[:3, :3]).max() < 1e-12:
            break
        x[:3, :3] += cofactors
        x[3:] = x[:2]
        x[:, 3:] = x[:, :2]
    return np.asarray(x[:3, :3].transpose(2, 0, 1))


def neighbours(fit: Fit, segments: Segments) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each posed segment's nearest posed ancestor, the segment, and the frames in which both are posed."""
    parents = {body.name: body.parent for body in fit.targets.tree.model.bodies}
    for name in (name for name in parents if name in segments.posed):
        inner = parents[name]
        while inner not in segments.posed:
            inner = parents[inner]
        if (both := segments.posed[name] & segments.posed[inner]).any():
            yield inner, name, both


def turn_between(a: Array, b: Array) -> Array:
    """(frames, 3): the rotation vector that takes the rotations `a` to `b`, for less than half a turn."""
    r = b @ a.transpose(0, 2, 1)
    sines = 0.5 * np.stack(
        [r[:, 2, 1] - r[:, 1, 2], r[:, 0, 2] - r[:, 2, 0], r[:, 1, 0] - r[:, 0, 1]], axis=1
    )
    sine = np.linalg.norm(sines, axis=1, keepdims=True)
    angle = np.arctan2(sine, (np.trace(r, axis1=1, axis2=2)[:, None] - 1) / 2)
    return np.asarray(sines * angle / np.maximum(sine, 1e-300))


def coordinates_of(fit: Fit, segments: Segments, freedoms: Freedoms) -> Array:
    """Joint by joint, the angles nearest to the segments' relative rotation, then the distances likewise.

    What no pair of posed segments determines keeps its linked value.
    """
    tree, q, count = fit.targets.tree, fit.q.copy(), len(fit.q)
    pairs = list(neighbours(fit, segments))
    for turning in (True, False):
        for _ in range(_STEPS if turning else 2):
            pose = Pose(tree, list(q.T.copy()))
            for inner, outer, rows in pairs:
                ends = tree.link_of_body[inner], tree.link_of_body[outer]
                twists = {j: t for j, t in pose.twists(*ends).items() if freedoms.is_angle[j] == turning}
                if not twists:
                    continue
                now, wanted = pose.placement(*ends), segments.bodies[outer].seen_from(segments.bodies[inner])
                if turning:
                    miss = turn_between(Frames.of(now, count).rotation, wanted.rotation)
                else:
                    miss = wanted.origin - stacked(now.origin, count)
                slopes = np.stack(
                    [stacked(t.angular if turning else t.at(now.origin), count) for t in twists.values()], 1
                )
                normal = slopes @ slopes.transpose(0, 2, 1) + 1e-6 * np.eye(len(twists))
                q[np.flatnonzero(rows)[:, None], list(twists)] += np.linalg.solve(
                    normal, slopes @ miss[..., None]
                )[rows, :, 0]
            q = np.clip(q, freedoms.low, freedoms.high)
    return q
