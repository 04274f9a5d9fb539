"""From recorded markers to joint angles, and to a model of the subject."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from maegeri.display.waiting import telling
from maegeri.errors import MaegeriWarning
from maegeri.formats.markers import open_trial
from maegeri.formats.markers.arrays import as_trial
from maegeri.formats.markers.trial import Trial
from maegeri.formats.models import ModelSource, load_model
from maegeri.ik.fitting import fit_trial
from maegeri.ik.options import Options
from maegeri.ik.result import IkResult
from maegeri.ik.scaling import Scaled, scale_model
from maegeri.model.model import Model
from maegeri.names.files import FileSources
from maegeri.settings.threads import thread_count

TrialSource = str | os.PathLike[str] | Trial | Mapping[str, ArrayLike]
WeightsSource = str | os.PathLike[str] | Mapping[str, Any] | None


def inverse_kinematics(
    model: ModelSource,
    trial: TrialSource,
    weights: WeightsSource = None,
    *,
    method: str = "lm",
    up: str = "y",
    units: str | None = None,
    subject: str | None = None,
    allow_few_markers: bool = False,
    lowpass: float | None = None,
    correct_skin: bool = False,
    reweight: bool = False,
    drop: Iterable[str] = (),
    threads: int | None = None,
) -> IkResult:
    """The model's pose in every frame of a trial, and what to distrust in it.

        result = inverse_kinematics("subject.osim", "walk.c3d", "weights.yaml", up="z")
        print(result.rms_error, result.motion["knee_angle_r"].min())

    `trial` is a file, what `read_markers` gave, or `time` and each marker's positions (frames, 3) by name.
    `model` may be what `scale` gave. See docs/inverse-kinematics.md for the rest.
    """
    loaded = load_model(model, drop=drop)
    choices = {"method": method, "lowpass": lowpass, "correct_skin": correct_skin, "reweight": reweight}
    options = _options(
        loaded, weights, up=up, subject=subject, allow_few_markers=allow_few_markers, **choices
    )
    markers = _trial(trial, units)
    with telling(f"Fitting {len(markers.times):,} frames"):
        findings, motion, measured = fit_trial(loaded, markers, options, thread_count(threads))
    _warn(findings.warnings)
    return IkResult(**vars(findings), motion=motion, measured=measured, skeleton=loaded)


def scale(
    model: ModelSource,
    trial: TrialSource,
    weights: WeightsSource = None,
    *,
    mass: float | None = None,
    move_markers: bool = False,
    up: str = "y",
    units: str | None = None,
    subject: str | None = None,
    allow_few_markers: bool = False,
    drop: Iterable[str] = (),
) -> Scaled:
    """Fits each segment's size to a static trial. The answer has the `.model` and its `.factors`.

    `mass` is the subject's, in kilograms. `move_markers` puts the model's markers on the measured ones.
    """
    loaded = load_model(model, drop=drop)
    options = _options(loaded, weights, up=up, subject=subject, allow_few_markers=allow_few_markers)
    with telling("Scaling"):
        scaled = scale_model(loaded, _trial(trial, units), options, mass, move_markers)
    _warn(scaled.warnings)
    return scaled


def _options(model: Model, weights: WeightsSource, **choices: Any) -> Options:
    if isinstance(weights, str | os.PathLike):
        weights = FileSources(Path()).weights(os.fspath(weights), model)
    return Options.parse({"weights": weights or {}, **choices})


def _trial(source: TrialSource, units: str | None) -> Trial:
    return (
        open_trial(Path(source), units) if isinstance(source, str | os.PathLike) else as_trial(source, units)
    )


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, MaegeriWarning, stacklevel=3)
