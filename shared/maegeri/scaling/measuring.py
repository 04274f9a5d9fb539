"""From a static trial to a model of the subject."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from maegeri.display.waiting import telling
from maegeri.errors import InputError
from maegeri.formats.captures import is_c3d, open_capture
from maegeri.formats.models import ModelSource, load_model
from maegeri.ik.marker_sets import marked
from maegeri.ik.measuring import (
    MarkersSource,
    TrialSource,
    WeightsSource,
    marking_of,
    options_of,
    trial_of,
    warn,
)
from maegeri.names.files import FileSources
from maegeri.names.resolving import as_name
from maegeri.scaling.result import Scaled
from maegeri.scaling.scaling import Request, scale_model
from maegeri.scaling.setup import ScaleSetup, setup_named

_MOST_MASS = 1e6  # kg; beyond any animal, and so a mistake


def scale(
    model: ModelSource,
    trial: TrialSource,
    weights: WeightsSource = None,
    *,
    mass: float | None = None,
    move_markers: bool = False,
    markers: MarkersSource = None,
    labels: Mapping[str, str] | None = None,
    setup: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    refine: Iterable[TrialSource] = (),
    per_axis: bool | None = None,
    symmetric: bool | None = None,
    keep_mass_distribution: bool | None = None,
    up: str = "y",
    units: str | None = None,
    subject: str | None = None,
    allow_few_markers: bool = False,
    drop: Iterable[str] = (),
) -> Scaled:
    """Fits each segment's size to a static trial. The answer has the `.model` and its `.factors`.

        scaled = scale("gait2392.osim", "static.c3d", markers="plug-in-gait", up="z", refine=["walk.c3d"])
        scaled.model.save("subject.osim")

    `mass` is the subject's, in kilograms. `move_markers` puts the model's markers on the measured ones.
    `setup` is OpenSim's Scale setup or Maegeri's own, whose keys the arguments overrule. `refine` lists
    moving trials. See docs/how-to/scaling.md.
    """
    if mass is not None and not 0 < mass < _MOST_MASS:
        raise InputError(f"mass: It should be a positive number of kilograms, not {mass}.")
    loaded = load_model(model, drop=drop)
    options = options_of(loaded, weights, up=up, subject=subject, allow_few_markers=allow_few_markers)
    marking = marking_of(markers, labels)
    written = ScaleSetup.parse(setup_named(setup, loaded, FileSources(Path()), markers is None) or {})
    chosen = {
        "mass": mass or written.mass or _mass_in(trial, units),
        "per_axis": per_axis,
        "symmetric": symmetric,
        "keep_mass_distribution": keep_mass_distribution,
    }
    moving = [refine] if isinstance(refine, str | os.PathLike) else refine
    static = trial_of(trial, units)
    request = Request(
        marked=marked(loaded, marking.markers or written.markers, marking.labels, static, subject),
        static=static,
        options=options,
        setup=written.model_copy(update={key: value for key, value in chosen.items() if value is not None}),
        move_markers=move_markers,
        moving=[trial_of(source, units) for source in moving],
    )
    with telling("Scaling"):
        scaled = scale_model(request)
    warn(scaled.warnings)
    return scaled


def _mass_in(trial: TrialSource, units: str | None) -> float | None:
    name = as_name(trial)
    return open_capture(Path(name), units).mass if name and is_c3d(name) else None
