"""Whether the poses that inverse kinematics has found for a trial can be trusted."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.skeleton import skeleton_of
from maegeri.errors import InputError, listed
from maegeri.formats.motion import Motion
from maegeri.gait.feet import is_within
from maegeri.ik.diagnosis import LYING_DOWN, stretches
from maegeri.ik.fitting import IkFindings
from maegeri.model.model import Model

# The markers' RMS error in metres: usual, too high for the angles, and not of this subject and model at all.
_USUAL_ERROR, _HIGH_ERROR, _WORST_ERROR = 0.025, 0.035, 0.05
_IMPOSSIBLE_ANGLE = 20.0  # degrees beyond a joint's range, in a quarter of a trial
_ASTRAY = 0.05  # m by which a marker misses more than it mostly does. Skin slides by less
_AT_A_CLAMP = 0.1  # of the frames
_MOSTLY = 0.9  # of the frames; a coordinate that is unobserved so often has no marker at all


def require_a_likely_pose(model: Model, fit: IkFindings, motion: Motion, is_scaled: bool) -> None:
    """Raises `InputError` if the trial would only spoil the means of the others."""
    if any(warning.startswith(LYING_DOWN) for warning in fit.warnings):
        raise InputError(
            "The subject seems to lie down or to stand on their head. Check that `up` is the recording's "
            "upward axis, and that the labels of left and right are not swapped."
        )
    if fit.rms_error > _WORST_ERROR:
        advice = "Check its labels." if is_scaled else "Give a `subject.static` trial, or a scaled model."
        raise InputError(f"Its markers miss the model by {100 * fit.rms_error:.0f} cm. {advice}")
    if impossible := _impossible_angles(model, motion):
        raise InputError(f"It has {listed(impossible)}, far out of range. Are some labels swapped?")


def _impossible_angles(model: Model, motion: Motion) -> list[str]:
    """Those of the legs' joints, in words."""
    joint_angles = (skeleton_of(model).of_legs & model.angles()) - model.floating_coordinates()
    impossible = []
    for coordinate in model.coordinates:
        if not (coordinate.name in joint_angles and coordinate.free and coordinate.range):
            continue
        quartiles = np.quantile(motion[coordinate.name], [0.25, 0.75])
        beyond = np.abs(quartiles - np.clip(quartiles, *coordinate.range))
        if beyond.max() > _IMPOSSIBLE_ANGLE:
            impossible.append(f"{coordinate.name} at {quartiles[beyond.argmax()]:.0f}°")
    return impossible


def error_warnings(fit: IkFindings) -> list[str]:
    missed_by = f"the markers miss the model by {1000 * fit.rms_error:.0f} mm RMS"
    if fit.rms_error > _HIGH_ERROR:
        return [f"The angles cannot be trusted: {missed_by}. Check the labels and the scaling."]
    if fit.rms_error > _USUAL_ERROR:
        return [f"Check the labels and the scaling, since {missed_by}."]
    return []


def doubtful_spans(
    model: Model, fit: IkFindings, fitted: Motion, measured: Array
) -> list[tuple[float, float]]:
    """Where no pose fits the legs' markers, or those have lost a coordinate that they mostly observe.

    `fitted` has the model's markers, and `measured` (frames, markers, 3) the trial's.
    """
    spans = list(fit.bad_frames)
    for name in skeleton_of(model).of_legs & fit.unobservable.keys():
        own = fit.unobservable[name]
        if sum(last - first + 1 for first, last in own) < _MOSTLY * fit.frames:
            spans += own
    flags = is_within(np.arange(fit.frames, dtype=float), np.reshape(spans, (-1, 2)))
    on_legs = _markers_of_legs(model)
    for name, positions in zip(fit.markers, measured.swapaxes(0, 1), strict=True):
        if name in on_legs:
            placed = np.column_stack([fitted[f"marker/{name}/{axis}"] for axis in "xyz"])
            misses = np.linalg.norm(placed - positions, axis=1)
            flags |= misses > _ASTRAY + np.nanmedian(misses)
    times = fitted["time"]
    return [(float(times[first]), float(times[last])) for first, last in stretches(flags)]


def _markers_of_legs(model: Model) -> set[str]:
    of_upper_body = set(skeleton_of(model).of_upper_body)
    upper = model.with_all_beyond(b.name for b in model.bodies if of_upper_body & set(b.joint.coordinates))
    return {marker.name for marker in model.markers if marker.body not in upper}


def doubt_warnings(doubtful: list[tuple[float, float]]) -> list[str]:
    if not doubtful:
        return []
    spans = listed([f"{start:.2f}–{end:.2f}" for start, end in doubtful])
    return [
        f"The markers do not fix the legs' pose at {spans} s. Moments are blank there, and those strides "
        "are left out."
    ]


def clamp_warnings(model: Model, motion: Motion) -> list[str]:
    of_legs = skeleton_of(model).of_legs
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
