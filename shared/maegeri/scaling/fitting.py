"""Finds the likeliest sizes, marker places and poses together, by Gauss and Newton's method.

How far markers stray from their places, and from frame to frame, is estimated on the way. So exact markers
give exact sizes, and what is only expected of a body counts for more as the markers say less.
"""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.scaling.equations import Equations, Estimate, Noise, Observations, Rows, trust_in
from maegeri.scaling.sizes import Sizes

STRAY = 4.0  # standard deviations, beyond which a marker is not where the model has it at all
_USUAL_PLACING, _WORST_PLACING = 0.012, 0.02  # m
_LEAST_NOISE = 2e-5  # m
_STILL = 0.05  # of the noise of placing: that of a static trial's median, if there is no other frame
# Skin moves alike in neighbouring frames and in every stride, so frames count for fewer than they are.
_MOVING_FRAMES_WORTH, _STATIC_FRAME_WORTH = 2, 0.5
_LOOSE = 5.0  # a spread beyond which it is only a bound, and no estimate
_SPARE_SHARE = 0.2  # of the equations, that must be left beyond the unknowns to tell the noise
_POORLY_OBSERVED = 0.05  # the standard deviation of a log factor
_LONGEST_STEP = 0.3  # radians, metres or the logarithm of a factor
_DAMPING = 1.0  # per square of those; it leaves the answer as it is
_CONVERGED = 0.05  # standard deviations in a step
_MOST_STEPS = 40


class Fitted(NamedTuple):
    sizes: Sizes
    estimate: Estimate
    noise: Noise
    covariance: Array  # of the unknowns of `sizes`

    @property
    def factors(self) -> Array:
        """(bodies, 3)."""
        return self.sizes.factors(self.estimate.sizes)

    def deviation_of(self, combinations: Array) -> Array:
        """Of each row of `combinations` (n, 3·bodies) times the log factors."""
        slopes = combinations @ self.sizes.basis
        return np.asarray(np.sqrt(np.einsum("ij,jk,ik->i", slopes, self.covariance, slopes)))


def fit(observed: Observations, sizes: Sizes, start: Estimate, placing: float = _USUAL_PLACING) -> Fitted:
    """The segments that turn out to be poorly observed are then held to their neighbours."""
    free = converged(observed, sizes.holding(np.empty(0)), start, placing)
    [loose] = np.nonzero(free.deviation_of(sizes.means) > _POORLY_OBSERVED)
    if not len(loose):
        return free
    return converged(observed, sizes.holding(loose), free.estimate, free.noise.placing)


def converged(observed: Observations, sizes: Sizes, estimate: Estimate, placing: float) -> Fitted:
    for number in range(_MOST_STEPS):
        equations = Equations(observed, sizes, estimate)
        before = placing
        if number and not observed.are_settled:
            placing = _noise_of_placing(observed, estimate, placing)
        noise = Noise(placing, _noise_of_frames(equations.misses, estimate, placing))
        step = _step(equations, noise, len(estimate.sizes))
        estimate = Estimate(*(now + change for now, change in zip(estimate, step.change, strict=True)))
        if number and step.length < _CONVERGED and abs(np.log(placing / before)) < _CONVERGED:
            break
    return Fitted(sizes, estimate, noise, step.covariance)


def strays_of(observed: Observations, shifts: Array, placing: float) -> np.ndarray:
    """(markers,) flags."""
    return np.asarray(np.linalg.norm(shifts / observed.spreads, axis=1) > STRAY * placing)


def _noise_of_placing(observed: Observations, estimate: Estimate, so_far: float) -> float:
    """From the shifts of the markers that are no strays, along the axes on which their places are known."""
    relative = estimate.shifts / observed.spreads
    is_stray = strays_of(observed, estimate.shifts, max(so_far, _USUAL_PLACING))
    counted = (observed.spreads < _LOOSE) & ~is_stray[:, None]
    spare = counted.sum() - estimate.q.shape[1] - len(estimate.sizes)
    if spare <= _SPARE_SHARE * counted.sum():
        return so_far
    squares = trust_in(relative / so_far) @ (counted * relative * relative).sum(axis=1)
    return float(np.clip(np.sqrt(squares / spare), _LEAST_NOISE, _WORST_PLACING))


def _noise_of_frames(misses: Array, estimate: Estimate, placing: float) -> Array:
    frames, free = estimate.q.shape
    if frames == 1:
        return np.array([_STILL * placing])
    moving = misses[1:][~np.isnan(misses[1:])]
    spare = max(moving.size - (frames - 1) * free, _SPARE_SHARE * moving.size)
    noise = max(float(np.sqrt(moving @ moving / spare)), _LEAST_NOISE)
    worths = np.append(_STATIC_FRAME_WORTH, np.full(frames - 1, _MOVING_FRAMES_WORTH / (frames - 1)))
    return np.asarray(noise / np.sqrt(worths))


class _Step(NamedTuple):
    change: Estimate
    length: float  # in standard deviations
    covariance: Array


class _Poses(NamedTuple):
    """The frames' own equations, with the slopes P by a pose and S by the shared unknowns."""

    normal: Array  # (frames, free, free): PᵀP
    step: Array  # (frames, free): of each pose while all else stays, −(PᵀP)⁻¹·Pᵀ·residuals

    @staticmethod
    def of(rows: Rows) -> "_Poses":
        p_transposed = rows.by_pose.transpose(0, 2, 1)
        normal = p_transposed @ rows.by_pose + _DAMPING * np.eye(rows.by_pose.shape[2])
        step = -np.linalg.solve(normal, p_transposed @ rows.residuals[..., None])[..., 0]
        return _Poses(np.asarray(normal), np.asarray(step))


def _step(equations: Equations, noise: Noise, size_count: int) -> _Step:
    """Each frame's pose is eliminated, which leaves equations for what the frames share.

    A pose changes by its own step, less (PᵀP)⁻¹·PᵀS times the change of the shared unknowns.
    """
    rows = equations.of_frames(noise)
    assert rows.by_shared is not None
    poses = _Poses.of(rows)
    coupling = rows.by_pose.transpose(0, 2, 1) @ rows.by_shared  # PᵀS
    following = np.asarray(np.linalg.solve(poses.normal, coupling), float)
    expected, by_expected = equations.of_shared(noise)

    def summed(a: Array, b: Array) -> Array:
        """Σ aᵀ·b over the frames."""
        return np.tensordot(a, b, axes=([0, 1], [0, 1]))

    of_frames = summed(rows.by_shared, rows.by_shared) - summed(coupling, following)
    matrix = of_frames + by_expected.T @ by_expected
    gradient = summed(rows.by_shared, rows.residuals) + summed(coupling, poses.step) + expected @ by_expected
    covariance = np.asarray(np.linalg.inv(matrix), float)
    shared = -covariance @ gradient
    length = float(np.max(np.abs(shared) / np.sqrt(np.abs(covariance.diagonal()))))
    shared *= _shortening(shared[:size_count])
    of_poses = poses.step - following @ shared
    change = Estimate(
        sizes=shared[:size_count],
        shifts=shared[size_count:].reshape(-1, 3),
        q=_shortening(of_poses)[:, None] * of_poses,
    )
    return _Step(change, length, covariance[:size_count, :size_count])


def posed(observed: Observations, sizes: Sizes, estimate: Estimate, placing: float) -> Estimate:
    """With the likeliest poses for its sizes and shifts."""
    for _ in range(_MOST_STEPS):
        equations = Equations(observed, sizes, estimate)
        noise = Noise(placing, _noise_of_frames(equations.misses, estimate, placing))
        normal, step = _Poses.of(equations.of_frames(noise))
        estimate = estimate._replace(q=estimate.q + _shortening(step)[:, None] * step)
        if np.median(np.einsum("fi,fij,fj->f", step, normal, step)) < _CONVERGED**2:
            break
    return estimate


def _shortening(steps: Array) -> Array:
    """The factor that keeps each step, along the last axis, to where its slopes still hold."""
    return np.asarray(_LONGEST_STEP / np.abs(steps).max(axis=-1, initial=_LONGEST_STEP))
