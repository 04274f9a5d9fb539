"""The poses of rigid bodies from their markers, in many frames at once. Lengths are in metres."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import BodyPoses
from maegeri.ik.nearest_rotation import nearest_rotations

FEWEST_MARKERS = 3  # with fewer, the body could spin about the line through them
_LEAST_WIDTH = 0.003  # m; markers that lie closer than this to one line also leave that rotation open
_TINY = 1e-300  # in place of a zero divisor


class Cluster(NamedTuple):
    """The markers of one rigid body."""

    local: Array  # (markers, 3), in the body's frame
    measured: Array  # (frames, markers, 3), with NaN in its gaps
    weights: Array  # (markers,)
    usable: np.ndarray  # (frames,): flags those in which the markers fix the rotation


class _Moments(NamedTuple):
    """Of a cluster's markers, by their weights. The frames come last, where NumPy is quickest over them."""

    local_centroid: Array  # (3, frames)
    centroid: Array  # (3, frames)
    covariance: Array  # (3, 3, frames), of the measured markers with the local ones


def rigid_fits(clusters: list[Cluster]) -> list[BodyPoses]:
    """For each, the rotation R and the origin o that minimise Σ wᵢ·|R·localᵢ + o − measuredᵢ|² in each frame.

    R is the rotation nearest to the covariance of the two sets, and o makes their centroids meet.
    The pose means nothing in a frame that is not usable.
    """
    if not clusters:
        return []
    moments = [_moments_of(cluster) for cluster in clusters]
    covariances = np.concatenate([each.covariance for each in moments], axis=2)
    rotations = np.split(nearest_rotations(covariances), len(clusters), axis=2)
    poses = []
    for rotation, each in zip(rotations, moments, strict=True):
        origin = each.centroid - np.einsum("ijf,jf->if", rotation, each.local_centroid)
        poses.append(BodyPoses(rotation.transpose(2, 0, 1), origin.T))
    return poses


def _moments_of(cluster: Cluster) -> _Moments:
    measured = np.ascontiguousarray(cluster.measured.T)  # (3, markers, frames)
    present = ~np.isnan(measured[0])
    measured = np.where(present, measured, 0.0)
    shares = present * cluster.weights[:, None] / np.maximum(cluster.weights @ present, _TINY)
    centroid = np.einsum("mf,imf->if", shares, measured)
    covariance = cluster.local.T @ ((measured - centroid[:, None]) * shares)
    # A frame without a nearest rotation would keep all the others iterating.
    covariance[..., ~cluster.usable] = np.eye(3)[..., None]
    return _Moments(cluster.local.T @ shares, centroid, covariance)


def fixes_rotation(local: Array, present: np.ndarray) -> np.ndarray:
    """(frames,): whether the markers that are `present` (frames, markers) determine the body's rotation."""
    if present.all():
        return np.full(len(present), _width(local.tobytes()) > _LEAST_WIDTH)
    # Gaps come in few patterns, so each is measured once.
    packed = np.ascontiguousarray(present).view(f"V{len(local)}").ravel()  # far quicker to sort than rows
    _, examples, pattern_of_frame = np.unique(packed, return_index=True, return_inverse=True)
    widths = np.array([_width(local[present[frame]].tobytes()) for frame in examples])
    return np.asarray(widths[pattern_of_frame] > _LEAST_WIDTH)


@lru_cache(maxsize=256)
def _width(packed_points: bytes) -> float:
    """How far the points (n, 3) spread away from their best line: their second singular value."""
    points = np.frombuffer(packed_points).reshape(-1, 3)
    if len(points) < FEWEST_MARKERS:
        return 0.0
    _length, width, _thickness = np.linalg.svdvals(points - points.mean(axis=0))
    return float(width)


def turn_between(a: Array, b: Array) -> Array:
    """(frames, 3): the rotation vector that takes the rotations `a` to `b`, for less than half a turn."""
    r = np.einsum("fik,fjk->ijf", b, a)
    axis_times_sine = 0.5 * np.array([r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1]])
    sine = np.linalg.norm(axis_times_sine, axis=0)
    cosine = (r[0, 0] + r[1, 1] + r[2, 2] - 1) / 2
    return np.asarray(axis_times_sine * (np.arctan2(sine, cosine) / np.maximum(sine, _TINY))).T
