"""How a recording's labels, axis and unit fit a model, to be looked at before a job is run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.captures import Capture
from maegeri.formats.loads import up_axis_of
from maegeri.formats.markers import upright
from maegeri.formats.markers.labels import match_labels
from maegeri.formats.markers.trial import Trial
from maegeri.ik.marker_sets import MarkerSet
from maegeri.ik.presets import preset_markers
from maegeri.model.model import Model
from maegeri.report.scene import Scene, SceneMarker, rounded
from maegeri.report.staging import still_scene

_BESIDE = 0.9  # m from the model to the recorded markers, in the picture


@dataclass(frozen=True)
class MarkerMatch:
    """A marker of the set or the model, and what the recording calls it."""

    name: str
    """Its name in the set or the model."""
    label: str | None
    """The recording's label that is taken for it, or null if there is none."""
    is_needed: bool
    """Whether the fit counts on it. A preset also has markers that many labs do without."""


@dataclass(frozen=True)
class Matching:
    """What the first recording of a job holds, and how that fits the model."""

    file: str
    """The recording's name."""
    labels: list[str]
    """The labels of its markers that have data, without the subject's prefix."""
    markers: list[MarkerMatch]
    """Each marker of the set, or else of the model."""
    up: str
    """The recording's axis that is taken to point up."""
    likely_up: str | None
    """The axis along which a whole body's markers spread furthest. It is null for any other model."""
    unit: str
    """The unit that the file is read in."""
    height: float
    """How far the markers spread along the axis `up`, in metres."""
    mass: float | None
    """The subject's mass in kilograms, if the file states it."""


@dataclass(frozen=True)
class Chosen:
    """What a job says about its recordings. `labels` has the recording's name for a marker."""

    marker_set: MarkerSet | None
    labels: Mapping[str, str]
    subject: str | None
    up: str | None


def matching_of(model: Model, capture: Capture, chosen: Chosen) -> tuple[Matching, Scene]:
    """The scene has the recording's fullest frame beside the model."""
    if capture.markers is None:
        raise InputError(f"{capture.name} holds no markers.")
    trial = capture.markers.markers_only()
    is_needed = _markers_needed(model, chosen.marker_set)
    sought = {name: chosen.labels.get(name, name) for name in is_needed}
    matches = match_labels(list(sought.values()), trial, chosen.subject)
    found = {name: matches.recorded[column] for name, column in matches.columns.items()}

    up = chosen.up or up_axis_of(capture.plates) or "y"
    as_recorded = _fullest_frame(trial, list(matches.recorded))
    turned = _fullest_frame(upright(trial, up), list(matches.recorded))
    longest = "xyz"[int(_spread(as_recorded).argmax())]
    matching = Matching(
        file=capture.name,
        labels=list(matches.recorded.values()),
        markers=[MarkerMatch(name, found.get(sought[name]), is_needed[name]) for name in is_needed],
        up=up,
        likely_up=longest if model.floating_coordinates() else None,
        unit=trial.unit,
        height=float(_spread(turned)[1]),
        mass=capture.mass,
    )
    return matching, _beside_the_model(model, dict(zip(matches.recorded.values(), turned, strict=True)))


def _markers_needed(model: Model, marker_set: MarkerSet | None) -> dict[str, bool]:
    if marker_set and marker_set.preset:
        return {each.marker.name: each.is_needed for each in preset_markers(model, marker_set.preset)}
    return {marker.name: True for marker in (marker_set.markers if marker_set else model.markers)}


def _fullest_frame(trial: Trial, columns: list[int]) -> Array:
    """(markers, 3), with NaN for one that is missing even there."""
    positions = trial.positions[:, columns]
    gaps = np.isnan(positions[..., 0]).sum(axis=1)
    return np.asarray(positions[gaps.argmin()])


def _spread(points: Array) -> Array:
    present = points[~np.isnan(points[:, 0])]
    return np.asarray(np.ptp(present, axis=0)) if len(present) else np.zeros(3)


def _beside_the_model(model: Model, points: dict[str, Array]) -> Scene:
    present = {label: point for label, point in points.items() if not np.isnan(point[0])}
    x, _, z = np.mean(list(present.values()) or [np.zeros(3)], axis=0)
    shift = np.array([_BESIDE - x, 0, -z])
    markers = [SceneMarker(label, [], [rounded(point + shift)]) for label, point in present.items()]
    return replace(still_scene(model, {}), markers=markers, muscles=[], follow=None)
