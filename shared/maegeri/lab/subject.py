"""The first stage of a lab job: a model of the subject."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError, listed
from maegeri.formats.markers import upright
from maegeri.formats.markers.trial import Trial
from maegeri.gait.feet import feet_of_markers
from maegeri.gait.footing import footing_of
from maegeri.ik.fitting import checked_targets
from maegeri.ik.marker_sets import Marked, Marking, marked, unscaled_warnings
from maegeri.ik.options import Weights
from maegeri.lab.job import LabJob
from maegeri.lab.recordings import Recording
from maegeri.mechanics.whole_body import total_mass
from maegeri.model.model import Model
from maegeri.model.sides import SIDES
from maegeri.scaling.resizing import resized
from maegeri.scaling.result import Scaled, SegmentSize
from maegeri.scaling.scaling import Request, scale_model

_GRAVITY = 9.80665  # m/s²
_OTHER_MASS = 0.05  # the share by which the plates may differ from the stated mass


@dataclass(frozen=True)
class SubjectFindings:
    """How a lab job has made a model of its subject."""

    static: str | None
    """The name of the static trial, or null if there was none and the model kept its sizes."""

    mass: float
    """The total mass of the subject's model, in kilograms."""

    mass_from: str
    """Where that mass came from, in words, such as `the job`, `the plates` or a recording's name."""

    warnings: list[str]
    """In words, what is doubtful about the markers, the mass or the scaling."""

    rms_error: float | None = None
    """The RMS marker error in the static trial once the markers have been placed, in metres. It is null if
    none was moved.
    """

    moving_frames: int = 0
    """The number of frames of moving trials that refined the scaling."""

    segments: dict[str, SegmentSize] = field(default_factory=dict)
    """The scale factors and the mass of each segment, by its name."""

    marker_shifts: dict[str, float] = field(default_factory=dict)
    """How far each marker was moved on its segment to where it was measured, in metres."""

    static_only: list[str] = field(default_factory=list)
    """The names of the model's markers that no moving trial has."""


def marked_model(job: LabJob, first: Recording) -> Marked:
    """The job's model with its markers. A walkway may be longer than the root's clamps allow."""
    assert first.markers is not None
    root = job.model.floating_coordinates()
    coordinates = [
        c.model_copy(update={"clamped": False}) if c.name in root else c for c in job.model.coordinates
    ]
    model = job.model.model_copy(update={"coordinates": coordinates})
    return marked(model, job.markers or job.scaling.markers, job.labels, first.markers, job.subject.name)


def model_of_subject(
    job: LabJob, static: Recording | None, moving: Sequence[Recording]
) -> tuple[Model, SubjectFindings]:
    """The `moving` trials have only some of their frames."""
    with_markers = marked_model(job, static or moving[0])
    if static is None or static.markers is None:
        return _unscaled(job, with_markers)

    mass = _mass(job, static, moving)
    seen = {trial: tracks_in(job, with_markers.model, trial) for each in moving if (trial := each.markers)}
    usable = [trial for trial, tracks in seen.items() if tracks]
    by_volume = {"keep_mass_distribution": False}
    setup = job.scaling.model_copy(update={"mass": mass.kilograms} if mass.kilograms else by_volume)
    request = Request(
        marked=with_markers,
        static=static.markers,
        options=job.ik_options(Weights()),
        setup=setup,
        move_markers=True,
        moving=usable if job.refine and setup.fit else [],
    )
    scaled = scale_model(request)
    anywhere = {name for tracks in seen.values() for name in tracks}
    static_only = [marker.name for marker in scaled.model.markers if anywhere and marker.name not in anywhere]
    return scaled.model, SubjectFindings(
        static=static.name,
        mass=cast(float, total_mass(scaled.model)),
        mass_from=mass.source,
        warnings=[*mass.warnings, *scaled.warnings, *_static_only_warnings(static_only, scaled)],
        rms_error=scaled.rms_placed,
        moving_frames=scaled.moving_frames,
        segments=scaled.segments,
        marker_shifts=scaled.marker_shifts,
        static_only=static_only,
    )


def _static_only_warnings(names: list[str], scaled: Scaled) -> list[str]:
    """Markers that the static trial lacks too have been told of."""
    measured = [name for name in names if name in scaled.marker_shifts]
    if not measured:
        return []
    return [
        f"Only the static trial has {listed(measured)}. That is right for markers that were taken off after "
        "it. If any other is lost, the angles near it are less sure."
    ]


def _unscaled(job: LabJob, with_markers: Marked) -> tuple[Model, SubjectFindings]:
    """Without a static trial, only the mass can change."""
    model, mass_from = with_markers.model, "the model"
    if job.subject.mass:
        model, mass_from = resized(model, {}, job.subject.mass, keep_mass_distribution=True), "the job"
    warnings = [*with_markers.warnings, *unscaled_warnings(Marking(markers=job.markers))]
    return model, SubjectFindings(None, cast(float, total_mass(model)), mass_from, warnings)


def tracks_in(job: LabJob, model: Model, trial: Trial) -> dict[str, Array]:
    """The positions (frames, 3) of each of the model's markers that the trial has.

    There are none if the trial does not suit the model, of which its own stage will tell.
    """
    try:
        targets = checked_targets(model, trial, job.ik_options(Weights()))
    except InputError:
        return {}
    return {marker.name: targets.positions[:, place] for place, marker in enumerate(targets.markers)}


class _Mass(NamedTuple):
    kilograms: float | None
    source: str
    warnings: list[str]


def _mass(job: LabJob, static: Recording, moving: Sequence[Recording]) -> _Mass:
    weighed = _weighed(static, job.up or "y")
    stated = {"the job": job.subject.mass, "the scaling's setup": job.scaling.mass}
    stated |= {recording.name: recording.mass for recording in [static, *moving]}
    source, mass = next(((source, mass) for source, mass in stated.items() if mass), ("the plates", weighed))
    if mass is None:
        warning = (
            "The moments cannot be trusted: neither the job nor its files give the subject's mass, so it is "
            "guessed from the segments' volumes. Give it as `subject: {mass: KG}`."
        )
        return _Mass(None, "the segments' volumes", [warning])
    if weighed and abs(weighed / mass - 1) > _OTHER_MASS:
        warning = (
            f"The mass from {source} is {mass:g} kg, but the plates in {static.name} bear {weighed:.1f}."
        )
        return _Mass(mass, source, [warning])
    return _Mass(mass, source, [])


def _weighed(static: Recording, up: str) -> float | None:
    """By the plates, if both feet stand on those."""
    if not (static.markers and static.loads and static.loads.items):
        return None
    plates = static.loads.items
    feet = feet_of_markers(upright(static.markers, up), floor=float(np.median(plates[0].point[:, 1])))
    steps = footing_of(feet, plates, {side: [side] for side in SIDES}).steps if feet else []
    if {step.side for step in steps if step.is_known or step.verdict == "shared"} != set(SIDES):
        return None
    return float(sum(np.median(plate.force[:, 1]) for plate in plates) / _GRAVITY)
