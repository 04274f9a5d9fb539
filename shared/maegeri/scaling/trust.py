"""How much each marker of a static trial can say of the subject's sizes."""

from collections.abc import Mapping

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.gait.feet import foot_shapes
from maegeri.ik.fit import Fit
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.targets import Targets
from maegeri.model.sides import without_side
from maegeri.model.values import Point
from maegeri.scaling.equations import Observations

# Spreads are multiples of the error with which a lab finds a bony landmark.
_UNFIXED_SPREAD = 2.0  # of a marker that may be moved, in a set whose landmarks are `fixed`
_WEIGHTED_SPREADS = (0.3, 3.0)  # the most that a marker's weight changes its spread
_UNWEIGHTED_SPREAD = 1e3  # of a marker that is only to be placed
_RAISED_SPREAD = 2.0
_UPPER_ARMS = ("humerus", "upper_arm")
_HANGING = 0.5  # the cosine of the most that an arm which is not raised lies from the vertical


def raised_arms(static: Fit) -> frozenset[int]:
    """The places of the upper arms that are held out.

    A shoulder's centre then moves with the shoulder blade, and the arm seems several centimetres shorter.
    """
    bodies = static.targets.tree.model.bodies
    arms = [place for place, body in enumerate(bodies) if without_side(body.name).lower() in _UPPER_ARMS]

    def is_raised(arm: str) -> bool:
        [rotation] = static.bodies[arm].rotation
        return bool(rotation[1, 1] < _HANGING)  # how far upwards its long axis points

    return frozenset(place for place in arms if is_raised(bodies[place].name))


def observations_of(
    still: Targets, freedoms: Freedoms, of_preset: Mapping[str, Point], raised: frozenset[int]
) -> Observations:
    """`of_preset` are the spreads of a preset's markers, if they are one's."""
    model = still.tree.model
    lifted = model.with_all_beyond(model.bodies[place].name for place in raised)
    by_pose = [[_RAISED_SPREAD if marker.body in lifted else 1.0] for marker in still.markers]
    # Plug-in-Gait's heel and toe markers may lie at any height, so its protocol has the feet flat.
    flat = [shape.bodies[0] for shape in foot_shapes(still.tree).values()] if of_preset else []
    return Observations(still, freedoms, _spreads(still, of_preset) * by_pose, flat)


def _spreads(still: Targets, of_preset: Mapping[str, Point]) -> Array:
    """(markers, 3): how loosely each one's place on the model is known."""
    has_landmarks = any(marker.fixed for marker in still.markers)
    usual = [_UNFIXED_SPREAD if has_landmarks and not marker.fixed else 1.0 for marker in still.markers]
    spreads = [
        of_preset.get(marker.name, (own,) * 3) for marker, own in zip(still.markers, usual, strict=True)
    ]
    is_weighted = still.weights > 0
    weights = np.where(is_weighted, still.weights, 1.0) / np.median(still.weights[is_weighted])
    by_weight = np.where(is_weighted, np.clip(1 / np.sqrt(weights), *_WEIGHTED_SPREADS), _UNWEIGHTED_SPREAD)
    return np.asarray(by_weight[:, None] * spreads)
