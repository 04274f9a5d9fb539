"""Inverse kinematics of a whole trial, from its markers to its findings."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError, listed
from maegeri.formats.markers.trial import Trial
from maegeri.formats.motion import Motion
from maegeri.ik import diagnosis
from maegeri.ik.diagnosis import Disagreement, FrameErrors, Jump, MarkerErrors
from maegeri.ik.fit import Fit, Frames, linked_bodies
from maegeri.ik.options import Options
from maegeri.ik.path import Path, find_path, settle
from maegeri.ik.segments import coordinates_of, pose_segments
from maegeri.ik.skin import Skin, corrected_positions, skin_movement
from maegeri.ik.solver import Solver
from maegeri.ik.targets import Targets, targets_of
from maegeri.mechanics.kinematics import bare_tree
from maegeri.model.model import Model

FINDINGS_FORMAT = 1


@dataclass(frozen=True)
class SecondPass:
    """The mean RMS error before and after, and the most that any angle changed."""

    rms_before: float
    rms_after: float
    largest_change: float


@dataclass(frozen=True)
class IkFindings:
    """Metres and degrees. Frames count from 0, and stretches of them are given as [first, last]."""

    format: int
    trial: str
    model: str
    method: str
    frames: int
    rms_error: float  # the mean over the frames
    max_error: float
    errors: FrameErrors
    markers: dict[str, MarkerErrors]
    unobservable: dict[str, list[list[int]]]
    bad_frames: list[list[int]]
    jumps: list[Jump]
    disagreements: list[Disagreement]
    skin: list[Skin]
    second_pass: SecondPass | None
    warnings: list[str]


def checked_targets(model: Model, trial: Trial, options: Options) -> Targets:
    """Raises `InputError`, without solving anything, if the trial cannot be fitted."""
    model.require_support("pose")
    if options.lowpass and options.lowpass > 0.499 * trial.rate:
        raise InputError(f"lowpass: It should be below half the trial's {trial.rate:.4g} frames per second.")
    targets = targets_of(bare_tree(model), trial, options)
    return dataclasses.replace(targets, warnings=[*targets.warnings, *model.notes_on("pose")])


def fit_trial(
    model: Model, trial: Trial, options: Options, threads: int = 1
) -> tuple[IkFindings, Motion, Array]:
    """The findings, the motion, and the measured markers (frames, markers, 3) in the model's axes."""
    targets = checked_targets(model, trial, options)
    solver = Solver(targets, "lm" if options.method == "6dof" else options.method, threads)
    freedoms, path = solver.freedoms, find_path(solver)
    first = fit = Fit(targets, path.q, linked_bodies(targets, path.q))
    skin, second_pass = skin_movement(fit, ~path.bad, freedoms.root), None
    if options.correct_skin or options.reweight:
        solver.targets = _revised(fit, path, options, freedoms.root)
        path = settle(solver, path.q)
        fit = Fit(solver.targets, path.q, linked_bodies(targets, path.q))
        change = np.degrees(np.abs(fit.q - first.q)[~path.bad][:, freedoms.is_angle].max(initial=0))
        second_pass = SecondPass(_mean_rms(first), _mean_rms(fit), float(change))

    good, segments = ~path.bad, pose_segments(fit)
    disagreements = diagnosis.disagreements(fit, segments, good)
    q = coordinates_of(fit, segments, freedoms) if options.method == "6dof" else fit.q
    if options.lowpass:
        q = np.clip(_smoothed(q, good, options.lowpass / trial.rate), freedoms.low, freedoms.high)
    if options.method == "6dof":
        fit = Fit(fit.targets, q, segments.bodies)
    elif options.lowpass:
        fit = Fit(fit.targets, q, linked_bodies(targets, q))

    findings = IkFindings(
        format=FINDINGS_FORMAT,
        trial=trial.name,
        model=model.name,
        method=options.method,
        frames=len(q),
        rms_error=_mean_rms(fit),
        max_error=float(np.nanmax(fit.distances)),
        errors=diagnosis.frame_errors(fit),
        markers=diagnosis.marker_errors(fit, good),
        unobservable=diagnosis.unobservable(fit, freedoms, path.uncertainty),
        bad_frames=diagnosis.stretches(path.bad),
        jumps=diagnosis.jumps(fit, freedoms),
        disagreements=disagreements,
        skin=skin,
        second_pass=second_pass,
        warnings=[*targets.warnings],
    )
    findings.warnings.extend(diagnosis.posture_warnings(fit, freedoms, findings.rms_error, options.up))
    findings.warnings.extend(_summaries(findings))
    channels = {"time": targets.times} | fit.coordinates
    if options.method == "6dof":
        if unposed := [body.name for body in model.bodies if body.name not in segments.posed]:
            findings.warnings.append(
                f"Without three markers of their own, these keep the linked pose: {listed(unposed)}."
            )
        for name in (body.name for body in model.bodies if body.name in segments.posed):
            channels |= _segment_channels(name, fit.bodies[name])
    for place, marker in enumerate(targets.markers):
        channels |= {f"marker/{marker.name}/{axis}": fit.placed[:, place, k] for k, axis in enumerate("xyz")}
    return findings, Motion.of(model, channels), targets.positions


def _revised(fit: Fit, path: Path, options: Options, root: np.ndarray) -> Targets:
    targets = fit.targets
    if options.correct_skin:
        targets = dataclasses.replace(targets, positions=corrected_positions(fit, ~path.bad, root))
    if options.reweight:
        errors = diagnosis.marker_errors(Fit(targets, fit.q, fit.bodies), ~path.bad)
        targets = dataclasses.replace(targets, weights=np.array([e.residual_weight for e in errors.values()]))
    return targets


def _mean_rms(fit: Fit) -> float:
    return float(np.mean([rms for rms in diagnosis.frame_errors(fit).rms if rms is not None]))


def _smoothed(q: Array, good: np.ndarray, cutoff: float) -> Array:
    """By a Butterworth filter run both ways, which is 3 dB down at `cutoff` cycles per frame."""
    from scipy.signal import butter, sosfiltfilt

    frames = np.arange(len(q))
    bridged = np.column_stack([np.interp(frames, frames[good], column[good]) for column in q.T])
    each_way = np.arctan(np.tan(np.pi * cutoff) / (np.sqrt(2) - 1) ** 0.25) / np.pi
    padding = min(len(q) - 1, round(3 / cutoff))
    return np.asarray(sosfiltfilt(butter(2, 2 * each_way, output="sos"), bridged, axis=0, padlen=padding))


def _segment_channels(name: str, body: Frames) -> dict[str, Array]:
    """Its origin, and its turns about z, the new x and the new y."""
    r = body.rotation
    turns = (
        np.arctan2(-r[:, 0, 1], r[:, 1, 1]),
        np.arcsin(r[:, 2, 1].clip(-1, 1)),
        np.arctan2(-r[:, 2, 0], r[:, 2, 2]),
    )
    columns = [*body.origin.T, *np.degrees(np.unwrap(turns))]
    return {
        f"segment/{name}/{key}": c for key, c in zip(("x", "y", "z", "rz", "rx", "ry"), columns, strict=True)
    }


def _summaries(findings: IkFindings) -> list[str]:
    bad = [str(first) if first == last else f"{first}-{last}" for first, last in findings.bad_frames]
    messages = {
        "No pose fits the frames {}; their markers may be swapped.": bad,
        "In some or all frames the markers cannot observe {}.": list(findings.unobservable),
        "Sudden jumps in {}.": list(dict.fromkeys(jump.coordinate for jump in findings.jumps)),
        "Signs of skin movement: {}.": [
            f"{s.marker} with {s.coordinate}" for s in findings.skin if s.is_clear
        ],
    }
    return [text.format(listed(names)) for text, names in messages.items() if names]
