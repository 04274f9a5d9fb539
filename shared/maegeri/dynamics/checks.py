"""Whether joint moments and muscle forces can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.course import UNEVEN, Course, course_of, evened, unevenness
from maegeri.dynamics.outside import Outside
from maegeri.dynamics.skeleton import Skeleton
from maegeri.errors import listed
from maegeri.ik.diagnosis import root_mean_square
from maegeri.mechanics.whole_body import weight_of

# The limits of Hicks and others (2015): shares of the peak force from outside, and of that times the height
# of the centre of mass.
_FORCE_LIMIT, _MOMENT_LIMIT = 0.05, 0.01
# Times those limits, in the RMS. Sound recordings of three labs reach 1.5 and 3.
_GROSS_FORCE, _GROSS_MOMENT = 3, 5
_WITH_A_RIGID_TRUNK = 3  # times as much again. A trunk that turns with the pelvis swings far too much
_STILL = 1e-3  # degrees or metres
_FEW_ROWS = 0.05  # the share of a simulation's rows that its impacts can explain
_RESERVE_SHARE = 0.05  # of a coordinate's peak moment
_LEAST_RESERVE = 2.0  # N m or N; a smaller one only serves a joint that bears next to nothing
_ROUGH = 0.5  # the correlation of neighbouring accelerations, below which they are mostly noise
_LEAST_ACCELERATION = 1.0  # rad/s² or m/s², RMS, below which noise does no harm
_ROUNDED = 1e-3  # of an interval, by which times must stray to matter
_FEWEST_ROWS = 10  # in which to tell noise


@dataclass(frozen=True)
class Residual:
    """The size of a force or moment that the root of a free body would need from nowhere.

    It is taken over the rows in which all loads were measured.
    """

    rms: float
    """Its root mean square, in newtons or N m."""

    peak: float
    """Its greatest size, in newtons or N m."""

    limit: float
    """The usual limit, in the same unit. That is 5% of the peak external force, or for a moment 1% of that
    force times the height of the centre of mass.
    """

    time: float
    """When it has its peak, in seconds."""

    share: float
    """The share of the rows in which it exceeds the limit, from 0 to 1."""


@dataclass(frozen=True)
class Residuals:
    """What is left at the root of a free body, which shows how far masses, motion and loads disagree."""

    force: Residual
    """The residual force, in newtons."""

    moment: Residual
    """The residual moment, in N m."""

    is_rigid: bool
    """True if nothing above a biped's pelvis moves, as where only the legs have markers. Three times the
    residuals are then allowed before the moments count as untrustworthy.
    """


@dataclass(frozen=True)
class Reserve:
    """A reserve actuator that carries real load, because the muscles at its joint are too weak or missing."""

    coordinate: str
    """The name of the coordinate at which it acts."""

    peak: float
    """The most that it gives, in N m, or in newtons for a distance."""

    share: float
    """That peak as a share of the coordinate's peak moment, from 0 to 1."""

    time: float
    """When it has its peak, in seconds."""


def residuals_of(
    skeleton: Skeleton, channels: Mapping[str, Array], outside: Mapping[str, Outside]
) -> Residuals | None:
    """None for a model that is fixed in space, or if no row has all its loads measured."""
    model = skeleton.model
    root = [name for name in skeleton.free if name in model.floating_coordinates()]
    if not root:
        return None
    moments = np.column_stack([channels[f"{name}/moment"] for name in root])
    is_known = np.isfinite(moments).all(axis=1)
    if not is_known.any():
        return None
    is_angle = np.isin(root, list(model.angles()))
    net_force = sum((own.force[is_known] for own in outside.values()), np.zeros((1, 3)))
    peak_force = float(np.linalg.norm(net_force, axis=1).max()) or cast(float, weight_of(model))

    def residual(components: Array, limit: float) -> Residual:
        sizes = np.linalg.norm(components[is_known], axis=1)
        return Residual(
            rms=root_mean_square(sizes),
            peak=float(sizes.max()),
            limit=limit,
            time=float(channels["time"][is_known][sizes.argmax()]),
            share=float((sizes > limit).mean()),
        )

    upper_body_moves = any(np.ptp(channels[name]) >= _STILL for name in skeleton.of_upper_body)
    return Residuals(
        force=residual(moments[:, ~is_angle], _FORCE_LIMIT * peak_force),
        moment=residual(moments[:, is_angle], _MOMENT_LIMIT * skeleton.centre_height * peak_force),
        is_rigid=bool(skeleton.feet) and not upper_body_moves,
    )


def is_gross(residuals: Residuals | None) -> bool:
    if residuals is None:
        return False
    force, moment = residuals.force, residuals.moment
    allowance = _WITH_A_RIGID_TRUNK if residuals.is_rigid else 1
    return (
        force.rms > allowance * _GROSS_FORCE * force.limit
        or moment.rms > allowance * _GROSS_MOMENT * moment.limit
    )


def residual_warnings(residuals: Residuals | None, is_simulated: bool) -> list[str]:
    if residuals is None:
        return []
    force, moment = residuals.force, residuals.moment
    worst = max(force, moment, key=lambda residual: residual.share)
    if worst.share == 0:
        return []
    if is_simulated and worst.share < _FEW_ROWS:
        return [
            f"The moments cannot be trusted in {worst.share:.2%} of the rows, least of all at {worst.time:g} "
            "s. A contact's force changes faster there than the rows can show, as at the start or in a hard "
            "landing."
        ]
    limits = f"where the usual limits are {force.limit:.0f} N and {moment.limit:.0f} N m"
    if is_gross(residuals):
        return [
            f"The moments cannot be trusted: the loads do not explain the motion, and leave {force.rms:.0f} "
            f"N and {moment.rms:.0f} N m (RMS) at the root, {limits}. Check the subject's mass, that every "
            "load is there with the right axes, units and clock, and that the motion is filtered."
        ]
    cause = "Masses and motion do not quite fit the loads, which matters most for the hips and the trunk."
    if residuals.is_rigid:
        cause = (
            "The trunk moves only with the pelvis, as with markers on the lower body alone, so those say "
            "little and the trunk's moments mean nothing. The legs' moments do not depend on the trunk."
        )
    return [
        f"The residuals at the root reach {force.peak:.0f} N and {moment.peak:.0f} N m, {limits}. {cause}"
    ]


def loaded_reserves(skeleton: Skeleton, channels: Mapping[str, Array]) -> list[Reserve]:
    """Those of the joints, the largest first."""
    root = skeleton.model.floating_coordinates()
    found = []
    for name in (name for name in skeleton.free if name not in root):
        sizes = np.nan_to_num(np.abs(channels[f"{name}/reserve"]))
        peak = float(sizes.max())
        demand = max(float(np.nan_to_num(np.abs(channels[f"{name}/moment"])).max()), peak)
        if peak > max(_LEAST_RESERVE, _RESERVE_SHARE * demand):
            found.append(Reserve(name, peak, peak / demand, float(channels["time"][sizes.argmax()])))
    return sorted(found, key=lambda reserve: -reserve.peak)


def reserve_warnings(reserves: list[Reserve]) -> list[str]:
    if not reserves:
        return []
    named = [
        f"{each.coordinate} ({each.peak:.0f}, or {each.share:.0%}, at {each.time:.2f} s)" for each in reserves
    ]
    return [
        f"Reserves carry real load, in N m or N and as a share of the peak moment: {listed(named)}. The "
        "muscles there are too weak or missing, so their forces and the joint reactions are too low."
    ]


def noise_warnings(times: Array, course: Course) -> list[str]:
    """Of a motion that was not filtered.

    Differentiating noise twice gives values that flip from row to row.
    """
    a = course.accelerations
    if len(a) < _FEWEST_ROWS:
        return []
    squares = (a * a).mean(axis=0)
    is_noisy = ((a[1:] * a[:-1]).mean(axis=0) < _ROUGH * squares)[squares > _LEAST_ACCELERATION**2]
    if _is_roughened_by_its_times(times, course):
        fault = "The motion's times seem to be rounded, which puts noise into its accelerations and moments."
    elif is_noisy.size and is_noisy.mean() >= 0.5:
        fault = "The moments cannot be trusted: the motion's accelerations are mostly noise."
    else:
        return []
    return [f"{fault} Filter it, as with `--lowpass 6` for walking."]


def _is_roughened_by_its_times(times: Array, course: Course) -> bool:
    if not _ROUNDED < unevenness(times) < UNEVEN:
        return False
    if_even = course_of(evened(times), course.q, None).accelerations
    roughness, least = (root_mean_square(np.diff(a, 2, axis=0)) for a in (course.accelerations, if_even))
    return roughness > 2 * least
