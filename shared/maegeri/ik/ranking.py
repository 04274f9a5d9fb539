"""Chooses between poses that were found for the same frame. Costs and scores are in m²."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.solver import Solutions

# Scores tie unless they differ by more than this share plus this amount, since a rough solve leaves as much.
_TIE_SHARE = 0.002
_TIE_AMOUNT = 4e-8  # (0.2 mm)²

# For each radian outside a soft range, a score rises by just enough to break a tie.
_OUTSIDE_SHARE = 0.01
_OUTSIDE_AMOUNT = 2.5 * _TIE_AMOUNT

# A joint this far outside its range is probably the mirror image of the true pose, which fits nearly as
# well. For each further radian, its score rises by enough to lose to that pose.
_FLIPPED = np.radians(30)
_FLIPPED_SHARE = 0.5
_FLIPPED_AMOUNT = 1e-6  # (1 mm)²

# A frame that costs this many times the usual, plus this amount, may be stuck in a local minimum.
_SUSPECT_FACTOR = 3.0
_SUSPECT_AMOUNT = 1e-6  # (1 mm)², since the usual cost of noise-free markers is zero


def suspect_above(usual_cost: float) -> float:
    """The most that a frame can cost without raising doubt about its pose."""
    return _SUSPECT_FACTOR * usual_cost + _SUSPECT_AMOUNT


def scores(freedoms: Freedoms, found: Solutions) -> Array:
    """(n,): the costs, raised a little for angles outside their ranges, and much for a flipped limb."""
    excess = freedoms.excess(found.q)
    radians_outside = excess.sum(axis=-1)
    radians_flipped = np.maximum(excess - _FLIPPED, 0.0) @ ~freedoms.root  # the root may lie any way up
    outside_penalty = (_OUTSIDE_SHARE * found.costs + _OUTSIDE_AMOUNT) * radians_outside
    flipped_penalty = (_FLIPPED_SHARE * found.costs + _FLIPPED_AMOUNT) * radians_flipped
    return np.asarray(found.costs + outside_penalty + flipped_penalty)


def first_of_the_best(candidate_scores: Array) -> np.ndarray:
    """(n, candidates) -> (n,): the first candidate that ties with the lowest score."""
    lowest = candidate_scores.min(axis=1, keepdims=True)
    return np.asarray((candidate_scores <= _ties_up_to(lowest)).argmax(axis=1))


def better_by_score(freedoms: Freedoms, preferred: Solutions, other: Solutions) -> Solutions:
    """Frame by frame, the `preferred` unless the `other` has a clearly lower score."""
    other_wins = scores(freedoms, preferred) > _ties_up_to(scores(freedoms, other))
    return _where(other_wins, other, preferred)


def better_by_cost(preferred: Solutions, other: Solutions) -> Solutions:
    """The same without regard to the soft ranges."""
    other_wins = preferred.costs > _ties_up_to(other.costs)
    return _where(other_wins, other, preferred)


def _ties_up_to(score: Array) -> Array:
    return score * (1 + _TIE_SHARE) + _TIE_AMOUNT


def _where(flags: np.ndarray, flagged: Solutions, rest: Solutions) -> Solutions:
    q = np.where(flags[:, None], flagged.q, rest.q)
    costs = np.where(flags, flagged.costs, rest.costs)
    return Solutions(q, costs)
