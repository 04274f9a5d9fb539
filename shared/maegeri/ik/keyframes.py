"""Follows the movement through a few frames of each second, from which all the others can start.

Some of these key frames are anchors, which are searched without a guess. A forward and a backward pass
then go from key frame to key frame (`passes`), and fall back on the nearest anchor where they lose the
movement.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.multistart import search
from maegeri.ik.passes import both_passes
from maegeri.ik.ranking import better_by_score, suspect_above
from maegeri.ik.solver import Solver
from maegeri.ik.targets import Targets

_KEY_RATE = 12  # key frames per second; near enough for each to be a good start for the next
_SHORTEST_DURATION = 1e-9  # s, in place of the zero of a trial with one frame
_FEWEST_ANCHORS = 3  # so that one that fits badly is outvoted
_KEYS_PER_ANCHOR = 50  # a longer trial gets one more anchor about every four seconds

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
    anchors = search(solver, frames[anchor_keys], thorough=len(anchor_keys) < _FEWEST_ANCHORS)
    cost_limit = suspect_above(_lower_median(anchors.costs))

    trusted = anchors.costs <= cost_limit
    fallbacks = anchors.q[trusted][_nearest(anchor_keys[trusted], len(frames))]
    forward, backward = both_passes(solver, frames, fallbacks, cost_limit)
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
    pairs = [(a, b) for a, b in itertools.pairwise(by_segment) if markers[a].body == markers[b].body]
    expected = np.array([math.dist(markers[a].location, markers[b].location) for a, b in pairs])
    between = targets.positions[:, [a for a, _ in pairs]] - targets.positions[:, [b for _, b in pairs]]
    distortion = np.abs(np.sqrt(np.einsum("fpi,fpi->fp", between, between)) - expected)  # (frames, pairs)
    pairs_seen = (~np.isnan(distortion)).sum(axis=1)
    total_distortion = np.fmax(distortion, 0.0).sum(axis=1)  # a gap's NaN adds nothing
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
