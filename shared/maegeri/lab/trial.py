"""The second stage of a lab job: one trial's angles, moments and muscle forces."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.checks import Reserve, Residuals
from maegeri.dynamics.loading import Loading
from maegeri.dynamics.skeleton import skeleton_of
from maegeri.dynamics.solving import gravest_first, solve_dynamics
from maegeri.errors import InputError, listed
from maegeri.formats.loads import Loads
from maegeri.formats.motion import Motion
from maegeri.formats.table import Table
from maegeri.gait.feet import is_within
from maegeri.gait.footing import Step
from maegeri.ik.diagnosis import stretches as stretches_of
from maegeri.ik.fitting import IkFindings, fit_trial
from maegeri.lab.job import LabJob
from maegeri.lab.recordings import Recording
from maegeri.lab.subject import SubjectFindings
from maegeri.lab.timing import Timing, timings_of
from maegeri.model.model import Model

_WORST_ERROR = 0.05  # m RMS, beyond which the markers are not those of this subject and model
_SMEAR = 0.1  # s, over which the filter and the differences spread a wrong pose
_AT_A_CLAMP = 0.1  # of the frames
_MOSTLY = 0.9  # of the frames; a coordinate that is unobserved so often has no marker at all


@dataclass(frozen=True)
class TrialFindings:
    """Errors are the markers', in metres.

    `doubtful` are the spans of seconds in which the legs' pose is unknown.
    """

    name: str
    state: Literal["finished", "failed", "unsolved"]
    error: str | None = None
    frames: int = 0
    rms_error: float | None = None  # the mean over the frames
    max_error: float | None = None
    missing_share: float | None = None  # of all markers in all frames
    doubtful: list[tuple[float, float]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)
    belt: tuple[float, float, float] = (0, 0, 0)  # a treadmill's velocity, in m/s
    plates: list[list[list[float]]] = field(default_factory=list)  # each one's corners, with y up
    residuals: Residuals | None = None
    reserves: list[Reserve] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, repr=False)
class LabTrial(TrialFindings):
    """`motion` is what inverse kinematics found, and `dynamics` has the columns of `maegeri dynamics`.

    `ground` has each foot's unfiltered force and centre of pressure. A failed trial has none of them.
    """

    motion: Motion | None = field(default=None, compare=False)
    dynamics: Motion | None = field(default=None, compare=False)
    ground: Motion | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return f"<LabTrial {self.name!r}: {self.state}, {len(self.warnings)} warnings>"


def solve_trial(
    job: LabJob, model: Model, subject: SubjectFindings, recording: Recording, threads: int
) -> LabTrial:
    """Raises `InputError` for a trial that cannot be analysed."""
    if recording.markers is None:
        raise InputError(recording.error or "")
    weights = job.weights.model_copy(
        update={"markers": job.weights.markers | dict.fromkeys(subject.static_only, 0.0)}
    )
    fit, fitted, measured = fit_trial(model, recording.markers, job.ik_options(weights), threads)
    if fit.rms_error > _WORST_ERROR:
        raise InputError(
            " ".join([f"Its markers miss the model by {100 * fit.rms_error:.0f} cm.", *fit.warnings])
        )

    times = fitted["time"]
    motion = Motion.of(model, {name: fitted[name] for name in ["time", *fitted.coordinates]})
    table = Table(recording.name, times, {name: motion[name] for name in motion.coordinates})
    loads = recording.loads or Loads(recording.name, [])
    kinetics = solve_dynamics(model, table, loads, job.lowpass or None, job.sharing)
    doubtful = _doubtful_spans(model, fit, times)
    is_doubtful = is_within(times, np.reshape(doubtful, (-1, 2)), _SMEAR)
    for name in kinetics.motion.keys() - motion.keys():
        kinetics.motion[name][is_doubtful] = np.nan

    loading = kinetics.loading
    ground = _ground(model, loading, times)
    warnings = [
        *_doubt_warnings(doubtful),
        *kinetics.warnings,
        *_clamp_warnings(model, motion),
        *fit.warnings,
    ]
    return LabTrial(
        name=recording.name,
        state="finished",
        frames=fit.frames,
        rms_error=fit.rms_error,
        max_error=fit.max_error,
        missing_share=float(np.isnan(measured[..., 0]).mean()),
        doubtful=doubtful,
        steps=loading.footing.steps if loading.footing else [],
        timings=timings_of(loading.footing.steps, ground, recording.events) if loading.footing else [],
        belt=tuple(loading.feet.belt.tolist()) if loading.feet else (0, 0, 0),
        plates=[load.corners.round(4).tolist() for load in loads.items if load.corners is not None],
        residuals=kinetics.residuals,
        reserves=kinetics.reserves,
        warnings=gravest_first(list(dict.fromkeys(warnings))),
        motion=motion,
        dynamics=kinetics.motion,
        ground=ground,
    )


def _ground(model: Model, loading: Loading, times: Array) -> Motion:
    channels = {"time": times}
    for side, shape in skeleton_of(model).feet.items():
        assert loading.footing is not None
        load = loading.footing.on_foot(side, shape.bodies, times)
        blanks = np.where(np.isnan(loading.outside[shape.bodies[0]].force), np.nan, 0.0)
        for name, vectors in (("force", load.force), ("center_of_pressure", load.point)):
            for axis, values in zip("xyz", (vectors + blanks).T, strict=True):
                channels[f"ground{side}/{name}/{axis}"] = values
    return Motion(channels)


def _leg_coordinates(model: Model) -> set[str]:
    """Those between the ground and the feet, or all of a model without feet."""
    bodies = {body.name: body for body in model.bodies}
    feet = [shape.bodies[0] for shape in skeleton_of(model).feet.values()]
    coordinates: set[str] = set()
    for name in feet or bodies:
        while name in bodies:
            coordinates.update(bodies[name].joint.coordinates)
            name = bodies[name].parent
    return coordinates


def _doubtful_spans(model: Model, fit: IkFindings, times: Array) -> list[tuple[float, float]]:
    """Where no pose fits the markers, or they have lost a coordinate of the legs that they mostly observe."""
    stretches = list(fit.bad_frames)
    for name in _leg_coordinates(model) & fit.unobservable.keys():
        own = fit.unobservable[name]
        if sum(last - first + 1 for first, last in own) < _MOSTLY * fit.frames:
            stretches += own
    flags = is_within(np.arange(fit.frames, dtype=float), np.reshape(stretches, (-1, 2)))
    return [(float(times[first]), float(times[last])) for first, last in stretches_of(flags)]


def _doubt_warnings(doubtful: list[tuple[float, float]]) -> list[str]:
    if not doubtful:
        return []
    spans = listed([f"{start:.2f}–{end:.2f}" for start, end in doubtful])
    return [
        f"The markers do not fix the legs' pose at {spans} s. Moments are blank there, and those strides "
        "are left out."
    ]


def _clamp_warnings(model: Model, motion: Motion) -> list[str]:
    of_legs = _leg_coordinates(model)
    held = [
        c.name
        for c in model.coordinates
        if c.name in of_legs and c.free and c.clamped and c.range
        if np.isclose(motion[c.name][:, None], c.range, atol=1e-3).any(axis=1).mean() > _AT_A_CLAMP
    ]
    if not held:
        return []
    return [
        f"The model's range stops {listed(held)} in part of the trial, so the subject may go further than "
        "is shown."
    ]
