"""A static trial's markers, and the one frame that stands for them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from maegeri.errors import InputError
from maegeri.formats.markers.trial import Trial
from maegeri.ik.fit import mean_where
from maegeri.ik.fitting import checked_targets
from maegeri.ik.options import Options, Weights
from maegeri.ik.targets import Targets
from maegeri.model.model import Model
from maegeri.model.values import Range
from maegeri.scaling.setup import ScaleSetup

_STILL = 0.02  # m RMS; a marker that moves further shows more than the sway of quiet standing
_SAME_TIME = 1e-9  # s


class StaticTrial(NamedTuple):
    """Both `Targets` have every marker that was measured, also one that weighs nothing."""

    recorded: Targets
    still: Targets  # one frame
    every_marker: Options  # the user's, without their weights
    warnings: list[str]


def static_trial(model: Model, trial: Trial, options: Options, setup: ScaleSetup) -> StaticTrial:
    if setup.placing and options.weights == Weights():
        options = options.model_copy(update={"weights": setup.placing.weights})
    every_marker = options.model_copy(update={"weights": Weights(), "allow_few_markers": True})
    for_pose = _within(trial, setup.placing.time_range if setup.placing else setup.time_range)
    weighted = checked_targets(model, for_pose, options)
    everything = checked_targets(model, for_pose, every_marker)

    weights = dict(zip((marker.name for marker in weighted.markers), weighted.weights, strict=True))
    middle = np.nanmean if setup.placing else np.nanmedian  # the first is OpenSim's
    still = replace(
        weighted,
        markers=everything.markers,
        times=everything.times[:1],
        positions=middle(everything.positions, axis=0, keepdims=True),
        weights=np.array([weights.get(marker.name, 0.0) for marker in everything.markers]),
    )
    recorded = checked_targets(model, _within(trial, setup.time_range), every_marker)
    warnings = [*weighted.warnings, *_sway_warnings(everything, still)]
    return StaticTrial(recorded, still, every_marker, warnings)


def _within(trial: Trial, time_range: Range | None) -> Trial:
    """As in OpenSim, the fewest frames that span the range."""
    if time_range is None:
        return trial
    start, end = time_range
    if start > trial.times[-1] or end < trial.times[0] - 1 / trial.rate:
        raise InputError(
            f"time_range: {trial.name} runs from {trial.times[0]:g} to {trial.times[-1]:g} s, and has "
            f"nothing from {start:g} to {end:g} s."
        )
    first = max(np.searchsorted(trial.times, start + _SAME_TIME) - 1, 0)
    frames = slice(first, np.searchsorted(trial.times, end - _SAME_TIME) + 1)
    return replace(trial, times=trial.times[frames], positions=trial.positions[frames])


def _sway_warnings(recorded: Targets, still: Targets) -> list[str]:
    squares = ((recorded.positions - still.positions) ** 2).sum(axis=2)
    sway = np.sqrt(mean_where(squares, recorded.present, axis=0)).max()
    if sway > _STILL:
        return [
            f"A marker moves by {100 * sway:.0f} cm. Scaling needs a trial in which the subject is still."
        ]
    return []
