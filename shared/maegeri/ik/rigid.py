"""The pose of one rigid body from its markers, in many frames at once. Lengths are in metres."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import BodyPoses

FEWEST_MARKERS = 3  # with fewer, the body could spin about the line through them
_LEAST_WIDTH = 0.003  # m; markers that lie closer than this to one line also leave that rotation open
_MOST_ITERATIONS = 40  # ends the search in frames that have no nearest rotation, such as empty ones
_CONVERGED = 1e-12  # in the entries of a rotation matrix, which allows for rounding
_TINY = 1e-300  # in place of a zero divisor


def rigid_fit(local: Array, measured: Array, weights: Array) -> BodyPoses:
    """The rotation R and the origin o that minimise Σ wᵢ·|R·localᵢ + o − measuredᵢ|² in each frame.

    `local` is (markers, 3), `measured` (frames, markers, 3) with NaN in its gaps, and `weights` (markers,).
    R is the rotation nearest to the covariance of the two sets, and o makes their centroids meet.
    """
    present = ~np.isnan(measured[..., 0])
    shares = present * weights / np.maximum(present @ weights, _TINY)[:, None]
    measured = np.where(present[..., None], measured, 0.0)
    centroid = np.einsum("fm,fmi->fi", shares, measured)
    local_centroid = shares @ local
    weighted_arms = (measured - centroid[:, None]) * shares[..., None]
    rotation = _nearest_rotation(weighted_arms.transpose(0, 2, 1) @ local)
    return BodyPoses(rotation, centroid - np.einsum("fij,fj->fi", rotation, local_centroid))


def fixes_rotation(local: Array, present: np.ndarray) -> np.ndarray:
    """(frames,): whether the markers that are `present` (frames, markers) determine the body's rotation."""
    if present.all():
        return np.full(len(present), _width(local) > _LEAST_WIDTH)
    # Gaps come in few patterns, so each is measured once.
    patterns, pattern_of_frame = np.unique(present, axis=0, return_inverse=True)
    widths = np.array([_width(local[pattern]) for pattern in patterns])
    return np.asarray(widths[pattern_of_frame] > _LEAST_WIDTH)


def _width(points: Array) -> float:
    """How far the points (n, 3) spread away from their best line: their second singular value."""
    if len(points) < FEWEST_MARKERS:
        return 0.0
    _length, width, _thickness = np.linalg.svd(points - points.mean(axis=0)).S
    return float(width)


def _nearest_rotation(matrices: Array) -> Array:
    """(frames, 3, 3), by an iteration that is several times quicker than decomposing each matrix.

    A matrix and its cofactors share their singular vectors, so adding them evens out the singular values
    and turns a mirror image round. It ends at a rotation, which equals its own cofactors.
    """
    # With the frames last and the first two rows and columns repeated, slices give the cyclic neighbours.
    by_entry = np.ascontiguousarray(matrices.transpose(1, 2, 0))
    cyclic = np.pad(by_entry, ((0, 2), (0, 2), (0, 0)), mode="wrap")
    matrix = cyclic[:3, :3]  # a view
    plus_1 = slice(1, 4)
    plus_2 = slice(2, 5)
    for _ in range(_MOST_ITERATIONS):
        squares = np.einsum("ijf,ijf->f", matrix, matrix)
        cyclic *= np.sqrt(3 / np.maximum(squares, _TINY))  # a rotation's squares add up to 3
        cofactors = cyclic[plus_1, plus_1] * cyclic[plus_2, plus_2]
        cofactors -= cyclic[plus_1, plus_2] * cyclic[plus_2, plus_1]
        if np.abs(cofactors - matrix).max() < _CONVERGED:
            break
        matrix += cofactors
        cyclic[3:] = cyclic[:2]
        cyclic[:, 3:] = cyclic[:, :2]
    return np.asarray(matrix.transpose(2, 0, 1))


def turn_between(a: Array, b: Array) -> Array:
    """(frames, 3): the rotation vector that takes the rotations `a` to `b`, for less than half a turn."""
    r = b @ a.transpose(0, 2, 1)
    skew_part = [r[:, 2, 1] - r[:, 1, 2], r[:, 0, 2] - r[:, 2, 0], r[:, 1, 0] - r[:, 0, 1]]
    axis_times_sine = 0.5 * np.stack(skew_part, axis=1)
    sine = np.linalg.norm(axis_times_sine, axis=1, keepdims=True)
    cosine = (np.trace(r, axis1=1, axis2=2)[:, None] - 1) / 2
    return np.asarray(axis_times_sine * np.arctan2(sine, cosine) / np.maximum(sine, _TINY))
