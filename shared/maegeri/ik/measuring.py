"""From recorded markers to joint angles."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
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
from maegeri.ik.marker_sets import Marking, marked, marker_set_named, unscaled_warnings
from maegeri.ik.options import Options
from maegeri.ik.result import IkResult
from maegeri.model.model import Model
from maegeri.names.files import FileSources
from maegeri.names.resolving import blaming
from maegeri.settings.threads import thread_count

TrialSource = str | os.PathLike[str] | Trial | Mapping[str, ArrayLike]
MarkersSource = str | os.PathLike[str] | Sequence[Mapping[str, Any]] | None
WeightsSource = str | os.PathLike[str] | Mapping[str, Any] | None


def inverse_kinematics(
    model: ModelSource,
    trial: TrialSource,
    weights: WeightsSource = None,
    *,
    markers: MarkersSource = None,
    labels: Mapping[str, str] | None = None,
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
    `model` may be what `scale` gave. `markers` is a MarkerSet file or a preset in place of its own, and
    `labels` says what the trial calls them. See docs/how-to/inverse-kinematics.md for the rest.
    """
    loaded = load_model(model, drop=drop)
    choices = {"method": method, "lowpass": lowpass, "correct_skin": correct_skin, "reweight": reweight}
    options = options_of(
        loaded, weights, up=up, subject=subject, allow_few_markers=allow_few_markers, **choices
    )
    recording = trial_of(trial, units)
    marking = marking_of(markers, labels)
    loaded, _, doubts = marked(loaded, marking.markers, marking.labels, recording, subject)
    with telling(f"Fitting {len(recording.times):,} frames"):
        findings, motion, measured = fit_trial(loaded, recording, options, thread_count(threads))
    findings.warnings.extend([*doubts, *unscaled_warnings(marking)])
    warn(findings.warnings)
    return IkResult(**vars(findings), motion=motion, measured=measured, skeleton=loaded)


def options_of(model: Model, weights: WeightsSource, **choices: Any) -> Options:
    if isinstance(weights, str | os.PathLike):
        weights = FileSources(Path()).weights(os.fspath(weights), model)
    return Options.parse({"weights": weights or {}, **choices})


def marking_of(markers: MarkersSource, labels: Mapping[str, str] | None) -> Marking:
    with blaming(("markers",)):
        marker_set = marker_set_named(markers, FileSources(Path()))
    return Marking.parse({"markers": marker_set, "labels": labels or {}})


def trial_of(source: TrialSource, units: str | None) -> Trial:
    return (
        open_trial(Path(source), units) if isinstance(source, str | os.PathLike) else as_trial(source, units)
    )


def warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, MaegeriWarning, stacklevel=3)
