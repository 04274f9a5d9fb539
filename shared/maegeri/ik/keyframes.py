"""Follows the movement through a few frames of each second, from which all the others can start.

Some of these key frames are anchors, which are searched without a guess. A forward and a backward pass
then go from key frame to key frame, and fall back on the nearest anchor where they lose the movement.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.multistart import search
from maegeri.ik.ranking import better_by_score, first_of_the_best, scores, suspect_above
from maegeri.ik.solver import WARM_START, Solutions, Solver
from maegeri.ik.targets import Targets

_KEY_RATE = 12  # key frames per second; near enough for each to be a good start for the next
_SHORTEST_DURATION = 1e-9  # s, in place of the zero of a trial with one frame
_FEWEST_ANCHORS = 3  # so that one that fits badly is outvoted
_KEYS_PER_ANCHOR = 50  # a longer trial gets one more anchor about every four seconds
_STARTS = 3  # of a pass in each key frame: its last good pose, its last pose, and the nearest anchor's

# Markers are probably mislabelled where their distances are off by this many times the usual, plus this.
_DISTORTED_FACTOR = 3.0
_DISTORTED_AMOUNT = 0.02  # m, which skin movement alone can give


class KeyFrames(NamedTuple):
    frames: np.ndarray  # (keys,), ascending
    q: Array  # (keys, free)
    cost_limit: float  # m²; a frame of this trial that costs more is suspect


def follow_key_frames(solver: Solver) -> KeyFrames:
    frames = _choose_key_frames(solver.targets)
    anchor_count = _FEWEST_ANCHORS + len(frames) // _KEYS_PER_ANCHOR
    anchor_keys = np.unique(np.linspace(0, len(frames) - 1, anchor_count).round().astype(int))
    anchors = search(solver, frames[anchor_keys])
    cost_limit = suspect_above(_lower_median(anchors.costs))

    trusted = anchors.costs <= cost_limit
    fallbacks = anchors.q[trusted][_nearest(anchor_keys[trusted], len(frames))]
    forward, backward = _both_passes(solver, frames, fallbacks, cost_limit)
    return KeyFrames(frames, better_by_score(solver.freedoms, forward, backward).q, cost_limit)


def _choose_key_frames(targets: Targets) -> np.ndarray:
    """Of each short stretch the frame with the most markers, since a start from few is a poor one."""
    frame_count = len(targets.times)
    frame_rate = (frame_count - 1) / max(np.ptp(targets.times), _SHORTEST_DURATION)
    stride = max(1, round(frame_rate / _KEY_RATE))
    marker_counts = np.where(_looks_rigid(targets), targets.present.sum(axis=1), 0)
    # The last stretch is filled up with a count that never wins.
    stretches = np.pad(marker_counts, (0, -frame_count % stride), constant_values=-1).reshape(-1, stride)
    frames = np.arange(len(stretches)) * stride + stretches.argmax(axis=1)
    return np.asarray(frames[marker_counts[frames] > 0])


def _looks_rigid(targets: Targets) -> np.ndarray:
    """(frames,): whether each segment's markers are about as far apart as in the other frames."""
    markers = targets.markers
    by_segment = sorted(range(len(markers)), key=lambda place: markers[place].body)
    total_distortion = np.zeros(len(targets.times))
    pairs_seen = np.zeros(len(targets.times))
    for a, b in itertools.pairwise(by_segment):
        if markers[a].body == markers[b].body:
            measured = np.linalg.norm(targets.positions[:, a] - targets.positions[:, b], axis=1)
            distortion = np.abs(measured - math.dist(markers[a].location, markers[b].location))
            total_distortion += np.fmax(distortion, 0.0)  # a gap's NaN adds nothing
            pairs_seen += ~np.isnan(distortion)
    mean_distortion = total_distortion / np.maximum(pairs_seen, 1)
    usual = np.median(mean_distortion[pairs_seen > 0]) if pairs_seen.any() else 0.0
    return np.asarray(mean_distortion <= _DISTORTED_FACTOR * usual + _DISTORTED_AMOUNT)


def _lower_median(values: Array) -> float:
    """Of an even number, the lower of the middle two, so that one stuck anchor of two does not count."""
    return float(np.sort(values)[(len(values) - 1) // 2])


def _nearest(anchor_keys: np.ndarray, key_count: int) -> np.ndarray:
    """(keys,): which of the anchors is nearest to each key frame."""
    halfway = (anchor_keys[1:] + anchor_keys[:-1]) / 2
    return np.searchsorted(halfway, np.arange(key_count))


def _both_passes(
    solver: Solver, frames: np.ndarray, fallbacks: Array, cost_limit: float
) -> tuple[Solutions, Solutions]:
    """The forward and the backward pass through the key `frames`, with `fallbacks` (keys, free).

    They advance together, since the solver takes no longer over a few starts than over one.
    """
    key_count, size = fallbacks.shape
    forward_keys = np.arange(key_count)
    visits = np.column_stack([forward_keys, forward_keys[::-1]])  # (steps, passes)
    passes = np.arange(2)
    q = np.empty((len(passes), key_count, size))  # in the order of the visits
    costs = np.empty((len(passes), key_count))

    # Each pass tries three starts, and prefers them in this order. That keeps it continuous wherever
    # several poses fit equally well. The names are views of `starts`, each (passes, free).
    starts = np.repeat(fallbacks[visits[0], None], _STARTS, axis=1)
    last_good, last, fallback = starts.swapaxes(0, 1)
    first_start_of_pass = passes * _STARTS

    inputs = solver.inputs(frames)
    for step, keys in enumerate(visits):
        fallback[:] = fallbacks[keys]
        tried = solver.minimise(inputs[keys.repeat(_STARTS)], starts.reshape(-1, size), WARM_START)
        chosen = first_of_the_best(scores(solver.freedoms, tried).reshape(-1, _STARTS))
        found = tried.at(first_start_of_pass + chosen)
        q[:, step] = found.q
        costs[:, step] = found.costs
        last[:] = found.q
        np.copyto(last_good, found.q, where=found.costs[:, None] <= cost_limit)

    forward, backward = map(Solutions, q, costs)
    return forward, backward.at(forward_keys[::-1])
