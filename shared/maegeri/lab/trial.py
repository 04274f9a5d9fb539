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
