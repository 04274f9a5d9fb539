"""Sets each trial's markers against the static trial's, before a wrong one can spoil the subject's model.

Two markers on one segment, or on either side of a joint, keep about the same distance in any pose.
"""

import itertools
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import listed
from maegeri.ik.diagnosis import root_mean_square
from maegeri.lab.job import LabJob
from maegeri.lab.recordings import Recording, thinned
from maegeri.lab.subject import marked_model, tracks_in
from maegeri.model.model import Model

_FRAMES = 20
_MOST_MARKERS = 150  # that are compared, since the work grows with their square
_STEADY = 0.03  # m, within which a distance stays for most of a trial
_NEAR = 0.5  # m, beyond which a distance is steady only by chance
_NEIGHBOURS = 4  # of a marker, by whose distances it is known
_MISPLACED = 0.02  # m RMS in those distances
_CLEARLY_BETTER = 0.5  # the share of that which may be left once two labels are swapped
_OTHER_SIZE = 0.03  # the share by which most distances on the segments must differ
_SHORTEST_SPAN = 0.05  # m between two markers that tell a size
_FEWEST_SPANS = 4


class _Distances(NamedTuple):
    """Between the model's markers, each (markers, markers). They are NaN where either was not seen."""

    usual: Array  # the median over the frames
    spread: Array  # two standard deviations


def screened(job: LabJob) -> list[Recording]:
    """The job's trials. One that contradicts the static trial has become an error."""
    static, trials = job.recordings.static, job.recordings.trials
    if static is None:
        return trials
    model = marked_model(job, static).model
    standing = _distances(job, model, static)
    if standing is None:
        return trials

    def judged(trial: Recording) -> Recording:
        moving = _distances(job, model, trial)
        if moving is None:
            return trial
        error = _contradiction(model, standing.usual, moving)
        return Recording(trial.name, error=error) if error else trial

    return [judged(trial) for trial in trials]


def _distances(job: LabJob, model: Model, recording: Recording) -> _Distances | None:
    """None if it could not be read, or does not suit the model at all."""
    if recording.markers is None:
        return None
    trial = thinned(recording, _FRAMES).markers
    assert trial is not None
    seen = tracks_in(job, model, trial)
    if not seen:
        return None
    unseen = np.full((len(trial.times), 3), np.nan)
    tracks = np.array([seen.get(marker.name, unseen) for marker in model.markers[:_MOST_MARKERS]])
    distances = np.linalg.norm(tracks[:, None] - tracks[None, :], axis=3)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of pairs that are never seen
        usual = np.nanmedian(distances, axis=2)
        return _Distances(usual, 2 * np.nanstd(distances, axis=2))


def _contradiction(model: Model, standing: Array, moving: _Distances) -> str | None:
    if (size := _other_size(model, standing, moving.usual)) is not None:
        return f"Its subject is {size:.2f} times the size of the static trial's. Is it someone else's?"
    names = [marker.name for marker in model.markers]
    if swaps := [f"{names[first]} against {names[second]}" for first, second in _swaps(standing, moving)]:
        return f"Labels are swapped in it or in the static trial. Check {listed(swaps)}."
    return None


def _other_size(model: Model, standing: Array, moving: Array) -> float | None:
    """The ratio of the distances within segments, if most of them have changed alike."""
    bodies = np.array([marker.body for marker in model.markers[: len(standing)]])
    is_span = np.triu(bodies[:, None] == bodies) & (standing > _SHORTEST_SPAN) & np.isfinite(moving)
    if is_span.sum() < _FEWEST_SPANS:
        return None
    low, middle, high = np.quantile(moving[is_span] / standing[is_span], [0.25, 0.5, 0.75])
    is_alike = high - low < 2 * _OTHER_SIZE
    is_other = low > 1 + _OTHER_SIZE or high < 1 - _OTHER_SIZE
    return float(middle) if is_alike and is_other else None


def _swaps(standing: Array, moving: _Distances) -> Iterator[tuple[int, int]]:
    """The places of two markers, each of which lies among its neighbours as the other did while standing."""
    is_usable = (moving.spread < _STEADY) & (moving.usual < _NEAR) & np.isfinite(standing)

    def errors(marker: int, taken_for: int, partner: int) -> Array:
        """In its distances to its neighbours, of which the `partner` is none."""
        usable = np.setdiff1d(np.flatnonzero(is_usable[marker]), [marker, partner])
        neighbours = usable[moving.usual[marker, usable].argsort()[:_NEIGHBOURS]]
        return np.asarray(np.abs(moving.usual[marker, neighbours] - standing[taken_for, neighbours]))

    def fits_better_as(marker: int, other: int) -> bool:
        as_labelled, if_swapped = errors(marker, marker, other), errors(marker, other, other)
        if not len(as_labelled) or root_mean_square(as_labelled) < _MISPLACED:
            return False
        # A joint that is bent further changes some distances too, but then a swap would spoil others.
        spoils_none = bool((if_swapped < as_labelled + _MISPLACED).all())
        return spoils_none and root_mean_square(if_swapped) < _CLEARLY_BETTER * root_mean_square(as_labelled)

    suspects = [
        marker for marker in range(len(standing)) if (errors(marker, marker, marker) > _MISPLACED).any()
    ]
    for first, second in itertools.combinations(suspects, 2):
        if fits_better_as(first, second) and fits_better_as(second, first):
            yield first, second
