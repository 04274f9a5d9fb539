"""What a fit of sizes should meet, as residuals that are each expected to be 0 ± 1, with their slopes.

The unknowns are each frame's pose, and those that all frames share: the segments' sizes, and then how far
each marker lies from its place on the model. The first frame is the static trial's; any others move.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.gait.anatomy import standing_pose
from maegeri.ik.fit import stacked
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.targets import Targets
from maegeri.mechanics.constraints import ClosedLoop, Gap, flat, loops_of
from maegeri.mechanics.kinematics import Tree
from maegeri.model.constraints import DistanceConstraint
from maegeri.model.skeleton import GROUND
from maegeri.scaling.resizing import resized_skeleton
from maegeri.scaling.sizes import Sizes
from maegeri.scaling.slopes import Posed

# Standard deviations.
_STANDING_ANGLE = np.radians(15)  # of a joint in the static trial, about its default
_ANY_POSE = 10.0  # radians or metres, which only keeps what no marker observes where it is
_FLAT_FOOT = np.radians(1.5)
_BEYOND_A_CLAMP = 0.2  # radians or metres, per metre of the markers' noise
_OPEN_LOOP = 0.01  # likewise
# Student's t distribution with this many degrees of freedom lets a few things lie far from their places.
_TAILS = 3


class Estimate(NamedTuple):
    sizes: Array  # the unknowns of `Sizes`
    shifts: Array  # (markers, 3): metres from each marker's scaled place, in its body's axes
    q: Array  # (frames, free)


class Noise(NamedTuple):
    """Standard deviations along one axis, in metres."""

    placing: float  # of a marker on a bony landmark, about its place on the model
    frames: Array  # (frames,): of a marker about its own place on the subject


@dataclass(frozen=True, eq=False)
class Observations:
    """`spreads` (markers, 3) multiply the noise of placing. The `flat` bodies lie level in the static trial.

    Once the spreads `are_settled`, they allow for the outliers, and no other marker may become one.
    """

    targets: Targets
    freedoms: Freedoms
    spreads: Array
    flat: list[str]
    are_settled: bool = False


class Rows(NamedTuple):
    """Some equations of every frame."""

    residuals: Array  # (frames, n)
    by_pose: Array  # (frames, n, free)
    by_shared: Array | None = None  # (frames, n, shared)


class Equations:
    """At one `estimate`."""

    def __init__(self, observed: Observations, sizes: Sizes, estimate: Estimate) -> None:
        self._observed = observed
        self._sizes = sizes
        self._estimate = estimate
        self._shared_count = len(estimate.sizes) + estimate.shifts.size
        model = sizes.model
        factors = dict(zip((body.name for body in model.bodies), sizes.factors(estimate.sizes), strict=True))
        self.posed = Posed(Tree(resized_skeleton(model, factors)), estimate.q)
        self._markers = observed.targets.markers
        self._places = [
            np.multiply(marker.location, factors.get(marker.body, 1.0)) for marker in self._markers
        ]
        placed = [
            self.posed.bodies[marker.body].locate(place + shift)
            for marker, place, shift in zip(self._markers, self._places, estimate.shifts, strict=True)
        ]
        self._placed = np.stack(placed, axis=1)
        self.misses = self._placed - observed.targets.positions
        """(frames, markers, 3) in metres, and NaN where a marker was not seen."""

    def of_frames(self, noise: Noise) -> Rows:
        parts = [self._of_markers(noise), *self._of_poses(noise), *self._of_feet(), *self._of_loops(noise)]
        return Rows(
            np.concatenate([part.residuals for part in parts], axis=1),
            np.concatenate([part.by_pose for part in parts], axis=1),
            np.concatenate([self._by_shared(part) for part in parts], axis=1),
        )

    def _by_shared(self, rows: Rows) -> Array:
        if rows.by_shared is None:
            return np.zeros((*rows.residuals.shape, self._shared_count))
        return rows.by_shared

    def of_shared(self, noise: Noise) -> tuple[Array, Array]:
        """Residuals (n,), and their slopes (n, shared), from what is expected of sizes and shifts."""
        sizes, (unknowns, shifts, _) = self._sizes, self._estimate
        deviations = noise.placing * self._observed.spreads
        trust = 1 / deviations
        if not self._observed.are_settled:
            trust = trust * np.sqrt(trust_in(shifts / deviations))[:, None]
        of_sizes = sizes.expectations @ (sizes.known + sizes.basis @ unknowns)
        slopes = np.zeros((len(of_sizes) + shifts.size, self._shared_count))
        slopes[: len(of_sizes), : len(unknowns)] = sizes.expectations @ sizes.basis
        slopes[len(of_sizes) :, len(unknowns) :] = np.diag(trust.ravel())
        return np.concatenate([of_sizes, (trust * shifts).ravel()]), slopes

    def _of_markers(self, noise: Noise) -> Rows:
        posed = self.posed
        size_count = len(self._estimate.sizes)
        by_pose = np.empty((*self.misses.shape, self._estimate.q.shape[1]))
        by_shared = np.zeros((*self.misses.shape, self._shared_count))
        for k, marker in enumerate(self._markers):
            body = posed.bodies[marker.body]
            by_pose[:, k] = posed.by_coordinates(marker.body, self._placed[:, k])
            by_sizes = posed.by_sizes(marker.body, body.locate(self._places[k]))
            by_shared[:, k, :, :size_count] = by_sizes @ self._sizes.basis
            own_shift = slice(size_count + 3 * k, size_count + 3 * (k + 1))
            by_shared[:, k, :, own_shift] = body.rotation
        weights = (self._observed.targets.present / noise.frames[:, None]).repeat(3, axis=1)
        return Rows(
            weights * np.nan_to_num(self.misses).reshape(weights.shape),
            weights[..., None] * by_pose.reshape(*weights.shape, -1),
            weights[..., None] * by_shared.reshape(*weights.shape, -1),
        )

    def _of_poses(self, noise: Noise) -> Iterator[Rows]:
        """The joints stay near their defaults, near where the weights pull them, and within their clamps."""
        freedoms, targets, q = self._observed.freedoms, self._observed.targets, self._estimate.q
        from_default = freedoms.wrapped(q, freedoms.default) - freedoms.default
        is_joint_angle = freedoms.is_angle & ~freedoms.root
        near_default = np.tile(~freedoms.root / _ANY_POSE, (len(q), 1))
        standing = np.sqrt(trust_in(from_default[0, :, None] / _STANDING_ANGLE)) / _STANDING_ANGLE
        near_default[0] = np.where(is_joint_angle, standing, near_default[0])
        yield _on_each_coordinate(near_default, from_default)

        # As in inverse kinematics, a pull weighs against all the markers together.
        deviations = np.append(noise.placing, noise.frames[1:])[:, None]
        pulls = np.sqrt(targets.pulls * len(self._markers)) / deviations
        yield _on_each_coordinate(pulls, q - targets.pulled_to)

        beyond = (q - np.clip(q, freedoms.low, freedoms.high)) * ~freedoms.root
        yield _on_each_coordinate((beyond != 0) / (_BEYOND_A_CLAMP * deviations), beyond)

    def _of_feet(self) -> Iterator[Rows]:
        """The level axes of a flat foot rise by nothing."""
        if not self._observed.flat:
            return
        upright = standing_pose(self._sizes.model)
        is_static = np.arange(self.posed.frames) == 0
        for body in self._observed.flat:
            forward, _, sideways = np.array([list(row) for row in upright.body(body).rotation])
            axes = self.posed.bodies[body].rotation @ np.column_stack([forward, sideways])  # (frames, 3, 2)
            angular, _ = self.posed.twists[body]
            rises = axes[:, 1]
            slopes = np.cross(angular[:, :, None, :], axes[..., None], axis=1)[:, 1]
            weights = is_static * np.sqrt(trust_in(rises / _FLAT_FOOT)) / _FLAT_FOOT
            yield Rows(weights[:, None] * rises, weights[:, None, None] * slopes)

    def _of_loops(self, noise: Noise) -> Iterator[Rows]:
        posed = self.posed
        weights = 1 / (_OPEN_LOOP * np.append(noise.placing, noise.frames[1:]))
        for loop in loops_of(posed.tree):
            for gap in flat(loop.gaps(posed.pose)):
                by_pose = np.zeros((posed.frames, 1, len(posed.tree.free)))
                for index, slope in gap.line.slopes.items():
                    by_pose[:, 0, index] = np.asarray(slope)
                by_shared = np.zeros((posed.frames, 1, self._shared_count))
                by_shared[:, 0, : len(self._estimate.sizes)] = self._opening(loop, gap) @ self._sizes.basis
                residuals = np.full(posed.frames, gap.size)[:, None]
                yield Rows(
                    weights[:, None] * residuals,
                    weights[:, None, None] * by_pose,
                    weights[:, None, None] * by_shared,
                )

    def _opening(self, loop: ClosedLoop, gap: Gap) -> Array:
        """(frames, 3·bodies): the slopes of a loop's gap by the log factors."""
        posed = self.posed
        slopes = np.zeros((posed.frames, len(self._sizes.known)))
        ends = (loop.part.second, loop.part.first)
        for wrench, end in zip(gap.line.wrenches(1.0), ends, strict=True):
            moves = posed.by_sizes(end.body, posed.bodies[end.body].locate(end.location))
            slopes += np.einsum("fi,fij->fj", stacked(wrench.force, posed.frames), moves)
        return slopes - self._rod_growth(loop)

    def _rod_growth(self, loop: ClosedLoop) -> Array | float:
        """By the log factors. A rod grows with the bodies at its ends."""
        if not isinstance(loop.part, DistanceConstraint):
            return 0.0
        ends = {loop.part.first.body, loop.part.second.body} - {GROUND}
        is_end = [body.name in ends for body in self._sizes.model.bodies]
        return np.asarray(loop.part.distance * self._sizes.means[is_end].mean(axis=0))


def trust_in(deviations: Array) -> Array:
    """The weight of each row of `deviations` (n, axes), which are in standard deviations.

    It falls for an outlier.
    """
    return np.asarray((_TAILS + deviations.shape[-1]) / (_TAILS + (deviations * deviations).sum(axis=-1)))


def _on_each_coordinate(weights: Array, errors: Array) -> Rows:
    """Both are (frames, free)."""
    return Rows(weights * errors, weights[..., None] * np.eye(errors.shape[1]))
