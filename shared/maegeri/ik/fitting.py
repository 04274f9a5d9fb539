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
from maegeri.ik.fit import BodyPoses, Fit
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.options import Options
from maegeri.ik.path import find_path, settle
from maegeri.ik.segments import Segments, coordinates_of, pose_segments
from maegeri.ik.skin import Skin, corrected_positions, skin_movement
from maegeri.ik.smoothing import HIGHEST_CUTOFF, smoothed
from maegeri.ik.solver import Solver
from maegeri.ik.targets import Targets, targets_of
from maegeri.mechanics.closing import NOTICEABLY_OPEN, closed_poses, opening_in_words, widest
from maegeri.mechanics.kinematics import bare_tree
from maegeri.model.model import Model

FINDINGS_FORMAT = 1


@dataclass(frozen=True)
class SecondPass:
    """What the second fit, of `correct_skin` or `reweight`, has changed."""

    rms_before: float
    """The mean over the frames of the RMS marker error in the first fit, in metres."""

    rms_after: float
    """The same in the second fit, in metres. With `correct_skin` it is against the corrected markers."""

    largest_change: float
    """The most that any angle changed between the two fits, in degrees."""


@dataclass(frozen=True)
class IkFindings:
    """How well inverse kinematics has fitted one trial, and what to distrust in it.

    Frames count from 0.
    """

    format: int
    """The version of these findings' format."""

    trial: str
    """The name of the recording that was fitted."""

    model: str
    """The name of the model that was fitted to it."""

    method: str
    """The method of the fit: `lm`, `quasi-newton`, `annealing` or `6dof`."""

    frames: int
    """The number of frames in the trial."""

    rms_error: float
    """The mean over the frames of the unweighted RMS marker error, in metres."""

    max_error: float
    """The largest error of any marker in any frame, in metres."""

    errors: FrameErrors
    """The marker errors frame by frame."""

    markers: dict[str, MarkerErrors]
    """The errors of each marker that was used, by its name."""

    unobservable: dict[str, list[list[int]]]
    """By coordinate, the [first, last] frames of each stretch in which 1 mm of noise in the markers could
    move it by 15° or 5 cm.
    """

    bad_frames: list[list[int]]
    """The [first, last] frames of each stretch that no pose fits, as where labels are swapped. Their RMS
    error is over four times the median, and over 2 cm.
    """

    jumps: list[Jump]
    """The sudden changes of coordinates from one frame to the next, up to 1,000."""

    disagreements: list[Disagreement]
    """For each two neighbouring segments with enough markers, how far their free poses differ from what the
    joint allows.
    """

    skin: list[Skin]
    """Signs of skin movement: for each marker beside a moving joint, the angle that explains most of its
    residual. The largest come first.
    """

    second_pass: SecondPass | None
    """What `correct_skin` or `reweight` has changed. It is null without either."""

    warnings: list[str]
    """In words, what was assumed or mended in the recording, and what to distrust in the fit."""


def checked_targets(model: Model, trial: Trial, options: Options) -> Targets:
    """Raises `InputError`, without solving anything, if the trial cannot be fitted."""
    model.require_support("pose")
    model.require_freedom()
    if options.lowpass and options.lowpass > HIGHEST_CUTOFF * trial.rate:
        raise InputError(f"lowpass: It should be below half the trial's {trial.rate:.4g} frames per second.")
    targets = targets_of(bare_tree(model), trial, options)
    return dataclasses.replace(targets, warnings=[*targets.warnings, *model.notes_on("pose")])


def fit_trial(
    model: Model, trial: Trial, options: Options, threads: int = 1
) -> tuple[IkFindings, Motion, Array]:
    """The findings, the motion, and the measured markers (frames, markers, 3) in the model's axes."""
    targets = checked_targets(model, trial, options)
    # Free segments also need the linked fit, for the coordinates that their own markers leave open.
    solver = Solver(targets, "lm" if options.method == "6dof" else options.method, threads)
    freedoms = solver.freedoms
    path = find_path(solver)
    linked = Fit.compiled(targets, path.q)
    skin = skin_movement(linked, path.good, freedoms)

    second_pass = None
    if options.correct_skin or options.reweight:
        first = linked
        revised = _revised_targets(first, path.good, freedoms, options)
        path = settle(solver.with_targets(revised), path.q)
        linked = Fit.compiled(revised, path.q)
        second_pass = _compare_passes(first, linked, path.good, freedoms)

    segments = pose_segments(linked)
    fit = _reported_fit(linked, segments, path.good, freedoms, options, trial.rate)
    errors = diagnosis.frame_errors(fit)
    findings = IkFindings(
        format=FINDINGS_FORMAT,
        trial=trial.name,
        model=model.name,
        method=options.method,
        frames=len(fit.q),
        rms_error=_mean_rms(errors),
        max_error=float(np.nanmax(fit.distances)),
        errors=errors,
        markers=diagnosis.marker_errors(fit, path.good),
        unobservable=diagnosis.unobservable(fit, freedoms, path.uncertainty),
        bad_frames=diagnosis.stretches(path.bad),
        jumps=diagnosis.jumps(fit, freedoms),
        disagreements=diagnosis.disagreements(linked, segments, path.good),
        skin=skin,
        second_pass=second_pass,
        warnings=[*_loop_warnings(fit), *targets.warnings],
    )
    findings.warnings.extend(diagnosis.posture_warnings(fit, freedoms, findings.rms_error, options.up))
    findings.warnings.extend(_summary_warnings(findings))

    channels = {"time": targets.times} | fit.coordinates
    if options.method == "6dof":
        findings.warnings.extend(_unposed_warnings(model, segments))
        channels |= _segment_channels(model, segments)
    channels |= _marker_channels(fit)
    return findings, Motion.of(model, channels), targets.positions


def _revised_targets(fit: Fit, good: np.ndarray, freedoms: Freedoms, options: Options) -> Targets:
    """For the second pass. The new weights go by what is left after the skin's correction."""
    targets = fit.targets
    if options.correct_skin:
        targets = dataclasses.replace(targets, positions=corrected_positions(fit, good, freedoms))
    if options.reweight:
        errors = diagnosis.marker_errors(Fit(targets, fit.q, fit.bodies), good)
        weights = np.array([marker.residual_weight for marker in errors.values()])
        targets = dataclasses.replace(targets, weights=weights)
    return targets


def _compare_passes(first: Fit, second: Fit, good: np.ndarray, freedoms: Freedoms) -> SecondPass:
    angle_changes = np.abs(second.q - first.q)[good][:, freedoms.is_angle]
    return SecondPass(
        rms_before=_mean_rms(diagnosis.frame_errors(first)),
        rms_after=_mean_rms(diagnosis.frame_errors(second)),
        largest_change=float(np.degrees(angle_changes.max(initial=0))),
    )


def _reported_fit(
    linked: Fit, segments: Segments, good: np.ndarray, freedoms: Freedoms, options: Options, frame_rate: float
) -> Fit:
    """The linked fit or that of the free segments, with its coordinates smoothed if that is asked for."""
    q = coordinates_of(linked, segments, freedoms) if options.method == "6dof" else linked.q
    if options.lowpass:
        q = smoothed(q, good, options.lowpass / frame_rate)
        q = np.clip(q, freedoms.low, freedoms.high)  # the filter overshoots where a joint meets its bound
    if options.method == "6dof":
        return Fit(linked.targets, q, segments.bodies)
    tree = linked.targets.tree
    if tree.model.constraints:  # the solver leaves them open by some micrometres, and a filter by more
        q = closed_poses(tree, q.T, [1.0] * len(tree.free)).T
    return linked if q is linked.q else Fit.compiled(linked.targets, q)


def _loop_warnings(fit: Fit) -> list[str]:
    tree = fit.targets.tree
    if not tree.model.constraints or widest(tree, fit.q.T).max() <= NOTICEABLY_OPEN:
        return []
    return [f"The poses do not close the model's loops: {opening_in_words(tree, fit.q.T)}."]


def _mean_rms(errors: FrameErrors) -> float:
    return float(np.mean([rms for rms in errors.rms if rms is not None]))


def _marker_channels(fit: Fit) -> dict[str, Array]:
    return {
        f"marker/{marker.name}/{axis}": fit.placed[:, place, k]
        for place, marker in enumerate(fit.targets.markers)
        for k, axis in enumerate("xyz")
    }


def _segment_channels(model: Model, segments: Segments) -> dict[str, Array]:
    """Each posed segment's origin in metres, and its turns in degrees."""
    channels: dict[str, Array] = {}
    for body in model.bodies:
        if body.name in segments.posed:
            poses = segments.bodies[body.name]
            columns = dict(zip("xyz", poses.origin.T, strict=True)) | _cardan_angles(poses)
            channels |= {f"segment/{body.name}/{key}": column for key, column in columns.items()}
    return channels


def _cardan_angles(poses: BodyPoses) -> dict[str, Array]:
    """The turns about z, the new x and the new y, each (frames,), unwrapped and in degrees."""
    r = poses.rotation
    radians = {
        "rz": np.arctan2(-r[:, 0, 1], r[:, 1, 1]),
        "rx": np.arcsin(r[:, 2, 1].clip(-1, 1)),
        "ry": np.arctan2(-r[:, 2, 0], r[:, 2, 2]),
    }
    return {key: np.degrees(np.unwrap(angles)) for key, angles in radians.items()}


def _unposed_warnings(model: Model, segments: Segments) -> list[str]:
    unposed = [body.name for body in model.bodies if body.name not in segments.posed]
    if not unposed:
        return []
    return [f"Without three markers of their own, these keep the linked pose: {listed(unposed)}."]


def _summary_warnings(findings: IkFindings) -> list[str]:
    """A sentence for each kind of finding that the user should not overlook."""
    bad_frames = [str(first) if first == last else f"{first}-{last}" for first, last in findings.bad_frames]
    jumping = list(dict.fromkeys(jump.coordinate for jump in findings.jumps))
    sliding = [f"{skin.marker} with {skin.coordinate}" for skin in findings.skin if skin.is_clear]
    warnings = []
    if bad_frames:
        warnings.append(f"No pose fits the frames {listed(bad_frames)}; their markers may be swapped.")
    if findings.unobservable:
        unobservable = listed(list(findings.unobservable))
        warnings.append(f"In some or all frames the markers cannot observe {unobservable}.")
    if jumping:
        warnings.append(f"Sudden jumps in {listed(jumping)}.")
    if sliding:
        warnings.append(f"Signs of skin movement: {listed(sliding)}.")
    return warnings
