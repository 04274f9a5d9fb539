"""The second stage of a lab job: one trial's angles, moments and muscle forces."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.checks import Reserve, Residuals
from maegeri.dynamics.loading import Loading
from maegeri.dynamics.skeleton import skeleton_of
from maegeri.dynamics.solving import gravest_first, solve_dynamics
from maegeri.errors import InputError
from maegeri.formats.loads import Loads
from maegeri.formats.motion import Motion
from maegeri.formats.table import Table
from maegeri.gait.feet import is_within
from maegeri.gait.footing import Step
from maegeri.ik.fitting import fit_trial
from maegeri.lab import checks
from maegeri.lab.job import LabJob
from maegeri.lab.recordings import Recording
from maegeri.lab.subject import SubjectFindings
from maegeri.lab.timing import Timing, timing_warnings, timings_of
from maegeri.model.model import Model

_SMEAR = 0.1  # s, over which the filter and the differences spread a wrong pose


@dataclass(frozen=True)
class TrialFindings:
    """What a lab job has found in one moving trial."""

    name: str
    """The name of the trial's recording."""

    state: Literal["finished", "failed", "unsolved"]
    """Whether the trial has `finished`, has `failed`, or is still `unsolved`."""

    error: str | None = None
    """Why the trial failed, or null if it did not."""

    frames: int = 0
    """The number of frames that were fitted."""

    rms_error: float | None = None
    """The mean over the frames of the RMS marker error, in metres. It is null unless the trial has finished.
    """

    max_error: float | None = None
    """The largest error of any marker in any frame, in metres. It is null unless the trial has finished."""

    missing_share: float | None = None
    """The share of gaps among all used markers in all frames, from 0 to 1. It is null unless the trial has
    finished.
    """

    doubtful: list[tuple[float, float]] = field(default_factory=list)
    """The [start, end] times in seconds of the spans in which the legs' pose is unknown. Moments are blank
    there.
    """

    steps: list[Step] = field(default_factory=list)
    """Each stance of a foot, with how well its force was measured."""

    timings: list[Timing] = field(default_factory=list)
    """The foot strike and toe-off of each of those stances."""

    belt: tuple[float, float, float] = (0, 0, 0)
    """The velocity of a treadmill's belt as [x, y, z] in metres per second. It is zero over the floor."""

    plates: list[list[list[float]]] = field(default_factory=list)
    """The corners of each force plate, each as [x, y, z] in metres, where y is up."""

    residuals: Residuals | None = None
    """The force and moment that are left at the root. It is null if the model is fixed in space, or if no
    frame has all its loads measured.
    """

    reserves: list[Reserve] = field(default_factory=list)
    """The reserve actuators that carry over 2 N m and over 5% of their joint's peak moment, with the largest
    first.
    """

    warnings: list[str] = field(default_factory=list)
    """In words, what cannot be trusted in this trial, with the gravest first."""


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
    times = fitted["time"]
    motion = Motion.of(model, {name: fitted[name] for name in ["time", *fitted.coordinates]})
    checks.require_a_likely_pose(model, fit, motion, is_scaled=subject.static is not None)

    table = Table(recording.name, times, {name: motion[name] for name in motion.coordinates})
    loads = recording.loads or Loads(recording.name, [])
    kinetics = solve_dynamics(model, table, loads, job.lowpass or None, job.sharing)
    doubtful = checks.doubtful_spans(model, fit, fitted, measured)
    is_doubtful = is_within(times, np.reshape(doubtful, (-1, 2)), _SMEAR)
    for name in kinetics.motion.keys() - motion.keys():
        kinetics.motion[name][is_doubtful] = np.nan

    loading = kinetics.loading
    ground = _ground(model, loading, times)
    steps = loading.footing.steps if loading.footing else []
    timings = timings_of(steps, ground, recording.events)
    warnings = [
        *checks.error_warnings(fit),
        *checks.doubt_warnings(doubtful),
        *kinetics.warnings,
        *timing_warnings(timings),
        *checks.clamp_warnings(model, motion),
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
        steps=steps,
        timings=timings,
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
